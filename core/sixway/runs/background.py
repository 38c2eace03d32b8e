"""Runs that go on in the dashboard's process."""

from sixway.runs.execution import execute
from sixway.runs.jobs import Job, start_job
from sixway.runs.lease import clear_abandoned, is_abandoned, this_process
from sixway.store import Store
from sixway.store.run_drafts import queue_run
from sixway.store.runs import Run, ask_to_stop, get_run


def run_in_background(store: Store, run_id: str) -> Job:
    """Of two calls at once, only one does the work."""
    return start_job("Comparing", lambda progress: execute(store, run_id, None, progress))


def resume_abandoned(store: Store) -> list[Job]:
    """Take over the comparisons of processes that were killed."""
    return [job for run in clear_abandoned(store) if (job := _take_over(store, run))]


def resume(store: Store, run: Run) -> Job | None:
    """Take a cancelled, failed or abandoned run to its last page.

    None if it is under way or finished.
    """
    return _take_over(store, run, stop_asked=False)


def stop_and_keep(store: Store, run_id: str) -> bool:
    """End a run on the pages that it has done. False if it has finished already."""
    if asked := ask_to_stop(store, run_id):
        _take_over(store, get_run(store, run_id))
    return asked


def _take_over(store: Store, run: Run, **changes: object) -> Job | None:
    slots = run.total // run.pages
    if is_abandoned(run) and queue_run(store, run.id, slots, run.owner, this_process(), **changes):
        return run_in_background(store, run.id)
    return None
