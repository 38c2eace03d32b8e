"""JSON Lines: one page a line, read a line at a time."""

import io
import re
from collections.abc import Iterator
from typing import Any

from sixway.errors import UserError
from sixway.inputs import limits, names
from sixway.inputs.decoding import decode_plain
from sixway.inputs.document import Document, Notice
from sixway.inputs.pages import refuse_binary, refuse_other_formats
from sixway.inputs.problems import cause, guarded, summarised
from sixway.inputs.records import Records
from sixway.inputs.streams import File
from sixway.inputs.text import JSON, json_errors, parse_json

_HAS_HTML_KEY = re.compile(
    r'"(?:(?:raw_?|page_?|browser_?)?html(?:_?content)?"\s*+:[\s\[]*+"'
    r'|body"\s*+:[\s\[]*+"(?:\s|\\[nrt])*+(?:<|\\u003c))',
    re.IGNORECASE,
)
# An array of records, or records indented over many lines.
_NOT_LINES = re.compile(r'\s*+(?:\[\s*+\{|\{[ \t]*+[\r\n]\s*+")')
_SPACE = re.compile(r"[\s,]*+")


def looks_like_records(head: bytes) -> bool:
    text = decode_plain(head)[0]
    return text.lstrip().startswith(("{", "[")) and bool(_HAS_HTML_KEY.search(text))


def read_jsonl(name: str, file: File, reference_key: str | None) -> Iterator[Document | Notice]:
    records = Records(name, reference_key)
    yield from summarised(name, _read(name, file, records), "The file is empty.")
    for warning in records.warnings():
        yield Notice(name, warning, "warning")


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
