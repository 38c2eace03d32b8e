"""A page's title, author and date: what each extractor gives, and the form for the right ones."""

from datetime import date

import streamlit as st

from pages.widgets.actions import Subject, action, times_done
from pages.widgets.display import caption, show_table
from pages.widgets.progress import wait_for
from sixway.progress import Progress
from sixway.runs.fields import read_fields, unread
from sixway.runs.results import Results
from sixway.runs.results.details import page_detail
from sixway.runtimes import shared_pool
from sixway.scoring.fields import Fields, day_of, written
from sixway.store import Store
from sixway.store.suites import find_entry
from sixway.suites.labels import set_fields
from sixway.views.fields import fields_table

_SAVE = "Save the fields"


def show_fields(store: Store, results: Results, place: int, wanted: Fields | None) -> None:
    """A run reads them only on pages that have wanted ones, so others are read here."""
    run, page = results.run, results.pages[place]

    def read(progress: Progress) -> None:
        read_fields(store, run, [page], shared_pool(), lambda: progress("", None))

    if unread(store, run, [page]):
        wait_for(f"fields {run.id} {page.position}", "Reading title, author and date", read)
    show_table(fields_table(results, page_detail(store, results, place), wanted))
    caption("A dash means that the extractor has no such field, or could not be asked for it.")


def show_field_form(store: Store, results: Results, place: int) -> None:
    page = results.pages[place]
    if (entry := find_entry(store, page.entry_id)) is None or entry.gone:
        st.info("This page has left the suite, so it takes no labels.")
        return
    about = Subject(f"entry {entry.id}", f"“{entry.name}”", lambda: find_entry(store, entry.id))
    was, key = entry.fields or {}, f"{entry.id} {times_done(_SAVE, about)}"
    if f"title {key}" not in st.session_state:
        # Only what is typed over these is saved, so a stale tab leaves another's changes alone.
        said = [written(was.get(name)) for name in ("title", "author", "date")]
        st.session_state[f"shown {key}"] = said[0], said[1], day_of(said[2], page.language)
    shown = st.session_state[f"shown {key}"]
    with st.form(f"fields {key}", border=False):
        title = st.text_input("Title", shown[0], 1000, f"title {key}")
        left, right = st.columns([2, 1])
        author = left.text_input("Authors, with commas between them", shown[1], 1000, f"by {key}")
        day = right.date_input(
            "Date", shown[2], date.min, date.max, f"date {key}", format="YYYY-MM-DD"
        )

        def save() -> str:
            typed = zip(("title", "author", "date"), (title, author, day), shown, strict=True)
            changes = {name: str(now or "") for name, now, before in typed if now != before}
            set_fields(store, entry.id, changes)
            return f"Saved the title, author and date of {about.name}."

        action(_SAVE, about, save, button=st.form_submit_button, type="primary")
    caption("A field that you leave empty is not scored.")
    show_fields(store, results, place, entry.fields)
