"""What the dashboard does by itself when it starts."""

import os

from sixway.analysis.cost import measure_if_missing
from sixway.extractors import default_contenders
from sixway.runs.background import resume_abandoned
from sixway.runs.execution import execute
from sixway.runs.jobs import Job, start_job
from sixway.runs.new_run import create_run
from sixway.store import Store
from sixway.store.runs import list_runs
from sixway.suites.mirrors import built_in_suite


def on_start(store: Store) -> None:
    """Resume what a killed process left. No results are shipped, so an empty store gets some."""
    resume_abandoned(store)
    first_run = None if list_runs(store) else queue_built_in(store, "study")

    def fill_the_screens(job: Job) -> None:
        if first_run:
            execute(store, first_run)
        if os.environ.get("SIXWAY_MEASURE_COST") != "no":
            start_job("Measuring cost", lambda job: measure_if_missing(store, job.report), "cost")

    start_job("Comparing", fill_the_screens)


def queue_built_in(store: Store, name: str) -> str:
    return create_run(store, built_in_suite(store, name).id, default_contenders())
