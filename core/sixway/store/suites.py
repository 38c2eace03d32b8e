"""Create, find, rename and delete suites, and order, tag or remove their pages.

What would go with a suite, or with some of its pages, can be counted before it is deleted.
"""

import itertools
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    bindparam,
    delete,
    func,
    insert,
    select,
    true,
    update,
)

from sixway.errors import UserError
from sixway.inputs import clean
from sixway.paths import cache_dir, file_lock
from sixway.progress import Progress
from sixway.store import Store, digest
from sixway.store.entries import Entry, delete_entries, entries_in, entry_in
from sixway.store.pages import cuts_of
from sixway.store.schema import (
    ENTRY_ORDER,
    FIRST_ID,
    contenders,
    entries,
    extractions,
    fetches,
    notes,
    pages,
    reference_texts,
    run_contenders,
    run_pages,
    runs,
    shares,
    suites,
    sweeps,
    timings,
)
from sixway.vocabulary import UNSCORED

BUILT_IN_ORIGIN = "built-in:"
READY_MADE = "file:"
"""Starts the hash of a contender whose texts were uploaded."""
MAX_NAME = 200
_SUITE_LOCKS = 0x51C6
"""With a suite's id, the key of its advisory lock on PostgreSQL."""

_Item = TypeVar("_Item")
_NOT_GONE = ~entries.c.gone


@dataclass(frozen=True)
class Suite:
    """A named set of pages, with the selectors and rules that label them."""

    id: int
    name: str
    origin: str | None
    """Identifies the built-in pages, the files or the addresses that it follows, if any."""
    created: float
    selectors: dict[str, str]
    kind_rules: dict[str, str]
    file_settings: dict[str, dict[str, str]] | None
    """The `selectors` and `kind_rules` that its sixway-suite.json had when it was last read."""
    partly_read: bool
    """Whether a reading has added pages to it, and has not ended."""

    @property
    def built_in(self) -> bool:
        """Whether it is one of Sixway's own, which cannot be changed."""
        return (self.origin or "").startswith(BUILT_IN_ORIGIN)


@dataclass(frozen=True)
class Losses:
    """How much would be deleted with a suite, or with some of its pages."""

    pages: int
    labelled_pages: int
    clicked_pages: int
    runs: int
    sweeps: int
    """With experiments and tunings."""
    timings: int
    notes: int
    links: int
    """Those that still work."""


def list_suites(store: Store) -> list[Suite]:
    """Return all suites, newest first."""
    with store.read() as db:
        return [Suite(*row) for row in db.execute(select(suites).order_by(suites.c.id.desc()))]


def page_counts(store: Store) -> dict[int, int]:
    """Return how many pages count in each suite that has any, by the suite's id."""
    query = select(entries.c.suite_id, func.count()).where(_NOT_GONE).group_by(entries.c.suite_id)
    with store.read() as db:
        return {row[0]: row[1] for row in db.execute(query)}


def get_suite(store: Store, suite_id: int) -> Suite:
    """Return the suite with this id. Raises UserError if it has been deleted."""
    with store.read() as db:
        return suite_in(db, suite_id)


def whole_suite(store: Store, suite_id: int) -> Suite:
    """Return the suite, for work that takes it for all of its user's pages; or refuse it."""
    suite = get_suite(store, suite_id)
    if suite.partly_read:
        raise UserError(
            f"The suite “{suite.name}” is only partly read: its reading was stopped, or is still "
            "going on. Name the same files or addresses again. On Suites, you can also add the "
            "rest, or use it as it is."
        )
    return suite


def suite_in(db: Connection, suite_id: int, to_change: bool = False) -> Suite:
    """Return a suite, read on this connection. Raises UserError if it has been deleted.

    With `to_change`, other writers to this suite wait until the transaction ends.
    """
    query = select(suites).where(suites.c.id == suite_id)
    row = db.execute(query.with_for_update(key_share=True) if to_change else query).first()
    if row is None:
        raise UserError("That suite has been deleted.")
    return Suite(*row)


