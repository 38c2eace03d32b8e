"""The server's end of outbox.js: save the clicks that a browser sends, and tell it so."""

import time
from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.widgets.display import asset, problem
from sixway.errors import CannotWork, UserError
from sixway.store import open_store
from sixway.store.suites import find_entry
from sixway.suites.labels import REMOVED, set_labels

_SAVED, _REFUSED, _NEXT = "last click saved", "click refused", "next page wanted"
_FRAME = 'export default (component) => outbox.connect("frame", component);'


def deliver_clicks() -> None:
    """For every screen, since the reader may leave Label before the last clicks have arrived."""
    st.html("<style>:has(> .st-key-sw-outbox) { display: none; }</style>")
    with st.container(key="sw-outbox"):
        frame = courier("outbox", _FRAME, {}, on_next_change=lambda: None)
    if frame.next:
        st.session_state[_NEXT] = frame.next
    show_refusal()


def courier(
    name: str, script: str, data: dict[str, Any], css: str | None = None, **on: Callable[[], None]
) -> Any:
    """Show a component whose script may use `outbox`."""
    widget = st.components.v2.component(f"sixway_{name}", js=asset("outbox.js") + script, css=css)
    receipt = {"saved": st.session_state.get(_SAVED, 0), "now": time.time_ns() // 10**6}
    return widget(key=name, data={**data, **receipt}, on_outbox_change=lambda: _save(name), **on)


def wants_page_after(entry_id: int) -> bool:
    return st.session_state.pop(_NEXT, None) == entry_id


def show_refusal() -> None:
    if refusal := st.session_state.pop(_REFUSED, None):
        problem(f"Your last clicks are not saved. {refusal}")


def _save(name: str) -> None:
    store, state = open_store(), st.session_state
    for edit in (state[name].get("outbox") or {}).get("edits", ()):
        if edit["made"] <= state.get(_SAVED, 0):
            continue
        try:
            entry = find_entry(store, edit["entry"])
            # The server may have come back with another store.
            if entry is None or entry.page_hash != edit["page"]:
                raise UserError(REMOVED)
            changes = {int(unit): code for unit, code in edit["changes"].items()}
            set_labels(store, entry.id, changes, edit["made"])
        except UserError as error:
            state[_REFUSED] = str(error)
            if isinstance(error, CannotWork):  # The browser keeps them, and tries again.
                return
        state[_SAVED] = edit["made"]
