"""Score a finished run's stored texts against its suite's labels as they are now."""

from sixway.errors import UserError
from sixway.model import annotate
from sixway.progress import Progress, unwatched
from sixway.runs.execution import execute
from sixway.runs.lease import Lease, is_abandoned, this_process
from sixway.runs.recorder import pages_of, record_results
from sixway.store import Store
from sixway.store.run_drafts import Draft, begin_run, queue_run
from sixway.store.runs import FINISHED, Run, delete_run, find_run, get_run, notices_of
from sixway.store.slots import attempts_of, copy_slots


def rescore(store: Store, run: Run, progress: Progress = unwatched) -> str:
    """A finished run never changes, so this makes a new one. Nothing is extracted.

    Asked again with the same labels, it gives the same run.
    """
    attempts, me = attempts_of(store, run.id), this_process()
    if not attempts:
        raise UserError("None of this run's pages is in its suite any more.")
    name = run.name.removesuffix(", rescored") + ", rescored"
    draft = Draft(run.suite_id, name, run.purpose, run.options, me)
    with store.write() as db:
        made = begin_run(db, draft, attempts, attempts, _finished_or_going)
        if isinstance(made, str):
            copy_slots(db, run.id, made)
    if isinstance(made, Run):
        execute(store, made.id, progress=progress)
        return made.id
    try:
        for chunk in pages_of(store, made):
            progress(f"{chunk[0].position:,} of {run.pages:,} pages", chunk[0].position / run.pages)
            record_results(store, [(page, attempts[page.entry_id]) for page in chunk])
        kept = {"machine": run.machine, "notices": notices_of(store, run.id)}
        queue_run(store, made, run.total // run.pages, me, me, **kept)
        with Lease(store, get_run(store, made), progress) as lease:
            lease.tally.done = lease.tally.total
            annotate(store, made, lease.check)
    except BaseException:
        if (left := find_run(store, made)) and left.owner in (None, me) and left.status != FINISHED:
            delete_run(store, made)
        raise
    return made


def _finished_or_going(run: Run) -> bool:
    return run.status == FINISHED or not is_abandoned(run)
