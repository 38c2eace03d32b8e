"""Finished sweeps, experiments and tunings in the store. Each has the id of its run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, delete, select

from sixway.analysis.compare.versions import execute_reporting
from sixway.analysis.sweeps.findings import Findings
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.progress import Progress
from sixway.runs.lease import is_abandoned
from sixway.runs.new_run import create_run
from sixway.runtimes import Limits, environment
from sixway.runtimes.machine import describe_machine
from sixway.scoring.metrics import SCORER_VERSION
from sixway.store import Store, digest, insert_new
from sixway.store.runs import Settings, list_runs
from sixway.store.schema import extractions, run_contenders, runs, suites
from sixway.store.schema_sweeps import sweeps
from sixway.store.suites import BUILT_IN, delete_unused

SWEEP, EXPERIMENT, TUNING = "sweep", "experiment", "tuning"
"""The purposes of their runs, which the history leaves out."""

KEPT_OF_EACH = 40
"""Older ones are deleted, with the extractions that only they used."""


@dataclass(frozen=True)
class Sweep:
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
    def run_id(self) -> str:
        return self.id

    @property
    def built_in(self) -> bool:
        """Whether all of its pages are Sixway's own."""
        return (self.suite_origin or "").startswith(BUILT_IN)


_R = runs.c
_SWEEPS = (
    select(_R.id, _R.name, _R.purpose, _R.created, _R.pages, _R.suite_id)
    .add_columns(suites.c.name, suites.c.origin, sweeps.c.request)
    .select_from(sweeps.join(runs).join(suites))
    .order_by(_R.created.desc())
)


def list_sweeps(store: Store, purposes: Sequence[str] = (SWEEP, EXPERIMENT)) -> list[Sweep]:
    """Finished ones, newest first."""
    with store.read() as db:
        return [Sweep(*row) for row in db.execute(_SWEEPS.where(_R.purpose.in_(purposes)))]


def get_sweep(store: Store, sweep_id: str) -> Sweep:
    with store.read() as db:
        row = db.execute(_SWEEPS.where(_R.id == sweep_id)).first() if sweep_id.isalnum() else None
    if row is None:
        raise UserError(f"There is no sweep {sweep_id!r}. It may have been deleted.")
    return Sweep(*row)


def found_by(store: Store, sweep_id: str) -> dict[str, Any]:
    query = select(sweeps.c.found).where(sweeps.c.run_id == get_sweep(store, sweep_id).id)
    with store.read() as db:
        return db.execute(query).scalar_one()


def load_findings(store: Store, sweep_id: str) -> Findings:
    if get_sweep(store, sweep_id).purpose == TUNING:
        raise UserError(f"{sweep_id} is a tuning, not a sweep.")
    return Findings.from_json(found_by(store, sweep_id))


def key_of(
    request: dict[str, Any], pages: Sequence[Row[Any]], contenders: Sequence[Contender]
) -> str:
    """Equal keys give equal findings. This installs a version that is not there yet."""
    labelled = [(p.id, p.name, p.url, p.labels, p.reference_id) for p in pages]
    who = [(contender.spec, environment(contender).setup) for contender in contenders]
    return digest(request, labelled, who, SCORER_VERSION, describe_machine()["sixway"])


def done_before(store: Store, key: str) -> str | None:
    with store.read() as db:
        return db.scalar(select(sweeps.c.run_id).where(sweeps.c.key == key))


def run_points(
    store: Store,
    purpose: str,
    title: str,
    pages: Sequence[Row[Any]],
    contenders: Sequence[Contender],
    limits: Limits,
    report: Progress,
) -> str:
    """Run the contenders on these entries of one suite, and return the run's id."""
    run_id = create_run(
        store,
        pages[0].suite_id,
        contenders,
        Settings(limits=limits),
        entry_ids=[page.id for page in pages],
        name=title,
        purpose=purpose,
    )
    _prune(store, purpose)
    execute_reporting(store, run_id, report)
    return run_id


def save(
    store: Store, run_id: str, key: str, request: dict[str, Any], found: dict[str, Any]
) -> None:
    with store.write() as db:
        insert_new(db, sweeps, [{"run_id": run_id, "key": key, "request": request, "found": found}])


def delete_sweeps(store: Store, run_ids: Sequence[str]) -> None:
    """With the extractions of settings that no other run has."""
    slots = run_contenders.c
    with store.write() as db:
        theirs = set(db.scalars(select(slots.contender_id).where(slots.run_id.in_(run_ids))))
        db.execute(
            delete(runs).where(_R.id.in_(run_ids), _R.purpose.in_((SWEEP, EXPERIMENT, TUNING)))
        )
        unused = theirs - set(db.scalars(select(slots.contender_id).distinct())) - {None}
        db.execute(delete(extractions).where(extractions.c.contender_id.in_(unused)))
        delete_unused(db)
    store.erase_deleted()


def _prune(store: Store, purpose: str) -> None:
    if old := [run.id for run in list_runs(store, purpose)[KEPT_OF_EACH:] if is_abandoned(run)]:
        delete_sweeps(store, old)
