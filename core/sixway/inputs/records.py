"""Pages as JSON records, and the checking of all the JSON that users bring.

A JSON Lines file has one page a line, and is read a line at a time. Each tool has its own names for
a record's keys, so the usual ones are all tried. Every other object has a fixed shape, which
`checked` holds it to.
"""

import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, TypedDict, TypeVar, get_args

from sixway.errors import UserError
from sixway.inputs import limits, names
from sixway.inputs.decoding import clean, composed, decode_plain, json_values, parse_json
from sixway.inputs.document import Document, Notice, cause, guarded, summarised
from sixway.inputs.pages import page_from_text, refuse_binary, refuse_other_formats
from sixway.inputs.streams import File

_HAS_HTML_KEY = re.compile(
    r'"(?:(?:raw_?|page_?|browser_?)?html(?:_?content)?"\s*+:[\s\[]*+"'
    r'|body"\s*+:[\s\[]*+"(?:\s|\\[nrt])*+(?:<|\\u003c))',
    re.IGNORECASE,
)
# An array of records, or records indented over many lines.
_NOT_LINES = re.compile(r'\s*+(?:\[\s*+\{|\{[ \t]*+[\r\n]\s*+")')

_HTML_KEYS = ("html", "rawhtml", "htmlcontent", "pagehtml", "browserhtml", "body")
_TEXT_PASSED_OVER = (
    'Its "text" key is not taken as the reference, since in a crawl that is usually some tool\'s '
    'output. If it is the wanted text, give "text" as the reference key (--reference-key text).'
)

# The usual names for a page's wanted text, the least ambiguous first, as `loose` spells them.
_REFERENCE_KEYS = (
    "reference",
    "referencetext",
    "groundtruth",
    "gold",
    "goldtext",
    "expected",
    "expectedtext",
    "articlebody",
    "maincontent",
    "maintext",
    "articletext",
)

PAGE_FIELDS = {"title": "title", "author": "author", "date": "date"}
"""What can be said of a page besides its text, each with the key that usually holds it."""
_TYPE_WORDS = {bool: "true or false", int: "a number", float: "a number", dict: "an object"}

# The types of a shape's keys, each with the words for it in a refusal. Any key may be left out.
Text = Annotated[str | None, "text"]
Texts = Annotated[list[str] | str | None, "a list of texts"]
Items = Annotated[list[Any] | None, "a list"]
Object = Annotated[dict[str, Any] | None, "a JSON object, in { }"]

SnippetKeys = TypedDict("SnippetKeys", {"with": Texts, "without": Texts})
_Shape = TypeVar("_Shape")


class _RecordLabels(SnippetKeys):
    """The labels of a JSON Lines record that go by one name only, as `loose` spells it."""

    pagetype: Text


def read_jsonl(name: str, file: File, reference_key: str | None) -> Iterator[Document | Notice]:
    """Yield the pages of a file of records, a notice for each bad one, and then any warnings."""
    records = Records(name, reference_key)
    yield from summarised(name, _read(name, file, records), "The file is empty.")
    for warning in records.warnings():
        yield Notice(name, warning, "warning")


def looks_like_records(head: bytes) -> bool:
    """Return whether a file that begins with these bytes holds JSON records with HTML in them."""
    text = decode_plain(head)[0]
    return text.lstrip().startswith(("{", "[")) and bool(_HAS_HTML_KEY.search(text))