def own_suite_in(db: Connection, suite_id: int, to_change: bool = True) -> Suite:
    """Return a suite as `suite_in` does, but refuse a built-in one."""
    suite = suite_in(db, suite_id, to_change)
    if suite.built_in:
        raise UserError("A built-in suite cannot be changed. Make a copy of it, and change that.")
    return suite


def mark_partly_read(db: Connection, suite_id: int) -> None:
    """Note that a reading has added pages to the suite, and has not ended."""
    db.execute(update(suites).where(suites.c.id == suite_id).values(partly_read=True))


def mark_whole(store: Store, suite_id: int) -> None:
    """Note that the suite has all the pages that its user named."""
    with store.write() as db:
        db.execute(update(suites).where(suites.c.id == suite_id).values(partly_read=False))


@contextmanager
def suite_held(store: Store, suite_id: int, progress: Progress) -> Iterator[None]:
    """Wait until no other thread or process holds the suite, and hold it meanwhile.

    Only other holders are kept out, so people can go on labelling. A kill lets go of it.
    """
    waiting = partial(progress, "Waiting for another run to read the same pages", None)
    if store.file:
        name = digest(str(store.file.resolve()), suite_id)[:16]
        with file_lock(cache_dir("locks") / name, waiting):
            yield
        return
    with store.read() as db:
        db.execution_options(isolation_level="AUTOCOMMIT")
        while not db.scalar(select(func.pg_try_advisory_lock(_SUITE_LOCKS, suite_id))):
            waiting()
            time.sleep(0.2)
        try:
            yield
        finally:
            db.invalidate()  # The lock ends with its connection.


def create_suite(store: Store, name: str, origin: str | None = None, typed: bool = False) -> Suite:
    """Make an empty suite and return it, or return the one that has this origin already.

    A name that is taken gets a number, or is refused if someone `typed` it.
    """
    name = checked_name(name)
    with store.write() as db:
        if not store.is_sqlite:
            db.exec_driver_sql("LOCK TABLE suites IN SHARE ROW EXCLUSIVE MODE")
        if origin:
            row = db.execute(select(suites).where(suites.c.origin == origin)).first()
            if row:
                return Suite(*row)
        taken = set(db.scalars(select(suites.c.name)))
        if typed and name in taken:
            raise _name_is_taken(name)
        names = itertools.chain([name], (f"{name} ({n})" for n in itertools.count(2)))
        free = next(candidate for candidate in names if candidate not in taken)
        adding = insert(suites).values(
            name=free, origin=origin, created=time.time(), selectors={}, kind_rules={}
        )
        return suite_in(db, db.execute(adding.returning(suites.c.id)).scalar_one())


def rename_suite(store: Store, suite_id: int, name: str) -> None:
    """Rename a suite. Raises UserError if the name is taken."""
    name = checked_name(name)
    with store.write() as db:
        own_suite_in(db, suite_id)
        if db.scalar(select(suites.c.id).where(suites.c.name == name, suites.c.id != suite_id)):
            raise _name_is_taken(name)
        db.execute(update(suites).where(suites.c.id == suite_id).values(name=name))


def save_settings(db: Connection, suite: Suite) -> None:
    """Store a suite's selectors and rules, and what its file said of them."""
    values = {name: getattr(suite, name) for name in ("selectors", "kind_rules", "file_settings")}
    db.execute(update(suites).where(suites.c.id == suite.id).values(values))


def suite_entries(store: Store, suite_id: int, gone: bool = False) -> list[Entry]:
    """Return the entries that count, in order; or with `gone`, those without their files."""
    with store.read() as db:
        return [entry for entry in entries_in(db, suite_id) if entry.gone == gone]


def find_entry(store: Store, entry_id: int) -> Entry | None:
    """Return the entry with this id, or None if it has been removed."""
    with store.read() as db:
        return entry_in(db, entry_id)


