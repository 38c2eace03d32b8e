"""JSON Lines: one page a line, read a line at a time.

One JSON object to a page: which of its keys hold the HTML, the name and the labels.

Checked, cleaned values out of users' JSON objects.
"""

import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from sixway.errors import UserError
from sixway.inputs import limits, names
from sixway.inputs.decoding import JSON, clean, composed, decode_plain, json_errors, parse_json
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
_SPACE = re.compile(r"[\s,]*+")

_HTML_KEYS = ("html", "rawhtml", "htmlcontent", "pagehtml", "browserhtml", "body")
_TEXT_PASSED_OVER = (
    'Its "text" key is not taken as the reference, since in a crawl that is usually some tool\'s '
    'output. If it is the wanted text, give "text" as the reference key (--reference-key text).'
)

# The usual names for a page's wanted text, the least ambiguous first, as `loose_keys` spells them.
REFERENCE_KEYS = (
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


def looks_like_records(head: bytes) -> bool:
    text = decode_plain(head)[0]
    return text.lstrip().startswith(("{", "[")) and bool(_HAS_HTML_KEY.search(text))


def read_jsonl(name: str, file: File, reference_key: str | None) -> Iterator[Document | Notice]:
    records = Records(name, reference_key)
    yield from summarised(name, _read(name, file, records), "The file is empty.")
    for warning in records.warnings():
        yield Notice(name, warning, "warning")


class Records:
    """Reads the records of one file, and keeps what there is to say about them all."""

    def __init__(self, file: str, reference_key: str | None) -> None:
        self._file, self._key = file, (reference_key or "").strip()
        self._first_keys: str | None = None
        self._referenced = self._passed_over = False
        self._mistakes = Counter[str]()
        self._first_with: dict[str, int] = {}

    def page(self, number: int, value: Any) -> Iterator[Document | Notice]:
        if not isinstance(value, dict):
            raise UserError('Expected a JSON object with an "html" key.')
        record = {key: _unwrapped(item) for key, item in loose_keys(value).items()}
        html = next((record[key] for key in _HTML_KEYS if record.get(key) is not None), None)
        if not isinstance(html, str):
            raise UserError(
                f'"html" must hold the page as text. The keys here are: {_keys(value)}.'
            )
        self._first_keys = self._first_keys or _keys(value)
        url = url_in(record, "url", "uri", "sourceurl", "pageurl")
        own = next((record[k] for k in ("name", "id") if record.get(k) not in (None, "")), url)
        if isinstance(own, float) and own.is_integer():  # As pandas writes a column with gaps.
            own = int(own)
        wanted_fields, mistakes = page_fields(record)
        for mistake in mistakes:
            self._mistakes[mistake] += 1
            self._first_with.setdefault(mistake, number)
        labels = Document(
            names.record_name(self._file, number, None if own is None else clean(str(own))),
            "",
            reference=self._reference(value, record),
            wanted=snippets(record, "with"),
            unwanted=snippets(record, "without"),
            url=url,
            page_type=(text(record, "pagetype") or "").strip().lower() or None,
            fields=wanted_fields,
        )
        yield from page_from_text(labels, html)

    def warnings(self) -> Iterator[str]:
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
        if not self._key:
            reference = text(record, *REFERENCE_KEYS)
            self._passed_over |= reference is None and bool(record.get("text"))
            return reference
        given = _unwrapped(value.get(self._key, record.get(loose(self._key))))
        self._referenced |= given is not None
        if isinstance(given, list) and all(isinstance(part, str) for part in given):
            given = "\n".join(given)  # Its paragraphs.
        return text({self._key: given}, self._key)


def _read(name: str, file: File, records: Records) -> Iterator[Document | Notice]:
    with file.stream() as stream:
        head = stream.peek()[:4096]
        refuse_other_formats(head)
        refuse_binary(start := decode_plain(head)[0])
        if not _NOT_LINES.match(start):
            yield from _read_lines(name, _lines(file, stream), records)
            return
    for number, value in enumerate(_values(file.text(limits.RECORD_BYTES)), 1):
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
            if line := line.strip().lstrip("\ufeff").removesuffix(","):
                yield from records.page(number, parse_json(line))
                last_good = number
        except UserError as error:
            yield Notice(names.record_name(name, number, None), cause(error))


def _lines(file: File, stream: io.BufferedReader) -> Iterator[str | None]:
    """Each line, or None for one that is too long to hold."""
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
            ready = encoding or (line.isascii() and "\x1b" not in line)
            yield line if ready else file.decoded(line.encode("latin-1"))


def _values(text: str) -> Iterator[Any]:
    position = 0
    while (gap := _SPACE.match(text, position)) and gap.end() < len(text):
        with json_errors(text):
            value, position = JSON.raw_decode(text, gap.end())
        yield from value if isinstance(value, list) else [value]


def _unwrapped(value: Any) -> Any:
    """Scrapy's item loaders put every value in a list."""
    return next(iter(value), None) if isinstance(value, list) and len(value) < 2 else value


def _keys(value: dict[str, Any]) -> str:
    return ", ".join(key[:40] for key in list(value)[:10]) or "none"


def page_fields(
    record: dict[str, Any], keys: Mapping[str, str] = PAGE_FIELDS
) -> tuple[dict[str, str | list[str]], list[str]]:
    """Those that have a value, and a sentence on each that is left out for its type."""
    found: dict[str, str | list[str]] = {}
    mistakes = []
    for name, key in keys.items():
        value = record.get(key)
        parts = [p for p in (value if isinstance(value, list) else [value]) if p is not None]
        odd = next((type(part) for part in parts if not isinstance(part, str)), None)
        texts = [] if odd else [t for part in parts if (t := composed(clean(part)).strip())]
        if odd or (len(texts) > 1 and name != "author"):
            allowed = "text or a list of texts" if name == "author" else "text"
            what = _TYPE_WORDS.get(odd or list, "a list")
            mistakes.append(f'"{key}" holds {what}, so it is left out. It must be {allowed}.')
        elif texts:
            found[name] = texts if len(texts) > 1 else texts[0]
    return found, mistakes


def loose_keys(record: dict[str, Any]) -> dict[str, Any]:
    """The record with `articleBody`, `article_body` and `Article Body` spelt alike."""
    return {loose(key): value for key, value in record.items()}


def loose(key: str) -> str:
    return "".join(filter(str.isalnum, key.lower()))


def text(record: dict[str, Any], *keys: str) -> str | None:
    """The first of these keys that has a value."""
    for key in keys:
        if isinstance(value := record.get(key), str):
            return clean(value)
        if value is not None:
            raise UserError(f'"{key}" must be text.')
    return None


def url_in(record: dict[str, Any], *keys: str) -> str | None:
    return (text(record, *keys) or "").strip() or None


def snippets(record: dict[str, Any], key: str) -> tuple[str, ...]:
    value = record.get(key) or []
    values = [value] if isinstance(value, str) else value
    if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
        raise UserError(f'"{key}" must be a list of texts.')
    # A blank snippet would be found in every output.
    return tuple(snippet for snippet in map(clean, values) if snippet.strip())


def choice(record: dict[str, Any], key: str, allowed: Collection[str]) -> Any:
    value = text(record, key)
    if value is not None and value not in allowed:
        raise UserError(f'"{key}" is "{value[:40]}". Use one of: {", ".join(allowed)}.')
    return value


def mapping(record: dict[str, Any], key: str) -> dict[str, Any]:
    value = record.get(key) or {}
    if not isinstance(value, dict):
        raise UserError(f'"{key}" must be a JSON object, in {{ }}.')
    return value
