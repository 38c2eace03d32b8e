"""Compare: two versions, two settings or two runs, paired page by page."""

from functools import partial

import streamlit as st

from pages.widgets.address import require
from pages.widgets.compare_choice import choose_sides, version_form
from pages.widgets.comparison import show_comparison
from pages.widgets.document import show_blocks
from pages.widgets.ledger import EndOfScreen
from pages.widgets.progress import follow_job, wait_for
from sixway.analysis.compare import compare, unit_changes
from sixway.analysis.compare.footing import compare_runs, on_one_footing
from sixway.store import open_store
from sixway.store.runs import FINISHED, list_runs
from sixway.views.compare import gate_blocks

store = open_store()
st.title("Compare", anchor=False)
st.caption("What changes between two versions, two settings or two runs, on the same pages.")
with st.expander("Try another version", icon=":material/add:"):
    version_form(store)
follow_job("compare")

runs = list_runs(store, status=FINISHED)
if not runs:
    require("before", ())
    st.info("There is no finished run yet. Try another version above, or start a new run.")
    raise EndOfScreen
sides = choose_sides(store, runs)
if on_one_footing(*sides):
    comparison = compare(*sides)
else:
    key = " ".join(f"{side.results.run.id}/{side.slot}" for side in sides)
    if (kept := st.session_state.get("compared")) is None or kept[0] != key:
        found = wait_for(key, "Comparing", partial(compare_runs, store, *sides))
        kept = st.session_state["compared"] = key, found
    comparison = kept[1]
show_blocks(gate_blocks(store, unit_changes(store, comparison)), "gate")
show_comparison(store, comparison, "changes")
