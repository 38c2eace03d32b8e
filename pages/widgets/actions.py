"""The one way in which a screen changes anything.

A button's identity holds the id of its subject and the number of times that it has acted. So a
click can reach nothing but what was on screen, and a second click on the same button is spent. It
also holds the connection that drew it, so that the browser can tell of a click that is not heard.
"""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from pages.server.identity import connection_mark
from pages.widgets.address import forget, go, remember
from pages.widgets.display import problem
from sixway.errors import UserError
from sixway.store import Store, digest
from sixway.store.runs import StoredRun, find_run
from sixway.store.suites import Suite, list_suites
from sixway.views.markdown import markdown_text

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


def action(
    label: str,
    about: Subject,
    do: Callable[[], Outcome],
    *,
    key: str = "",
    button: Callable[..., Any] = st.button,
    **look: Any,
) -> None:
    """Show a button that calls `do` once, and then draws the screen afresh.

    `do` sees what was typed just before the click. It must not call Streamlit, which could stop it
    halfway; it returns what to say. Its UserError is shown beside the button. `key` tells apart two
    buttons with one label and subject, and `look` goes to the button.
    """
    log, name = session_click_log(), _name(label, about, key)
    times = log.times[name]

    def clicked() -> None:
        with log.lock:
            if log.times[name] != times:
                return
            if about.exists():
                log.clicks[name] = (label, time.monotonic())
            else:
                log.times[name] += 1
                log.outcomes.append(_gone(about))

    # clicks_and_history.js knows these buttons by the start of their keys.
    identity = f"act-{name}-{times}-{connection_mark()}"
    button(markdown_text(label), key=identity, on_click=clicked, **look)
    try:
        if name in log.clicks:
            with st.spinner("Working"), log.lock:
                if log.clicks.pop(name, None):
                    log.outcomes.append(as_done(do()) if about.exists() else _gone(about))
                    log.times[name] += 1
    except UserError as error:
        problem(str(error))
    with log.lock:  # An abandoned run may be doing it.
        acted = log.times[name] != times
    if acted or log.outcomes:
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
    """Show an action that cannot be undone. It asks "Delete NAME?", and says what goes with it.

    If the consequences have changed since they were shown, the reader is asked again.
    """
    times = times_done(label, about, consequences)
    with st.popover(opener, key=f"ask-{_name(label, about)}-{times}", **look):
        st.markdown(f"**{markdown_text(f'{verb} {about.name}?')}**")
        st.markdown(markdown_text(consequences))
        action(label, about, do, key=consequences, type="primary")


def ask_for_text(
    opener: str,
    prompt: str,
    label: str,
    about: Subject,
    do: Callable[[str], Outcome],
    stored: str | None = None,
    **look: Any,
) -> None:
    """Show an action that needs one line of text. `stored` is the text that it replaces."""
    key = f"{_name(label, about)}-{times_done(label, about)}"
    with st.popover(opener, key=f"ask-{key}", **look), st.form(f"form {key}", border=False):
        text = edit_stored(st.text_input, prompt, stored or "", f"text {key}")

        def save() -> Outcome:
            return nothing_edited(about) if text == stored else do(text)

        action(label, about, save, button=st.form_submit_button, type="primary")


def edit_stored(widget: Callable[..., Any], label: str, stored: Any, key: str, **look: Any) -> Any:
    """Show an input for a stored value, and return that value unless the reader has changed it.

    An untouched input follows the store, so an older tab cannot write an old value back. Its key
    holds the value that it opened with, so this is true after a restart too.
    """
    state = st.session_state
    fresh_box = f"{key} {digest(str(stored))[:16]}"
    box, was_stored = state.get(f"editing {key}", (fresh_box, stored))
    if box not in state:
        box = fresh_box
    elif _trimmed(state[box]) == was_stored != stored:
        # A browser goes on sending a box's old value for a while, so a new value gets a new box.
        box = fresh_box if fresh_box != box else f"{fresh_box} again"
    state[f"editing {key}"] = box, stored
    return _trimmed(widget(label, stored, key=box, **look))


