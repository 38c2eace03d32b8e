"""Who works on a run. Each change applies only if the run is still as the caller saw it."""

import time

from sqlalchemy import update

from sixway.store import Store
from sixway.store.runs import CANCELLED, RUNNING, Run
from sixway.store.schema import runs


def take_run(store: Store, run: Run, owner: str) -> bool:
    return _change(store, run, owner=owner, status=RUNNING, problem=None, heartbeat=time.time())


def give_up_run(store: Store, run: Run) -> None:
    _change(store, run, owner=None, status=CANCELLED)


def tell_of_run(store: Store, run_id: str, holder: str, **values: object) -> tuple[bool, bool]:
    """Whether the run is still the holder's, and whether it is asked to stop and keep."""
    held = update(runs).where(runs.c.id == run_id, runs.c.owner == holder)
    with store.write() as db:
        telling = held.values(heartbeat=time.time(), **values).returning(runs.c.stop_asked)
        row = db.execute(telling).first()
    return row is not None, bool(row and row[0])


def _change(store: Store, run: Run, **values: object) -> bool:
    as_seen = runs.c.id == run.id, runs.c.owner == run.owner, runs.c.status == run.status
    with store.write() as db:
        return bool(db.execute(update(runs).where(*as_seen).values(values)).rowcount)
