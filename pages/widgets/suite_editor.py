"""The parts of the Suites screen."""

import io
from dataclasses import asdict
from typing import Any

import pandas as pd
import streamlit as st

from pages.widgets.address import go, link
from pages.widgets.bringing import WAYS, bring_pages
from pages.widgets.notices import show_notices
from pages.widgets.progress import ends_soon, show_job
from sixway.phrases import counted
from sixway.runs.jobs import Job, find_job, start_job
from sixway.store import Store
from sixway.store import suites as catalog
from sixway.store.suites import Suite
from sixway.suites.export import copy_suite, export_suite
from sixway.suites.importer import Added, add_pages
from sixway.views.cautions import has_poor_reference
from sixway.views.exports.as_csv import inert
from sixway.vocabulary import ARTICLE, BOILERPLATE


def show_actions(store: Store, suite: Suite) -> None:
    def as_zip() -> bytes:
        file = io.BytesIO()
        export_suite(store, suite.id, file)
        return file.getvalue()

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
        if st.button("Make a copy"):
            with st.spinner("Copying"):
                copy = copy_suite(store, suite.id)
            go("suites", suite=str(copy.id))
        if suite.built_in:
            return
        with st.popover("Rename"), st.form("rename", border=False):
            name = st.text_input("New name", suite.name)
            if st.form_submit_button("Save the name"):
                catalog.rename_suite(store, suite.id, name)
                st.rerun()
        with st.popover("Delete", key=f"delete {suite.id}"):
            st.markdown(
                "This deletes the suite, its labels, its runs and their share links, and every "
                "page that no other suite has. It cannot be undone."
            )
            if st.button("Delete for good", type="primary"):
                catalog.delete_suite(store, suite.id)
                st.rerun()


def show_adding(store: Store, suite: Suite) -> None:
    key = f"adding to {suite.id}"
    job = find_job(st.session_state.get(key))
    with st.expander("Add pages", expanded=not catalog.page_counts(store).get(suite.id)):
        way = st.segmented_control("From", WAYS, default=WAYS[0], required=True)
        brought = bring_pages(way, job.key if job else "")  # A new key empties the uploader.
        if st.button("Add to the suite", type="primary", disabled=not brought) and brought:

            def add(job: Job) -> Added:
                return add_pages(store, suite.id, brought.items(), lambda a: job.report(a.progress))

            started = start_job("Reading the pages", add)
            st.session_state[key] = started.key
            ends_soon(lambda: started.done)
            st.rerun()
    if job and show_job(job):
        st.success(f"Read {counted(len(job.result.entry_ids), 'page')}.")
        show_notices([asdict(notice) for notice in job.result.notices])


def show_pages(store: Store, suite: Suite) -> None:
    entries = catalog.suite_entries(store, suite.id)
    if not entries:
        st.info("This suite has no pages yet. Add some above.")
        return
    frame = pd.DataFrame(map(_page_record, entries))
    if suite.built_in:
        st.dataframe(frame, hide_index=True)
        return
    # A selection is by row number, so it must not outlive a change in the rows.
    key = f"pages of {suite.id} {hash(tuple(entry.id for entry in entries))}"
    picked = st.dataframe(frame, hide_index=True, on_select="rerun", key=key)["selection"]["rows"]
    ids = [entries[row].id for row in picked]
    if not ids:
        st.caption("Tick pages to tag them with a shape, or to remove them.")
        return
    pages = counted(len(ids), "page")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shape = st.text_input("Shape", placeholder="such as forum thread", width=260)
        if st.button(f"Tag {pages}"):
            catalog.tag_pages(store, suite.id, ids, shape)
            st.rerun()
        with st.popover(f"Remove {pages}"):
            st.markdown(
                "Their labels go too. Past runs keep the pages, unless you delete for good."
            )
            remove = st.button("Remove from the suite")
            for_good = st.button("Delete for good, with the runs that have them", type="primary")
            if remove or for_good:
                catalog.remove_pages(store, suite.id, ids, for_good)
                st.rerun()


def _page_record(entry: Any) -> dict[str, Any]:
    flags = ["reference may be wrong"] * has_poor_reference(entry)
    flags += ["cut short by libxml2"] * entry.cut_short
    return {  # The table has its own CSV download, so its text must be safe in a spreadsheet.
        "Page": inert(entry.name),
        "Shape": inert(entry.shape or ""),
        "Page type": inert(entry.page_type or ""),
        "Language": entry.language,
        "Units": len(entry.labels),
        "Article": entry.labels.count(ARTICLE),
        "Boilerplate": entry.labels.count(BOILERPLATE),
        "kB": round(entry.size / 1000, 1),
        "Look at": ", ".join(flags),
    }
