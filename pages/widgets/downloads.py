"""Download a run. A file is made only when it is asked for."""

from collections.abc import Iterator
from functools import partial

import streamlit as st

from sixway.runs.results import Results, load_results
from sixway.store import Store
from sixway.views.exports.formats import FORMATS, Format


def _report_chunks(store: Store, results: Results) -> Iterator[str]:
    from sixway.views.offline import report_file
    from sixway.views.report import Contents

    yield report_file(store, results, Contents())


_REPORT = Format("Report as one HTML file", ".html", "text/html", _report_chunks)


def download_menu(store: Store, run_id: str) -> None:
    def content(form: Format) -> bytes:
        return "".join(form.chunks(store, load_results(store, run_id))).encode()

    with st.popover("Download", icon=":material/download:"):
        for form in (_REPORT, *FORMATS.values()):
            name = f"sixway-{run_id}{form.ending}"
            st.download_button(
                form.title,
                partial(content, form),
                name,
                form.mime,
                on_click="ignore",
                width="stretch",
            )
