"""Show a document on a screen."""

from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

import streamlit as st

from pages.widgets import display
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
    Text,
)
from sixway.views.html import blocks_html
from sixway.views.markup import markdown_text
from sixway.views.table import Table


def show_blocks(blocks: list[Block], within: str) -> None:
    """`within` tells this list's widgets from those of any other on the screen."""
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
                show = {"caption": display.caption, "caution": display.caution}
                show.get(role, display.say)(text)
            case Code(text, language):
                st.code(text, language=language)
            case Grid(table, style):
                rows = display.one_screenful(table.rows, ROWS_AT_ONCE, key, "rows")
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
    """A table whose cells lead where their links say."""
    if not any(cell.link for row in table.rows for cell in row):
        display.show_table(table, style)
    elif link := display.pick_from_table(table, key, style):
        screen, _, choices = link.partition("?")
        if any(cell.link == link for row in table.rows for cell in row):
            go(screen, **dict(parse_qsl(choices)))


def show_chart_block(chart: Chart, key: str, **options: Any) -> None:
    import plotly.graph_objects as plotly

    figure = chart.spec() if callable(chart.spec) else plotly.Figure(chart.spec, skip_invalid=True)
    display.show_chart(figure, key=key, **options)
