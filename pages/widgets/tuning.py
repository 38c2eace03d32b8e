"""Start a search for better settings, and show what one found."""

import streamlit as st

from pages.widgets.address import require
from pages.widgets.comparison import show_changes
from pages.widgets.contender_form import settable
from pages.widgets.display import caption
from pages.widgets.document import show_blocks
from pages.widgets.progress import follow_job
from pages.widgets.setting_up import base_input, extractor_input, params_of, suite_input
from pages.widgets.sweep_choice import choose_stored, retry_input, start_button
from sixway.analysis.tune.goals import Goal
from sixway.analysis.tune.outcome import load_tuning
from sixway.analysis.tune.tuner import DEFAULT_TRIALS, MAX_TRIALS, Request, tune
from sixway.errors import UserError
from sixway.progress import Progress
from sixway.store import Store
from sixway.store.sweeps import TUNING, list_sweeps
from sixway.views.reveal import TEAM
from sixway.views.tuning import trials_block, tuning_blocks

_GOALS = ("Best Score", "Most recall under a leak limit", "Least leak above a recall floor")


def show_tunings(store: Store) -> None:
    caption(
        "Find better settings for your pages. The search sees half of them, and the gain is "
        "measured on the other half."
    )
    tunings = list_sweeps(store, [TUNING])
    if TUNING not in st.query_params:  # On arrival, as from Headline with a suite to tune.
        st.session_state["came to tune"] = st.query_params.get("suite")
    suite = st.session_state.get("came to tune")
    is_open = all(suite and suite != str(tuning.suite_id) for tuning in tunings)
    with st.expander("New search", expanded=is_open, icon=":material/add:"):
        _form(store)
    busy = follow_job(TUNING)
    if tunings:
        _show_tuning(store, choose_stored(store, TUNING, tunings).id)
    elif not busy:
        require(TUNING, ())
        st.info("Nothing has been tuned yet. Choose labelled pages above: 60 or more are best.")


def _form(store: Store) -> None:
    first, second, third = st.columns([3, 2, 2])
    with first:
        suite = suite_input(store)
    with second:
        name = extractor_input("justext", settable)
    trials = third.number_input("Settings to try", 1, MAX_TRIALS, DEFAULT_TRIALS, step=20)
    goal = _goal_input()
    params = params_of(name)
    only = st.multiselect(
        "Parameters to search",
        [param.name for param in params if param.suggested],
        [param.name for param in params if param.tunable],
        key=f"tuned parameters of {name}",
    )
    retry, label = retry_input(TUNING), "Start the search"
    try:
        request = Request(base_input(name, TUNING), goal, tuple(only), trials)
        if not only:
            raise UserError("Choose at least one parameter to search.")
    except UserError as error:
        start_button(store, label, TUNING, suite, None, error)
        return

    def work(progress: Progress) -> str:
        return tune(store, suite.id, request, retry_failed=retry, report=progress)

    start_button(store, label, TUNING, suite, (request, retry), work)


def _goal_input() -> Goal:
    help = "The Score weighs lost and leaked words alike. Recall and leak rate count blocks."
    chosen = st.segmented_control("Goal", _GOALS, default=_GOALS[0], required=True, help=help)
    if chosen == _GOALS[1]:
        return Goal.most_recall(st.number_input("Leak rate at most", 0.0, 1.0, 0.05, width=160))
    if chosen == _GOALS[2]:
        return Goal.least_leak(st.number_input("Recall at least", 0.0, 1.0, 0.9, width=160))
    return Goal()


def _show_tuning(store: Store, tuning_id: str) -> None:
    tuned = load_tuning(store, tuning_id)
    show_blocks(tuning_blocks(store, tuning_id, TEAM), "tuned")
    st.subheader("What changed on the held-out pages", anchor=False)
    show_changes(store, tuned.comparison, "held_out")
    show_blocks([trials_block(tuned)], "trials")
