"""Breakdown: a run's figures by page and by group, its mistakes, failures and test shapes."""

import streamlit as st

from pages.widgets.breakdown import DAMAGE, FAILURE, MISTAKE, PAGE, SHAPES, show_view, views_of
from pages.widgets.filters import row_of_choices
from pages.widgets.rescoring import offer_rescoring
from pages.widgets.run_choice import titled_results
from pages.widgets.shapes import show_shapes
from sixway.analysis.standing import standing_of
from sixway.runs.results.kinds import prepare_kinds
from sixway.store import open_store

store = open_store()
stored = titled_results(store, "Breakdown")
offer_rescoring(store, stored.run, "breakdown")
results = standing_of(store, stored).results

start = SHAPES if "shapes" in st.query_params else PAGE
names = {
    PAGE: "Pages",
    MISTAKE: "Mistakes",
    DAMAGE: DAMAGE,
    FAILURE: "Failures",
    SHAPES: "Test shapes",
}
view = row_of_choices(
    "View",
    views_of(results),
    "by",
    start,
    format_func=lambda name: names.get(name) or f"By {name.lower()}",
    label_visibility="collapsed",
)
if view == SHAPES:
    show_shapes(store)
else:
    show_view(store, results, view)
prepare_kinds(store, stored)
