"""The estimated ranking, in a box of its own so that no one takes it for a measurement."""

import streamlit as st

from pages.widgets.display import caption, say, show_table
from sixway.analysis.estimates import estimates_for
from sixway.runs.results import Results
from sixway.store import Store
from sixway.views.estimates import estimates_table
from sixway.views.markup import markdown_text


def show_estimates(store: Store, results: Results) -> None:
    """Shows nothing where every page is measured."""
    if (estimates := estimates_for(store, results)) is None:
        return
    if estimates.reason:
        st.info(markdown_text(f"No estimates. {estimates.reason}"))
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Estimated ranking", anchor=False, width="content")
            estimate_badge()
        if estimates.settled:
            st.success(markdown_text(estimates.verdict), icon=":material/check_circle:")
        else:
            say(estimates.verdict)
        show_table(estimates_table(results, estimates), "figures")
        for note in estimates.notes:
            caption(note)


def estimate_badge() -> None:
    st.badge("Estimate, not a measurement", icon=":material/model_training:", color="orange")
