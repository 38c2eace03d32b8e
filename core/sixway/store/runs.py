"""A run's own record: find, list, rename, cancel and delete it.

Who works on a run. Each change applies only if the run is still as the caller saw it.

A run's contenders, each in its slot.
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

_C = run_contenders.c


class Sample(TypedDict):
    of: int
    """How many pages there were."""
    settled: bool
    """Otherwise it was stopped by hand."""


@dataclass(frozen=True)
class Settings:
    repeats: int = 1
    limits: Limits = field(default_factory=Limits)
    retry_failed: bool = False
    """Extract again where the stored extraction is an error or a timeout."""
    until_settled: bool = False
    seed: int = 0
    """Of the order in which pages are extracted."""
    reuse: bool = False
    """Take what functions and commands gave in earlier runs, in place of calling them again."""


@dataclass(frozen=True)
class StoredRun:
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
    heartbeat: float | None
    problem: str | None
    suite_hash: str
    request_hash: str
    scorer_version: int
    settings: dict[str, Any]
    machine: dict[str, Any]
    kind_rules: dict[str, str]
    """Its suite's, as they stood."""
    rescored_from: str | None
    """The run whose stored texts it scores again."""
    provisional: Provisional | None
    stop_asked: bool | None
    sample: Sample | None
    head_start: str | None
    suite_name: str
    suite_origin: str | None

    @property
    def built_in(self) -> bool:
        return (self.suite_origin or "").startswith(BUILT_IN_ORIGIN)

    @property
    def compares(self) -> bool:
        """Sweeps and tuning have no use for tokens, fields or a ranking."""
        return self.purpose in (COMPARISON, HEAD_START)

    @property
    def options(self) -> Settings:
        """Its settings, without any that only an earlier Sixway had."""
        known = {k: v for k, v in self.settings.items() if k in Settings.__dataclass_fields__}
        return Settings(**{**known, "limits": Limits(**known["limits"])})

    def made(self, made_in: str | None) -> bool:
        """Whether an extraction with this `made_in` is its own, and no other run's."""
        return made_in is not None and made_in in (self.id, self.head_start)


def find_run(store: Store, run_id: str) -> StoredRun | None:
    if not run_id.isalnum():
        return None
    with store.read() as db:
        row = db.execute(_RUNS.where(runs.c.id == run_id)).first()
    return StoredRun(*row) if row else None


def get_run(store: Store, run_id: str) -> StoredRun:
    if run := find_run(store, run_id):
        return run
    raise UserError(f"There is no run {run_id!r}. `sixway runs` lists them.")


def list_runs(store: Store, purpose: str | None = COMPARISON, **equal: object) -> list[StoredRun]:
    """Newest first. Keywords filter by columns of the run, such as `status` or `suite_id`."""
    if purpose:
        equal["purpose"] = purpose
    with store.read() as db:
        return runs_in(db, **equal)


def runs_in(db: Connection, **equal: object) -> list[StoredRun]:
    query = _RUNS.where(*(runs.c[name] == value for name, value in equal.items()))
    return [StoredRun(*row) for row in db.execute(query.order_by(runs.c.created.desc()))]


def runs_under_way(store: Store) -> list[StoredRun]:
    """Whatever their purpose."""
    with store.read() as db:
        return [StoredRun(*row) for row in db.execute(_RUNS.where(runs.c.status.in_(UNDER_WAY)))]


def notices_of(store: Store, run_id: str) -> list[dict[str, str]]:
    with store.read() as db:
        return db.scalar(select(runs.c.notices).where(runs.c.id == run_id)) or []


def moved_pages(store: Store, run_id: str) -> int:
    """How many of the run's pages its suite now has on other units, or in another language."""
    p, e = run_pages.c, entries.c
    moved = p.run_id == run_id, e.id == p.entry_id, e.page_id != p.page_id, ~e.gone
    with store.read() as db:
        return db.execute(select(func.count()).where(*moved)).scalar_one()


def rename_run(store: Store, run_id: str, name: str) -> None:
    with store.write() as db:
        db.execute(update(runs).where(runs.c.id == run_id).values(name=checked_name(name)))


def cancel_run(store: Store, run_id: str) -> bool:
    """Whichever process has the run notices within a second. False if it had already ended."""
    with store.write() as db:
        going = update(runs).where(runs.c.id == run_id, runs.c.status.in_((QUEUED, RUNNING)))
        return bool(db.execute(going.values(status=CANCELLED, owner=None)).rowcount)


def ask_to_stop(store: Store, run_id: str) -> bool:
    """Whoever works on it, now or next, ends it on the pages that are done."""
    with store.write() as db:
        unfinished = update(runs).where(runs.c.id == run_id, runs.c.status != FINISHED)
        return bool(db.execute(unfinished.values(stop_asked=True)).rowcount)


