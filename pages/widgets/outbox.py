"""The server's end of outbox.js: save the clicks that a browser sends, and tell it so."""

import time
from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.widgets.display import asset, problem
from sixway.errors import CannotWork, UserError
from sixway.store import open_store
from sixway.suites.labels import set_labels

_SAVED, _REFUSED, _NEXT = "last click saved", "click refused", "next page wanted"
_UNSEEN = "<style>:has(> .st-key-sw-outbox) { display: none; }</style>"
_FRAME = 'export default (component) => outbox.connect("frame", component);'


def deliver_clicks() -> None:
    """For every screen, since the reader may leave Label before the last clicks have arrived."""
    with st.container(key="sw-outbox"):
        st.markdown(_UNSEEN, unsafe_allow_html=True)
        message = _mount("outbox", _FRAME, {}, None, lambda: None).outbox
    # Read here, since a session that has only just begun calls no callbacks.
    edits = message["edits"] if message else []
    # Even one that has been seen: this message may have brought the earlier address back.
    if wishes := [edit["entry"] for edit in edits if edit.get("next")]:
        st.session_state[_NEXT] = wishes[-1]
    if _save(edits):
        st.rerun()  # To tell the browser.
    _show_refusal()


def courier(name: str, data: dict[str, Any]) -> None:
    """Show the component of NAME.js and NAME.css, whose script may use `outbox`."""

    def receive() -> None:
        _save((st.session_state[name].get("outbox") or {}).get("edits", []))

    _mount(name, asset(f"{name}.js"), data, asset(f"{name}.css"), receive)
    _show_refusal()


def wants_page_after(entry_id: int) -> bool:
    return st.session_state.pop(_NEXT, None) == entry_id


def _show_refusal() -> None:
    if refusal := st.session_state.pop(_REFUSED, None):
        problem(f"Your last clicks are not saved. {refusal}")


def _mount(
    name: str, script: str, data: dict[str, Any], css: str | None, receive: Callable[[], None]
) -> Any:
    widget = st.components.v2.component(f"sixway_{name}", js=asset("outbox.js") + script, css=css)
    receipt = {"saved": st.session_state.get(_SAVED, 0), "now": time.time_ns() // 10**6}
    return widget(key=name, data={**data, **receipt}, on_outbox_change=receive)


def _save(edits: list[dict[str, Any]]) -> bool:
    """Whether there was anything new that has now been dealt with."""
    store, state = open_store(), st.session_state
    before = state.get(_SAVED, 0)
    for edit in edits:
        if edit["made"] <= before:
            continue
        try:
            if changes := {int(unit): code for unit, code in edit.get("changes", {}).items()}:
                # The server may have come back with another store, or with other blocks.
                set_labels(store, edit["entry"], changes, edit["made"], edit["page"])
        except UserError as error:
            state[_REFUSED] = str(error)
            if isinstance(error, CannotWork):  # The browser keeps them, and tries again.
                break
        state[_SAVED] = edit["made"]
    return state.get(_SAVED, 0) > before
