"""Tune: search an extractor's parameters on the user's pages."""

import streamlit as st

from pages.widgets.address import remember
from pages.widgets.setting_up import choose_stored, just_finished
from pages.widgets.tuning import show_tuning, tuning_form
from sixway.analysis.sweeps import list_sweeps
from sixway.analysis.sweeps.records import TUNING
from sixway.analysis.tune.outcome import load_tuning
from sixway.store import open_store

store = open_store()
st.title("Tune", anchor=False)
st.caption(
    "Find better settings for your pages. The search sees half of them, and the gain is measured "
    "on the other half."
)
form = st.container()
if finished := just_finished("tuning"):
    remember("tuning", finished)
tunings = list_sweeps(store, [TUNING])
with form, st.expander("New search", expanded=not tunings, icon=":material/add:"):
    tuning_form(store)
if not tunings:
    st.info("Nothing has been tuned yet. Choose labelled pages above: 60 or more are best.")
    st.stop()
show_tuning(store, load_tuning(store, choose_stored("Result", "tuning", tunings).id))
