"""Label by clicking: the list of a page's blocks, and the order in which pages come.

The browser keeps each click in outbox.js until this end says that it is saved.
"""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import streamlit as st

from pages.widgets.address import remember
from pages.widgets.display import asset, problem
from pages.widgets.run_choice import choose_page
from sixway.content.selectors import containers
from sixway.errors import CannotWork, UserError
from sixway.runs.results import Results
from sixway.store import Store, digest, open_store
from sixway.store.entries import Entry, click_times
from sixway.store.pages import cutting_of, html_of, unit_texts
from sixway.store.suites import Suite
from sixway.suites.given_labels import compose
from sixway.suites.labels import set_labels
from sixway.vocabulary import KINDS, NOT_CLICKED

_SHOWN_CHARS = 500

_SAVED, _REFUSED, _NEXT = "last click saved", "click refused", "next page wanted"
_UNSEEN = "<style>:has(> .st-key-sw-outbox) { display: none; }</style>"
_FRAME = 'export default (component) => outbox.connect("frame", component);'


def show_labeller(store: Store, suite: Suite, entry: Entry, suggested: str | None) -> bool:
    """Show a page's clickable blocks, and say whether the reader has asked for the next page."""
    texts, groups = _outline(store, entry.page_id)
    kinds = [KINDS[code] for code in entry.kinds]
    with store.read() as db:
        last_click = max(click_times(db, entry.id).values(), default=0)
    data = {
        "entry": entry.id,
        "page": entry.page_hash,
        "units": list(zip(texts, kinds, strict=True)),
        "containers": groups,
        "clicked": entry.clicked or NOT_CLICKED * len(texts),
        "lastClick": last_click,
        "unclicked": compose(entry, suite.kind_rules, with_clicks=False),
        "ruled": [suite.kind_rules.get(kind) == "unscored" for kind in kinds],
        "suggested": suggested,
    }
    _show_with_outbox("labeller", data)
    return wants_page_after(entry.id)


@lru_cache(maxsize=32)
def _outline(store: Store, page_id: int) -> tuple[list[str], list[tuple[Any, ...]]]:
    with store.read() as db:
        html, texts = html_of(db, page_id), unit_texts(db, page_id)
        apart = cutting_of(db, page_id).apart
    short = [text if len(text) <= _SHOWN_CHARS else f"{text[:_SHOWN_CHARS]}…" for text in texts]
    return short, [
        (found.name, found.first, found.last) for found in containers(html, texts, apart)
    ]


@dataclass(frozen=True)
class Queue:
    """A run's pages in the order in which to label them, and which of them are done."""

    live: Results
    order: list[int]
    """Every place in `live.pages`."""
    in_suite: Collection[int]
    """The ids of the entries that count now."""

    def has_left(self, place: int) -> bool:
        """Say whether the page at this place has left the suite since the run."""
        return self.live.pages[place].entry_id not in self.in_suite

    @property
    def waiting(self) -> list[int]:
        """The places of the pages that still need labels, in order."""
        return [p for p in self.order if not (self.live.pages[p].measured or self.has_left(p))]

    @property
    def size(self) -> int:
        """The number of pages that are still in the suite."""
        return sum(not self.has_left(place) for place in self.order)

    def choose(self) -> int:
        """Ask for a page, and return its place."""
        names, waiting = {}, self.waiting
        for turn, place in enumerate(self.order, 1):
            page = self.live.pages[place]
            mark = " ✓ done" if page.measured else ""
            if self.has_left(place):
                mark = " (removed)"
            names[str(place)] = f"{turn}{mark} · {page.shown_name}"
        start = next(iter(waiting or [p for p in self.order if not self.has_left(p)]), 0)
        title = f"Pages in the suggested order: {self.size - len(waiting):,} of {self.size:,} done"
        return choose_page(self.live, start, names, title, widget=_selectbox)

    def go_on_from(self, place: int) -> bool:
        """Open the next waiting page, if any. One that is passed over comes after all the rest."""
        passed: list[int] = st.session_state.setdefault(f"passed in {self.live.run.id}", [])
        passed[:] = [*(other for other in passed if other != place), place]
        waiting = dict.fromkeys(other for other in self.waiting if other != place)
        in_turn = [*(p for p in waiting if p not in passed), *(p for p in passed if p in waiting)]
        if in_turn:
            remember("page", str(in_turn[0]))
        return bool(in_turn)


def _selectbox(
    label: str,
    options: list[str],
    format_func: Callable[[str], str],
    key: str,
    on_change: Callable[[], None],
) -> Any:
    """Show a select box that is a new one whenever its texts change, as a browser needs."""
    state, own = st.session_state, f"{key} {digest(*map(format_func, options))[:16]}"

    def changed() -> None:
        state[key] = state[own]
        on_change()

    state[own] = state[key]
    return st.selectbox(label, options, format_func=format_func, key=own, on_change=changed)


def deliver_clicks() -> None:
    """Save the clicks that the browser still holds. The reader may have left Label by now."""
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


def _show_with_outbox(name: str, data: dict[str, Any]) -> None:
    """Show the component of NAME.js and NAME.css, whose script may use `outbox`."""

    def receive() -> None:
        _save((st.session_state[name].get("outbox") or {}).get("edits", []))

    _mount(name, asset(f"{name}.js"), data, asset(f"{name}.css"), receive)
    _show_refusal()


def wants_page_after(entry_id: int) -> bool:
    """Say whether the reader has just asked for the page after this one."""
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
    """Say whether there was anything new that has now been dealt with."""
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
