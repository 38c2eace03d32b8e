"""Contenders whose texts were uploaded."""

from sqlalchemy import update

from sixway.store import Store, id_by_hash
from sixway.store.schema import contenders, run_contenders
from sixway.store.suites import READY_MADE


def add_ready_made(store: Store, run_id: str, slot: int, name: str, version: str) -> int:
    """Put a contender of its own in the run's slot, and return its id.

    Which text a page gets depends on its name in this run, so no other run may use it.
    """
    row = {"extractor": name, "version": version, "params": {}, "setup": {}}
    with store.write() as db:
        contender_id = id_by_hash(db, contenders, {**row, "hash": f"{READY_MADE}{run_id} {slot}"})
        mine = (run_contenders.c.run_id == run_id) & (run_contenders.c.slot == slot)
        db.execute(update(run_contenders).where(mine).values(contender_id=contender_id))
    return contender_id
