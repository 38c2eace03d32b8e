"""Members' notes on a run or a page."""

from html import escape
from textwrap import shorten

import streamlit as st

from pages.server.identity import current_name
from pages.widgets.actions import Subject, about_run, action, ask_first, times_done
from pages.widgets.display import caption
from sixway.store import Store
from sixway.store.results import RunPage
from sixway.store.runs import StoredRun
from sixway.store.sharing import MAX_NOTE, Note, add_note, delete_note, has_note, notes_on
from sixway.views.history import when

_ADD = "Add the note"


def show_notes(store: Store, run: StoredRun, page: RunPage | None = None) -> None:
    """Show the notes on a run or on one of its pages, with the form for another."""
    about, page_id, author = about_run(store, run), page.page_id if page else None, current_name()
    hint = "For your team; share links leave it out."
    if page:
        name = f"the page “{page.shown_name}” in {about.name}"
        about = Subject(f"page {page_id} of {about.id}", name, about.exists)
        hint += " It stays with the page in later runs."

    def add() -> str:
        if add_note(store, run.id, page_id, author, text):
            return f"Added your note to {about.name}."
        return f"That note is on {about.name} already."

    notes = notes_on(store, run.id, page_id)
    title = f"Notes on this {'page' if page else 'run'}"
    if notes:
        title += f" ({len(notes)})"
    with st.expander(title, expanded=bool(notes), icon=":material/comment:"):
        for note in notes:
            _show_note(store, note)
        # Not a form, which would keep what is typed from the server until it is submitted.
        text = st.text_area(
            "New note",
            max_chars=MAX_NOTE,
            placeholder=hint,
            height=80,
            key=f"note on {about.id} {times_done(_ADD, about)}",
            persist_state="session",
        )
        action(_ADD, about, add)


def _show_note(store: Store, note: Note) -> None:
    name = f"the note “{shorten(note.text, 60, placeholder='…')}”"
    about = Subject(f"note {note.id}", name, lambda: has_note(store, note.id))

    def delete() -> str:
        delete_note(store, note.id)
        return f"Deleted {name}."

    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            caption(" · ".join(filter(None, [note.author, when(note.created)])))
            st.html(f'<p class="sw-said" dir="auto">{escape(note.text)}</p>')
        goes = "It goes for the whole team, and nothing else goes with it. This cannot be undone."
        ask_first("Delete", "Delete this note", about, goes, delete, type="tertiary")
