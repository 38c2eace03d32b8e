"""Cost: each extractor's speed, memory and size, and quality against them."""

import streamlit as st

from pages.widgets.cost import download_costs, offer_measuring, show_quality
from pages.widgets.display import say
from pages.widgets.document import show_blocks
from pages.widgets.ledger import EndOfScreen
from pages.widgets.progress import show_job
from pages.widgets.run_choice import choose_suite
from sixway.analysis.cost import COST_JOB
from sixway.analysis.cost.timings import latest_timing
from sixway.runs.jobs import find_job
from sixway.store import open_store
from sixway.views.cost import cost_blocks
from sixway.views.reveal import TEAM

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
