"""A run's own record, its owner and its slots. A slot is a contender's place in a run.

A change of owner applies only if the run is still as the caller saw it.
"""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, TypedDict

from sqlalchemy import Connection, Select, Update, delete, func, insert, literal, select, update

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.progress import Provisional
from sixway.runtimes import Limits
from sixway.store import Store, digest, id_by_hash
from sixway.store.schema import (
    FIRST_ID,
    contenders,
    entries,
    notes,
    pages,
    results,
    run_contenders,
    run_pages,
    runs,
    shares,
    suites,
)
from sixway.store.suites import BUILT_IN_ORIGIN, checked_name, delete_unused

PREPARING, QUEUED, RUNNING = "preparing", "queued", "running"
FINISHED, CANCELLED, FAILED = "finished", "cancelled", "failed"
UNDER_WAY = (PREPARING, QUEUED, RUNNING)

COMPARISON = "comparison"
"""The purpose of the runs that the history lists. Sweeps and tuning name their own."""
HEAD_START = "head start"
"""That of a run which extracts while a comparison's pages are being read, and is then deleted."""


_RUNS: Select = select(
    *(column for column in runs.c if column is not runs.c.notices), suites.c.name, suites.c.origin
).join_from(runs, suites)

_SLOT = run_contenders.c


class Sample(TypedDict):
    """Why a run ended before its last page."""

    of: int
    """How many pages there were."""
    settled: bool
    """Whether it ended because the pick was settled. Otherwise it was stopped by hand."""


@dataclass(frozen=True)
class Settings:
    """How a run makes its calls, and when it ends."""

    repeats: int = 1
    limits: Limits = field(default_factory=Limits)
    retry_failed: bool = False
    """Extract again where the stored extraction is an error or a timeout."""
    until_settled: bool = False
    seed: int = 0
    """The seed of the order in which pages are extracted."""
    reuse: bool = False
    """Take what functions and commands gave in earlier runs, in place of calling them again."""


@dataclass(frozen=True)
class StoredRun:
    """A run's row, with the name and origin of its suite."""

    id: str
    name: str
    suite_id: int
    purpose: str
    status: str
    created: float
    finished: float | None
    pages: int
    done: int
    total: int
    rate: float | None
    """Extractions a second, not counting those that were already stored."""
    owner: str | None
    """The process that works on it, or is about to."""
    heartbeat: float | None
    problem: str | None
    suite_hash: str
    request_hash: str
    scorer_version: int
    settings: dict[str, Any]
    machine: dict[str, Any]
    kind_rules: dict[str, str]
    """Its suite's rules, as they stood."""
    rescored_from: str | None
    """The run whose stored texts it scores again."""
    provisional: Provisional | None
    stop_asked: bool | None
    sample: Sample | None
    head_start: str | None
    """The id of the run that extracted for it while its pages were being read."""
    suite_name: str
    suite_origin: str | None

    @property
    def built_in(self) -> bool:
        """Whether its suite is a built-in one."""
        return (self.suite_origin or "").startswith(BUILT_IN_ORIGIN)

    @property
    def compares(self) -> bool:
        """Whether it needs tokens, fields and a ranking, which sweeps and tuning do not."""
        return self.purpose in (COMPARISON, HEAD_START)

    @property
    def options(self) -> Settings:
        """Its settings as a typed record."""
        return Settings(**{**self.settings, "limits": Limits(**self.settings["limits"])})

    def made(self, made_in: str | None) -> bool:
        """Return whether an extraction with this `made_in` is its own, and no other run's."""
        return made_in is not None and made_in in (self.id, self.head_start)


@dataclass(frozen=True)
class Entrant:
    """A contender as it was asked for."""

    extractor: str
    version: str
    params: dict[str, Any]
    predictions: bool


@dataclass(frozen=True)
class Belongings:
    """What is deleted with a run."""

    notes: int
    links: int
    """Those that still work."""
    pages: int
    """Those that were removed from their suite, and that no other run has."""


def find_run(store: Store, run_id: str) -> StoredRun | None:
    """Return the run with this id, or None if there is none."""
    if not run_id.isalnum():
        return None
    with store.read() as db:
        row = db.execute(_RUNS.where(runs.c.id == run_id)).first()
    return StoredRun(*row) if row else None


