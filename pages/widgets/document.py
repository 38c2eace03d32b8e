"""Show a document on a screen."""

from dataclasses import replace

import streamlit as st

from pages.widgets import display
from sixway.views.document import (
    ROWS_AT_ONCE,
    Aside,
    Block,
    Cards,
    Chart,
    Choice,
    Grid,
    Text,
)
from sixway.views.markup import markdown_text


def show_blocks(blocks: list[Block], within: str) -> None:
    for number, block in enumerate(blocks):
        key = f"{within}-{number}"
        match block:
            case Text("", _):
                pass
            case Text(text, "heading"):
                st.subheader(markdown_text(text), anchor=False)
            case Text(text, "code"):
                st.code(text, language=None, wrap_lines=True)
            case Text(text, role):
                {"caption": display.caption, "caution": display.caution}.get(role, display.say)(
                    text
                )
            case Cards(advice):
                display.show_cards((a.use, a.pick, a.colour, a.reason) for a in advice)
            case Grid(table, style):
                rows = display.one_screenful(table.rows, ROWS_AT_ONCE, key, "rows")
                display.show_table(replace(table, rows=list(rows), picks=[]), style)
            case Chart(spec):
                import plotly.graph_objects as go

                display.show_chart(go.Figure(spec, skip_invalid=True), key=key)
            case Choice(label, options):
                by_title = {option.title: option.blocks for option in options}
                title = st.selectbox(
                    label, list(by_title), key=label.lower(), bind="query-params", width=240
                )
                show_blocks(by_title[title], key)
            case Aside(title, inner):
                with st.expander(markdown_text(title)):
                    show_blocks(inner, key)