def nothing_edited(about: Subject) -> str:
    """Return the message for a form that was saved as it was."""
    return f"Nothing was changed in {about.name}, since you edited nothing."


def times_done(label: str, about: Subject, key: str = "") -> int:
    """Return how often an action has succeeded. In an input's key, this empties the input."""
    return session_click_log().times[_name(label, about, key)]


def conclude(outcome: Outcome) -> None:
    """Say what was done and go on from there, for a change that no button made."""
    session_click_log().outcomes.append(as_done(outcome))
    st.rerun()


def as_done(outcome: Outcome) -> Done:
    """Return an action's outcome as a Done, whichever form it was given in."""
    return outcome if isinstance(outcome, Done) else Done(outcome or "")


def _trimmed(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


def _name(label: str, about: Subject, key: str = "") -> str:
    return digest(label, about.id, key)[:16]


def _gone(about: Subject) -> Done:
    return Done(f"Nothing was changed: {about.name} is no longer there.")


class EndOfScreen(Exception):
    """Like `st.stop()`, but the frame can still say that a click found no button."""


@dataclass
class ClickLog:
    """A session's clicks that are yet to be carried out, and outcomes that are yet to be told.

    Streamlit may abandon a script run at any of its calls, even while the next run has begun. So
    these are kept here, and whichever run gets to them takes them.
    """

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
        """Note that a script run has begun, and drop the clicks that it must not carry out."""
        with self.lock:
            stale = time.monotonic() - _FRESH_SECONDS
            if not self.script_runs and self.idle_since < stale:
                self.give_up("“{}” was interrupted, so nothing was changed. Try again.", stale)
            if screen != self.screen:
                self.give_up("You left before “{}” was carried out, so nothing was changed.")
            self.screen = screen
            self.script_runs += 1

    def end(self) -> None:
        """Note that a script run has ended."""
        with self.lock:
            self.script_runs -= 1
            self.idle_since = time.monotonic()


def session_click_log() -> ClickLog:
    """Return this session's ClickLog."""
    log: ClickLog = st.session_state.setdefault("actions", ClickLog())
    return log


@contextmanager
def acting(screen: str) -> Iterator[None]:
    """Wrap a screen: tell the outcomes of its actions, and let no click wait for a later visit."""
    log = session_click_log()
    log.begin(screen)
    try:
        _tell(log)
        waiting = set(log.clicks)
        yield
    finally:
        log.end()
    with log.lock:
        if waiting & set(log.clicks):
            log.give_up("The screen was out of date, so “{}” changed nothing. Look again.")
    if log.outcomes:
        st.rerun()


def _tell(log: ClickLog) -> None:
    """Tell the waiting outcomes. Each step is safe to take twice, and is struck off once taken."""
    for done in list(log.outcomes):
        chosen = {key: value for key, value in done.choices.items() if value is not None}
        for key in done.choices.keys() - chosen.keys():
            forget(key)
        if done.screen not in (None, log.screen):
            go(str(done.screen), **chosen)
        for key, value in chosen.items():
            remember(key, value)
        if done.said:
            st.toast(markdown_text(done.said), duration="long")
        log.outcomes[:] = [other for other in log.outcomes if other is not done]


def about_run(store: Store, run: StoredRun) -> Subject:
    """Return a run as the subject of an action. Runs often share a name, so its id is given."""
    name = f"the run “{run.name}” ({run.id})"
    return Subject(f"run {run.id}", name, lambda: find_run(store, run.id))


def about_suite(store: Store, suite: Suite) -> Subject:
    """Return a suite as the subject of an action."""

    def exists() -> bool:
        return any(each.id == suite.id for each in list_suites(store))

    return Subject(f"suite {suite.id}", f"the suite “{suite.name}”", exists)
