"""Recommendation: say what matters, and get an extractor, its weak spots and its call."""

import streamlit as st

from pages.widgets.address import link
from pages.widgets.display import caption, caution
from pages.widgets.recommendation import (
    ask_priorities,
    show_candidates,
    show_pick,
    show_weak_spots,
)
from pages.widgets.run_choice import titled_results
from sixway.analysis.estimates import recommend
from sixway.runs.results.live import with_current_labels
from sixway.store import open_store

store = open_store()
stored = titled_results(store, "Recommendation")
results = with_current_labels(store, stored)
found = recommend(store, results, ask_priorities())

show_pick(found)
for text in found.cautions:
    caution(text)
with st.container(horizontal=True):
    if found.estimated or not found.candidates:
        link("label", "Label a few pages to be sure", "edit_note", run=found.run)
    if any(row.median_ms is None for row in found.candidates):
        link("cost", "Measure latency and size", "speed", suite=str(results.run.suite_id))
    if found.pick and not found.estimated:
        link("tune", "Try other settings", "auto_fix_high", suite=str(results.run.suite_id))
if found.candidates:
    show_candidates(found)
if results is not stored:
    caption("These figures use today's labels, which have changed since the run.")
for text in found.notes:
    caption(text)
if found.pick:
    st.subheader("The call to paste", anchor=False)
    st.markdown("Given a page in `html`, it sets `text` as this run did.")
    st.code(found.code, language=found.code_language)
    show_weak_spots(store, results, found)