def get_run(store: Store, run_id: str) -> StoredRun:
    """Return the run with this id. Raises UserError if there is none."""
    if run := find_run(store, run_id):
        return run
    raise UserError(f"There is no run {run_id!r}. `sixway runs` lists them.")


def chosen_run(store: Store, run_id: str | None) -> StoredRun:
    """Return the run with this id or, without one, the latest that has finished."""
    if run_id:
        return get_run(store, run_id)
    if finished := list_runs(store, status=FINISHED):
        return finished[0]
    raise UserError("There is no finished run yet. Make one with `sixway run`.")


def list_runs(store: Store, purpose: str | None = COMPARISON, **equal: object) -> list[StoredRun]:
    """Return the runs that have this purpose, or with None all runs, newest first.

    Keywords filter by columns of the run, such as `status` or `suite_id`.
    """
    if purpose:
        equal["purpose"] = purpose
    with store.read() as db:
        return runs_in(db, **equal)


def runs_in(db: Connection, **equal: object) -> list[StoredRun]:
    """Return the runs whose columns have these values, newest first."""
    query = _RUNS.where(*(runs.c[name] == value for name, value in equal.items()))
    return [StoredRun(*row) for row in db.execute(query.order_by(runs.c.created.desc()))]


def runs_under_way(store: Store) -> list[StoredRun]:
    """Return the runs of any purpose that are being prepared, are queued or are running."""
    with store.read() as db:
        return [StoredRun(*row) for row in db.execute(_RUNS.where(runs.c.status.in_(UNDER_WAY)))]


def notices_of(store: Store, run_id: str) -> list[dict[str, str]]:
    """Return a run's notices, each with its `name`, `message` and `kind`."""
    with store.read() as db:
        return db.scalar(select(runs.c.notices).where(runs.c.id == run_id)) or []


def moved_pages(store: Store, run_id: str) -> int:
    """Count the run's pages that its suite now has on other units, or in another language."""
    query = select(func.count()).where(
        run_pages.c.run_id == run_id,
        entries.c.id == run_pages.c.entry_id,
        entries.c.page_id != run_pages.c.page_id,
        ~entries.c.gone,
    )
    with store.read() as db:
        return db.execute(query).scalar_one()


def rename_run(store: Store, run_id: str, name: str) -> None:
    """Give a run another name."""
    with store.write() as db:
        db.execute(update(runs).where(runs.c.id == run_id).values(name=checked_name(name)))


def cancel_run(store: Store, run_id: str) -> bool:
    """Cancel a run, and return False if it had already ended.

    Whichever process has the run notices within a second.
    """
    with store.write() as db:
        going = update(runs).where(runs.c.id == run_id, runs.c.status.in_((QUEUED, RUNNING)))
        return bool(db.execute(going.values(status=CANCELLED, owner=None)).rowcount)


def ask_to_stop(store: Store, run_id: str) -> bool:
    """Ask whoever works on a run, now or next, to end it on the pages that are done.

    Returns False if it has finished.
    """
    with store.write() as db:
        unfinished = update(runs).where(runs.c.id == run_id, runs.c.status != FINISHED)
        return bool(db.execute(unfinished.values(stop_asked=True)).rowcount)


def belongings_of(store: Store, run_id: str) -> Belongings:
    """Count what `delete_run` would delete with the run."""
    mine, other, link = run_pages.c, run_pages.alias().c, shares.c
    in_a_suite = select(FIRST_ID).where(pages.c.id == entries.c.page_id)
    in_a_run = select(FIRST_ID).where(pages.c.id == other.page_id, other.run_id != run_id)
    only_mine = select(FIRST_ID).where(pages.c.id == mine.page_id, mine.run_id == run_id)
    only_mine = select(only_mine.except_(in_a_suite, in_a_run).subquery())
    unexpired = link.expires.is_(None) | (link.expires > time.time())
    queries: list[Select[Any]] = [
        select(notes.c.id).where((notes.c.run_id == run_id) | notes.c.page_id.in_(only_mine)),
        select(link.token_hash).where(link.run_id == run_id, ~link.revoked, unexpired),
        only_mine,
    ]
    counts = (select(func.count()).select_from(query.subquery()) for query in queries)
    with store.read() as db:
        return Belongings(*(db.execute(count).scalar_one() for count in counts))


