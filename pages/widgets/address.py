"""Choices that live in the page's address, so that a link restores them.

Streamlit's own binding will do for fixed labels. It would put a run's or a page's name in the
address, which can change, and leave out the default, which is another run tomorrow.
"""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import streamlit as st

from sixway.paths import APP_ROOT


def asked_for(key: str) -> str | None:
    """What the address says, or else what this visitor chose last."""
    return st.query_params.get(key) or st.session_state.get(f"last {key}")


def remember(key: str, value: str) -> None:
    st.session_state[f"last {key}"] = value
    if st.query_params.get(key) != value:
        st.query_params[key] = value


def choose(
    label: str,
    options: Sequence[str],
    key: str,
    describe: Callable[[str], str] = str,
    default: str | None = None,
    widget: Callable[..., Any] = st.selectbox,
    **select_options: Any,
) -> str:
    """A select box over ids. `describe` must tell them all apart."""
    asked = asked_for(key)
    value = asked if asked is not None and asked in options else default or options[0]
    remember(key, value)
    state = f"choice of {key}"
    st.session_state[state] = value
    widget(
        label,
        options,
        format_func=describe,
        key=state,
        on_change=lambda: remember(key, st.session_state[state]),
        **select_options,
    )
    return value


def choose_view(label: str, options: Sequence[str], key: str) -> str:
    """A row of choices that a link from another screen can set. A bound widget would ignore it."""
    shape = {"required": True, "label_visibility": "collapsed"}
    return choose(label, options, key, str, None, st.segmented_control, **shape)


def screen_path(name: str) -> str:
    return str(APP_ROOT / "pages" / f"{name}.py")


def go(screen: str, **choices: str) -> NoReturn:
    """Open another screen, with these choices in its address."""
    for key, value in choices.items():
        st.session_state[f"last {key}"] = value
    st.switch_page(screen_path(screen), query_params=choices)


def link(screen: str, label: str, icon: str | None = None, **choices: str) -> None:
    """`label` is Markdown."""
    st.page_link(
        screen_path(screen), label=label, icon=icon and f":material/{icon}:", query_params=choices
    )
