"""Choices that belong to one screen's address, and that no other screen or later visit inherits."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from sixway.runs.results import Results
from sixway.views.damage import TITLES


def from_address(
    label: str,
    options: Sequence[str],
    key: str,
    default: str | None = None,
    widget: Callable[..., Any] = st.selectbox,
    **look: Any,
) -> Any:
    """Unlike a bound widget, it follows a link that sets it. The address leaves out a default."""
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
    return from_address(label, options, key, default, st.segmented_control, required=True, **look)


def choose_contender(
    results: Results, label: str, default: int | None = None, key: str = "of", **look: Any
) -> int | None:
    """The address counts contenders from 1."""
    names = {str(slot + 1): results.contenders[slot].label for slot in results.able}
    start = None if default is None else str(default + 1)
    chosen = from_address(label, list(names), key, start, format_func=names.__getitem__, **look)
    return chosen and int(chosen) - 1


def choose_harm(fields: Sequence[str] = (), **look: Any) -> str | None:
    """A kind of damage, of structure or of field. None is any damage."""
    titles = TITLES | {field: f"{field.capitalize()} not right" for field in fields}
    look |= {"format_func": titles.get, "placeholder": "Any damage"}
    return from_address("What is wrong", list(titles), "what", **look)
