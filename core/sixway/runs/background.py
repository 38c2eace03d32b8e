"""Runs that go on in the dashboard's process."""

from sixway.runs.execution import execute
from sixway.runs.jobs import Job, start_job
from sixway.runs.lease import is_abandoned
from sixway.store import Store
from sixway.store.runs import PREPARING, QUEUED, RUNNING, delete_run, list_runs


def run_in_background(store: Store, run_id: str) -> Job:
    """Also resumes a cancelled or failed run. Of two calls at once, only one gets the run."""
    return start_job("Comparing", lambda job: execute(store, run_id))


def resume_abandoned(store: Store) -> None:
    """Take over the comparisons of processes that were killed."""
    for run in list_runs(store, status=RUNNING) + list_runs(store, status=QUEUED):
        if is_abandoned(run):
            run_in_background(store, run.id)
    for run in list_runs(store, status=PREPARING):
        if is_abandoned(run):  # It never became a run. Its pages are safe in their suite.
            delete_run(store, run.id)
