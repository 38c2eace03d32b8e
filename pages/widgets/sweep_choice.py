"""What sweeps and tunings share on the screen: starting one, choosing one, and deleting it."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from pages.widgets.actions import Done, Subject, action, ask_first
from pages.widgets.address import choose
from pages.widgets.display import problem
from pages.widgets.progress import job_button
from pages.widgets.subjects import about_suite
from sixway.errors import UserError
from sixway.phrases import counted
from sixway.progress import Progress
from sixway.runs.failures import RETRY_LABEL
from sixway.store import Store, digest
from sixway.store.suites import Suite
from sixway.store.sweeps import Sweep, delete_sweeps, list_sweeps
from sixway.views.history import when

Work = Callable[[Progress], str]
"""It returns the id of the sweep or tuning."""

_BEHIND_A_POINT = {"point": None, "against": None}


def retry_input(purpose: str) -> bool:
    help = "A page on which an extractor has failed is otherwise not extracted again."
    return st.toggle(RETRY_LABEL, key=f"retry {purpose}", help=help)


def start_button(
    store: Store, label: str, purpose: str, suite: Suite, request: Any, work: Work | UserError
) -> None:
    """The button stays in its place while the form has a mistake, so that someone who mends the
    mistake and clicks at once does not click on nothing. Tabs with one `request` share one job."""
    about = about_suite(store, suite)
    if isinstance(work, UserError):
        action(label, about, lambda: f"Nothing was started. {work}", type="primary")
        problem(str(work))
        return

    def perform(progress: Progress) -> Done:
        earlier = {each.id for each in list_sweeps(store, [purpose])}
        found = work(progress)
        said = f"The same {purpose} was done before, and this is its result." * (found in earlier)
        return Done(said, choices={purpose: found, **_BEHIND_A_POINT})

    same = digest(purpose, suite.id, repr(request))[:16]
    job_button(label, about, purpose, f"The {purpose}", perform, job_key=same, type="primary")


def choose_stored(store: Store, purpose: str, stored: Sequence[Sweep]) -> Sweep:
    by_id = {each.id: each for each in stored}

    def describe(sweep_id: str) -> str:
        each = by_id[sweep_id]
        pages = counted(each.pages, "page")
        return f"{each.title} · {each.suite_name} · {pages} · {when(each.created)} · {each.id}"

    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = by_id[choose(purpose.capitalize(), list(by_id), purpose, describe)]
        _delete_button(store, chosen)
    return chosen


def _delete_button(store: Store, sweep: Sweep) -> None:
    about = Subject(
        f"{sweep.purpose} {sweep.id}",
        f"the {sweep.purpose} “{sweep.title}” ({sweep.id})",
        lambda: any(each.id == sweep.id for each in list_sweeps(store, [sweep.purpose])),
    )

    def delete() -> Done:
        delete_sweeps(store, [sweep.id])
        return Done(f"Deleted {about.name}.", choices={sweep.purpose: None, **_BEHIND_A_POINT})

    consequences = (
        f"Its findings on {counted(sweep.pages, 'page')} go with it, and so do the extracted texts "
        "of settings that nothing else uses. The pages, their labels and all runs stay, and so "
        "does any report or link that was already made."
    )
    ask_first("Delete", "Delete for good", about, consequences, delete, icon=":material/delete:")
