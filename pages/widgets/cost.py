"""The Cost screen's parts. `show_section` also serves wherever a cost report is shown again."""

import json
from typing import Any

import streamlit as st

from pages.widgets.address import choose
from pages.widgets.display import caption, say, show_chart, show_table
from pages.widgets.run_choice import describe_run
from sixway.analysis.cost import Plan, measure
from sixway.analysis.cost.exporting import cost_json
from sixway.analysis.cost.records import MAX_PAGES, MAX_REPEATS
from sixway.analysis.cost.report import QUALITY, Section, quality_section
from sixway.analysis.cost.timings import Timing
from sixway.extractors import default_contenders
from sixway.runs.jobs import Job, start_job
from sixway.runs.results import load_results
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.store.runs import FINISHED, list_runs
from sixway.store.suites import Suite
from sixway.suites.mirrors import built_in_suite
from sixway.views.markup import markdown_text

JOB = "cost"
_QUALITIES = ("word_f1", "shingle_f1", "snippet_f1", "token_f1", "recall", "leak_rate")


def show_section(section: Section, titled: bool = True) -> None:
    if titled:
        st.subheader(section.title, anchor=False)
    if section.sentences:
        say(section.sentences[0])
    if section.table:
        show_table(section.table, section.style)
    if section.cautions:
        st.warning("\n\n".join(map(markdown_text, section.cautions)), icon=":material/warning:")
    for text in section.sentences[1:]:
        caption(text)
    if section.figures:
        for column, figure in zip(st.columns(len(section.figures)), section.figures, strict=True):
            with column:
                show_chart(figure)
    if len(packages := section.frames.get("Packages", ())):
        names = {"label": "Extractor", "package": "Package", "version": "Version"}
        size = st.column_config.NumberColumn("MiB", format="%.2f")
        with st.expander("Every package and its licence"):
            columns: dict[str, Any] = {**names, "size_mb": size, "licence": "Licence"}
            st.dataframe(packages, hide_index=True, column_config=columns)


def show_quality(store: Store, suite: Suite | None, timing: Timing | None) -> None:
    """Against a finished run that the reader picks: one of this suite's, if it has any."""
    st.subheader(QUALITY, anchor=False)
    finished = list_runs(store, status=FINISHED)
    own = [run for run in finished if suite and run.suite_id == suite.id]
    runs, section = {run.id: run for run in own or finished}, None
    if runs:
        left, right = st.columns([2, 1])
        with left:
            chosen = choose("Run", list(runs), "quality_run", lambda i: describe_run(runs[i]))
        results = load_results(store, chosen)
        if metrics := [name for name in _QUALITIES if results.has(name)]:
            lead = results.lead_metric
            with right:
                metric = choose("Quality", metrics, "quality", lambda m: METRICS[m].title, lead)
            section = quality_section(store, results, metric, timing)
    if section:
        show_section(section, titled=False)
    else:
        st.info("This needs a run on labelled pages, with two extractors that have been measured.")


def offer_measuring(store: Store, suite: Suite | None, is_timed: bool, disabled: bool) -> None:
    label = "Measure again" if is_timed else "Measure on these pages"
    pressed = st.button(label, type="secondary" if is_timed else "primary", disabled=disabled)
    with st.popover("Options", icon=":material/tune:"):
        everyone = {contender.extractor.title: contender for contender in default_contenders()}
        names = st.multiselect("Extractors", list(everyone), placeholder="All of them")
        pages = st.number_input("Most pages to time", 1, MAX_PAGES, Plan.pages, 10)
        repeats = st.number_input("Fresh processes for each", 1, MAX_REPEATS, Plan.repeats)
        footprint = st.toggle("Install anew for the footprint", value=True)
    if not pressed:
        return
    contenders = [everyone[name] for name in names or everyone]

    def work(job: Job) -> None:
        suite_id = (suite or built_in_suite(store, "study")).id
        measure(store, suite_id, contenders, Plan(pages, repeats), footprint, job.report)

    start_job("Measuring", work, JOB)
    st.rerun()


def download_costs(store: Store, suite: Suite | None) -> None:
    st.download_button(
        "Raw samples (JSON)",
        lambda: json.dumps(cost_json(store, suite.id if suite else None)),
        "sixway-cost.json",
        "application/json",
        on_click="ignore",
        icon=":material/download:",
    )
