"""A suite's list of pages, in which they are tagged and removed."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from pages.widgets.actions import Subject, ask_first, ask_for_text
from pages.widgets.display import caption
from sixway.phrases import counted, listed
from sixway.store import Store, digest
from sixway.store.entries import Entry
from sixway.store.losses import lost_with_pages
from sixway.store.suites import Suite, remove_pages, suite_entries, tag_pages
from sixway.views.cautions import has_poor_reference, is_empty_shell
from sixway.views.exports.as_csv import inert
from sixway.views.losses import what_is_lost
from sixway.vocabulary import ARTICLE, BOILERPLATE

_NAMED = 3


def show_pages(store: Store, suite: Suite) -> None:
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
    more = [counted(len(entries) - _NAMED, "more page")] * (len(entries) > _NAMED)
    return listed([*(f"“{entry.name}”" for entry in entries[:_NAMED]), *more])


def _page_record(entry: Entry) -> dict[str, Any]:
    flags = ["reference may be wrong"] * has_poor_reference(entry)
    flags += ["empty shell: save it from a browser"] * is_empty_shell(entry)
    flags += ["cut short by libxml2"] * entry.cut_short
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
