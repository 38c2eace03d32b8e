"""The clickable list of a page's units. Each edit is saved as it arrives."""

from functools import lru_cache
from typing import Any

import streamlit as st

from pages.widgets.display import asset, component, problem
from sixway.content.containers import containers
from sixway.errors import UserError
from sixway.store import Store
from sixway.store.pages import html_of, unit_texts
from sixway.store.suites import Suite, find_entry
from sixway.suites.labels import compose, set_labels
from sixway.vocabulary import KINDS, NOT_CLICKED

_KEY, _SAVED, _NEXT, _REFUSED = "labeller", "last edit saved", "next page wanted", "edit refused"
_SHOWN_CHARS = 500


def show_labeller(store: Store, suite: Suite, entry_id: int, suggested: str | None) -> bool:
    """True just after the reader asks for the next page."""
    if refusal := st.session_state.pop(_REFUSED, None):
        problem(refusal)
    entry = find_entry(store, entry_id)
    if entry is None:
        return False
    texts, groups = _outline(store, entry.page_id)
    kinds = [KINDS[code] for code in entry.kinds]
    clicked = entry.clicked or NOT_CLICKED * len(texts)
    data = {
        "entry": entry_id,
        "units": list(zip(texts, kinds, strict=True)),
        "containers": groups,
        "clicked": clicked,
        "unclicked": compose(entry, suite.kind_rules, with_clicks=False),
        "ruled": [suite.kind_rules.get(kind) == "unscored" for kind in kinds],
        "suggested": suggested,
        "saved": st.session_state.get(_SAVED, 0),
    }
    widget = component("labeller", css=asset("labeller.css"))
    widget(key=_KEY, data=data, on_edits_change=lambda: _save(store))
    return st.session_state.pop(_NEXT, False)


def _save(store: Store) -> None:
    for edit in st.session_state[_KEY].get("edits") or ():
        if edit["id"] <= st.session_state.get(_SAVED, 0):
            continue
        try:
            if changes := {int(unit): code for unit, code in edit.get("changes", {}).items()}:
                set_labels(store, int(edit["entry"]), changes)
        except UserError as error:
            st.session_state[_REFUSED] = str(error)
        st.session_state[_SAVED] = edit["id"]
        if edit.get("next"):
            st.session_state[_NEXT] = True


@lru_cache(maxsize=32)
def _outline(store: Store, page_id: int) -> tuple[list[str], list[tuple[Any, ...]]]:
    with store.read() as db:
        html, texts = html_of(db, page_id), unit_texts(db, page_id)
    short = [text if len(text) <= _SHOWN_CHARS else f"{text[:_SHOWN_CHARS]}…" for text in texts]
    return short, [(found.name, found.first, found.last) for found in containers(html)]