def delete_run(store: Store, run_id: str) -> None:
    """Delete a run with its notes and links, and the pages that only it still has."""
    with store.write() as db:
        db.execute(delete(runs).where(runs.c.id == run_id))
        delete_unused(db)
    store.erase_deleted()


def take_run(store: Store, run: StoredRun, owner: str) -> bool:
    """Mark a run as running under this owner. Returns False if it has changed meanwhile."""
    return _change_run(store, run, owner=owner, status=RUNNING, problem=None, heartbeat=time.time())


def give_up_run(store: Store, run: StoredRun) -> None:
    """Mark an abandoned run as cancelled, unless it has changed meanwhile."""
    _change_run(store, run, owner=None, status=CANCELLED)


def tell_of_run(store: Store, run_id: str, holder: str, **values: object) -> tuple[bool, bool]:
    """Store a heartbeat and these columns, if the run is still the holder's.

    Returns whether it is, and whether it is asked to stop and keep.
    """
    held = update(runs).where(runs.c.id == run_id, runs.c.owner == holder)
    with store.write() as db:
        telling = held.values(heartbeat=time.time(), **values).returning(runs.c.stop_asked)
        row = db.execute(telling).first()
    return row is not None, bool(row and row[0])


def add_slots(db: Connection, run_id: str, slots: Sequence[Entrant]) -> None:
    """Give a new run its slots, numbered in this order."""
    rows = [{"run_id": run_id, "slot": n, **asdict(slot)} for n, slot in enumerate(slots)]
    db.execute(insert(run_contenders), rows)


def copy_slots(db: Connection, source: str, run_id: str) -> None:
    """Give a new run the slots of the run `source`."""
    kept = [column for column in _SLOT if column.name != "run_id"]
    copies = select(literal(run_id), *kept).where(_SLOT.run_id == source)
    db.execute(insert(run_contenders).from_select(["run_id", *kept], copies))


def fill_slot(store: Store, run_id: str, slot: int, who: Contender, setup: dict[str, str]) -> int:
    """Store a slot's contender as it is installed, and return that contender's id.

    After an upgrade since the run began, the slot starts afresh.
    """
    row = {"extractor": who.name, "version": who.version, "params": who.params, "setup": setup}
    with store.write() as db:
        contender_id = id_by_hash(db, contenders, {**row, "hash": digest(row)})
        was = db.scalar(
            select(_SLOT.contender_id).where(_SLOT.run_id == run_id, _SLOT.slot == slot)
        )
        if was not in (None, contender_id):
            db.execute(delete(results).where(results.c.run_id == run_id, results.c.slot == slot))
        db.execute(_change_slot(run_id, slot).values(contender_id=contender_id, problem=None))
    return contender_id


def excuse_slot(store: Store, run_id: str, slot: int, problem: str) -> None:
    """Store why a slot's contender could not be run."""
    with store.write() as db:
        db.execute(_change_slot(run_id, slot).values(problem=problem))


def extractions_of(store: Store, run_id: str) -> dict[int, dict[int, int]]:
    """Return the ids of a run's extractions, by entry in the run's order and then by slot."""
    result, page = results.c, run_pages.c
    same_page = (page.run_id == result.run_id) & (page.position == result.position)
    query = (
        select(page.entry_id, result.slot, result.extraction_id)
        .join_from(results, run_pages, same_page)
        .where(result.run_id == run_id)
        .order_by(result.position, result.slot)
    )
    found: dict[int, dict[int, int]] = {}
    with store.read() as db:
        for entry_id, slot, extraction_id in db.execute(query):
            found.setdefault(entry_id, {})[slot] = extraction_id
    return found


def _change_run(store: Store, run: StoredRun, **values: object) -> bool:
    """Set these columns of a run's row."""
    as_seen = runs.c.id == run.id, runs.c.owner == run.owner, runs.c.status == run.status
    with store.write() as db:
        return bool(db.execute(update(runs).where(*as_seen).values(values)).rowcount)


def _change_slot(run_id: str, slot: int) -> Update:
    return update(run_contenders).where(_SLOT.run_id == run_id, _SLOT.slot == slot)
