"""Sweeps: what parameters do to an extractor, by a sweep, an experiment or a search."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets.actions import NEW, Done, Subject, about_suite, action, ask_first
from pages.widgets.address import asked_for, choose, choose_view, remember, require
from pages.widgets.comparison import show_changes
from pages.widgets.contender_form import (
    base_input,
    extractor_input,
    params_of,
    settable,
    suite_input,
)
from pages.widgets.display import caption, problem, say, show_blocks
from pages.widgets.progress import follow_job, job_button
from pages.widgets.sweep_view import show_sweep
from sixway.analysis.sweeps import SweepPlan, run_sweep
from sixway.analysis.sweeps.experiments import EXPERIMENTS
from sixway.analysis.sweeps.lab import Experiment, latest_results, run_experiment
from sixway.analysis.sweeps.search import Goal
from sixway.analysis.sweeps.tuning import (
    DEFAULT_TRIALS,
    MAX_TRIALS,
    TuningRequest,
    load_tuning,
    tune,
)
from sixway.errors import UserError
from sixway.extractors import Param
from sixway.phrases import counted
from sixway.progress import Progress
from sixway.runs.failures import RETRY_LABEL
from sixway.store import Store, digest, open_store
from sixway.store.suites import Suite, page_counts
from sixway.store.sweeps import SWEEP, TUNING, Sweep, delete_sweeps, list_sweeps
from sixway.views.document import TEAM
from sixway.views.history import when
from sixway.views.tuning import trials_block, tuning_blocks

_AXES = {"One parameter": 1, "A grid of two": 2, "Every parameter in turn": 0}
_USUAL_SAMPLE = 200

_ACROSS = 3

_GOALS = ("Best Score", "Most recall under a leak limit", "Least leak above a recall floor")

Work = Callable[[Progress], str]
"""It returns the id of the sweep or tuning."""

_BEHIND_A_POINT = {"point": None, "against": None}


def show_sweeps(store: Store) -> None:
    """Show the form that starts a sweep, and the stored sweep that is chosen."""
    caption("Turn one of an extractor's parameters, or two, and see what it loses and leaks.")
    sweeps = list_sweeps(store, [SWEEP])
    with st.expander("New sweep", expanded=not sweeps, icon=":material/add:"):
        _sweep_form(store)
    busy = follow_job(SWEEP)
    if sweeps:
        show_sweep(store, choose_stored(store, SWEEP, sweeps).id)
    elif not busy:
        require(SWEEP, ())
        st.info("There are no sweeps yet. Run one above, or try a ready-made one in Experiments.")


def _sweep_form(store: Store) -> None:
    first, second, third = st.columns([3, 2, 2])
    with first:
        suite = suite_input(store)
    with second:
        name = extractor_input("justext", settable)
    size = page_counts(store).get(suite.id, 0)
    sample = third.number_input(
        "Use at most this many pages",
        1,
        value=_USUAL_SAMPLE,
        step=100,
        help="They are drawn by lot, and the same ones each time.",
    )
    how = st.segmented_control("Try", list(_AXES), default="One parameter", required=True)
    params, axes = params_of(name), []
    for number in range(min(_AXES[how], len(params))):
        param, values = _axis_input(name, params, number)
        params.remove(param)
        axes.append(f"{param.name}={values}")
    retry, label = retry_input(SWEEP), "Run the sweep"
    try:
        plan = SweepPlan.parse(base_input(name, SWEEP), axes)
    except UserError as error:
        start_button(store, label, SWEEP, suite, None, error)
        return

    def work(progress: Progress) -> str:
        return run_sweep(store, suite.id, plan, sample=sample, retry_failed=retry, report=progress)

    start_button(store, label, SWEEP, suite, (plan.base, how, axes, sample, retry), work)
    caption(f"{counted(len(plan.points), 'point')} on {counted(min(size, sample), 'page')}.")


def _axis_input(extractor: str, params: list[Param], number: int) -> tuple[Param, str]:
    left, right = st.columns([3, 4])
    by_name, second = {param.name: param for param in params}, "Second " if number else ""
    key = f"sweep {extractor} {number}"
    param = by_name[left.selectbox(f"{second}parameter".capitalize(), list(by_name), key=key)]
    ways = "Write A, B, C or FIRST:LAST:STEP." if param.bounds else "Separate them with commas."
    values = right.text_input(
        f"{second}values".capitalize(),
        ", ".join(map(str, param.suggested)),
        key=f"{key} {param.name}",
        help=f"Each is {param.expects}. {ways if param.suggested else 'Write none;FIRST;SECOND.'}",
    )
    caption(f"{param.help} Its default is {param.default}.")
    return param, values


def show_experiments(store: Store) -> None:
    """Show the study's experiments, and the finding of the one that is chosen."""
    caption(
        "The study's experiments. Each builds its own pages, runs the real extractor, and works "
        "out its finding from the result. Click one to run it."
    )
    chosen = EXPERIMENTS.get(asked_for("experiment") or "")
    for number, experiment in enumerate(EXPERIMENTS.values()):
        if number % _ACROSS == 0:
            columns = st.columns(_ACROSS)
        with columns[number % _ACROSS].container(border=True, height="stretch", gap="xsmall"):
            job_button(
                experiment.title,
                NEW,
                "experiment",
                experiment.title,
                partial(_run, store, experiment),
                job_key=f"experiment-{experiment.name}",
                type="primary" if experiment is chosen else "secondary",
                width="stretch",
            )
            caption(experiment.question)
    if follow_job("experiment"):
        return
    require("experiment", EXPERIMENTS)
    if chosen is None:
        return
    remember("experiment", chosen.name)
    if result := latest_results(store).get(chosen.name):
        show_sweep(store, result.id)
    else:
        say(f"“{chosen.title}” has not been run in this store yet. Click it above.")


