"""A session's clicks that are yet to be carried out, and outcomes that are yet to be told.

Streamlit may abandon a script run at any of its calls, even while the next run has begun. So these
are kept here, and whichever run gets to them takes them.
"""

import math
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

import streamlit as st

from pages.widgets.address import forget, go, remember
from sixway.views.markup import markdown_text

# A click that a script run did not get to is carried out only by one that follows this closely.
_FRESH_SECONDS = 3


class EndOfScreen(Exception):
    """Like `st.stop()`, but the frame can still say that a click found no button."""


@dataclass(frozen=True)
class Done:
    """What to say afterwards, and where to go on."""

    said: str = ""
    screen: str | None = None
    """None stays on this one."""
    choices: Mapping[str, str | None] = field(default_factory=dict)
    """For the address. None takes a choice out."""


@dataclass
class Ledger:
    lock: threading.RLock = field(default_factory=threading.RLock)
    screen: str = ""
    times: Counter[str] = field(default_factory=Counter)
    """How often each button has acted."""
    clicks: dict[str, tuple[str, float]] = field(default_factory=dict)
    """The label and the time of each click that is yet to be carried out."""
    outcomes: list[Done] = field(default_factory=list)

    script_runs: int = 0
    idle_since: float = 0

    def give_up(self, why: str, before: float = math.inf) -> None:
        """Drop the waiting clicks, or those made `before` a time, and say why for each."""
        for name, (label, made) in list(self.clicks.items()):
            if made <= before:
                self.outcomes.append(Done(why.format(label)))
                del self.clicks[name]

    def begin(self, screen: str) -> None:
        with self.lock:
            stale = time.monotonic() - _FRESH_SECONDS
            if not self.script_runs and self.idle_since < stale:
                self.give_up("“{}” was interrupted, so nothing was changed. Try again.", stale)
            if screen != self.screen:
                self.give_up("You left before “{}” was carried out, so nothing was changed.")
            self.screen = screen
            self.script_runs += 1

    def end(self) -> None:
        with self.lock:
            self.script_runs -= 1
            self.idle_since = time.monotonic()


def session_ledger() -> Ledger:
    ledger: Ledger = st.session_state.setdefault("actions", Ledger())
    return ledger


@contextmanager
def acting(screen: str) -> Iterator[None]:
    """Around every screen: tells the outcomes, and lets no click wait for a later visit."""
    ledger = session_ledger()
    ledger.begin(screen)
    try:
        _tell(ledger)
        waiting = set(ledger.clicks)
        yield
    finally:
        ledger.end()
    with ledger.lock:
        if waiting & set(ledger.clicks):
            ledger.give_up("The screen was out of date, so “{}” changed nothing. Look again.")
    if ledger.outcomes:
        st.rerun()


def _tell(ledger: Ledger) -> None:
    """Each step is safe to take twice, and is struck off only once it has been taken."""
    for done in list(ledger.outcomes):
        chosen = {key: value for key, value in done.choices.items() if value is not None}
        for key in done.choices.keys() - chosen.keys():
            forget(key)
        if done.screen not in (None, ledger.screen):
            go(str(done.screen), **chosen)
        for key, value in chosen.items():
            remember(key, value)
        if done.said:
            st.toast(markdown_text(done.said), duration="long")
        ledger.outcomes[:] = [other for other in ledger.outcomes if other is not done]
