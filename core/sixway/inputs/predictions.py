"""Another tool's ready-made output, to be scored as a contender."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from sixway.errors import UserError
from sixway.inputs import limits, names
from sixway.inputs.decoding import clean, composed
from sixway.inputs.document import READ_ERRORS, cause
from sixway.inputs.records import PAGE_FIELDS, first_text, page_fields
from sixway.inputs.streams import ExpansionError
from sixway.inputs.trees import lent_file
from sixway.phrases import counted, listed

_TEXT_KEYS = ("articleBody", "main_content", "text")
_KEYS = (*_TEXT_KEYS, "markdown", *PAGE_FIELDS)
_FORMS = 'Expected {"ID": "text"}, {"ID": {"text": "text"}} or {"ID": {"markdown": "text"}}.'


@dataclass(frozen=True)
class Predictions:
    """One tool's texts, each under the key by which its file names the page."""

    name: str
    version: str | None
    texts: dict[str, str]
    warnings: tuple[str, ...] = ()
    markdown: frozenset[str] = frozenset()
    """The keys whose texts are Markdown."""
    fields: Mapping[str, dict[str, str | list[str]]] = field(default_factory=dict)
    """For the keys that have any: the `title`, `author` and `date` that the tool gave."""

    def keys_for(self, pages: Iterable[tuple[str, str | None, object]]) -> list[str | None]:
        """Return the key of each page's text, or None. A page is its name, URL and identity.

        A key goes to the page that it names most exactly. Raises UserError where that is several.
        """
        matches: list[tuple[str | None, object]] = []
        # For each key and rank, the names of the pages that it fits, by their identity.
        claims: dict[str, dict[int, dict[object, str]]] = defaultdict(dict)
        for name, url, identity in pages:
            rank, key = self._best_key(name, url)
            matches.append((key, identity))
            if key is not None:
                claims[key].setdefault(rank, {}).setdefault(identity, name)
        owners = {key: by_rank[min(by_rank)] for key, by_rank in claims.items()}
        unclear = [key for key in owners if len(owners[key]) > 1]
        if unclear:
            fitting = list(owners[unclear[0]].values())
            raise self._ambiguity(unclear[0], fitting, len(unclear) - 1)
        return [
            key if key is not None and identity in owners[key] else None
            for key, identity in matches
        ]

    def _ambiguity(self, key: str, fitting: list[str], other_keys: int) -> UserError:
        """Return the error for a key that fits the pages of these names equally well."""
        some = fitting[:3]
        if len(fitting) > 3:
            some.append(f"{len(fitting) - 3:,} more")
        others = f" The same goes for {counted(other_keys, 'other id')}." if other_keys else ""
        return UserError(
            f"{self.name}: the id {key!r} is ambiguous, since it fits {len(fitting):,} "
            f"different pages: {listed(some)}.{others} Give each text its page's whole name "
            f"as its id, such as {fitting[0]!r}."
        )

    def _best_key(self, page_name: str, url: str | None) -> tuple[int, str | None]:
        """Return the rank of the most exact key that the page has here, and that key or None."""
        page_name = composed(page_name)  # macOS gives file names in NFD.
        keys = [page_name, url and composed(url)]
        own = names.record_id(page_name)
        if own is None:
            stem, file = names.split(page_name)[0], names.base(page_name)
            keys += [stem, file, file.removesuffix(".gz"), names.split(file)[0]]
        elif own:
            keys.append(own)
            if names.is_page(own):
                keys.append(names.split(own)[0])
        for rank, key in enumerate(keys):
            if key in self.texts:
                return rank, key
        return len(keys), None


def predictions_in(path: Path) -> Predictions:
    """Read the predictions file at this path."""
    try:
        with path.open("rb") as file:
            return read_predictions(path.name, file)
    except OSError as error:
        raise UserError(f"Could not read {path}: {error.strerror}.") from None


def read_predictions(name: str, file: BinaryIO) -> Predictions:
    """Read predictions in Zyte's or WCXB's JSON form. The contender is named after the file."""
    name = clean(names.base(name.replace("\\", "/")))
    try:
        with lent_file(file) as source:
            entries = source.json_object(limits.PREDICTIONS_BYTES)
        version = None
        output = entries.get("output")
        if isinstance(output, dict) and not _is_record(output):
            version, entries = entries.get("version"), output
        if not entries:
            raise UserError(f"It holds no predictions. {_FORMS}")
        entries = {composed(clean(key)): entry for key, entry in entries.items()}
        texts = {key: composed(_text(key, entry)) for key, entry in entries.items()}
    except ExpansionError as error:
        raise UserError(f"{name}: {error}") from None
    except READ_ERRORS as error:
        raise UserError(f"{name}: {cause(error)}") from None
    records = {key: entry for key, entry in entries.items() if isinstance(entry, dict)}
    given, mistakes = {}, defaultdict(list)
    for key, record in records.items():
        given[key], wrong = page_fields(record)
        # A field that is there, but empty, was looked for and not found.
        given[key] |= {name: "" for name in PAGE_FIELDS if record.get(name, 0) in (None, "", [])}
        for mistake in wrong:
            mistakes[mistake].append(key)
    warnings = list(source.warnings.values())
    warnings += [_in_entries(keys, mistake) for mistake, keys in mistakes.items()]
    stem, suffix = names.split(name)
    return Predictions(
        stem if stem and suffix == ".json" else name,
        None if version in (None, "") else clean(str(version)),
        texts,
        tuple(warnings),
        frozenset(key for key, record in records.items() if _is_markdown(record)),
        {key: found for key, found in given.items() if found},
    )


def _is_record(value: dict[str, Any]) -> bool:
    """Whether this is one page's output, and not outputs by ids such as "title" or "markdown"."""
    return bool(value.keys() & _TEXT_KEYS or ("markdown" in value and value.keys() <= {*_KEYS}))


def _is_markdown(record: dict[str, Any]) -> bool:
    """Say whether a record's Markdown is taken. It wins over a text, since it says more."""
    markdown = record.get("markdown")
    return bool(markdown) or (markdown is not None and not any(map(record.get, _TEXT_KEYS)))


def _in_entries(keys: list[str], mistake: str) -> str:
    """Return one warning for a mistake that the entries with these keys share."""
    more = f" and {len(keys) - 1:,} more" if len(keys) > 1 else ""
    return f'In the entry "{keys[0][:100]}"{more}, {mistake}'


def _text(key: str, entry: Any) -> str:
    """Return an entry's text, in any of its forms. A null is an empty output."""
    if entry is None or isinstance(entry, str):
        return clean(entry or "")
    if isinstance(entry, dict) and (not entry or entry.keys() & {*_TEXT_KEYS, "markdown"}):
        keys = ("markdown",) if _is_markdown(entry) else _TEXT_KEYS
        try:
            return first_text(entry, *keys) or ""
        except UserError:
            pass
    raise UserError(f'The entry "{key[:100]}" holds no text. {_FORMS}')
