"""New run: choose pages, extractors and parameters."""

import streamlit as st

from pages.widgets.actions import NEW, Done, about_run, about_suite
from pages.widgets.adding_pages import TYPED, WAYS, ToFetch, bring_pages
from pages.widgets.address import choose_view
from pages.widgets.contender_form import choose_contenders
from pages.widgets.progress import follow_job, job_button
from pages.widgets.run_choice import choose_suite
from sixway.errors import UserError
from sixway.extractors import default_contenders
from sixway.inputs import read_predictions
from sixway.progress import Progress
from sixway.runs.failures import RETRY_LABEL
from sixway.runs.requests import Request
from sixway.runtimes import Limits, shared_pool
from sixway.runtimes.tasks import DEFAULT_SECONDS
from sixway.store import open_store
from sixway.store.runs import Settings, get_run
from sixway.suites.importing import ensure_built_in

STORED = "A stored suite"


def main() -> None:
    """Draw the screen."""
    store = open_store()
    st.title("New run", anchor=False)
    st.markdown("Compare the extractors on your own pages. Nothing in a page is run or loaded.")
    if not st.session_state.setdefault("warmed", False):  # They start while the reader picks files.
        st.session_state["warmed"] = True
        for contender in default_contenders():
            shared_pool().warm(contender)

    # screens.css folds this away while the pages are read, so that the first ranking is in view.
    with st.container(key="sw-new-run"):
        way = choose_view("Pages", [*WAYS, STORED], "from")
        suite = brought = None
        if way == STORED:
            ensure_built_in(store)
            suite = choose_suite(store)
        else:
            brought = bring_pages(way)
        contenders = choose_contenders()
        until_settled = st.toggle(
            "End the run once the pick is settled",
            help="Pages are taken at random, and a few hundred are often enough. The run is then a "
            "sample, and its suite keeps all the pages.",
        )

        with st.expander("More options"):
            name = st.text_input("Name", placeholder="Named after the pages")
            files = st.file_uploader(
                "Another tool's output, to score as a contender",
                type="json",
                accept_multiple_files=True,
                help='JSON in the form {"FILE NAME": "text"}, or as Zyte\'s benchmark writes it.',
            )
            repeat = st.toggle(
                "Call three times and compare the texts", bool(suite and suite.built_in)
            )
            retry = st.toggle(RETRY_LABEL)
            seconds = st.number_input(
                "Seconds allowed for one call", 1.0, 600.0, DEFAULT_SECONDS, 5.0, "%g", width=240
            )

    def start(progress: Progress) -> Done:
        request = Request(
            contenders,
            Settings(3 if repeat else 1, Limits(seconds), retry, until_settled),
            [read_predictions(file.name, file) for file in files or ()],
            name.strip() or None,
        )
        if suite:
            run_id = request.start(store, suite.id, progress=progress)
        elif isinstance(brought, ToFetch):
            run_id = request.start_on_addresses(store, brought.sources(), progress)
        elif brought:
            run_id = request.start_on_new_pages(store, brought.name, brought.items(), progress)
        else:
            raise UserError("Paste a page's HTML first.")
        run = get_run(store, run_id)
        said = f"Started {about_run(store, run).name}."
        return Done(said, "page" if run.pages == 1 else "headline", {"run": run.id, "view": None})

    about = about_suite(store, suite) if suite else NEW
    ready = bool(suite or brought or way in TYPED)
    job_button(
        "Start the run",
        about,
        "start",
        "Reading the pages",
        start,
        type="primary",
        disabled=not ready,
    )
    with st.container(key="sw-starting"):
        follow_job("start")


main()
