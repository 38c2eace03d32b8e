"""Label: say which units are the article, and watch the scores change."""

import streamlit as st

from pages.widgets.address import go, remember
from pages.widgets.display import show_table
from pages.widgets.estimates import show_estimates
from pages.widgets.label_rules import show_kind_rules, show_selectors
from pages.widgets.labeller import show_labeller
from pages.widgets.rescoring import rescore_button
from pages.widgets.run_choice import choose_page, titled_results
from sixway.analysis.estimates import labelling_order
from sixway.model import measured_mask
from sixway.runs.requests import Request
from sixway.runs.results import Results
from sixway.runs.results.live import with_current_labels
from sixway.store import open_store
from sixway.store.runs import Settings
from sixway.store.suites import get_suite
from sixway.suites.export import copy_suite
from sixway.views.headline import brief_table

WAYS = ("By clicking", "By CSS selector", "Disputed kinds")

store = open_store()
results = titled_results(store, "Label")
suite = get_suite(store, results.run.suite_id)
if suite.built_in:
    st.info("A built-in suite's labels cannot be changed. Bring your own pages, or label a copy.")
    if st.button("Make a copy to label", type="primary"):
        contenders = [c.contender for c in results.contenders if c.contender]
        go(
            "label",
            run=Request(contenders, Settings()).start(store, copy_suite(store, suite.id).id),
        )
    st.stop()


def still_to_label(live: Results) -> list[int]:
    measured = measured_mask(store, live.pages)
    return [place for place in labelling_order(store, results) if not measured[place]]


def show_scores(live: Results) -> None:
    st.markdown("**Scores with today's labels**")
    if live.totals["labelled"].any():
        show_table(brief_table(live))
    else:
        st.caption("They appear with your first label.")
    if live is not results:
        rescore_button(store, results.run, "Save these scores as a run")


@st.fragment
def by_clicking(place: int) -> None:
    left, right = st.columns([5, 3])
    page = results.pages[place]
    with left:
        wants_next = show_labeller(store, suite, page.entry_id, page.suggested)
        st.caption("Click a unit to flip it, and shift-click for a range. The arrow keys move.")
    live = with_current_labels(store, results)
    if wants_next:
        if waiting := [other for other in still_to_label(live) if other != place]:
            remember("page", str(waiting[0]))
            st.rerun()
        st.toast("Every other page is labelled.")
    with right:
        show_scores(live)
    show_estimates(store, live)


with st.container(horizontal=True, vertical_alignment="bottom"):
    way = st.segmented_control(
        "Label", WAYS, default=WAYS[0], required=True, key="way", bind="query-params"
    )
    if way == WAYS[0]:
        first = still_to_label(with_current_labels(store, results))[:1]
        place = choose_page(results, first[0] if first else 0)
if way == WAYS[0]:
    by_clicking(place)
else:
    left, right = st.columns([5, 3])
    with left:
        (show_selectors if way == WAYS[1] else show_kind_rules)(store, suite)
    with right:
        show_scores(with_current_labels(store, results))
