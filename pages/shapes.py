"""Shapes: which library breaks on what, on the built-in shapes suite."""

import streamlit as st

from pages.widgets.address import go
from pages.widgets.display import pick_from_table, show_key
from pages.widgets.run_choice import finished_results, start_built_in
from sixway.store import open_store
from sixway.store.runs import list_runs
from sixway.store.suites import BUILT_IN
from sixway.views.breakdown import groups, shape_map
from sixway.views.markup import tint

store = open_store()
st.title("Shapes", anchor=False)
st.markdown(
    "Small built-in pages, each in a shape that is reported to break extractors. Look for the "
    "shapes that your own pages have."
)
runs = [run for run in list_runs(store) if run.suite_origin == f"{BUILT_IN}shapes"]
if not runs:
    st.info("The shapes suite has not been run yet. It takes a few seconds.")
    if st.button("Run the shapes suite", type="primary"):
        start_built_in(store, "shapes", "shapes")
    st.stop()

results = finished_results(store, runs[0])
families = groups(results, "family")
with st.container(horizontal=True, vertical_alignment="bottom"):
    family = st.selectbox(
        "Family",
        list(families),
        None,
        placeholder="All",
        key="family",
        bind="query-params",
        width=380,
    )
    show_key([("clean", tint("good", 0.8)), ("loses text", tint("warn")), ("leaks", tint("bad"))])
places = families[family] if family else [place for group in families.values() for place in group]
if position := pick_from_table(shape_map(results, places), "shape map", "grid"):
    go("page", run=results.run.id, page=position)
