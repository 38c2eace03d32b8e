"""Suites: make, fill, tag, export and delete sets of pages."""

import streamlit as st

from pages.widgets.address import go
from pages.widgets.run_choice import choose_suite
from pages.widgets.suite_editor import show_actions, show_adding, show_pages
from sixway.store import open_store
from sixway.store.suites import create_suite
from sixway.suites.mirrors import ensure_built_in

store = open_store()
st.title("Suites", anchor=False)
ensure_built_in(store)
with st.container(horizontal=True, vertical_alignment="bottom"):
    suite = choose_suite(store)
    with st.popover("New suite", icon=":material/add:"), st.form("new suite", border=False):
        name = st.text_input("Name of the new suite")
        if st.form_submit_button("Create", type="primary"):
            go("suites", suite=str(create_suite(store, name).id))
if suite:
    show_actions(store, suite)
    if not suite.built_in:
        show_adding(store, suite)
    show_pages(store, suite)
