"""Reading a list of addresses as people keep it: one a line, or a column of a spreadsheet."""

import csv
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.decoding import clean, decode_plain
from sixway.inputs.document import READ_ERRORS, Notice, cause
from sixway.inputs.pages import refuse_binary
from sixway.inputs.records import loose
from sixway.inputs.sites import has_public_suffix

STANDARD_INPUT = Path("-")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_BARE = re.compile(r"([\w-]++(?:\.[\w-]++)++)(?::\d+)?(?:[/?#]\S*)?")
_HEADINGS = ("url", "urls", "pageurl", "uri", "loc", "address", "addresses", "link", "links")
_BULLET = re.compile(r"(?:[-*•]|\d+[.)])\s+")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_QUOTES = {'"': '"', "'": "'", "<": ">", "“": "”", "‘": "’"}
_DELIMITERS = "\t;,|"
_EXPECTED = "Expected one address a line, such as https://example.com/a"

# The labels on the screens that messages about addresses point to.
REFRESH_LABEL = "Fetch all again"
RETRY_LABEL = "Ask failed addresses again"


def read_list(path: Path) -> list[str | Notice]:
    """Return the addresses in a file or on standard input, and any notices about its lines."""
    name = "Standard input" if path == STANDARD_INPUT else clean(path.name)
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
            data = file.read(limits.PAGE_BYTES + 1)
        if len(data) > limits.PAGE_BYTES:
            raise UserError(f"It is over the limit of {limits.in_words(limits.PAGE_BYTES)}.")
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise UserError("This is a workbook or an archive. Save the list as CSV or plain text.")
        text, doubt = decode_plain(data)
        refuse_binary(text)
    except READ_ERRORS as error:
        raise UserError(f"{name}: {cause(error)}") from None
    found = list(listed_in(name, text, path.suffix.lower() in (".csv", ".tsv")))
    if doubt and any(isinstance(item, str) and not item.isascii() for item in found):
        found.append(Notice(name, doubt, "warning"))
    return found


def listed_in(name: str, text: str, is_table: bool = False) -> Iterator[str | Notice]:
    """Yield each address in a text, and a notice for each line that has none.

    A line is never quoted, since it may hold a password. `is_table` says that it is of a CSV file.
    """
    lines = clean(text).translate(_INVISIBLE).split("\n")
    if re.match(r"\s*+<(?!https?:)", "\n".join(lines[:20])):
        raise UserError(f"{name}: This is HTML or XML, not a list. {_EXPECTED}")
    try:
        cells = _column(lines, is_table)
    except csv.Error as error:
        raise UserError(f"{name}: This table cannot be read: {error}.") from None
    good = bad = 0
    for number, cell in cells:
        cell = _COMMENT.sub("", cell).strip()
        if not cell.strip(",;\"'[] \t") or loose(cell) in _HEADINGS:
            continue
        if found := _addresses(cell):
            good += len(found)
            yield from found
            continue
        bad += 1
        if bad <= limits.NOTICES_PER_FILE:
            yield Notice(f"{name}:{number}", f"This line is not an address. {_EXPECTED}")
    if not good:
        raise UserError(f"{name}: It holds no address. {_EXPECTED}")
    untold = bad - limits.NOTICES_PER_FILE
    if untold > 0:
        yield Notice(name, f"{untold:,} more lines are not addresses.")


def is_address(text: str) -> bool:
    """Return whether the text begins with a scheme, as no path does."""
    return bool(_SCHEME.match(text.strip()))


def is_only_addresses(text: str) -> bool:
    """Return whether the text is one or more addresses and nothing else."""
    words = text.split()
    return bool(words) and all(map(is_address, words))


def with_scheme(text: str) -> str:
    """Return `example.com/a` as an HTTPS address. `a.html` is left as it is."""
    text = text.strip()
    bare = _BARE.fullmatch(text)
    return f"https://{text}" if bare and has_public_suffix(bare[1]) else text


def _addresses(line: str) -> list[str]:
    """Return the addresses on one line, without a bullet or quotation marks."""
    if bullet := _BULLET.match(line):
        line = line[bullet.end() :]
    if line.startswith('["') and line.endswith('"]'):
        line = line[1:-1]
    for words in (line.split(), line.split("\t")[:1]):  # Else a space is part of the address.
        found = [with_scheme(_unquoted(word)) for word in words]
        if found and all(map(is_address, found)):
            return found
    return [cell.strip() for cell in line.split("\t") if is_address(cell)][:1]


def _unquoted(word: str) -> str:
    word = word.strip().rstrip(",;")
    return word[1:-1].strip() if word and _QUOTES.get(word[0]) == word[-1] else word


def _column(lines: list[str], is_table: bool) -> list[tuple[int, str]]:
    """Return the cells that should hold addresses, each after its line's number.

    Addresses may have commas of their own, so lines are cut only under a heading, or where a CSV
    file's rows are all of one width.
    """
    cells = _column_under_heading(lines)
    if cells is None and is_table:
        cells = _first_column_of_addresses(lines)
    return list(enumerate(lines, 1)) if cells is None else cells


def _column_under_heading(lines: list[str]) -> list[tuple[int, str]] | None:
    for number, line in enumerate(lines[:20], 1):
        is_comment = line.startswith("#")
        if "://" in line and not is_comment:
            break
        for delimiter in _DELIMITERS:
            headings = [loose(cell) for cell in next(csv.reader([line], delimiter=delimiter), [])]
            known = [headings.index(heading) for heading in _HEADINGS if heading in headings]
            if known and len(headings) > 1 and not is_comment:
                return [(n, _cell(row, known[0])) for n, row in _rows(lines, number, delimiter)]
    return None


def _first_column_of_addresses(lines: list[str]) -> list[tuple[int, str]] | None:
    for delimiter in _DELIMITERS:
        rows = _rows(lines, 0, delimiter)
        filled = [(n, row) for n, row in rows if any(map(is_address, row))]
        widths = {len(row) for _, row in filled}
        if len(widths) == 1 and widths != {1}:
            first_number, first_row = filled[0]
            column = [is_address(cell) for cell in first_row].index(True)
            return [(n, _cell(row, column)) for n, row in rows if n >= first_number]
    return None


def _cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _rows(lines: list[str], start: int, delimiter: str) -> list[tuple[int, list[str]]]:
    """Return the rows after the first `start` lines, each after its line's number."""
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    rows = ((start + reader.line_num, row) for row in reader)
    return [(number, row) for number, row in rows if row and not row[0].startswith("# ")]
