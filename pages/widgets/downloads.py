"""Download a run. A file is made only when it is asked for."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import streamlit as st

from pages.widgets.priorities import current_priorities
from sixway.analysis.priorities import Priorities
from sixway.runs.results import Results, load_results
from sixway.store import Store
from sixway.views.exports.formats import FORMATS, Format, markdown_chunks


def _report_chunks(priorities: Priorities, store: Store, results: Results) -> Iterator[str]:
    from sixway.views.report import Contents, report_file

    yield report_file(store, results, Contents(priorities=priorities))


def download_menu(store: Store, run_id: str) -> None:
    """The two that are for reading follow the priorities. JSON and CSV have every use's score."""
    priorities = current_priorities()
    report = Format(
        "Report as one HTML file", ".html", "text/html", partial(_report_chunks, priorities)
    )
    markdown = replace(FORMATS["markdown"], chunks=partial(markdown_chunks, priorities=priorities))

    def content(form: Format) -> bytes:
        return "".join(form.chunks(store, load_results(store, run_id))).encode()

    with st.popover("Download", icon=":material/download:"):
        for form in (report, *(FORMATS | {"markdown": markdown}).values()):
            name = f"sixway-{run_id}{form.ending}"
            st.download_button(
                form.title,
                partial(content, form),
                name,
                form.mime,
                on_click="ignore",
                width="stretch",
            )
