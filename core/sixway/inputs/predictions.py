"""Another tool's ready-made output, to be scored as a contender."""

from dataclasses import dataclass
from typing import Any, BinaryIO

from sixway.errors import UserError
from sixway.inputs import fields, limits, names
from sixway.inputs.problems import READ_ERRORS, cause
from sixway.inputs.streams import ExpansionError
from sixway.inputs.text import clean
from sixway.inputs.trees import lent_file

_TEXT_KEYS = ("articleBody", "main_content", "text")
_FORMS = 'Expected {"ID": "text"} or {"ID": {"articleBody": "text"}}.'


@dataclass(frozen=True)
class Predictions:
    name: str
    version: str | None
    texts: dict[str, str]

    def text_for(self, page_name: str, url: str | None = None) -> str | None:
        """The page's entry, under the most specific key that there is, or None if it has none."""
        file = names.base(page_name)
        keys = [page_name, url]
        if (own := names.record_id(page_name)) is not None:
            keys += [own or None, names.split(own)[0] if names.is_page(own) else None]
        else:
            keys += [
                names.split(page_name)[0],
                file,
                file.removesuffix(".gz"),
                names.split(file)[0],
            ]
        return next((self.texts[key] for key in keys if key in self.texts), None)


def read_predictions(name: str, file: BinaryIO) -> Predictions:
    """Read Zyte's or WCXB's JSON form. The contender is named after the file."""
    name = clean(names.base(name.replace("\\", "/")))
    try:
        with lent_file(file) as source:
            entries = source.json_object(limits.PREDICTIONS_BYTES)
        version = None
        output = entries.get("output")
        if isinstance(output, dict) and not output.keys() & _TEXT_KEYS:
            version, entries = entries.get("version"), output
        if not entries:
            raise UserError(f"It holds no predictions. {_FORMS}")
        texts = {clean(key): _text(key, entry) for key, entry in entries.items()}
    except ExpansionError as error:
        raise UserError(f"{name}: {error}") from None
    except READ_ERRORS as error:
        raise UserError(f"{name}: {cause(error)}") from None
    stem, suffix = names.split(name)
    return Predictions(
        stem if stem and suffix == ".json" else name,
        None if version in (None, "") else clean(str(version)),
        texts,
    )


def _text(key: str, entry: Any) -> str:
    if entry is None or isinstance(entry, str):
        return clean(entry or "")
    if isinstance(entry, dict) and (not entry or entry.keys() & _TEXT_KEYS):
        try:
            return fields.text(entry, *_TEXT_KEYS) or ""
        except UserError:
            pass
    raise UserError(f'The entry "{key[:100]}" holds no text. {_FORMS}')
