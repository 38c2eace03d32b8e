"""Members' notes on a run or a page."""

from html import escape
from typing import Any

import streamlit as st

from pages.server.identity import current_name
from pages.widgets.display import caption
from sixway.store import Store
from sixway.store.notes import MAX_NOTE, add_note, delete_note, notes_on
from sixway.store.runs import Run
from sixway.views.history import when


def show_notes(store: Store, run: Run, page: Any = None) -> None:
    """`page` is a row of `Results.pages`."""
    page_id, subject = (None, "run") if page is None else (page.page_id, "page")
    notes, key = notes_on(store, run.id, page_id), f"note on {subject} {page_id or run.id}"
    title = f"Notes on this {subject}" + f" ({len(notes)})" * bool(notes)
    with st.expander(title, expanded=bool(notes), icon=":material/comment:"):
        for note in notes:
            with st.container(horizontal=True, vertical_alignment="center"):
                with st.container(gap="xxsmall"):
                    caption(" · ".join(filter(None, [note.author, when(note.created)])))
                    st.html(f'<p class="sw-said" dir="auto">{escape(note.text)}</p>')
                with st.popover("Delete", type="tertiary", key=f"note {note.id}"):
                    if st.button("Delete this note", key=f"delete note {note.id}"):
                        delete_note(store, note.id)
                        st.rerun()
        hint = "For your team; share links leave it out."
        hint += " It stays with the page in later runs." * (page is not None)
        with st.form(key, clear_on_submit=True, border=False):
            text = st.text_area("New note", max_chars=MAX_NOTE, placeholder=hint, height=80)
            if st.form_submit_button("Add the note"):
                add_note(store, run.id, page_id, current_name(), text)
                st.rerun()