def _run(store: Store, experiment: Experiment, progress: Progress) -> Done:
    run_experiment(store, experiment, progress)
    return Done(choices={"experiment": experiment.name, "point": None})


def show_tunings(store: Store) -> None:
    """Show the form that starts a search for better settings, and what one has found."""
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
        _tuning_form(store)
    busy = follow_job(TUNING)
    if tunings:
        _show_tuning(store, choose_stored(store, TUNING, tunings).id)
    elif not busy:
        require(TUNING, ())
        st.info("Nothing has been tuned yet. Choose labelled pages above: 60 or more are best.")


def _tuning_form(store: Store) -> None:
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
        request = TuningRequest(base_input(name, TUNING), goal, tuple(only), trials)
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


def retry_input(purpose: str) -> bool:
    """Ask whether stored failures are to be tried again."""
    help = "A page on which an extractor has failed is otherwise not extracted again."
    return st.toggle(RETRY_LABEL, key=f"retry {purpose}", help=help)


def start_button(
    store: Store, label: str, purpose: str, suite: Suite, request: Any, work: Work | UserError
) -> None:
    """Show the button that starts a sweep or a tuning. Tabs with one `request` share one job.

    It stays in its place while the form has a mistake, so that someone who mends the mistake and
    clicks at once does not click on nothing.
    """
    about = about_suite(store, suite)
    if isinstance(work, UserError):
        action(label, about, lambda: f"Nothing was started. {work}", type="primary")
        problem(str(work))
        return

    def perform(progress: Progress) -> Done:
        earlier = {each.id for each in list_sweeps(store, [purpose])}
        found = work(progress)
        said = (
            f"The same {purpose} was done before, and this is its result."
            if found in earlier
            else ""
        )
        return Done(said, choices={purpose: found, **_BEHIND_A_POINT})

    same = digest(purpose, suite.id, repr(request))[:16]
    job_button(label, about, purpose, f"The {purpose}", perform, job_key=same, type="primary")


def choose_stored(store: Store, purpose: str, stored: Sequence[Sweep]) -> Sweep:
    """Ask for one of the stored sweeps or tunings, and offer to delete it."""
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


TOOLS = {"Sweeps": show_sweeps, "Experiments": show_experiments, "Tune": show_tunings}


def main() -> None:
    """Draw the screen."""
    store = open_store()
    st.title("Sweeps", anchor=False)
    TOOLS[choose_view("Tool", list(TOOLS), "tool")](store)


main()
