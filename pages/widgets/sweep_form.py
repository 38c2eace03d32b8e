"""Start a sweep, and choose among those that are stored."""

import streamlit as st

from pages.widgets.address import require
from pages.widgets.contender_form import settable
from pages.widgets.display import caption
from pages.widgets.progress import follow_job
from pages.widgets.setting_up import base_input, extractor_input, params_of, suite_input
from pages.widgets.sweep_choice import choose_stored, retry_input, start_button
from pages.widgets.sweep_view import show_sweep
from sixway.analysis.sweeps import Plan, run_sweep
from sixway.errors import UserError
from sixway.extractors import Param
from sixway.phrases import counted
from sixway.progress import Progress
from sixway.store import Store
from sixway.store.suites import page_counts
from sixway.store.sweeps import SWEEP, list_sweeps

_AXES = {"One parameter": 1, "A grid of two": 2, "Every parameter in turn": 0}
_USUAL_SAMPLE = 200


def show_sweeps(store: Store) -> None:
    caption("Turn one of an extractor's parameters, or two, and see what it loses and leaks.")
    sweeps = list_sweeps(store, [SWEEP])
    with st.expander("New sweep", expanded=not sweeps, icon=":material/add:"):
        _form(store)
    busy = follow_job(SWEEP)
    if sweeps:
        show_sweep(store, choose_stored(store, SWEEP, sweeps).id)
    elif not busy:
        require(SWEEP, ())
        st.info("There are no sweeps yet. Run one above, or try a ready-made one in Experiments.")


def _form(store: Store) -> None:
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
        plan = Plan.parse(base_input(name, SWEEP), axes)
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
