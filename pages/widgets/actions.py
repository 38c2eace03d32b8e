"""The one way in which a screen changes anything.

A button's identity holds the id of its subject and the number of times that it has acted. So a
click can reach nothing but what was on screen, and a second click on the same button is spent.
Streamlit may abandon a script run at any of its calls, even while the next run has begun. So
clicks and outcomes are kept in a ledger, from which whichever run gets there takes them.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from pages.widgets.address import forget, go, remember
from pages.widgets.display import problem
from sixway.errors import UserError
from sixway.store import digest
from sixway.views.markup import markdown_text

# A click that a script run did not get to is carried out only by one that follows this closely.
_FRESH_SECONDS = 3


@dataclass(frozen=True)
class Subject:
    """What an action is about."""

    id: str
    """Tells it from every other thing of any kind, such as `suite 12`."""
    name: str
    """As it stands in a sentence, such as `the suite “News”`."""
    exists: Callable[[], object] = lambda: True


NEW = Subject("new", "")
"""The subject of an action that makes something out of nothing."""


@dataclass(frozen=True)
class Done:
    """What to say afterwards, and where to go on."""

    said: str = ""
    screen: str | None = None
    """None stays on this one."""
    choices: Mapping[str, str | None] = field(default_factory=dict)
    """For the address. None takes a choice out."""


Outcome = Done | str | None


@dataclass
class _Ledger:
    lock: threading.RLock = field(default_factory=threading.RLock)
    screen: str = ""
    times: Counter[str] = field(default_factory=Counter)
    clicks: dict[str, tuple[str, float]] = field(default_factory=dict)
    """The label and the time of each click that is yet to be carried out."""
    outcomes: list[Done] = field(default_factory=list)

    script_runs: int = 0
    idle_since: float = 0

    def give_up(self, why: str) -> None:
        self.outcomes += [Done(why.format(label)) for label, _ in self.clicks.values()]
        self.clicks.clear()

    def begin(self, screen: str) -> None:
        with self.lock:
            stale = time.monotonic() - _FRESH_SECONDS
            if not self.script_runs and self.idle_since < stale:
                self.clicks = {key: click for key, click in self.clicks.items() if click[1] > stale}
            if screen != self.screen:
                self.give_up("You left before “{}” was carried out, so nothing was changed.")
            self.screen = screen
            self.script_runs += 1

    def end(self) -> None:
        with self.lock:
            self.script_runs -= 1
            self.idle_since = time.monotonic()


def _ledger() -> _Ledger:
    ledger: _Ledger = st.session_state.setdefault("actions", _Ledger())
    return ledger


def action(
    label: str,
    about: Subject,
    do: Callable[[], Outcome],
    *,
    key: str = "",
    button: Callable[..., Any] = st.button,
    **look: Any,
) -> None:
    """A button that calls `do` once, and then draws the screen afresh.

    `do` sees what was typed just before the click. It must not call Streamlit, which could stop it
    halfway; it returns what to say. Its UserError is shown beside the button.
    `key` tells apart two buttons with one label and subject, and `look` goes to the button.
    """
    ledger, name = _ledger(), digest(label, about.id, key)[:16]
    times = ledger.times[name]

    def clicked() -> None:
        with ledger.lock:
            if ledger.times[name] != times:
                return
            if about.exists():
                ledger.clicks[name] = (label, time.monotonic())
            else:
                ledger.times[name] += 1
                ledger.outcomes.append(_gone(about))

    button(markdown_text(label), key=f"act-{name}-{times}", on_click=clicked, **look)
    try:
        if name in ledger.clicks:
            with st.spinner("Working"), ledger.lock:
                if ledger.clicks.pop(name, None):
                    ledger.outcomes.append(as_done(do()) if about.exists() else _gone(about))
                    ledger.times[name] += 1
    except UserError as error:
        problem(str(error))
    with ledger.lock:  # An abandoned run may be doing it.
        acted = ledger.times[name] != times
    if acted or ledger.outcomes:
        st.rerun()


def ask_first(
    opener: str,
    label: str,
    about: Subject,
    consequences: str,
    do: Callable[[], Outcome],
    *,
    verb: str = "Delete",
    **look: Any,
) -> None:
    """An action that cannot be undone. It asks "Delete NAME?", and says what goes with it.

    If the consequences have changed since they were shown, the reader is asked again.
    """
    times = _ledger().times[digest(label, about.id, consequences)[:16]]
    with st.popover(opener, key=f"ask-{digest(label, about.id)[:16]}-{times}", **look):
        st.markdown(f"**{markdown_text(f'{verb} {about.name}?')}**")
        st.markdown(markdown_text(consequences))
        action(label, about, do, key=consequences, type="primary")


def ask_for_text(
    opener: str,
    prompt: str,
    label: str,
    about: Subject,
    do: Callable[[str], Outcome],
    value: str = "",
    **look: Any,
) -> None:
    """An action that needs one line of text, such as a new name."""
    key = f"{digest(label, about.id)[:16]}-{times_done(label, about)}"
    with st.popover(opener, key=f"ask-{key}", **look), st.form(f"form {key}", border=False):
        text = st.text_input(prompt, value, key=f"text {key}")
        action(label, about, lambda: do(text), button=st.form_submit_button, type="primary")


def times_done(label: str, about: Subject, key: str = "") -> int:
    """Put this in an input's key to empty it once the action has succeeded, and only then."""
    return _ledger().times[digest(label, about.id, key)[:16]]


def conclude(outcome: Outcome) -> None:
    """Say what was done and go on from there, for a change that no button made."""
    _ledger().outcomes.append(as_done(outcome))
    st.rerun()


def as_done(outcome: Outcome) -> Done:
    return outcome if isinstance(outcome, Done) else Done(outcome or "")


@contextmanager
def acting(screen: str) -> Iterator[None]:
    """Around every screen: tells the outcomes, and lets no click wait for a later visit."""
    ledger = _ledger()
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


def _tell(ledger: _Ledger) -> None:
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


def _gone(about: Subject) -> Done:
    return Done(f"Nothing was changed: {about.name} is no longer there.")
