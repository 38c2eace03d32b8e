"""Take a queued or interrupted run to its end."""

from collections.abc import Callable

from sqlalchemy import Update, delete, select, update

from sixway.extractors import Contender, own_version
from sixway.model import annotate
from sixway.runs.feed import Executor, Extracting
from sixway.runs.lease import Lease, Progress
from sixway.runtimes import Unavailable, environment, shared_pool
from sixway.store import Store, digest, id_by_hash
from sixway.store.runs import COMPARISON, FINISHED, Run, get_run
from sixway.store.schema import contenders, results, run_contenders


def execute(
    store: Store,
    run_id: str,
    executor: Executor | None = None,
    on_progress: Callable[[Progress], object] = lambda progress: None,
) -> None:
    """Raises Stopped if the run is cancelled or deleted meanwhile, or another process has it."""
    run = get_run(store, run_id)
    if run.status == FINISHED:
        return
    with Lease(store, run, on_progress) as lease:
        roster, executor = _Roster(store, run), executor or shared_pool()
        Extracting(store, run, roster.slots, executor, lease, roster.excuse).finish()
        if run.purpose == COMPARISON:
            annotate(store, run.id, lease.check)


class _Roster:
    """The run's contenders: installed, identified in the store, or excused with a reason."""

    def __init__(self, store: Store, run: Run) -> None:
        self._store, self._run = store, run
        self.slots: dict[int, tuple[Contender, int]] = {}
        with store.read() as db:
            mine = select(run_contenders).where(run_contenders.c.run_id == run.id)
            rows = db.execute(mine.order_by(run_contenders.c.slot)).all()
        self._able = len(rows)
        self._contenders = {
            row.slot: Contender(row.extractor, row.version, tuple(sorted(row.params.items())))
            for row in rows
            if not row.predictions
        }
        for slot, contender in self._contenders.items():
            try:
                self._enter(slot, contender, environment(contender).setup, rows[slot].contender_id)
            except Unavailable as problem:
                self.excuse(slot, problem)

    def _enter(self, slot: int, who: Contender, setup: dict[str, str], was: int | None) -> None:
        row = {"extractor": who.name, "version": who.version, "params": who.params, "setup": setup}
        with self._store.write() as db:
            contender_id = id_by_hash(db, contenders, {**row, "hash": digest(row)})
            if was not in (None, contender_id):  # An upgrade since the run began: start it afresh.
                r = results.c
                db.execute(delete(results).where(r.run_id == self._run.id, r.slot == slot))
            db.execute(self._change(slot).values(contender_id=contender_id, problem=None))
        self.slots[slot] = (who, contender_id)

    def excuse(self, slot: int, problem: Unavailable) -> None:
        """The others go on, unless none is left or the user asked for this very version."""
        contender = self._contenders[slot]
        self._able -= 1
        if not self._able or contender.version != own_version(contender.extractor):
            raise problem
        with self._store.write() as db:
            db.execute(self._change(slot).values(problem=str(problem)))

    def _change(self, slot: int) -> Update:
        row = run_contenders.c
        return update(run_contenders).where(row.run_id == self._run.id, row.slot == slot)
