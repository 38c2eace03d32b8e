"""Suites: make, fill, tag, export and delete sets of pages."""

import io
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.widgets.actions import NEW, Done, Subject, about_suite, action, ask_first, ask_for_text
from pages.widgets.adding_pages import TYPED, WAYS, ToFetch, bring_pages, copy_button, show_notices
from pages.widgets.address import link
from pages.widgets.display import caption
from pages.widgets.outdated import require_todays_suite
from pages.widgets.progress import follow_job, job_button
from pages.widgets.run_choice import choose_suite
from sixway.errors import UserError
from sixway.phrases import counted, listed
from sixway.progress import Progress
from sixway.runs.left_out import wall_on
from sixway.store import Store, digest, open_store
from sixway.store.entries import Entry
from sixway.store.suites import (
    Suite,
    create_suite,
    delete_suite,
    entry_ids,
    get_suite,
    lost_with_pages,
    lost_with_suite,
    mark_whole,
    remove_pages,
    rename_suite,
    suite_entries,
    tag_pages,
)
from sixway.suites.addresses import add_addresses
from sixway.suites.importing import add_pages, ensure_built_in, export_suite
from sixway.suites.sources import Added
from sixway.views.cautions import has_poor_reference
from sixway.views.exports import inert
from sixway.views.history import what_is_lost
from sixway.views.walls import WALLS
from sixway.vocabulary import ARTICLE, BOILERPLATE

_NAMED = 3


def show_actions(store: Store, suite: Suite) -> None:
    """Show the buttons that run, export, copy, rename and delete a suite."""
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
    """Show the form that adds pages to a suite."""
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
    if added.replaced:
        return f"Added {new} and {counted(added.replaced, 'changed page')}"
    return f"Added {new}"


def show_pages(store: Store, suite: Suite) -> None:
    """List a suite's pages, which the reader can tag and remove."""
    entries = suite_entries(store, suite.id)
    frame = pd.DataFrame(map(_page_record, entries))
    if not entries:
        st.info("This suite has no pages yet. Add some above.")
    elif suite.built_in:
        st.dataframe(frame, hide_index=True)
    else:
        # A selection is by row number, so it must not outlive a change in the rows.
        key = f"pages of {suite.id} {hash(tuple(entry.id for entry in entries))}"
        rows = st.dataframe(frame, hide_index=True, on_select="rerun", key=key)["selection"]["rows"]
        if rows:
            _show_actions(store, suite, [entries[row] for row in sorted(rows)])
        else:
            st.caption("Tick pages to tag them with a shape, or to remove them.")
    if gone := suite_entries(store, suite.id, gone=True):
        _show_gone(store, suite, gone)


def _show_actions(store: Store, suite: Suite, picked: list[Entry]) -> None:
    about, ids = _about(store, suite, picked), [entry.id for entry in picked]
    pages = counted(len(ids), "page")

    def tag(shape: str) -> str:
        tag_pages(store, suite.id, ids, shape)
        return f"Tagged {about.name} as “{shape}”." if shape.strip() else f"Untagged {about.name}."

    def remove() -> str:
        remove_pages(store, suite.id, ids)
        return f"Removed {about.name}."

    def delete() -> str:
        remove_pages(store, suite.id, ids, for_good=True)
        return f"Deleted {about.name}."

    with st.container(horizontal=True):
        prompt = "Shape, such as forum thread. Leave it empty to take the tag away."
        ask_for_text(f"Tag {pages}", prompt, "Save the tag", about, tag)
        lost = what_is_lost(lost_with_pages(store, suite.id, ids, for_good=False))
        lost += " Past runs keep their own copies."
        ask_first(f"Remove {pages}", "Remove from the suite", about, lost, remove, verb="Remove")
        lost = what_is_lost(lost_with_pages(store, suite.id, ids, for_good=True))
        ask_first(f"Delete {pages} for good", "Delete with their runs", about, lost, delete)


def _show_gone(store: Store, suite: Suite, gone: list[Entry]) -> None:
    about, ids = _about(store, suite, gone), [entry.id for entry in gone]
    about = replace(about, name=f"the clicks and tags that are kept for {about.name}")

    def forget() -> str:
        remove_pages(store, suite.id, ids)
        return f"Deleted {about.name}."

    with st.container(horizontal=True, vertical_alignment="center"):
        caption(
            f"Clicks and tags are kept for {counted(len(gone), 'file')} now gone or changed: "
            f"{_names(gone)}. They count nowhere, and come back with the files."
        )
        lost = what_is_lost(lost_with_pages(store, suite.id, ids, for_good=False))
        ask_first("Forget them", "Forget for good", about, lost, forget)


def _about(store: Store, suite: Suite, entries: list[Entry]) -> Subject:
    ids = {entry.id for entry in entries}

    def exists() -> bool:
        return ids <= {entry.id for entry in suite_entries(store, suite.id, entries[0].gone)}

    name = f"{_names(entries)} in the suite “{suite.name}”"
    return Subject(f"entries {digest(sorted(ids))}", name, exists)


def _names(entries: list[Entry]) -> str:
    names = [f"“{entry.name}”" for entry in entries[:_NAMED]]
    if len(entries) > _NAMED:
        names.append(counted(len(entries) - _NAMED, "more page"))
    return listed(names)


def _page_record(entry: Entry) -> dict[str, Any]:
    flags = ["reference may be wrong"] if has_poor_reference(entry) else []
    if wall := wall_on(entry):
        flags.append(f"no article: {WALLS[wall].noun}")
    if entry.cut_short:
        flags.append("cut short by libxml2")
    return {  # The table has its own CSV download, so its text must be safe in a spreadsheet.
        "Page": inert(entry.name),
        "Shape": inert(entry.shape or ""),
        "Page type": inert(entry.page_type or ""),
        "Language": entry.language,
        "Blocks": len(entry.labels),
        "Article": entry.labels.count(ARTICLE),
        "Boilerplate": entry.labels.count(BOILERPLATE),
        "kB": round(entry.size / 1000, 1),
        "Look at": ", ".join(flags),
    }


def create(store: Store, name: str) -> Done:
    """Create an empty suite, and go on to it."""
    made = create_suite(store, name, typed=True)
    return Done(f"Created the suite “{made.name}”.", choices={"suite": str(made.id)})


def show_partly_read(store: Store, suite: Suite) -> None:
    """Warn that a suite lacks some of its pages, and offer to use it as it is."""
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


def main() -> None:
    """Draw the screen."""
    store = open_store()
    st.title("Suites", anchor=False)
    ensure_built_in(store)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        suite = choose_suite(store)
        ask_for_text(
            "New suite",
            "Name of the new suite",
            "Create",
            NEW,
            partial(create, store),
            icon=":material/add:",
        )
    if suite:
        require_todays_suite(store, suite)
        if suite.partly_read:
            show_partly_read(store, suite)
        show_actions(store, suite)
        if not suite.built_in:
            show_adding(store, suite)
        show_pages(store, suite)


main()
