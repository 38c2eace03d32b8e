"""What the dashboard does by itself when it starts."""

from core.extractors import default_contenders
from core.runs.background import resume_abandoned
from core.runs.creating import create_run
from core.runs.executing import execute
from core.runs.jobs import start_job
from core.runs.records import list_runs
from core.store import Store
from core.suites.mirroring import built_in_suite


def on_start(store: Store) -> None:
    """Resume what a killed process left. No results are shipped, so an empty store gets some."""
    resume_abandoned(store)
    if not list_runs(store):
        run_id = queue_built_in(store, "study")
        start_job("Comparing", lambda job: execute(store, run_id))


def queue_built_in(store: Store, name: str) -> str:
    return create_run(store, built_in_suite(store, name).id, default_contenders())
