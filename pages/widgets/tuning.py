"""The form that starts a tuning, and its result."""

from dataclasses import replace

import streamlit as st

from pages.widgets.comparison import show_comparison
from pages.widgets.display import caption, caution, one_screenful, problem, say, show_table
from pages.widgets.setting_up import base_input, extractor_input, is_busy, launch, suite_input
from sixway.analysis.sweeps.tables import findings_table
from sixway.analysis.tune.goals import Goal
from sixway.analysis.tune.outcome import Tuned
from sixway.analysis.tune.tuner import DEFAULT_TRIALS, MAX_TRIALS, Request, tune
from sixway.errors import UserError
from sixway.extractors import EXTRACTORS
from sixway.store import Store
from sixway.views.markup import markdown_text

_GOALS = ("Best F1", "Most recall under a leak limit", "Least leak above a recall floor")


def tuning_form(store: Store) -> None:
    first, second, third = st.columns([3, 2, 2])
    with first:
        suite = suite_input(store)
    with second:
        name = extractor_input("justext")
    trials = third.number_input("Settings to try", 1, MAX_TRIALS, DEFAULT_TRIALS, step=20)
    goal = _goal_input()
    params = EXTRACTORS[name].params
    only = st.multiselect(
        "Parameters to search",
        [param.name for param in params if param.suggested],
        [param.name for param in params if param.tunable],
        key=f"tuned parameters of {name}",
    )
    try:
        request = Request(base_input(name, "tuning"), goal, tuple(only), trials)
    except UserError as error:
        problem(str(error))
        return
    if st.button("Start the search", type="primary", disabled=is_busy("tuning") or not only):
        launch("tuning", "Tuning", lambda job: tune(store, suite.id, request, report=job.report))


def _goal_input() -> Goal:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.segmented_control(
            "Goal",
            _GOALS,
            default=_GOALS[0],
            required=True,
            help="F1 is word F1 where pages have reference texts, else what their labels allow.",
        )
        if chosen == _GOALS[1]:
            return Goal.most_recall(st.number_input("Leak rate at most", 0.0, 1.0, 0.05, width=160))
        if chosen == _GOALS[2]:
            return Goal.least_leak(st.number_input("Recall at least", 0.0, 1.0, 0.9, width=160))
    return Goal()


def show_tuning(store: Store, tuned: Tuned) -> None:
    (st.success if tuned.is_proven else st.info)(markdown_text(tuned.headline))
    for text in tuned.cautions:
        caution(text)
    st.markdown("\n".join(f"- {markdown_text(sentence)}" for sentence in tuned.sentences))
    st.subheader("The call to paste", anchor=False)
    caption(f"It gives the same text as the run{tuned.call_note}.")
    syntax = "javascript" if tuned.best.extractor.runtime == "node" else "python"
    st.code(tuned.call, syntax, wrap_lines=True)
    say("As a contender, for New run or the command line:")
    st.code(tuned.best.spec, None, wrap_lines=True)
    st.subheader("On the held-out pages", anchor=False)
    show_comparison(store, tuned.comparison, "held_out", tuned.differences)
    with st.expander("Settings that were tried"):
        st.caption("A poor setting is dropped early. Compare only figures on as many pages.")
        table = findings_table(tuned.trials)
        show_table(replace(table, rows=list(one_screenful(table.rows, 25, "trials", "settings"))))
