"""The forms in which Python can give pages: paths, addresses, strings of HTML, and records."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from sixway.errors import UserError
from sixway.inputs import Document, Notice
from sixway.inputs.decoding import decode
from sixway.inputs.problems import guarded
from sixway.inputs.records import Records

if TYPE_CHECKING:
    import pandas

Page: TypeAlias = str | bytes | os.PathLike[str] | Mapping[str, Any]
Pages: TypeAlias = "Page | Iterable[Page] | pandas.DataFrame"


def sorted_out(
    pages: Pages, reference_key: str | None
) -> tuple[list[str | Path], list[Document], list[Notice]]:
    """The paths and addresses, the pages that were given whole, and what to say of those."""
    named, items, records = (
        list[str | Path](),
        list[Document | Notice](),
        Records("", reference_key),
    )
    for number, page in enumerate(_each(pages), 1):
        if isinstance(page, os.PathLike):
            named.append(Path(page))
        elif isinstance(page, str) and page.strip() and "<" not in page:
            named.append(page)
        else:
            record = page if isinstance(page, Mapping) else {"html": page}
            plain = {str(key): _plain(value) for key, value in record.items()}
            items += map(_renamed, guarded(f":{number}", records.page(number, plain)))
    notices = [item for item in items if isinstance(item, Notice)]
    notices += [Notice("pages", warning, "warning") for warning in records.warnings()]
    return named, [item for item in items if isinstance(item, Document)], notices


def _each(pages: Pages) -> Iterator[Any]:
    if (pandas := sys.modules.get("pandas")) and isinstance(pages, pandas.DataFrame):
        yield from pages.astype(object).where(pages.notna(), None).to_dict("records")
    elif isinstance(pages, Mapping) and not any(str(key).lower() == "html" for key in pages):
        yield from ({"name": name, "html": html} for name, html in pages.items())
    elif isinstance(pages, str | bytes | os.PathLike | Mapping):
        yield pages
    elif isinstance(pages, Iterable):
        yield from pages
    else:
        raise UserError(
            f"Pages are paths, addresses, HTML or a DataFrame, not {type(pages).__name__}."
        )


def _plain(value: Any) -> Any:
    """As JSON would have it."""
    if isinstance(value, bytes):
        return decode(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, tuple | set):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _renamed(item: Any) -> Any:
    """A record is in no file, so it goes by its own name, id or URL, or else by its number."""
    number, _, own = item.name.removeprefix(":").partition(" ")
    return replace(item, name=own or f"page {number}")
