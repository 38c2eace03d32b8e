"""Score a finished run's stored texts against its suite's labels as they are now."""

from collections.abc import Sequence

from sqlalchemy import Row, insert, literal, select

from sixway.model import annotate
from sixway.runs.lease import Lease
from sixway.runs.new_run import begin_run, queue_run
from sixway.runs.recorder import Attempt, pages_of, record_results
from sixway.store import Store
from sixway.store.runs import Run, get_run
from sixway.store.schema import entries, extractions, results, run_contenders, run_pages


def relabelled_pages(store: Store, run: Run) -> Sequence[Row]:
    """The positions and new labels of the run's pages whose labels have changed since."""
    p, e = run_pages.c, entries.c
    changed = (e.labels != p.labels) | e.reference_id.is_distinct_from(p.reference_id)
    query = select(p.position, e.labels).join_from(run_pages, entries, e.id == p.entry_id)
    with store.read() as db:
        return db.execute(query.where(p.run_id == run.id, changed)).all()


def rescore(store: Store, run: Run) -> str:
    """A finished run never changes, so this makes a new one. Nothing is extracted."""
    r, p, e = results.c, run_pages.c, extractions.c
    attempts: dict[int, dict[int, Attempt]] = {}
    query = (
        select(p.entry_id, r.slot, e.contender_id, e.attempt)
        .join_from(results, run_pages, (p.run_id == r.run_id) & (p.position == r.position))
        .join(extractions, e.id == r.extraction_id)
    )
    with store.write() as db:
        for entry_id, slot, *attempt in db.execute(
            query.where(r.run_id == run.id).order_by(r.position)
        ):
            attempts.setdefault(entry_id, {})[slot] = (attempt[0], attempt[1])
        name = run.name.removesuffix(", rescored") + ", rescored"
        new_id, _ = begin_run(db, run.suite_id, attempts, name, run.purpose, run.options)
        kept = [column for column in run_contenders.c if column.name != "run_id"]
        copies = select(literal(new_id), *kept).where(run_contenders.c.run_id == run.id)
        db.execute(insert(run_contenders).from_select(["run_id", *kept], copies))
    for chunk in pages_of(store, new_id):
        record_results(store, [(page, attempts[page.entry_id]) for page in chunk])
    queue_run(store, new_id, run.total // run.pages, machine=run.machine)
    with Lease(store, get_run(store, new_id), lambda progress: None) as lease:
        lease.progress.done = lease.progress.total
        annotate(store, new_id, lease.check)
    return new_id