class Records:
    """A reader of one file's records, which keeps what there is to say about them all."""

    def __init__(self, file: str, reference_key: str | None) -> None:
        self._file = file
        self._key = (reference_key or "").strip()
        self._first_keys: str | None = None
        self._referenced = self._passed_over = False
        self._mistakes = Counter[str]()
        self._first_with: dict[str, int] = {}

    def page(self, number: int, value: Any) -> Iterator[Document | Notice]:
        """Yield a record's page, and then any warnings about it. Raises UserError for a bad one."""
        if not isinstance(value, dict):
            raise UserError('Expected a JSON object with an "html" key.')
        record = {loose(key): _unwrapped(item) for key, item in value.items()}
        html = next((record[key] for key in _HTML_KEYS if record.get(key) is not None), None)
        if not isinstance(html, str):
            raise UserError(
                f'"html" must hold the page as text. The keys here are: {_listed_keys(value)}.'
            )
        self._first_keys = self._first_keys or _listed_keys(value)
        url = stripped(first_text(record, "url", "uri", "sourceurl", "pageurl"))
        wanted_fields, mistakes = page_fields(record)
        for mistake in mistakes:
            self._mistakes[mistake] += 1
            self._first_with.setdefault(mistake, number)
        reference = self._reference(value, record)
        given = checked(record, _RecordLabels)
        labels = Document(
            names.record_name(self._file, number, _own_id(record, url)),
            "",
            reference=reference,
            wanted=filled_texts(given["with"]),
            unwanted=filled_texts(given["without"]),
            url=url,
            page_type=stripped((given["pagetype"] or "").lower()),
            fields=wanted_fields,
        )
        yield from page_from_text(labels, html)

    def warnings(self) -> Iterator[str]:
        """Yield what there is to say about all the records that were read."""
        if warning := self._about_references():
            yield warning
        for mistake, count in self._mistakes.items():
            more = f" and {count - 1:,} more" if count > 1 else ""
            yield f"In record {self._first_with[mistake]:,}{more}, {mistake}"

    def _about_references(self) -> str | None:
        if self._key and self._first_keys and not self._referenced:
            return clean(
                f'No record has text under the reference key "{self._key[:40]}", so its pages '
                f"have no reference. The first one's keys are: {self._first_keys}."
            )
        return _TEXT_PASSED_OVER if self._passed_over else None

    def _reference(self, value: dict[str, Any], record: dict[str, Any]) -> str | None:
        """Return the wanted text. `value` has its keys as written, and `record` has them loose."""
        if not self._key:
            reference = first_text(record, *_REFERENCE_KEYS)
            if reference is None and record.get("text"):
                self._passed_over = True
            return reference
        given = _unwrapped(value.get(self._key, record.get(loose(self._key))))
        if given is not None:
            self._referenced = True
        if isinstance(given, list) and all(isinstance(part, str) for part in given):
            given = "\n".join(given)  # Its paragraphs.
        return first_text({self._key: given}, self._key)


def checked(record: dict[str, Any], shape: type[_Shape]) -> _Shape:
    """Return a JSON object as its shape has it. Raises UserError, naming the key that does not fit.

    A shape is a TypedDict whose keys are of types such as `Text`. Texts are cleaned, missing keys
    become None, and other keys are dropped. It is not a `msgspec.Struct`, so that msgspec is
    loaded only once there is JSON to check.
    """
    import msgspec

    kinds = shape.__annotations__
    given = {key: _tidied(record.get(key), kind) for key, kind in kinds.items()}
    try:
        return msgspec.convert(given, shape)
    except msgspec.ValidationError:
        # Its own message is for programmers, so each key is tried alone to find the wrong one.
        for key, kind in kinds.items():
            checked_value(key, given[key], kind)
        raise


def checked_value(key: str, value: Any, kind: Any) -> Any:
    """Return one key's value, if it is of a type such as `Text`. Raises UserError if it is not."""
    import msgspec

    value = _tidied(value, kind)
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        instead = f', not "{value[:40]}"' if isinstance(value, str) else ""
        raise UserError(f'"{key}" must be {get_args(kind)[1]}{instead}.') from None


def first_text(record: dict[str, Any], *keys: str) -> str | None:
    """Return the cleaned text under the first of these keys that has a value."""
    for key in keys:
        value = record.get(key)
        if isinstance(value, str):
            return clean(value)
        if value is not None:
            raise UserError(f'"{key}" must be text.')
    return None


def filled_texts(texts: list[str] | str | None) -> tuple[str, ...]:
    """Return the texts of a `Texts` key, cleaned and without the blank ones.

    A blank snippet would be found in every output.
    """
    listed = [texts] if isinstance(texts, str) else texts or []
    return tuple(text for text in map(clean, listed) if text.strip())


def stripped(text: str | None) -> str | None:
    """Return the text without the space around it, or None if that leaves nothing."""
    return (text or "").strip() or None


