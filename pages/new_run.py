"""New run: choose pages, extractors and parameters."""

import streamlit as st

from pages.widgets.address import choose_view, go
from pages.widgets.bringing import WAYS, bring_pages
from pages.widgets.contender_form import choose_contenders
from pages.widgets.progress import ends_soon, show_job
from pages.widgets.run_choice import choose_suite
from sixway.extractors import default_contenders
from sixway.inputs import read_predictions
from sixway.runs.jobs import Job, find_job, start_job
from sixway.runs.requests import Request
from sixway.runtimes import Limits, shared_pool
from sixway.runtimes.tasks import DEFAULT_SECONDS
from sixway.store import open_store
from sixway.store.runs import Settings, get_run
from sixway.suites.mirrors import ensure_built_in

STORED = "A stored suite"

store = open_store()
st.title("New run", anchor=False)
st.markdown(
    "Compare the extractors on your own pages. Nothing in a page runs, and nothing is fetched."
)
if job := find_job(st.session_state.get("submitting")):
    if not job.done:
        show_job(job)
        st.stop()
    del st.session_state["submitting"]
    if show_job(job):
        if get_run(store, job.result).pages == 1:
            go("page", run=job.result, view="Units")
        go("headline", run=job.result)
if not st.session_state.setdefault("warmed", False):  # They start while the reader picks files.
    st.session_state["warmed"] = True
    for contender in default_contenders():
        shared_pool().warm(contender)

way = choose_view("Pages", [*WAYS, STORED], "from")
suite = brought = None
if way == STORED:
    ensure_built_in(store)
    suite = choose_suite(store)
else:
    brought = bring_pages(way)
contenders = choose_contenders()

with st.expander("More options"):
    name = st.text_input("Name", placeholder="Named after the pages")
    files = st.file_uploader(
        "Another tool's output, to score as a contender",
        type="json",
        accept_multiple_files=True,
        help='JSON in the form {"FILE NAME": "text"}, or as Zyte\'s benchmark writes it.',
    )
    repeat = st.toggle("Call three times and compare the texts", bool(suite and suite.built_in))
    retry = st.toggle("Try stored errors and timeouts again")
    seconds = st.number_input(
        "Seconds allowed for one call", 1.0, 600.0, DEFAULT_SECONDS, 5.0, "%g", width=240
    )

if st.button(
    "Start the run", type="primary", disabled=not (suite or brought or way == "Paste HTML")
):
    if not (suite or brought):
        st.warning("Paste a page's HTML first.")
        st.stop()
    request = Request(
        contenders,
        Settings(3 if repeat else 1, Limits(seconds), retry),
        [read_predictions(file.name, file) for file in files or ()],
        name.strip() or None,
    )

    def submit(job: Job) -> str:
        if brought:
            return request.start_on_new_pages(store, brought.name, brought.items(), job.report)
        assert suite
        return request.start(store, suite.id)

    started = start_job("Reading the pages", submit)
    st.session_state["submitting"] = started.key
    ends_soon(lambda: started.done)
    st.rerun()
