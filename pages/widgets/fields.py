"""A page's title, author and date: what each extractor gives, and the form for the right ones."""

from collections.abc import Callable
from datetime import date
from typing import Any

import streamlit as st

from pages.widgets.actions import Subject, action, edit_stored, nothing_edited
from pages.widgets.display import caption, show_table
from pages.widgets.progress import wait_for
from sixway.errors import UserError
from sixway.progress import Progress
from sixway.runs.extracting import read_fields, unread
from sixway.runs.results import Results, page_detail
from sixway.runtimes import shared_pool
from sixway.scoring.fields import Fields, day_of, written
from sixway.store import Store
from sixway.store.suites import find_entry
from sixway.suites.labels import set_fields
from sixway.views.page import fields_table

_MAX_CHARS = 1000


def show_fields(store: Store, results: Results, place: int, wanted: Fields | None) -> None:
    """Show the title, author and date that each extractor gives for a page.

    A run reads them only on pages that have wanted ones, so others are read here.
    """
    run, page = results.run, results.pages[place]

    def read(progress: Progress) -> None:
        read_fields(store, run, [page], shared_pool(), lambda: progress("", None))

    if unread(store, run, [page]):
        wait_for(f"fields {run.id} {page.position}", "Reading title, author and date", read)
    show_table(fields_table(results, page_detail(store, results, place), wanted))
    caption("A dash means that the extractor has no such field, or could not be asked for it.")


def show_field_form(store: Store, results: Results, place: int) -> None:
    """Show the form for a page's right title, author and date."""
    page = results.pages[place]
    if (entry := find_entry(store, page.entry_id)) is None or entry.gone:
        st.info("This page has left the suite, so it takes no labels.")
        return
    about = Subject(f"entry {entry.id}", f"“{entry.name}”", lambda: find_entry(store, entry.id))
    fields = entry.fields or {}
    stored = {
        "title": written(fields.get("title")),
        "author": written(fields.get("author")),
        "date": day_of(written(fields.get("date")), page.language),
    }

    def edit(widget: Callable[..., Any], label: str, name: str, **look: Any) -> Any:
        return edit_stored(widget, label, stored[name], f"{name} of {entry.id}", **look)

    with st.form(f"fields {entry.id}", border=False):
        typed = {"title": edit(st.text_input, "Title", "title")}
        left, right = st.columns([2, 1])
        typed["author"] = edit(left.text_input, "Authors, with commas between them", "author")
        look = {"min_value": date.min, "max_value": date.max, "format": "YYYY-MM-DD"}
        typed["date"] = edit(right.date_input, "Date", "date", **look)

        def save() -> str:
            changes = {name: str(now or "") for name, now in typed.items() if now != stored[name]}
            if not changes:
                return nothing_edited(about)
            if any(len(text) > _MAX_CHARS for text in changes.values()):
                raise UserError(f"A field can have at most {_MAX_CHARS:,} characters.")
            set_fields(store, entry.id, changes)
            return f"Saved the title, author and date of {about.name}."

        action("Save the fields", about, save, button=st.form_submit_button, type="primary")
    caption("A field that you leave empty is not scored.")
    show_fields(store, results, place, entry.fields)
