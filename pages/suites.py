"""Suites: make, fill, tag, export and delete sets of pages."""

import streamlit as st

from pages.widgets.actions import NEW, Done, ask_for_text
from pages.widgets.run_choice import choose_suite
from pages.widgets.suite_editor import show_actions, show_adding
from pages.widgets.suite_pages import show_pages
from pages.widgets.upgrading import require_todays_suite
from sixway.store import open_store
from sixway.store.suites import create_suite
from sixway.suites.mirrors import ensure_built_in

store = open_store()


def create(name: str) -> Done:
    made = create_suite(store, name, typed=True)
    return Done(f"Created the suite “{made.name}”.", choices={"suite": str(made.id)})


st.title("Suites", anchor=False)
ensure_built_in(store)
with st.container(horizontal=True, vertical_alignment="bottom"):
    suite = choose_suite(store)
    ask_for_text("New suite", "Name of the new suite", "Create", NEW, create, icon=":material/add:")
if suite:
    require_todays_suite(store, suite)
    show_actions(store, suite)
    if not suite.built_in:
        show_adding(store, suite)
    show_pages(store, suite)
