"""Screens that work on a suite's blocks wait until what an earlier Sixway stored is up to date."""

import streamlit as st

from pages.widgets.actions import Done, conclude
from pages.widgets.notices import show_notices
from pages.widgets.progress import is_awaited, wait_for
from pages.widgets.subjects import about_run
from sixway.runs.rescore import rescore
from sixway.store import Store
from sixway.store.runs import FINISHED, Run, get_run, list_runs, moved_pages
from sixway.store.suites import Suite
from sixway.suites.mirrors import up_to_date
from sixway.suites.upgrade import is_behind, left_behind


def require_todays_suite(store: Store, suite: Suite) -> None:
    key = f"upgrading {suite.id}"
    if is_behind(store, suite.id) or is_awaited(key):
        told = wait_for(key, "Updating the suite", lambda tell: up_to_date(store, suite.id, tell))
        st.session_state[key] = [notice for notice in told if notice.kind == "changed"]
    notices = [*st.session_state.get(key, ()), *left_behind(store, suite.id)]
    show_notices([vars(notice) for notice in notices], just_now=True)


def require_todays_run(store: Store, run: Run) -> None:
    """Labels go on the suite's blocks, so a run on other blocks gives way to its rescoring."""
    if not moved_pages(store, run.id):
        return
    made = next(iter(list_runs(store, status=FINISHED, rescored_from=run.id)), None)
    made = made or get_run(
        store,
        wait_for(
            f"rescoring {run.id}",
            "Scoring this run's texts on today's blocks",
            lambda progress: rescore(store, run, progress),
        ),
    )
    said = (
        "The pages are cut into other blocks now, so you are labelling "
        f"{about_run(store, made).name}. The earlier run stays as it is."
    )
    same_places = made.pages == run.pages
    conclude(Done(said, choices={"run": made.id} | ({} if same_places else {"page": None})))
