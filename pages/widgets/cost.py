"""The Cost screen's controls."""

import json

import streamlit as st

from pages.widgets.actions import NEW, action
from pages.widgets.address import choose
from pages.widgets.document import show_blocks
from pages.widgets.run_choice import describe_run
from pages.widgets.subjects import about_suite
from sixway.analysis.cost import COST_JOB, Plan, measure
from sixway.analysis.cost.footprints import latest_footprints
from sixway.analysis.cost.plan import MAX_PAGES, MAX_REPEATS
from sixway.analysis.cost.timings import Timing
from sixway.analysis.standing import standing_of
from sixway.errors import UserError
from sixway.extractors import default_contenders
from sixway.progress import Progress
from sixway.runs.jobs import find_job, start_job
from sixway.runs.results import load_results
from sixway.scoring.metrics import MAIN, METRICS, PUBLISHED, STUDY
from sixway.store import Store
from sixway.store.runs import FINISHED, list_runs
from sixway.store.suites import Suite
from sixway.suites.mirrors import built_in_suite
from sixway.team.offered import offers
from sixway.views.cost_json import cost_json
from sixway.views.cost_quality import TITLE, quality_blocks
from sixway.views.document import Block
from sixway.views.reveal import TEAM


def offer_measuring(store: Store, suite: Suite | None, is_timed: bool, disabled: bool) -> None:
    place = st.container(width="content")
    with st.popover("Options", icon=":material/tune:"):
        everyone = {offer.title: offer for offer in offers().values()}
        names = st.multiselect("Extractors", list(everyone), placeholder="The six")
        pages = st.number_input("Most pages to time", 1, MAX_PAGES, Plan.pages, 10)
        repeats = st.number_input("Fresh processes for each", 1, MAX_REPEATS, Plan.repeats)
        footprint = st.toggle("Install anew for the footprint", value=True)

    def start() -> str:
        if (going := find_job(COST_JOB)) and not going.done:
            raise UserError("Another measurement is going on. Wait for it, or cancel it.")
        chosen = suite or built_in_suite(store, "study")
        contenders, plan = [everyone[name].chosen() for name in names], Plan(pages, repeats)

        def work(progress: Progress) -> None:
            measure(store, chosen.id, contenders or default_contenders(), plan, footprint, progress)

        start_job(f"Measuring on {chosen.name}", work, COST_JOB)
        return f"Started measuring on {about_suite(store, chosen).name}."

    with place:
        action(
            "Measure again" if is_timed else "Measure on these pages",
            about_suite(store, suite) if suite else NEW,
            start,
            type="secondary" if is_timed else "primary",
            disabled=disabled,
        )


def download_costs(store: Store, suite_id: int | None) -> None:
    st.download_button(
        "Raw samples (JSON)",
        lambda: json.dumps(cost_json(store, suite_id)),
        "sixway-cost.json",
        "application/json",
        on_click="ignore",
        icon=":material/download:",
    )


def show_quality(store: Store, suite_id: int | None, timing: Timing | None) -> None:
    """Against a finished run that the reader picks: one of this suite's, if it has any."""
    st.subheader(TITLE, anchor=False)
    finished, blocks = list_runs(store, status=FINISHED), list[Block]()
    if runs := {run.id: run for run in [r for r in finished if r.suite_id == suite_id] or finished}:
        left, right = st.columns([2, 1])
        with left:
            chosen = choose("Run", list(runs), "quality_run", lambda i: describe_run(runs[i]))
        with st.spinner("Reading the run…"):
            standing = standing_of(store, load_results(store, chosen))
        if lead := standing.results.lead_metric:
            metrics = list(filter(standing.results.has, (*MAIN, *STUDY, *PUBLISHED.values())))
            with right:
                metric = choose("Quality", metrics, "quality", lambda m: METRICS[m].title, lead)
            footprints = list(latest_footprints(store).values())
            blocks = quality_blocks(standing, metric, timing, footprints, TEAM)
    if blocks:
        show_blocks(blocks, "quality")
    else:
        st.info("This needs a finished run of at least two extractors that have been measured.")
