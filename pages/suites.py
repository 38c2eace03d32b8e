"""Suites: make, fill, tag, export and delete sets of pages."""

import streamlit as st

from pages.widgets.actions import NEW, Done, action, ask_for_text
from pages.widgets.run_choice import choose_suite
from pages.widgets.subjects import about_suite
from pages.widgets.suite_editor import show_actions, show_adding
from pages.widgets.suite_pages import show_pages
from pages.widgets.upgrading import require_todays_suite
from sixway.store import open_store
from sixway.store.suites import Suite, create_suite, mark_whole
from sixway.suites.mirrors import ensure_built_in

store = open_store()


def create(name: str) -> Done:
    made = create_suite(store, name, typed=True)
    return Done(f"Created the suite “{made.name}”.", choices={"suite": str(made.id)})


def show_partly_read(suite: Suite) -> None:
    about = about_suite(store, suite)

    def accept() -> str:
        mark_whole(store, suite.id)
        return f"You can now use {about.name} with the pages that it has."

    st.warning(
        "This suite is only partly read: its reading was stopped, or is still going on. Until it "
        "has the rest, it cannot be run, copied or exported. Bring the same pages again, in the "
        "same way."
    )
    action("Use it as it is", about, accept)


st.title("Suites", anchor=False)
ensure_built_in(store)
with st.container(horizontal=True, vertical_alignment="bottom"):
    suite = choose_suite(store)
    ask_for_text("New suite", "Name of the new suite", "Create", NEW, create, icon=":material/add:")
if suite:
    require_todays_suite(store, suite)
    if suite.partly_read:
        show_partly_read(suite)
    show_actions(store, suite)
    if not suite.built_in:
        show_adding(store, suite)
    show_pages(store, suite)
