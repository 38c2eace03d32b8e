"""Finished sweeps, experiments and tunings. Each has the id of its run."""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields
from typing import Any

from sqlalchemy import delete, literal, null, select

from sixway.errors import UserError
from sixway.store import Store, insert_new
from sixway.store.results import RunPage, judged
from sixway.store.schema import (
    HTML_HASH,
    entries,
    extractions,
    pages,
    reference_texts,
    run_contenders,
    runs,
    suites,
    sweeps,
)
from sixway.store.suites import BUILT_IN_ORIGIN, delete_unused, suite_in

SWEEP, EXPERIMENT, TUNING = PURPOSES = ("sweep", "experiment", "tuning")
"""The purposes of their runs, which the history leaves out."""


@dataclass(frozen=True)
class Sweep:
    """A finished sweep, experiment or tuning, without its findings."""

    id: str
    title: str
    purpose: str
    created: float
    pages: int
    suite_id: int
    suite_name: str
    suite_origin: str | None
    request: dict[str, Any]

    @property
    def built_in(self) -> bool:
        """Whether all of its pages are Sixway's own."""
        return (self.suite_origin or "").startswith(BUILT_IN_ORIGIN)


_SWEEPS = (
    select(runs.c.id, runs.c.name, runs.c.purpose, runs.c.created, runs.c.pages, runs.c.suite_id)
    .add_columns(suites.c.name, suites.c.origin, sweeps.c.request)
    .select_from(sweeps.join(runs).join(suites))
    .order_by(runs.c.created.desc())
)


def pages_of_suite(store: Store, suite_id: int) -> list[RunPage]:
    """Return a suite's pages as a new run would hold them, but in no run and at no position."""
    columns: dict[str, Any] = {
        **{column.name: column for column in (*pages.c, *entries.c)},
        "run_id": literal(""),
        "position": literal(0),
        "suggested": null(),
        "hash": HTML_HASH,
        "entry_id": entries.c.id,
        "reference_hash": reference_texts.c.hash,
        "referenced": reference_texts.c.has_text,
    }
    stored = [field for field in fields(RunPage) if field.default is MISSING]
    query = (
        select(*(columns[field.name].label(field.name) for field in stored))
        .select_from(entries.join(pages).outerjoin(reference_texts))
        .where(entries.c.suite_id == suite_id, ~entries.c.gone)
        .order_by(entries.c.id)
    )
    with store.read() as db:
        suite = suite_in(db, suite_id)
        found = [RunPage(*row) for row in db.execute(query)]
        return found if suite.built_in else [judged(db, p, suite.kind_rules) for p in found]


def list_sweeps(store: Store, purposes: Sequence[str] = (SWEEP, EXPERIMENT)) -> list[Sweep]:
    """Return the finished sweeps that have one of these purposes, newest first."""
    with store.read() as db:
        return [Sweep(*row) for row in db.execute(_SWEEPS.where(runs.c.purpose.in_(purposes)))]


def get_sweep(store: Store, sweep_id: str) -> Sweep:
    """Return a finished sweep, experiment or tuning, or refuse if there is none with this id."""
    with store.read() as db:
        row = (
            db.execute(_SWEEPS.where(runs.c.id == sweep_id)).first() if sweep_id.isalnum() else None
        )
    if row is None:
        raise _gone(sweep_id)
    return Sweep(*row)


def newest_with_key(store: Store, key: str) -> Sweep | None:
    """Return the newest sweep that was stored under this key, if any was."""
    with store.read() as db:
        row = db.execute(_SWEEPS.where(sweeps.c.key == key)).first()
    return Sweep(*row) if row else None


def found_by(store: Store, sweep: Sweep) -> dict[str, Any]:
    """Return a sweep's stored findings."""
    with store.read() as db:
        found = db.scalar(select(sweeps.c.found).where(sweeps.c.run_id == sweep.id))
    if found is None:
        raise _gone(sweep.id)
    return found


def save_sweep(
    store: Store, run_id: str, key: str, request: dict[str, Any], found: dict[str, Any]
) -> None:
    """Store the findings of a run, unless it has some already."""
    with store.write() as db:
        insert_new(db, sweeps, [{"run_id": run_id, "key": key, "request": request, "found": found}])


def unfinished_since(store: Store, moment: float) -> Sequence[str]:
    """Return the runs that came to no finding, and have been idle since this moment."""
    has_finding = select(sweeps).where(sweeps.c.run_id == runs.c.id).exists()
    query = select(runs.c.id).where(
        runs.c.purpose.in_(PURPOSES), runs.c.heartbeat < moment, ~has_finding
    )
    with store.read() as db:
        return db.scalars(query).all()


def delete_sweeps(store: Store, run_ids: Sequence[str]) -> None:
    """Delete these sweeps, with the extractions of settings that no other run has."""
    slots = run_contenders.c
    with store.write() as db:
        theirs = set(db.scalars(select(slots.contender_id).where(slots.run_id.in_(run_ids))))
        db.execute(delete(runs).where(runs.c.id.in_(run_ids), runs.c.purpose.in_(PURPOSES)))
        unused = theirs - set(db.scalars(select(slots.contender_id).distinct())) - {None}
        db.execute(delete(extractions).where(extractions.c.contender_id.in_(unused)))
        delete_unused(db)
    store.erase_deleted()


def _gone(sweep_id: str) -> UserError:
    return UserError(f"There is no sweep {sweep_id!r}. It may have been deleted.")
