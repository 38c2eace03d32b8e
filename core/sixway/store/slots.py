"""A run's contenders, each in its slot."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, Update, delete, insert, literal, select, update

from sixway.extractors import Contender
from sixway.store import Store, digest, id_by_hash
from sixway.store.schema import contenders, results, run_contenders, run_pages

_C = run_contenders.c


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
        db.execute(_change(run_id, slot).values(contender_id=contender_id, problem=None))
    return contender_id


def excuse_slot(store: Store, run_id: str, slot: int, problem: str) -> None:
    with store.write() as db:
        db.execute(_change(run_id, slot).values(problem=problem))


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


def _change(run_id: str, slot: int) -> Update:
    return update(run_contenders).where(_C.run_id == run_id, _C.slot == slot)
