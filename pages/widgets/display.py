"""Show tables, charts and sentences. Each of these treats the text that it is given as text."""

from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from sixway.views.html import CSS, PLOTLY_CONFIG, table_html
from sixway.views.markup import markdown_text
from sixway.views.table import Table

if TYPE_CHECKING:
    import plotly.graph_objects as go

_HERE = Path(__file__).parent
_T = TypeVar("_T")


@cache
def asset(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def component(name: str, **options: Any) -> Any:
    """The browser-side widget whose script is NAME.js in this folder."""
    return st.components.v2.component(f"sixway_{name}", js=asset(f"{name}.js"), **options)


def add_styles() -> None:
    st.html(f"<style>{CSS}{asset('screens.css')}</style>")


def say(text: str) -> None:
    st.markdown(markdown_text(text))


def caption(text: str) -> None:
    st.caption(markdown_text(text))


def caution(text: str) -> None:
    st.warning(markdown_text(text), icon=":material/warning:")


def problem(text: str) -> None:
    st.error(markdown_text(text), icon=":material/error:")


def show_table(table: Table, style: str = "") -> None:
    st.html(table_html(table, style))


def pick_from_table(table: Table, key: str, style: str = "") -> str | None:
    """Show a table whose rows can be clicked. Returns the row's pick just after a click."""
    picker = component("picker", isolate_styles=False)
    return picker(
        key=key, data=table_html(table, style, True), on_picked_change=lambda: None
    ).picked


def show_chart(figure: "go.Figure", **options: Any) -> Any:
    return st.plotly_chart(figure, config=PLOTLY_CONFIG, **options)


def show_key(entries: Iterable[tuple[str, str]]) -> None:
    """A legend of background colours."""
    chips = (f'<span class="sw-key" style="background:{c}">{escape(w)}</span>' for w, c in entries)
    st.html("".join(chips))


def one_screenful(items: Sequence[_T], size: int, key: str, noun: str) -> Sequence[_T]:
    """The part of a long list that the reader has paged to. Another list or order starts over."""
    if len(items) <= size:
        return items
    state, parts = f"paging {key} {noun}", -(-len(items) // size)
    asked = st.query_params.get(key, "")
    which = hash(tuple(items)) if isinstance(items[0], int | tuple) else len(items)
    # An address that has changed too is a link, or the way Back, and is to be followed.
    was, was_asked = st.session_state.get(f"{state} of", (which, asked))
    if was != which and was_asked == asked:
        asked = ""
        st.query_params.pop(key, None)
    number = min(max(int(asked[:9]), 1), parts) if asked.isdecimal() else 1
    st.session_state[f"{state} of"] = which, asked
    if st.session_state.get(state, 1) != number:
        st.session_state[state] = number

    def turned() -> None:
        st.query_params[key] = str(st.session_state[state])

    with st.container(horizontal=True, vertical_alignment="center"):
        st.pagination(parts, key=state, on_change=turned)
        first = (number - 1) * size
        st.caption(f"{first + 1:,}–{min(first + size, len(items)):,} of {len(items):,} {noun}")
    return items[first : first + size]
