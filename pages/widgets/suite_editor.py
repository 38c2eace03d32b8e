"""The parts of the Suites screen that are about a whole suite."""

import io
from dataclasses import asdict

import streamlit as st

from pages.widgets.actions import Done, ask_first, ask_for_text
from pages.widgets.address import link
from pages.widgets.bringing import TYPED, WAYS, ToFetch, bring_pages
from pages.widgets.notices import show_notices
from pages.widgets.progress import follow_job, job_button
from pages.widgets.subjects import about_suite
from pages.widgets.suite_copy import copy_button
from sixway.errors import UserError
from sixway.phrases import counted
from sixway.progress import Progress
from sixway.store import Store
from sixway.store.losses import lost_with_suite
from sixway.store.suites import Suite, delete_suite, entry_ids, get_suite, rename_suite
from sixway.suites.added import Added
from sixway.suites.addresses import add_addresses
from sixway.suites.export import export_suite
from sixway.suites.importer import add_pages
from sixway.views.losses import what_is_lost


def show_actions(store: Store, suite: Suite) -> None:
    about = about_suite(store, suite)

    def as_zip() -> bytes:
        file = io.BytesIO()
        export_suite(store, suite.id, file)
        return file.getvalue()

    def rename(name: str) -> str:
        rename_suite(store, suite.id, name)
        return f"Renamed {about.name} to “{get_suite(store, suite.id).name}”."

    def delete() -> Done:
        delete_suite(store, suite.id)
        return Done(f"Deleted {about.name}.", choices={"suite": None})

    with st.container(horizontal=True, vertical_alignment="center"):
        link(
            "new_run", "Run it", "play_arrow", **{"from": "A stored suite", "suite": str(suite.id)}
        )
        help = "Pages and labels, to keep in git. Upload the zip to get the suite back."
        st.download_button(
            "Export as zip",
            as_zip,
            f"sixway-suite-{suite.id}.zip",
            "application/zip",
            help=help,
            on_click="ignore",
        )
        copy_button(store, suite, "Make a copy", lambda made: {"suite": str(made.id)})
        if not suite.built_in:
            ask_for_text("Rename", "New name", "Save the name", about, rename, suite.name)
            lost = what_is_lost(lost_with_suite(store, suite.id))
            ask_first("Delete", "Delete for good", about, lost, delete)
    follow_job("copy")


def show_adding(store: Store, suite: Suite) -> None:
    about = about_suite(store, suite)
    uploads: list[Added] = st.session_state.setdefault(f"added to {suite.id}", [])

    def add(progress: Progress) -> str:
        if brought is None:
            raise UserError("There is nothing to add yet. Choose files, or paste a page.")
        if isinstance(brought, ToFetch):
            added = add_addresses(store, suite.id, brought.sources(), progress)
        else:
            items = brought.items()
            added = add_pages(store, suite.id, items, lambda a: progress(a.progress, a.share))
        uploads.append(added)
        return f"{_summary(added)} to {about.name}."

    empty = not entry_ids(store, suite.id)
    with st.expander("Add pages", expanded=empty):
        way = st.segmented_control("From", WAYS, default=WAYS[0], required=True)
        brought = bring_pages(way, f"{suite.id} {len(uploads)}")  # A new key empties the uploader.
        waiting = brought is None and way not in TYPED  # A file may still be on its way.
        job_button(
            "Add to the suite", about, "add", "Reading", add, type="primary", disabled=waiting
        )
    if not follow_job("add") and uploads:
        show_notices([asdict(notice) for notice in uploads[-1].notices], just_now=True)


def _summary(added: Added) -> str:
    new = counted(len(added.arrived) - added.replaced, "page")
    return f"Added {new}" + f" and {counted(added.replaced, 'changed page')}" * bool(added.replaced)
