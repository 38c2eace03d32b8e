"""JSON Lines: one page a line, read a line at a time."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

from sixway.errors import UserError
from sixway.inputs import fields, limits, names
from sixway.inputs.document import Document, Notice
from sixway.inputs.pages import page_from_text, refuse_binary, refuse_other_formats
from sixway.inputs.problems import cause, guarded, summarised
from sixway.inputs.streams import File
from sixway.inputs.text import clean, decode_plain, json_errors, parse_json

_HTML_KEYS = ("html", "rawhtml", "htmlcontent", "pagehtml")
_HAS_HTML_KEY = re.compile(r'"(?:raw_?|page_?)?html(?:_?content)?"\s*+:\s*+"', re.IGNORECASE)
# An array of records, or records indented over many lines.
_NOT_LINES = re.compile(r'\s*+(?:\[\s*+\{|\{[ \t]*+[\r\n]\s*+")')
_SPACE = re.compile(r"[\s,]*+")


def looks_like_records(head: bytes) -> bool:
    text = decode_plain(head)
    return text.lstrip().startswith(("{", "[")) and bool(_HAS_HTML_KEY.search(text))


def read_jsonl(name: str, file: File) -> Iterator[Document | Notice]:
    return summarised(name, _read(name, file), "The file is empty.")


def _read(name: str, file: File) -> Iterator[Document | Notice]:
    with file.stream() as stream:
        head = stream.peek()[:4096]
        refuse_other_formats(head)
        refuse_binary(start := decode_plain(head))
        if not _NOT_LINES.match(start):
            yield from _read_lines(name, stream)
            return
    records = _values(decode_plain(file.read(limits.RECORD_BYTES)))
    for number, record in enumerate(records, 1):
        yield from guarded(names.record_name(name, number, None), _page(name, number, record))


def _read_lines(name: str, stream: io.BufferedReader) -> Iterator[Document | Notice]:
    last_good = 0
    for number, line in enumerate(_lines(stream), 1):
        if number - last_good > limits.BAD_LINES_IN_A_ROW:
            raise UserError(
                f"Reading stopped: lines {last_good + 1:,} to {number - 1:,} hold no page."
            )
        try:
            if line is None:
                limit = limits.in_words(limits.RECORD_BYTES)
                raise UserError(f"The line is over the limit of {limit}.")
            if line := line.strip().lstrip("\ufeff").removesuffix(","):
                yield from _page(name, number, parse_json(line))
                last_good = number
        except UserError as error:
            yield Notice(names.record_name(name, number, None), cause(error))


def _lines(stream: io.BufferedReader) -> Iterator[str | None]:
    """Each line, or None for one that is too long to hold."""
    from w3lib.encoding import read_bom

    encoding = read_bom(stream.peek()[:4])[0]
    # Latin-1 only finds the line ends here; each line is then decoded from its own bytes.
    reader = io.TextIOWrapper(stream, encoding or "latin-1", errors="replace")
    while line := reader.readline(limits.RECORD_BYTES + 1):
        if len(line) > limits.RECORD_BYTES:
            while line and not line.endswith("\n"):
                line = reader.readline(limits.MB)
            yield None
        else:
            yield line if encoding or line.isascii() else decode_plain(line.encode("latin-1"))


def _values(text: str) -> Iterator[Any]:
    decoder, position = json.JSONDecoder(strict=False), 0
    while (gap := _SPACE.match(text, position)) and gap.end() < len(text):
        with json_errors(text):
            value, position = decoder.raw_decode(text, gap.end())
        yield from value if isinstance(value, list) else [value]


def _page(file: str, number: int, value: Any) -> Iterator[Document | Notice]:
    if not isinstance(value, dict):
        raise UserError('Expected a JSON object with an "html" key.')
    record = fields.loose_keys(value)
    html = next((record[key] for key in _HTML_KEYS if record.get(key) is not None), None)
    if not isinstance(html, str):
        keys = ", ".join(key[:40] for key in list(value)[:10]) or "none"
        raise UserError(f'"html" must hold the page as text. The keys here are: {keys}.')
    url = fields.url(record, "url", "uri", "sourceurl", "pageurl")
    own = next((record[key] for key in ("name", "id") if record.get(key) not in (None, "")), url)
    labels = Document(
        names.record_name(file, number, None if own is None else clean(str(own))),
        "",
        reference=fields.text(record, *fields.REFERENCE_KEYS),
        wanted=fields.snippets(record, "with"),
        unwanted=fields.snippets(record, "without"),
        url=url,
        page_type=(fields.text(record, "pagetype") or "").strip().lower() or None,
    )
    yield from page_from_text(labels, html)
