"""Label: say which blocks are the article, and watch the scores change."""

import streamlit as st

from pages.widgets.address import choose_view
from pages.widgets.fields import show_field_form
from pages.widgets.label_queue import Queue
from pages.widgets.label_rules import show_kind_rules, show_selectors
from pages.widgets.label_runs import offer_copy, offer_new_run
from pages.widgets.labeller import show_labeller
from pages.widgets.ledger import EndOfScreen
from pages.widgets.rescoring import rescore_button
from pages.widgets.run_choice import choose_page, titled_results
from pages.widgets.upgrading import require_todays_run, require_todays_suite
from pages.widgets.verdict import show_standing
from sixway.analysis.evidence import labelling_order
from sixway.runs.results import Results
from sixway.runs.results.live import with_current_labels
from sixway.store import open_store
from sixway.store.suites import entry_ids, find_entry, get_suite

WAYS = ("By clicking", "By CSS selector", "Disputed kinds", "Title, author, date")

store = open_store()
results = titled_results(store, "Label")
suite = get_suite(store, results.run.suite_id)
if suite.built_in:
    offer_copy(store, suite, results)
    raise EndOfScreen
require_todays_suite(store, suite)
require_todays_run(store, results.run)
in_suite = set(entry_ids(store, suite.id))
offer_new_run(store, suite, results, in_suite)


def current_queue() -> Queue:
    return Queue(with_current_labels(store, results), labelling_order(store, results), in_suite)


def show_scores(live: Results) -> None:
    show_standing(store, live)
    if live is not results:
        rescore_button(store, results.run, "Save these scores as a run")


@st.fragment
def by_clicking(place: int, listed_as_waiting: list[int]) -> None:
    left, right = st.columns([3, 2])
    page = results.pages[place]
    with left:
        entry = find_entry(store, page.entry_id)
        if entry and not entry.gone:
            if entry.page_id != page.page_id:  # Someone else's selectors have just cut it anew.
                st.rerun()
            wants_next = show_labeller(store, suite, entry, page.suggested)
        else:
            st.info("This page has left the suite, or its file has changed, so it takes no labels.")
            wants_next = st.button("Next page to label", key=f"after {place}")
    queue = current_queue()
    if wants_next and queue.go_on_from(place):
        st.rerun()
    if queue.waiting != listed_as_waiting:
        st.session_state["nothing waits"] = wants_next
        st.rerun()
    if st.session_state.pop("nothing waits", False) or wants_next:
        st.toast("No other page is waiting for labels.")
    with right:
        show_scores(queue.live)


with st.container(horizontal=True, vertical_alignment="bottom"):
    way = choose_view("Label", WAYS, "way")
    if way == WAYS[0]:
        shown = current_queue()
        place = shown.choose()
    elif way == WAYS[3]:
        place = choose_page(results)
if way == WAYS[0]:
    by_clicking(place, shown.waiting)
else:
    left, right = st.columns([3, 2])
    with left:
        if way == WAYS[1]:
            show_selectors(store, suite, results)
        elif way == WAYS[2]:
            show_kind_rules(store, suite)
        else:
            show_field_form(store, results, place)
    with right:
        show_scores(with_current_labels(store, results))
