"""Cost: each extractor's speed, memory and size, and quality against them."""

import streamlit as st

from pages.widgets.cost import JOB, download_costs, offer_measuring, show_quality, show_section
from pages.widgets.display import say
from pages.widgets.progress import show_job
from pages.widgets.run_choice import choose_suite
from sixway.analysis.cost.report import cost_report
from sixway.runs.jobs import find_job
from sixway.store import open_store

store = open_store()
left, right = st.columns([2, 3], vertical_alignment="center")
left.title("Cost", anchor=False)
with right:
    suite = choose_suite(store, "Pages to time on")
job = find_job(JOB)
measuring = job is not None and not job.done
report = cost_report(store, suite_id=suite.id if suite else None, name_pages=True)
is_timed = bool(suite and report.timing and report.timing.suite.id == suite.id)

with st.container(horizontal=True, vertical_alignment="center"):
    offer_measuring(store, suite, is_timed, disabled=measuring)
    if report.sections:
        download_costs(store, suite)
if job:
    show_job(job)
    if job.done and measuring:  # It ended while this screen was being drawn.
        st.rerun()
if not report.sections:
    if not measuring:
        st.info(
            "Nothing has been measured yet. Measuring installs each library alone, which needs "
            "the package registry, and times it on the chosen pages. It takes a minute or more."
        )
    st.stop()
if suite and report.timing and not is_timed:
    say(f"{suite.name} has not been timed yet, so the times below are from other pages.")
for section in report.sections[:2]:
    show_section(section)
show_quality(store, suite, report.timing)
for section in report.sections[2:]:
    show_section(section)
