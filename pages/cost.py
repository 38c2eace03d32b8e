"""Cost: each extractor's speed, memory and size, and quality against them."""

import json

import streamlit as st

from pages.widgets.actions import NEW, EndOfScreen, about_suite, action
from pages.widgets.address import choose
from pages.widgets.display import say, show_blocks
from pages.widgets.progress import show_job
from pages.widgets.run_choice import choose_suite, describe_run
from sixway.analysis.cost import COST_JOB, TimingPlan, measure
from sixway.analysis.cost.footprints import latest_footprints
from sixway.analysis.cost.plan import MAX_PAGES, MAX_REPEATS
from sixway.analysis.cost.speed import Timing, latest_timing
from sixway.analysis.standing import standing_of
from sixway.errors import UserError
from sixway.extractors import default_contenders
from sixway.progress import Progress
from sixway.runs.jobs import find_job, start_job
from sixway.runs.results import load_results
from sixway.scoring.metrics import MAIN, METRICS, PUBLISHED, STUDY
from sixway.store import Store, open_store
from sixway.store.runs import FINISHED, list_runs
from sixway.store.suites import Suite
from sixway.suites.importing import built_in_suite
from sixway.team.offered import offers
from sixway.views.cost import TITLE, cost_blocks, cost_json, quality_blocks
from sixway.views.document import TEAM, Block


def offer_measuring(store: Store, suite: Suite | None, is_timed: bool, disabled: bool) -> None:
    """Show the button that starts a measurement, with its options."""
    place = st.container(width="content")
    with st.popover("Options", icon=":material/tune:"):
        everyone = {offer.title: offer for offer in offers().values()}
        names = st.multiselect("Extractors", list(everyone), placeholder="The six")
        pages = st.number_input("Most pages to time", 1, MAX_PAGES, TimingPlan.pages, 10)
        repeats = st.number_input("Fresh processes for each", 1, MAX_REPEATS, TimingPlan.repeats)
        footprint = st.toggle("Install anew for the footprint", value=True)

    def start() -> str:
        if (going := find_job(COST_JOB)) and not going.done:
            raise UserError("Another measurement is going on. Wait for it, or cancel it.")
        chosen = suite or built_in_suite(store, "study")
        contenders, plan = [everyone[name].chosen() for name in names], TimingPlan(pages, repeats)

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
    """Show the button that downloads the raw measurements."""
    st.download_button(
        "Raw samples (JSON)",
        lambda: json.dumps(cost_json(store, suite_id)),
        "sixway-cost.json",
        "application/json",
        on_click="ignore",
        icon=":material/download:",
    )


def show_quality(store: Store, suite_id: int | None, timing: Timing | None) -> None:
    """Show quality against cost, for a finished run that the reader picks."""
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


def main() -> None:
    """Draw the screen."""
    store = open_store()
    left, right = st.columns([2, 3], vertical_alignment="center")
    left.title("Cost", anchor=False)
    with right:
        suite = choose_suite(store, "Pages to time on")
    suite_id = suite.id if suite else None
    job = find_job(COST_JOB)
    measuring = job is not None and not job.done
    timing, blocks = latest_timing(store, suite_id), cost_blocks(store, TEAM, suite_id=suite_id)
    is_timed = timing is not None and timing.suite.id == suite_id

    with st.container(horizontal=True, vertical_alignment="center"):
        offer_measuring(store, suite, is_timed, disabled=measuring)
        if blocks:
            download_costs(store, suite_id)
    if job:
        show_job(job)
        if job.done and measuring:  # It ended while this screen was being drawn.
            st.rerun()
    if not blocks:
        if not measuring:
            st.info(
                "Nothing has been measured yet. Measuring installs each library alone, which needs "
                "the package registry, and times it on the chosen pages. It takes a minute or more."
            )
        raise EndOfScreen
    if suite and timing and not is_timed:
        say(f"{suite.name} has not been timed yet. The times below are from {timing.measured_on}.")
    show_blocks(blocks, "cost")
    show_quality(store, suite_id, timing)


main()
