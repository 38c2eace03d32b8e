"""Choices that live in the page's address, so that a link restores them.

Streamlit's own binding will do for fixed labels. It would put a run's or a page's name in the
address, which can change, and leave out the default, which is another run tomorrow.

What `choose` holds follows the reader to other screens. What `from_address` holds does not.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NoReturn

import streamlit as st

from sixway.paths import APP_ROOT
from sixway.runs.results import Results
from sixway.views.damage import TITLES
from sixway.views.markdown import markdown_text

# The keys under which the address names something that can be deleted, and the word for it.
_STORED = {
    "run": "run",
    "before": "run",
    "after": "run",
    "suite": "suite",
    "sweep": "sweep",
    "tuning": "tuning",
}
# The same for the parts of those, which last as long as their whole.
_PARTS = {
    "page": "page",
    "point": "point",
    "against": "point",
    "before_row": "contender",
    "after_row": "contender",
    "extractor": "extractor",
}


class NotHere(Exception):
    """The address names something that is not there. The frame says so, in place of the screen."""

    def __init__(self, key: str) -> None:
        noun = _STORED.get(key) or _PARTS.get(key, "choice")
        fate = "has been deleted, or was never here" if key in _STORED else "is not here"
        super().__init__(f"The {noun} in this address {fate}.")
        self.key, self.noun = key, noun


def asked_for(key: str) -> str | None:
    """Return what the address says under this key, or else what this visitor chose last."""
    return st.query_params.get(key) or st.session_state.get(f"last {key}")


def remember(key: str, value: str) -> None:
    """Put a choice in the address, and keep it for other screens."""
    st.session_state[f"last {key}"] = value
    if st.query_params.get(key) != value:
        st.query_params[key] = value


def forget(key: str, in_address: bool = True) -> None:
    """Take a choice out of the session, and by default out of the address."""
    st.session_state.pop(f"last {key}", None)
    if in_address:
        st.query_params.pop(key, None)


def require(key: str, options: Collection[str]) -> None:
    """Raise NotHere if the address has something else under this key.

    A page or a point that was shown, and is no option now, is only left over from the run or the
    sweep that the reader has just changed from.
    """
    asked = st.query_params.get(key)
    left_over = key not in _STORED and asked == st.session_state.get(f"shown {key}")
    if asked and asked not in options and not left_over:
        raise NotHere(key)


def choose(
    label: str,
    options: Sequence[str],
    key: str,
    describe: Callable[[str], str] = str,
    default: str | None = None,
    widget: Callable[..., Any] = st.selectbox,
    **select_options: Any,
) -> str:
    """Show a select box over ids, and return the chosen one.

    `describe` must tell them all apart. The box never takes another id for the one in the
    address: see `require`.
    """

    def show(value: str | None) -> None:
        # A browser goes on sending a box's old value for a while. So that this is not taken for
        # the reader's choice, a value that comes from elsewhere gets a new box.
        box = st.session_state.get(f"box of {key}", 0)
        if st.session_state.get(f"choice of {key} {box}", value) != value:
            box = st.session_state[f"box of {key}"] = box + 1
        state = f"choice of {key} {box}"
        st.session_state[state] = value

        def changed() -> None:
            chosen = st.session_state[state]
            if chosen == value and st.session_state.get(f"box of {key}", 0) != box:
                return  # A replaced box, which the browser keeps hidden for a while.
            # Where an option's description has changed since, the old words come back instead.
            if chosen in options:
                remember(key, chosen)
                st.session_state[f"picked {key}"] = chosen

        widget(label, options, format_func=describe, key=state, on_change=changed, **select_options)

    try:
        require(key, options)
    except NotHere:
        show(None)
        raise
    asked = asked_for(key)
    value = asked if asked is not None and asked in options else default or options[0]
    remember(key, value)
    st.session_state[f"shown {key}"] = value
    show(value)
    return value


def choose_view(label: str, options: Sequence[str], key: str) -> str:
    """Show a row of choices that a link from another screen can set, and return the chosen one."""
    if st.query_params.get(key, options[0]) not in options:  # A view is no object: any will do.
        forget(key)
    shape = {"required": True, "label_visibility": "collapsed"}
    return choose(label, options, key, str, None, st.segmented_control, **shape)


def screen_path(name: str) -> str:
    """Return the path of a screen's script."""
    return str(APP_ROOT / "pages" / f"{name}.py")


def go(screen: str, **choices: str) -> NoReturn:
    """Open another screen, with these choices in its address."""
    for left_behind in ("clicked block", "picked run"):
        st.session_state.pop(left_behind, None)
    for key, value in choices.items():
        st.session_state[f"last {key}"] = value
    st.switch_page(screen_path(screen), query_params=choices)


def link(screen: str, label: str, icon: str | None = None, **choices: str) -> None:
    """Show a link to another screen, with these choices in its address. `label` is Markdown."""
    st.page_link(
        screen_path(screen), label=label, icon=icon and f":material/{icon}:", query_params=choices
    )


def from_address(
    label: str,
    options: Sequence[str],
    key: str,
    default: str | None = None,
    widget: Callable[..., Any] = st.selectbox,
    **look: Any,
) -> Any:
    """Show a choice that belongs to this screen's address alone, and return its value.

    Unlike a bound widget, it follows a link that sets it. The address leaves out a default.
    """
    state = f"filter {key}"

    def changed() -> None:
        if (chosen := st.session_state[state]) in (None, default):
            st.query_params.pop(key, None)
        else:
            st.query_params[key] = chosen

    asked = st.query_params.get(key)
    st.session_state[state] = value = asked if asked in options else default
    if default is None:
        look |= {"index": None, "placeholder": look.get("placeholder", "All")}
    widget(label, options, key=state, on_change=changed, **look)
    return value


def row_of_choices(label: str, options: Sequence[str], key: str, default: str, **look: Any) -> str:
    """Show `from_address` as a row of buttons, of which one is always chosen."""
    return from_address(label, options, key, default, st.segmented_control, required=True, **look)


def choose_contender(
    results: Results, label: str, default: int | None = None, key: str = "of", **look: Any
) -> int | None:
    """Ask for one of a run's contenders, and return its slot. The address counts from 1."""
    names = {str(slot + 1): results.contenders[slot].label for slot in results.able}
    was_run, was_name = st.session_state.get(f"contender in {key}", (None, None))
    if was_name and was_run != results.run.id == st.session_state.pop("picked run", None):
        # The reader has changed the run here, so the same number may be another extractor.
        if same := next((number for number, name in names.items() if name == was_name), None):
            st.query_params[key] = same
        else:
            st.query_params.pop(key, None)
            st.toast(markdown_text(f"{was_name} is not in this run."), duration="long")
    start = None if default is None else str(default + 1)
    chosen = from_address(label, list(names), key, start, format_func=names.__getitem__, **look)
    st.session_state[f"contender in {key}"] = results.run.id, names.get(chosen)
    return chosen and int(chosen) - 1


def choose_harm(fields: Sequence[str] = (), **look: Any) -> str | None:
    """Ask for a kind of damage, of structure or of field. None stands for any damage."""
    titles = TITLES | {field: f"{field.capitalize()} not right" for field in fields}
    look |= {"format_func": titles.get, "placeholder": "Any damage"}
    return from_address("What is wrong", list(titles), "what", **look)
