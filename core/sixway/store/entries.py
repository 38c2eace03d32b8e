"""Read and write entries. An entry is a page as one suite has it, with its tags and labels."""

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
    """What a suite says about a page. Its kinds, labels and clicks have a code for each unit."""

    page_id: int
    name: str
    url: str | None = None
    page_type: str | None = None
    family: str | None = None
    shape: str | None = None
    note: str | None = None
    corpus: str | None = None
    given_hash: str
    """A hash of all that its files say about its labels."""
    reference_id: int | None
    reference_fit: float | None
    """The share of its reference text that is on the page."""
    kinds: str
    given: str
    """The labels that came with its files."""
    selected: str | None
    """The labels that the suite's selectors give."""
    clicked: str | None
    labels: str
    """Those that count: `given`, under `selected`, under the suite's rules, under `clicked`."""
    fields: Fields | None = field(default=None, hash=False)
    """Its wanted title, author and date."""
    gone: bool = False
    """Its file is gone or replaced. It counts nowhere, and is kept for people's work on it."""
    from_file: FromFile
    rules: str | None = PAGE_RULES
    """The version of the rules by which its page was cut."""
    carried: Carried | None = None

    @property
    def awaits_files(self) -> bool:
        """Whether its given labels were carried to another cut, and should be read again."""
        return bool(self.carried and self.carried.get("given"))


@dataclass(frozen=True, kw_only=True)
class Entry(NewEntry):
    """A stored entry, with some facts about its page."""

    id: int
    suite_id: int
    page_hash: str
    """The hash of its cut, which says what a position means."""
    html_hash: str
    language: str
    cut_short: bool
    cutting: str | None
    size: int


_WRITTEN = [each.name for each in fields(NewEntry)]
_entry, _page = entries.c, pages.c
# These run for every page, and building a statement costs more than running it.
_ALL = select(
    *(_entry[name] for name in ("id", "suite_id", *_WRITTEN)),
    _page.hash.label("page_hash"),
    HTML_HASH.label("html_hash"),
    _page.language,
    _page.cut_short,
    _page.size,
    _page.cutting,
).join_from(entries, pages)
_OF_SUITE = _ALL.where(_entry.suite_id == bindparam("suite")).order_by(*ENTRY_ORDER)
_FIRST = first_of(bindparam("page"))
_CUTS = select(_page.id).where((_page.id == _FIRST) | (_page.first_id == _FIRST)).correlate(None)
_OF_PAGE = _OF_SUITE.where(_entry.page_id.in_(_CUTS))
_ONE = _ALL.where(_entry.id == bindparam("entry"))
_ADD = insert(entries).returning(_entry.id)
_UPDATE = update(entries).where(_entry.id == bindparam("entry"))
_DELETE = delete(entries).where(_entry.id == bindparam("entry"))
_COLUMN_NAMES = _ALL.selected_columns.keys()


def entries_in(db: Connection, suite_id: int) -> list[Entry]:
    """Return a suite's entries in order, including those whose files are gone."""
    return _entries(db, _OF_SUITE, suite=suite_id)


def entries_of_page(db: Connection, suite_id: int, page_id: int) -> list[Entry]:
    """Return the suite's entries that have this page's HTML, on any cut of it."""
    return _entries(db, _OF_PAGE, suite=suite_id, page=page_id)


def entries_behind(db: Connection, suite_id: int) -> Sequence[int]:
    """Return the ids of the suite's entries that an earlier Sixway's rules worked out."""
    query = select(_entry.id).where(
        _entry.suite_id == suite_id, _entry.rules.is_distinct_from(PAGE_RULES)
    )
    return db.scalars(query.order_by(_entry.id)).all()


def carried_entries(db: Connection, suite_id: int) -> list[tuple[str, Carried]]:
    """Return the name and `carried` of each entry that has anything to tell of a new cut."""
    query = select(_entry.name, _entry.carried).where(
        _entry.suite_id == suite_id, _entry.carried.is_not(None)
    )
    return [(row[0], row[1]) for row in db.execute(query.where(~_entry.gone).order_by(_entry.id))]


def entry_in(db: Connection, entry_id: int) -> Entry | None:
    """Return the entry with this id, or None if it has been removed."""
    return next(iter(_entries(db, _ONE, entry=entry_id)), None)


def add_entry(db: Connection, suite_id: int, entry: NewEntry) -> int:
    """Add an entry to a suite, and return its id."""
    return db.execute(_ADD, {**vars(entry), "suite_id": suite_id}).scalar_one()


def save_entries(db: Connection, changed: Sequence[Entry]) -> None:
    """Store these entries over their earlier state."""
    if changed:
        rows = [{"entry": e.id, **{name: getattr(e, name) for name in _WRITTEN}} for e in changed]
        db.execute(_UPDATE, rows)


def delete_entries(db: Connection, ids: Iterable[int]) -> None:
    """Delete the entries with these ids. Their pages stay stored."""
    if rows := [{"entry": entry_id} for entry_id in ids]:
        db.execute(_DELETE, rows)


def click_times(db: Connection, entry_id: int) -> dict[int, int]:
    """Return when each of an entry's units was last clicked, in milliseconds since 1970."""
    times = db.scalar(select(_entry.click_times).where(_entry.id == entry_id)) or {}
    return {int(position): time for position, time in times.items()}


def save_click_times(db: Connection, entry_id: int, times: dict[int, int]) -> None:
    """Store when each of an entry's units was last clicked."""
    db.execute(_UPDATE, {"entry": entry_id, "click_times": times})


def _entries(db: Connection, query: Executable, **values: int) -> list[Entry]:
    return [
        Entry(**dict(zip(_COLUMN_NAMES, row, strict=True))) for row in db.execute(query, values)
    ]
