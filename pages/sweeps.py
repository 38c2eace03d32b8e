"""Sweeps: what one or two parameters do to an extractor's figures."""

import streamlit as st

from pages.widgets.address import link, remember
from pages.widgets.setting_up import choose_stored, forget, just_finished
from pages.widgets.sweep_form import sweep_form
from pages.widgets.sweep_view import show_sweep
from sixway.analysis.sweeps import list_sweeps
from sixway.analysis.sweeps.records import SWEEP, delete_sweeps
from sixway.store import open_store

store = open_store()
st.title("Sweeps", anchor=False)
st.caption("Turn one of an extractor's parameters, or two, and see what it loses and leaks.")
form = st.container()
if finished := just_finished("sweep"):
    remember("sweep", finished)
sweeps = list_sweeps(store, [SWEEP])
with form, st.expander("New sweep", expanded=not sweeps, icon=":material/add:"):
    sweep_form(store)
if not sweeps:
    st.info("There are no sweeps yet. Run one above, or start with a ready-made experiment.")
    link("experiments", "The study's experiments", "science")
    st.stop()
with st.container(horizontal=True, vertical_alignment="bottom"):
    sweep = choose_stored("Sweep", "sweep", sweeps)
    if st.button("Delete", icon=":material/delete:", help="Delete this sweep and its texts."):
        delete_sweeps(store, [sweep.id])
        forget("sweep")
        st.rerun()
show_sweep(store, sweep.id)
