"""A suite's pages with their tags and labels, in and out of the store."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import TypedDict

from sqlalchemy import Connection, Executable, bindparam, delete, insert, select, update

from sixway.store.schema import entries, pages


class FromFile(TypedDict, total=False):
    """What a page's files said when they were last read, to tell it from what people have set."""

    shape: str | None
    clicked: str | None
    uploaded: bool
    """It came through the browser, so it follows no file."""


@dataclass(frozen=True, kw_only=True)
class NewEntry:
    page_id: int
    name: str
    url: str | None = None
    page_type: str | None = None
    family: str | None = None
    shape: str | None = None
    note: str | None = None
    corpus: str | None = None
    given_hash: str
    reference_id: int | None
    reference_fit: float | None
    kinds: str
    given: str
    selected: str | None
    clicked: str | None
    labels: str
    """Those that count: `given`, under `selected`, under the suite's rules, under `clicked`."""
    gone: bool = False
    from_file: FromFile | None
    """None in a store from before this was recorded."""


@dataclass(frozen=True, kw_only=True)
class Entry(NewEntry):
    id: int
    suite_id: int
    page_hash: str
    language: str
    cut_short: bool
    size: int


_WRITTEN = [field.name for field in fields(NewEntry)]
_e, _p = entries.c, pages.c
# These run for every page, and building a statement costs more than running it.
_ALL = select(
    *(_e[name] for name in ("id", "suite_id", *_WRITTEN)),
    *(_p.hash.label("page_hash"), _p.language, _p.cut_short, _p.size),
).join_from(entries, pages)
_OF_SUITE = _ALL.where(_e.suite_id == bindparam("suite")).order_by(_e.id)
_OF_PAGE = _OF_SUITE.where(_e.page_id == bindparam("page"))
_ONE = _ALL.where(_e.id == bindparam("entry"))
_ADD = insert(entries).returning(_e.id)
_UPDATE = update(entries).where(_e.id == bindparam("entry"))
_DELETE = delete(entries).where(_e.id == bindparam("entry"))
_NAMES = _ALL.selected_columns.keys()


def entries_in(db: Connection, suite_id: int) -> list[Entry]:
    """In the order in which they came, with those whose files are gone."""
    return _entries(db, _OF_SUITE, suite=suite_id)


def entries_of_page(db: Connection, suite_id: int, page_id: int) -> list[Entry]:
    return _entries(db, _OF_PAGE, suite=suite_id, page=page_id)


def entry_in(db: Connection, entry_id: int) -> Entry | None:
    return next(iter(_entries(db, _ONE, entry=entry_id)), None)


def add_entry(db: Connection, suite_id: int, entry: NewEntry) -> int:
    return db.execute(_ADD, {**vars(entry), "suite_id": suite_id}).scalar_one()


def save_entries(db: Connection, changed: Sequence[Entry]) -> None:
    if changed:
        rows = [{"entry": e.id, **{name: getattr(e, name) for name in _WRITTEN}} for e in changed]
        db.execute(_UPDATE, rows)


def delete_entries(db: Connection, ids: Iterable[int]) -> None:
    if rows := [{"entry": entry_id} for entry_id in ids]:
        db.execute(_DELETE, rows)


def click_times(db: Connection, entry_id: int) -> dict[int, int]:
    """When each unit was last clicked, in milliseconds since 1970."""
    times = db.scalar(select(_e.click_times).where(_e.id == entry_id)) or {}
    return {int(position): time for position, time in times.items()}


def save_click_times(db: Connection, entry_id: int, times: dict[int, int]) -> None:
    db.execute(_UPDATE, {"entry": entry_id, "click_times": times})


def _entries(db: Connection, query: Executable, **values: int) -> list[Entry]:
    return [Entry(**dict(zip(_NAMES, row, strict=True))) for row in db.execute(query, values)]
