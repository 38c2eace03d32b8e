"""Show a report in the dashboard. `sixway.views.html` writes the same one as a file."""

from html import escape

import streamlit as st

from pages.widgets import display
from pages.widgets.document import show_blocks
from pages.widgets.run_choice import choose_page
from sixway.runs.results import Results
from sixway.store import open_store
from sixway.views.document import (
    Report,
)
from sixway.views.markup import markdown_text
from sixway.views.report import hardest_first
from sixway.views.report_sections import page_text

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
        place = choose_page(with_pages, hardest_first(open_store(), with_pages)[0])
        show_blocks(page_text(open_store(), with_pages, place), f"page{place}")
    else:
        show_blocks(sections[chosen], chosen.lower())
