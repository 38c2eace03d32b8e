"""What goes with a suite, or with some of its pages, counted before it is deleted."""

import time
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Column, ColumnElement, Connection, func, select

from sixway.store import Store
from sixway.store.entries import Entry, entries_in
from sixway.store.schema import FIRST_ID, entries, pages, run_pages, runs
from sixway.store.schema_cost import timings
from sixway.store.schema_sharing import notes, shares
from sixway.store.schema_sweeps import sweeps
from sixway.store.suites import chunks, runs_having, with_earlier_versions
from sixway.vocabulary import UNSCORED


@dataclass(frozen=True)
class Losses:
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


def lost_with_suite(store: Store, suite_id: int) -> Losses:
    with store.read() as db:
        run_ids = set(db.scalars(select(runs.c.id).where(runs.c.suite_id == suite_id)))
        timed = _count(db, timings.c.suite_id, [suite_id])
        return _losses(db, entries_in(db, suite_id), run_ids, timed)


def lost_with_pages(store: Store, suite_id: int, ids: Collection[int], for_good: bool) -> Losses:
    with store.read() as db:
        going = with_earlier_versions(db, suite_id, ids)
        return _losses(db, going, runs_having(db, suite_id, going) if for_good else set(), 0)


def _losses(db: Connection, going: list[Entry], run_ids: set[str], timed: int) -> Losses:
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
    """A page's notes last for as long as any suite or run has the page."""
    noted, users = select(notes.c.page_id), dict[bool, set[int]]({True: set(), False: set()})
    for page, user, going in (
        (entries.c.page_id, entries.c.id, entry_ids),
        (run_pages.c.page_id, run_pages.c.run_id, run_ids),
    ):
        query = select(FIRST_ID, user).where(pages.c.id == page, FIRST_ID.in_(noted))
        for page_id, user_id in db.execute(query):
            users[user_id in going].add(page_id)
    return users[True] - users[False]


def _count(
    db: Connection, column: Column, values: Collection[object], *only: ColumnElement[bool]
) -> int:
    counting = select(func.count()).select_from(column.table).where(*only)
    return sum(db.scalar(counting.where(column.in_(chunk))) or 0 for chunk in chunks(values))
