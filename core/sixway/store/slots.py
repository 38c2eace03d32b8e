"""A run's contenders, each in its slot."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, Update, delete, insert, literal, select, update

from sixway.extractors import Contender
from sixway.store import Store, digest, id_by_hash
from sixway.store.schema import contenders, results, run_contenders

_C = run_contenders.c


@dataclass(frozen=True)
class Slot:
    """What was asked for."""

    extractor: str
    version: str
    params: dict[str, Any]
    predictions: bool


def add_slots(db: Connection, run_id: str, slots: Sequence[Slot]) -> None:
    rows = [{"run_id": run_id, "slot": n, **asdict(slot)} for n, slot in enumerate(slots)]
    db.execute(insert(run_contenders), rows)


def copy_slots(db: Connection, source: str, run_id: str) -> None:
    kept = [column for column in _C if column.name != "run_id"]
    copies = select(literal(run_id), *kept).where(_C.run_id == source)
    db.execute(insert(run_contenders).from_select(["run_id", *kept], copies))


def slots_of(store: Store, run_id: str) -> list[Slot]:
    query = select(_C.extractor, _C.version, _C.params, _C.predictions).where(_C.run_id == run_id)
    with store.read() as db:
        return [Slot(*row) for row in db.execute(query.order_by(_C.slot))]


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


def _change(run_id: str, slot: int) -> Update:
    return update(run_contenders).where(_C.run_id == run_id, _C.slot == slot)