def entry_ids(store: Store, suite_id: int) -> Sequence[int]:
    """Return the ids of the suite's entries that count, in order."""
    query = select(entries.c.id).where(entries.c.suite_id == suite_id, _NOT_GONE)
    with store.read() as db:
        return db.scalars(query.order_by(*ENTRY_ORDER)).all()


def save_order(store: Store, suite_id: int, ids: Collection[int]) -> None:
    """Put these entries of a suite in this order. They swap places among themselves."""
    query = select(entries.c.id, ENTRY_ORDER[0]).where(entries.c.suite_id == suite_id)
    with store.write() as db:
        was = {entry_id: place for entry_id, place in db.execute(query) if entry_id in ids}
        now = zip((each for each in ids if each in was), sorted(was.values()), strict=True)
        rows = [{"entry": each, "place": place} for each, place in now if was[each] != place]
        if rows:
            db.execute(update(entries).where(entries.c.id == bindparam("entry")), rows)


def tag_pages(store: Store, suite_id: int, ids: Collection[int], shape: str) -> None:
    """Give these entries a shape. An empty one removes the tag."""
    with store.write() as db:
        own_suite_in(db, suite_id)
        for chunk in chunks(ids):
            chosen = update(entries).where(entries.c.suite_id == suite_id, entries.c.id.in_(chunk))
            db.execute(chosen.values(shape=checked_name(shape) if shape.strip() else None))


def remove_pages(store: Store, suite_id: int, ids: Collection[int], for_good: bool = False) -> None:
    """Remove these entries from their suite.

    Past runs keep a removed page. `for_good` deletes the suite's runs that have it, too.
    """
    with store.write() as db:
        own_suite_in(db, suite_id)
        going = _with_earlier_versions(db, suite_id, ids)
        if for_good:
            for chunk in chunks(_runs_having(db, suite_id, going)):
                db.execute(delete(runs).where(runs.c.id.in_(chunk)))
        delete_entries(db, (entry.id for entry in going))
        for names in chunks(entry.name for entry in going):
            of_suite = delete(fetches).where(fetches.c.suite_id == suite_id)
            db.execute(of_suite.where(fetches.c.name.in_(names)))
        delete_unused(db)
    store.erase_deleted()


def delete_suite(store: Store, suite_id: int) -> None:
    """Delete a suite with its runs, and every page and output that no other suite has."""
    with store.write() as db:
        own_suite_in(db, suite_id)
        db.execute(delete(suites).where(suites.c.id == suite_id))
        delete_unused(db)
    store.erase_deleted()


def delete_unused(db: Connection) -> None:
    """Delete the pages, references and uploaded outputs that no suite or run has any more."""
    in_a_run = select(run_contenders).where(run_contenders.c.contender_id == contenders.c.id)
    uploaded = select(contenders.c.id).where(
        contenders.c.hash.startswith(READY_MADE), ~in_a_run.exists()
    )
    if unused := db.scalars(uploaded).all():
        db.execute(delete(extractions).where(extractions.c.contender_id.in_(unused)))
        db.execute(delete(contenders).where(contenders.c.id.in_(unused)))
    later = pages.alias().c
    has_later_cuts = select(later.id).where(later.first_id == pages.c.id).exists()
    for table, column, condition in (
        (pages, "page_id", pages.c.first_id.is_not(None)),
        (pages, "page_id", ~has_later_cuts),  # The first row holds the HTML for them.
        (reference_texts, "reference_id", true()),
    ):
        in_a_suite = select(entries).where(entries.c[column] == table.c.id).exists()
        in_any_run = select(run_pages).where(run_pages.c[column] == table.c.id).exists()
        db.execute(delete(table).where(condition, ~in_a_suite, ~in_any_run))


def lost_with_suite(store: Store, suite_id: int) -> Losses:
    """Count what `delete_suite` would delete."""
    with store.read() as db:
        run_ids = set(db.scalars(select(runs.c.id).where(runs.c.suite_id == suite_id)))
        timed = _count(db, timings.c.suite_id, [suite_id])
        return _losses(db, entries_in(db, suite_id), run_ids, timed)


