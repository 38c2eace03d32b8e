"""The forms in which Python can give pages: paths, addresses, open files, HTML and records."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from sixway.errors import UserError
from sixway.inputs import Document, Notice, read_uploads
from sixway.inputs.decoding import decode
from sixway.inputs.document import guarded
from sixway.inputs.records import Records

if TYPE_CHECKING:
    import pandas

Page: TypeAlias = str | bytes | os.PathLike[str] | IO[Any] | Mapping[str, Any]
Pages: TypeAlias = "Page | Iterable[Page] | pandas.DataFrame"


def read_values(
    pages: Pages, reference_key: str | None
) -> tuple[list[str | Path], list[Document], list[Notice]]:
    """Sort what was given into paths and addresses, whole pages, and notices about those."""
    named: list[str | Path] = []
    items: list[Document | Notice] = []
    records = Records("", reference_key)
    for number, page in enumerate(_each(pages), 1):
        if isinstance(page, os.PathLike):
            named.append(Path(page))
        elif isinstance(page, str) and page.strip() and "<" not in page:
            named.append(page)
        elif _is_open_file(page):
            items += _read_open_file(page, number, reference_key)
        else:
            record = page if isinstance(page, Mapping) else {"html": page}
            plain = {str(key): _plain(value) for key, value in record.items()}
            items += map(_renamed, guarded(f":{number}", records.page(number, plain)))
    notices = [item for item in items if isinstance(item, Notice)]
    notices += [Notice("pages", warning, "warning") for warning in records.warnings()]
    return named, [item for item in items if isinstance(item, Document)], notices


def _each(pages: Pages) -> Iterator[Any]:
    """Yield each page of what was given, be that one page, a collection or a DataFrame."""
    if (pandas := sys.modules.get("pandas")) and isinstance(pages, pandas.DataFrame):
        yield from pages.astype(object).where(pages.notna(), None).to_dict("records")
    elif isinstance(pages, Mapping) and not any(str(key).lower() == "html" for key in pages):
        yield from ({"name": name, "html": html} for name, html in pages.items())
    elif isinstance(pages, str | bytes | os.PathLike | Mapping) or _is_open_file(pages):
        yield pages
    elif isinstance(pages, Iterable):
        yield from pages
    else:
        raise UserError(
            f"Pages are paths, addresses, HTML or a DataFrame, not {type(pages).__name__}."
        )


def _is_open_file(value: object) -> bool:
    return callable(getattr(value, "read", None))


def _read_open_file(file: IO[Any], number: int, reference_key: str | None) -> Iterator[Any]:
    """Read the file as an upload of that name would be read."""
    name = getattr(file, "name", None)
    name = Path(name).name if isinstance(name, str) else f"file {number}"
    return read_uploads([(name, io.BytesIO(_bytes_of(file)))], reference_key)


def _bytes_of(file: IO[Any]) -> bytes:
    """Return the whole file. Text mode is passed over, since a page names its own encoding."""
    stream = getattr(file, "buffer", file)
    try:
        if getattr(stream, "seekable", bool)():
            stream.seek(0)
        content = stream.read()
    except (OSError, ValueError) as error:
        raise UserError(f"An open file could not be read: {error}") from None
    return content.encode(errors="replace") if isinstance(content, str) else content


def _plain(value: Any) -> Any:
    """Return a record's value as JSON would have it."""
    if _is_open_file(value):
        return decode(_bytes_of(value))
    if isinstance(value, bytes):
        return decode(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, tuple | set):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _renamed(item: Any) -> Any:
    """Name a record, which is in no file, by its own name, id or URL, or else by its number."""
    number, _, own = item.name.removeprefix(":").partition(" ")
    return replace(item, name=own or f"page {number}")
