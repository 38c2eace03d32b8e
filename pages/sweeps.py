"""Sweeps: what parameters do to an extractor, by a sweep, an experiment or a search."""

import streamlit as st

from pages.widgets.address import choose_view
from pages.widgets.experiments import show_experiments
from pages.widgets.sweep_form import show_sweeps
from pages.widgets.tuning import show_tunings
from sixway.store import open_store

TOOLS = {"Sweeps": show_sweeps, "Experiments": show_experiments, "Tune": show_tunings}

st.title("Sweeps", anchor=False)
TOOLS[choose_view("Tool", list(TOOLS), "tool")](open_store())