def page_fields(
    record: dict[str, Any], keys: Mapping[str, str] = PAGE_FIELDS
) -> tuple[dict[str, str | list[str]], list[str]]:
    """Return the fields that have a value, and a sentence on each that is left out for its type."""
    found: dict[str, str | list[str]] = {}
    mistakes = []
    for name, key in keys.items():
        value = record.get(key)
        parts = value if isinstance(value, list) else [value]
        texts, wrong_type = [], None
        for part in parts:
            if isinstance(part, str):
                if text := composed(clean(part)).strip():
                    texts.append(text)
            elif part is not None:
                wrong_type = wrong_type or type(part)
        if wrong_type or (len(texts) > 1 and name != "author"):
            allowed = "text or a list of texts" if name == "author" else "text"
            what = _TYPE_WORDS.get(wrong_type or list, "a list")
            mistakes.append(f'"{key}" holds {what}, so it is left out. It must be {allowed}.')
        elif texts:
            found[name] = texts if len(texts) > 1 else texts[0]
    return found, mistakes


def loose(key: str) -> str:
    """Return a key spelt so that `articleBody`, `article_body` and `Article Body` are alike."""
    return "".join(filter(str.isalnum, key.lower()))


def _read(name: str, file: File, records: Records) -> Iterator[Document | Notice]:
    """Yield a file's pages: line by line, or from its whole text if it is not one record a line."""
    with file.stream() as stream:
        head = stream.peek()[:4096]
        refuse_other_formats(head)
        start = decode_plain(head)[0]
        refuse_binary(start)
        if not _NOT_LINES.match(start):
            yield from _read_lines(name, _lines(file, stream), records)
            return
    for number, value in enumerate(json_values(file.text(limits.RECORD_BYTES)), 1):
        yield from guarded(names.record_name(name, number, None), records.page(number, value))


def _read_lines(
    name: str, lines: Iterator[str | None], records: Records
) -> Iterator[Document | Notice]:
    last_good = 0
    for number, line in enumerate(lines, 1):
        if number - last_good > limits.BAD_LINES_IN_A_ROW:
            raise UserError(
                f"Reading stopped: lines {last_good + 1:,} to {number - 1:,} hold no page."
            )
        try:
            if line is None:
                limit = limits.in_words(limits.RECORD_BYTES)
                raise UserError(f"The line is over the limit of {limit}.")
            line = line.strip().lstrip("\ufeff").removesuffix(",")
            if line:
                yield from records.page(number, parse_json(line))
                last_good = number
        except UserError as error:
            yield Notice(names.record_name(name, number, None), cause(error))


def _lines(file: File, stream: io.BufferedReader) -> Iterator[str | None]:
    """Yield each line as text, or None for one that is too long to hold."""
    from w3lib.encoding import read_bom

    encoding = read_bom(stream.peek()[:4])[0]
    encoding = None if encoding == "utf-8" else encoding
    # Latin-1 only finds the line ends here; each line is then decoded from its own bytes.
    reader = io.TextIOWrapper(stream, encoding or "latin-1", errors="replace")
    while line := reader.readline(limits.RECORD_BYTES + 1):
        if len(line) > limits.RECORD_BYTES:
            while line and not line.endswith("\n"):
                line = reader.readline(limits.MB)
            yield None
        else:
            is_decoded = encoding or (line.isascii() and "\x1b" not in line)
            yield line if is_decoded else file.decoded(line.encode("latin-1"))


def _unwrapped(value: Any) -> Any:
    """Take a value out of a list of one. Scrapy's item loaders put every value in a list."""
    return next(iter(value), None) if isinstance(value, list) and len(value) < 2 else value


def _listed_keys(value: dict[str, Any]) -> str:
    return ", ".join(key[:40] for key in list(value)[:10]) or "none"


def _tidied(value: Any, kind: Any) -> Any:
    """Clean a text. For a list or an object, take `""`, `false` and the like as none."""
    if not value and (kind is Texts or kind is Items or kind is Object):
        return None
    return clean(value) if isinstance(value, str) else value


def _own_id(record: dict[str, Any], url: str | None) -> str | None:
    """Return what a record calls itself: its name, else its id, else its URL."""
    own = next((record[key] for key in ("name", "id") if record.get(key) not in (None, "")), url)
    if isinstance(own, float) and own.is_integer():  # As pandas writes a column with gaps.
        own = int(own)
    return None if own is None else clean(str(own))