@dataclass(frozen=True)
class Belongings:
    """What is deleted with a run."""

    notes: int
    links: int
    """Those that still work."""
    pages: int
    """Those that were removed from their suite, and that no other run has."""


def belongings_of(store: Store, run_id: str) -> Belongings:
    mine, other, s = run_pages.c, run_pages.alias().c, shares.c
    in_a_suite = select(FIRST_ID).where(pages.c.id == entries.c.page_id)
    in_a_run = select(FIRST_ID).where(pages.c.id == other.page_id, other.run_id != run_id)
    only_mine = select(FIRST_ID).where(pages.c.id == mine.page_id, mine.run_id == run_id)
    only_mine = select(only_mine.except_(in_a_suite, in_a_run).subquery())
    unexpired = s.expires.is_(None) | (s.expires > time.time())
    queries: list[Select[Any]] = [
        select(notes.c.id).where((notes.c.run_id == run_id) | notes.c.page_id.in_(only_mine)),
        select(s.token_hash).where(s.run_id == run_id, ~s.revoked, unexpired),
        only_mine,
    ]
    counts = (select(func.count()).select_from(query.subquery()) for query in queries)
    with store.read() as db:
        return Belongings(*(db.execute(count).scalar_one() for count in counts))


def delete_run(store: Store, run_id: str) -> None:
    with store.write() as db:
        db.execute(delete(runs).where(runs.c.id == run_id))
        delete_unused(db)
    store.erase_deleted()


def take_run(store: Store, run: StoredRun, owner: str) -> bool:
    return _change_run(store, run, owner=owner, status=RUNNING, problem=None, heartbeat=time.time())


def give_up_run(store: Store, run: StoredRun) -> None:
    _change_run(store, run, owner=None, status=CANCELLED)


def tell_of_run(store: Store, run_id: str, holder: str, **values: object) -> tuple[bool, bool]:
    """Whether the run is still the holder's, and whether it is asked to stop and keep."""
    held = update(runs).where(runs.c.id == run_id, runs.c.owner == holder)
    with store.write() as db:
        telling = held.values(heartbeat=time.time(), **values).returning(runs.c.stop_asked)
        row = db.execute(telling).first()
    return row is not None, bool(row and row[0])


def _change_run(store: Store, run: StoredRun, **values: object) -> bool:
    as_seen = runs.c.id == run.id, runs.c.owner == run.owner, runs.c.status == run.status
    with store.write() as db:
        return bool(db.execute(update(runs).where(*as_seen).values(values)).rowcount)


@dataclass(frozen=True)
class Entrant:
    """A contender as it was asked for."""

    extractor: str
    version: str
    params: dict[str, Any]
    predictions: bool


def add_slots(db: Connection, run_id: str, slots: Sequence[Entrant]) -> None:
    rows = [{"run_id": run_id, "slot": n, **asdict(slot)} for n, slot in enumerate(slots)]
    db.execute(insert(run_contenders), rows)


def copy_slots(db: Connection, source: str, run_id: str) -> None:
    kept = [column for column in _C if column.name != "run_id"]
    copies = select(literal(run_id), *kept).where(_C.run_id == source)
    db.execute(insert(run_contenders).from_select(["run_id", *kept], copies))


def fill_slot(store: Store, run_id: str, slot: int, who: Contender, setup: dict[str, str]) -> int:
    """Returns the contender's id. After an upgrade since the run began, the slot starts afresh."""
    row = {"extractor": who.name, "version": who.version, "params": who.params, "setup": setup}
    with store.write() as db:
        contender_id = id_by_hash(db, contenders, {**row, "hash": digest(row)})
        was = db.scalar(select(_C.contender_id).where(_C.run_id == run_id, _C.slot == slot))
        if was not in (None, contender_id):
            db.execute(delete(results).where(results.c.run_id == run_id, results.c.slot == slot))
        db.execute(_change_slot(run_id, slot).values(contender_id=contender_id, problem=None))
    return contender_id


def excuse_slot(store: Store, run_id: str, slot: int, problem: str) -> None:
    with store.write() as db:
        db.execute(_change_slot(run_id, slot).values(problem=problem))


def extractions_of(store: Store, run_id: str) -> dict[int, dict[int, int]]:
    """For each entry of the run, in order: the id of each slot's extraction."""
    r, p = results.c, run_pages.c
    query = (
        select(p.entry_id, r.slot, r.extraction_id)
        .join_from(results, run_pages, (p.run_id == r.run_id) & (p.position == r.position))
        .where(r.run_id == run_id)
        .order_by(r.position, r.slot)
    )
    found: dict[int, dict[int, int]] = {}
    with store.read() as db:
        for entry_id, slot, extraction_id in db.execute(query):
            found.setdefault(entry_id, {})[slot] = extraction_id
    return found


def _change_slot(run_id: str, slot: int) -> Update:
    return update(run_contenders).where(_C.run_id == run_id, _C.slot == slot)
