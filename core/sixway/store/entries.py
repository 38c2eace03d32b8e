"""A suite's pages with their tags and labels, in and out of the store."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import TypedDict

from sqlalchemy import Connection, Executable, bindparam, delete, insert, select, update

from sixway.scoring.fields import Fields
from sixway.store.pages import PAGE_RULES, first_of
from sixway.store.schema import ENTRY_ORDER, HTML_HASH, entries, pages


class FromFile(TypedDict, total=False):
    """What a page's files said when they were last read, to tell it from what people have set."""

    shape: str | None
    clicked: str | None
    fields: Fields
    uploaded: bool
    """It came through the browser, so it follows no file."""
    exported: bool
    """It came in another suite's export."""
    last_upload: Fields
    """The title, author, date and shape that it last took from an upload."""


class Carried(TypedDict, total=False):
    """What came of moving a page's labels to another cut."""

    given: bool
    """Its marks or labels file followed their text, and are to be read again when they come."""
    lost_clicks: int
    lost_labels: int
    unlabelled: int
    """How many new units have no label, on a page that had them nearly everywhere."""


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
    fields: Fields | None = field(default=None, hash=False)
    """Its wanted title, author and date."""
    gone: bool = False
    from_file: FromFile | None
    """None in a store from before this was recorded."""
    rules: str | None = PAGE_RULES
    carried: Carried | None = None

    @property
    def awaits_files(self) -> bool:
        return bool(self.carried and self.carried.get("given"))


@dataclass(frozen=True, kw_only=True)
class Entry(NewEntry):
    id: int
    suite_id: int
    page_hash: str
    """Of its cut, so it says what a position means."""
    html_hash: str
    language: str
    cut_short: bool
    cutting: str | None
    size: int


_WRITTEN = [each.name for each in fields(NewEntry)]
_e, _p = entries.c, pages.c
# These run for every page, and building a statement costs more than running it.
_ALL = select(
    *(_e[name] for name in ("id", "suite_id", *_WRITTEN)),
    *(_p.hash.label("page_hash"), HTML_HASH.label("html_hash"), _p.language, _p.cut_short, _p.size),
    _p.cutting,
).join_from(entries, pages)
_OF_SUITE = _ALL.where(_e.suite_id == bindparam("suite")).order_by(*ENTRY_ORDER)
_FIRST = first_of(bindparam("page"))
_CUTS = select(_p.id).where((_p.id == _FIRST) | (_p.first_id == _FIRST)).correlate(None)
_OF_PAGE = _OF_SUITE.where(_e.page_id.in_(_CUTS))
_ONE = _ALL.where(_e.id == bindparam("entry"))
_ADD = insert(entries).returning(_e.id)
_UPDATE = update(entries).where(_e.id == bindparam("entry"))
_DELETE = delete(entries).where(_e.id == bindparam("entry"))
_NAMES = _ALL.selected_columns.keys()


def entries_in(db: Connection, suite_id: int) -> list[Entry]:
    """In their order, with those whose files are gone."""
    return _entries(db, _OF_SUITE, suite=suite_id)


def entries_of_page(db: Connection, suite_id: int, page_id: int) -> list[Entry]:
    """On any cut of its HTML."""
    return _entries(db, _OF_PAGE, suite=suite_id, page=page_id)


def entries_behind(db: Connection, suite_id: int) -> Sequence[int]:
    """The ids of those that were worked out by an earlier Sixway's rules."""
    query = select(_e.id).where(_e.suite_id == suite_id, _e.rules.is_distinct_from(PAGE_RULES))
    return db.scalars(query.order_by(_e.id)).all()


def carried_entries(db: Connection, suite_id: int) -> list[tuple[str, Carried]]:
    """The name of each page that has anything to tell of its last move, and what that is."""
    query = select(_e.name, _e.carried).where(_e.suite_id == suite_id, _e.carried.is_not(None))
    return [(row[0], row[1]) for row in db.execute(query.where(~_e.gone).order_by(_e.id))]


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
