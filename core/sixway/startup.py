"""What the dashboard does by itself when it starts."""

import os
from functools import partial

from sixway.analysis.cost import measure_if_missing
from sixway.extractors import default_contenders
from sixway.progress import Progress
from sixway.runs.background import resume_abandoned
from sixway.runs.execution import execute
from sixway.runs.jobs import start_job
from sixway.runs.new_run import create_run
from sixway.store import Store
from sixway.store.runs import FINISHED, UNDER_WAY, list_runs
from sixway.suites.mirrors import built_in_suite


def on_start(store: Store) -> None:
    """Resume what a killed process left. No results are shipped, so an empty store gets some."""
    resume_abandoned(store)
    first_run = None if list_runs(store) else queue_built_in(store, "study")

    def fill_the_screens(progress: Progress) -> None:
        if first_run:
            execute(store, first_run, progress=progress)
        if os.environ.get("SIXWAY_MEASURE_COST") != "no":
            start_job("Measuring cost", partial(measure_if_missing, store), "cost")

    start_job("Comparing", fill_the_screens)


def queue_built_in(store: Store, name: str) -> str:
    """Or find the run that someone else has started meanwhile."""
    suite = built_in_suite(store, name)
    return create_run(store, suite.id, default_contenders(), joining=(*UNDER_WAY, FINISHED))
