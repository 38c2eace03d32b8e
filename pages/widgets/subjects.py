"""Runs and suites as the subjects of actions."""

from pages.widgets.actions import Subject
from sixway.store import Store
from sixway.store.runs import Run, find_run
from sixway.store.suites import Suite, list_suites


def about_run(store: Store, run: Run) -> Subject:
    """Runs often share a name, so the id is part of it."""
    name = f"the run “{run.name}” ({run.id})"
    return Subject(f"run {run.id}", name, lambda: find_run(store, run.id))


def about_suite(store: Store, suite: Suite) -> Subject:
    def exists() -> bool:
        return any(each.id == suite.id for each in list_suites(store))

    return Subject(f"suite {suite.id}", f"the suite “{suite.name}”", exists)
