"""Offer a run's figures under today's labels."""

import streamlit as st

from pages.widgets.address import go
from sixway.phrases import counted
from sixway.runs.rescore import relabelled_pages, rescore
from sixway.store import Store
from sixway.store.runs import Run


def rescore_button(store: Store, run: Run, label: str, screen: str = "headline") -> None:
    help = (
        "Makes a new run from the stored texts. Nothing is extracted, and this run stays as it is."
    )
    if st.button(label, type="primary", help=help):
        with st.spinner("Rescoring"):
            run_id = rescore(store, run)
        go(screen, run=run_id)


def offer_rescoring(store: Store, run: Run, screen: str) -> None:
    if changed := relabelled_pages(store, run):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"Labels have changed on {counted(len(changed), 'page')} since this run.")
            rescore_button(store, run, "Rescore with today's labels", screen)
