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
from sixway.inputs.records import PAGE_FIELDS, page_fields, text
from sixway.inputs.streams import ExpansionError
from sixway.inputs.trees import lent_file
from sixway.phrases import counted, listed

_TEXT_KEYS = ("articleBody", "main_content", "text")
_KEYS = (*_TEXT_KEYS, "markdown", *PAGE_FIELDS)
_FORMS = 'Expected {"ID": "text"}, {"ID": {"text": "text"}} or {"ID": {"markdown": "text"}}.'


@dataclass(frozen=True)
class Predictions:
    name: str
    version: str | None
    texts: dict[str, str]
    warnings: tuple[str, ...] = ()
    markdown: frozenset[str] = frozenset()
    """The keys whose texts are Markdown."""
    fields: Mapping[str, dict[str, str | list[str]]] = field(default_factory=dict)
    """For the keys that have any: the `title`, `author` and `date` that the tool gave."""

    def keys_for(self, pages: Iterable[tuple[str, str | None, object]]) -> list[str | None]:
        """The key of each page's text, or None. A page is its name, its URL and its identity.

        A key goes to the page that it names most exactly. Raises UserError where that is several.
        """
        found = [(name, page, self._best_key(name, url)) for name, url, page in pages]
        claims: dict[str, dict[int, dict[object, str]]] = defaultdict(lambda: defaultdict(dict))
        for name, page, best in found:
            if best:
                claims[best[1]][best[0]].setdefault(page, name)
        owners = {key: by_rank[min(by_rank)] for key, by_rank in claims.items()}
        if unclear := {key: list(o.values()) for key, o in owners.items() if len(o) > 1}:
            key, fitting = next(iter(unclear.items()))
            some = [*fitting[:3], *[f"{len(fitting) - 3:,} more"] * (len(fitting) > 3)]
            more = len(unclear) - 1
            others = f" The same goes for {counted(more, 'other id')}." if more else ""
            raise UserError(
                f"{self.name}: the id {key!r} is ambiguous, since it fits {len(fitting):,} "
                f"different pages: {listed(some)}.{others} Give each text its page's whole name "
                f"as its id, such as {fitting[0]!r}."
            )
        return [best[1] if best and page in owners[best[1]] else None for _, page, best in found]

    def _best_key(self, page_name: str, url: str | None) -> tuple[int, str] | None:
        """The most exact key that the page has here, after its rank."""
        page_name = composed(page_name)  # macOS gives file names in NFD.
        file = names.base(page_name)
        keys = [page_name, url and composed(url)]
        if (own := names.record_id(page_name)) is not None:
            keys += [own or None, names.split(own)[0] if names.is_page(own) else None]
        else:
            stem = names.split(page_name)[0]
            keys += [stem, file, file.removesuffix(".gz"), names.split(file)[0]]
        return next(
            ((rank, k) for rank, k in enumerate(keys) if k is not None and k in self.texts), None
        )


def read_predictions(name: str, file: BinaryIO) -> Predictions:
    """Read Zyte's or WCXB's JSON form. The contender is named after the file."""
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
        for mistake in wrong:
            mistakes[mistake].append(key)
    stem, suffix = names.split(name)
    return Predictions(
        stem if stem and suffix == ".json" else name,
        None if version in (None, "") else clean(str(version)),
        texts,
        (*source.warnings.values(), *(_in_entries(keys, m) for m, keys in mistakes.items())),
        frozenset(key for key, record in records.items() if _is_markdown(record)),
        {key: found for key, found in given.items() if found},
    )


def _is_record(value: dict[str, Any]) -> bool:
    """Whether this is one page's output, and not outputs by ids such as "title" or "markdown"."""
    return bool(value.keys() & _TEXT_KEYS or ("markdown" in value and value.keys() <= {*_KEYS}))


def _is_markdown(record: dict[str, Any]) -> bool:
    """Where a record has both, its Markdown is taken, since that says more."""
    markdown = record.get("markdown")
    return bool(markdown) or (markdown is not None and not any(map(record.get, _TEXT_KEYS)))


def _in_entries(keys: list[str], mistake: str) -> str:
    more = f" and {len(keys) - 1:,} more" if len(keys) > 1 else ""
    return f'In the entry "{keys[0][:100]}"{more}, {mistake}'


def _text(key: str, entry: Any) -> str:
    if entry is None or isinstance(entry, str):
        return clean(entry or "")
    if isinstance(entry, dict) and (not entry or entry.keys() & {*_TEXT_KEYS, "markdown"}):
        try:
            return text(entry, *(["markdown"] if _is_markdown(entry) else _TEXT_KEYS)) or ""
        except UserError:
            pass
    raise UserError(f'The entry "{key[:100]}" holds no text. {_FORMS}')


def predictions_in(path: Path) -> Predictions:
    try:
        with path.open("rb") as file:
            return read_predictions(path.name, file)
    except OSError as error:
        raise UserError(f"Could not read {path}: {error.strerror}.") from None
