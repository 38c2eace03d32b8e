"""What the dashboard does by itself when it starts."""

import os

from sixway.analysis.cost import COST_JOB, measure_if_missing
from sixway.extractors import default_contenders
from sixway.progress import Progress
from sixway.runs.execution import execute, resume_abandoned
from sixway.runs.jobs import start_job
from sixway.runs.new_run import create_run
from sixway.store import Store
from sixway.store.runs import FINISHED, UNDER_WAY, list_runs
from sixway.suites.importing import built_in_suite


def on_start(store: Store) -> None:
    """Resume what a killed process left. No results are shipped, so an empty store gets some."""
    resume_abandoned(store)
    first_run = None if list_runs(store) else queue_built_in(store, "study")

    def compare(progress: Progress) -> None:
        if first_run:
            execute(store, first_run, progress=progress)

    comparing = start_job("Comparing", compare)

    def measure(progress: Progress) -> None:
        while not comparing.wait(0.5):
            progress("Waiting for the first run to finish", None)
        measure_if_missing(store, progress)

    # It starts at once, so that a Cost screen that is opened meanwhile has something to follow.
    if os.environ.get("SIXWAY_MEASURE_COST") != "no":
        start_job("Measuring cost", measure, COST_JOB)


def queue_built_in(store: Store, name: str) -> str:
    """Queue a run of the six on a built-in suite, or find one, and return its id."""
    suite = built_in_suite(store, name)
    return create_run(store, suite.id, default_contenders(), joining=(*UNDER_WAY, FINISHED))
