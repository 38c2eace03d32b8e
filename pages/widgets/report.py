"""Show a report in the dashboard. core/sixway/views/offline.py writes the same one as a file."""

from dataclasses import replace
from html import escape

import streamlit as st

from pages.widgets import display
from pages.widgets.run_choice import choose_page
from sixway.runs.results import Results
from sixway.store import open_store
from sixway.views.document import (
    ROWS_AT_ONCE,
    Aside,
    Block,
    Cards,
    Chart,
    Choice,
    Grid,
    Report,
    Text,
)
from sixway.views.markup import markdown_text
from sixway.views.report_sections import page_text, worst_first

_PAGES = "Pages"


def show_title(report: Report) -> None:
    st.title(markdown_text(report.title), anchor=False)
    if report.byline:
        display.caption(report.byline)
    if report.note:
        st.html(f'<p class="sw-said" dir="auto">{escape(report.note)}</p>')


def show_sections(report: Report, with_pages: Results | None, file_url: str | None = None) -> None:
    """`with_pages` is the run whose pages the reader may open, if any."""
    sections = {section.title: section.blocks for section in report.sections}
    titles = [*sections, *[_PAGES] * (with_pages is not None)]
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        chosen = st.segmented_control(
            "Section",
            titles,
            default=titles[0],
            required=True,
            key="section",
            bind="query-params",
            label_visibility="collapsed",
        )
        if file_url:
            st.link_button("Save as a file", file_url, icon=":material/download:")
    if chosen == _PAGES and with_pages:
        place = choose_page(with_pages, worst_first(with_pages)[0])
        _show(page_text(open_store(), with_pages, place), f"page{place}")
    else:
        _show(sections[chosen], chosen.lower())


def _show(blocks: list[Block], within: str) -> None:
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
                _show(by_title[title], key)
            case Aside(title, inner):
                with st.expander(markdown_text(title)):
                    _show(inner, key)
