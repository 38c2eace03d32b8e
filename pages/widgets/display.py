"""Show documents, tables, charts and sentences. Each of these treats its text as plain text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import parse_qsl

import streamlit as st

from pages.widgets.address import go
from sixway.views.document import (
    ROWS_AT_ONCE,
    Aside,
    Block,
    Bullets,
    Chart,
    Choice,
    Code,
    Grid,
    Row,
    Table,
    Text,
)
from sixway.views.html import CSS, PLOTLY_CONFIG, blocks_html, table_html
from sixway.views.markdown import markdown_text, without_options

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


_HERE = Path(__file__).parent
_T = TypeVar("_T")


@cache
def asset(name: str) -> str:
    """Return the text of a file in this folder."""
    return (_HERE / name).read_text(encoding="utf-8")


def component(name: str, **options: Any) -> Any:
    """Return the browser-side widget whose script is NAME.js in this folder."""
    return st.components.v2.component(f"sixway_{name}", js=asset(f"{name}.js"), **options)


def add_styles() -> None:
    """Add Sixway's style sheets to the screen."""
    st.html(f"<style>{CSS}{asset('screens.css')}</style>")


def say(text: str) -> None:
    """Show a sentence."""
    st.markdown(markdown_text(text))


def caption(text: str) -> None:
    """Show a sentence in small print."""
    st.caption(markdown_text(text))


def caution(text: str) -> None:
    """Show a warning."""
    st.warning(markdown_text(without_options(text)), icon=":material/warning:")


def problem(text: str) -> None:
    """Show an error."""
    st.error(markdown_text(without_options(text)), icon=":material/error:")


def show_table(table: Table, style: str = "") -> None:
    """Show a table that cannot be clicked."""
    st.html(table_html(table, style))


def pick_from_table(table: Table, key: str, style: str = "") -> str | None:
    """Show a table whose rows can be clicked. Returns the row's pick just after a click."""
    picker = component("picker", isolate_styles=False)
    return picker(
        key=key, data=table_html(table, style, True), on_picked_change=lambda: None
    ).picked


def show_chart(figure: "Figure", **options: Any) -> Any:
    """Show a Plotly figure."""
    return st.plotly_chart(figure, config=PLOTLY_CONFIG, **options)


def show_key(entries: Iterable[tuple[str, str]]) -> None:
    """Show a legend of words on their background colours."""
    chips = (f'<span class="sw-key" style="background:{c}">{escape(w)}</span>' for w, c in entries)
    st.html("".join(chips))


def one_screenful(items: Sequence[_T], size: int, key: str, noun: str) -> Sequence[_T]:
    """Return the part of a long list that the reader has paged to. Another list starts over."""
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


def show_blocks(blocks: list[Block], within: str) -> None:
    """Show a document.

    `within` tells this list's widgets from those of any other on the screen.
    """
    for number, block in enumerate(blocks):
        key = f"{within}-{number}"
        match block:
            case Text("", _):
                pass
            case Text(text, "heading"):
                st.subheader(markdown_text(text), anchor=False)
            case Text(_, "lead" | "quote") | Bullets():
                st.html(blocks_html([block]))
            case Text(text, "code"):
                st.code(text, language=None, wrap_lines=True)
            case Text(text, role):
                show = {"caption": caption, "caution": caution}
                show.get(role, say)(text)
            case Code(text, language):
                st.code(text, language=language)
            case Grid(table, style):
                rows = one_screenful(table.rows, ROWS_AT_ONCE, key, "rows")
                show_linked(replace(table, rows=list(rows), picks=[]), key, style)
            case Chart():
                show_chart_block(block, key)
            case Row(inner):
                for place, column in enumerate(st.columns(len(inner)) if inner else ()):
                    with column:
                        show_blocks([inner[place]], f"{key}-{place}")
            case Choice(label, options):
                by_title = {option.title: option.blocks for option in options}
                title = st.selectbox(
                    label, list(by_title), key=label.lower(), bind="query-params", width=240
                )
                show_blocks(by_title[title], key)
            case Aside(title, inner, opened):
                with st.expander(markdown_text(title), expanded=opened):
                    show_blocks(inner, key)


def show_linked(table: Table, key: str, style: str = "") -> None:
    """Show a table whose cells lead where their links say."""
    if not any(cell.link for row in table.rows for cell in row):
        show_table(table, style)
    elif link := pick_from_table(table, key, style):
        screen, _, choices = link.partition("?")
        if any(cell.link == link for row in table.rows for cell in row):
            go(screen, **dict(parse_qsl(choices)))


def show_chart_block(chart: Chart, key: str, **options: Any) -> None:
    """Show a document's chart."""
    import plotly.graph_objects as plotly

    figure = chart.spec() if callable(chart.spec) else plotly.Figure(chart.spec, skip_invalid=True)
    show_chart(figure, key=key, **options)