def lost_with_pages(store: Store, suite_id: int, ids: Collection[int], for_good: bool) -> Losses:
    """Count what `remove_pages` would delete."""
    with store.read() as db:
        going = _with_earlier_versions(db, suite_id, ids)
        return _losses(db, going, _runs_having(db, suite_id, going) if for_good else set(), 0)


def checked_name(name: str) -> str:
    """Return a name cleaned and cut to length. Raises UserError if nothing is left."""
    name = " ".join(clean(name).split())[:MAX_NAME]
    if not name:
        raise UserError("A name cannot be empty.")
    return name


def chunks(items: Iterable[_Item], size: int = 200) -> Iterator[list[_Item]]:
    """Yield the items in lists of at most this size, few enough for one statement."""
    iterator = iter(items)
    while chunk := list(itertools.islice(iterator, size)):
        yield chunk


def _name_is_taken(name: str) -> UserError:
    return UserError(f"There is already a suite called {name!r}.")


def _with_earlier_versions(db: Connection, suite_id: int, ids: Collection[int]) -> list[Entry]:
    """Return these entries, and the versions of the same files that are kept for clicks."""
    found = entries_in(db, suite_id)
    wanted = set(ids)
    names = {entry.name for entry in found if entry.id in wanted}
    return [entry for entry in found if entry.id in wanted or (entry.gone and entry.name in names)]


def _runs_having(db: Connection, suite_id: int, having: Iterable[Entry]) -> set[str]:
    """Return the ids of the suite's runs that have any cut of these entries' pages."""
    query = select(runs.c.id).join(run_pages).where(runs.c.suite_id == suite_id).distinct()
    run_ids: set[str] = set()
    for page_ids in chunks(entry.page_id for entry in having):
        run_ids.update(db.scalars(query.where(run_pages.c.page_id.in_(cuts_of(db, page_ids)))))
    return run_ids


def _losses(db: Connection, going: list[Entry], run_ids: set[str], timed: int) -> Losses:
    """Count what would be deleted along with these entries."""
    swept = _count(db, sweeps.c.run_id, run_ids)
    erased = _noted_pages_erased(db, {entry.id for entry in going}, run_ids)
    unexpired = shares.c.expires.is_(None) | (shares.c.expires > time.time())
    return Losses(
        pages=sum(not entry.gone for entry in going),
        labelled_pages=sum(bool(e.labels.strip(UNSCORED) or e.clicked) for e in going),
        clicked_pages=sum(entry.clicked is not None for entry in going),
        runs=len(run_ids) - swept,
        sweeps=swept,
        timings=timed,
        notes=_count(db, notes.c.run_id, run_ids) + _count(db, notes.c.page_id, erased),
        links=_count(db, shares.c.run_id, run_ids, ~shares.c.revoked, unexpired),
    )


def _noted_pages_erased(db: Connection, entry_ids: set[int], run_ids: set[str]) -> set[int]:
    """Return the pages with notes that no suite or run has once these entries and runs are gone."""
    noted = select(notes.c.page_id)
    losing_a_user, keeping_a_user = set(), set()
    for page, user, going in (
        (entries.c.page_id, entries.c.id, entry_ids),
        (run_pages.c.page_id, run_pages.c.run_id, run_ids),
    ):
        query = select(FIRST_ID, user).where(pages.c.id == page, FIRST_ID.in_(noted))
        for page_id, user_id in db.execute(query):
            if user_id in going:
                losing_a_user.add(page_id)
            else:
                keeping_a_user.add(page_id)
    return losing_a_user - keeping_a_user


def _count(
    db: Connection, column: Column, values: Collection[object], *only: ColumnElement[bool]
) -> int:
    """Count the rows that have one of these values in the column, and meet the conditions."""
    counting = select(func.count()).select_from(column.table).where(*only)
    return sum(db.scalar(counting.where(column.in_(chunk))) or 0 for chunk in chunks(values))
