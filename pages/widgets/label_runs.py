"""Label works on a run. These start the run that a suite still needs before it can be labelled."""

from collections.abc import Collection
from dataclasses import replace

import streamlit as st

from pages.widgets.actions import Done, action
from pages.widgets.display import say
from pages.widgets.progress import follow_job
from pages.widgets.subjects import about_suite
from pages.widgets.suite_copy import copy_button
from sixway.extractors import default_contenders
from sixway.phrases import counted, listed
from sixway.runs.requests import Request
from sixway.runs.results import Results
from sixway.store import Store
from sixway.store.runs import Settings
from sixway.store.suites import Suite, find_entry

_NAMED = 3


def offer_copy(store: Store, suite: Suite, results: Results) -> None:
    def run(copy: Suite) -> dict[str, str | None]:
        return {"run": _request(results, Settings()).start(store, copy.id), "page": None}

    st.info("A built-in suite's labels cannot be changed. Bring your own pages, or label a copy.")
    copy_button(store, suite, "Make a copy to label", run, type="primary")
    follow_job("copy")


def offer_new_run(store: Store, suite: Suite, results: Results, in_suite: Collection[int]) -> None:
    """Says so where the suite's pages are no longer the run's."""
    in_run, about = {page.entry_id for page in results.pages}, about_suite(store, suite)
    added, left = sorted(set(in_suite) - in_run), len(in_run.difference(in_suite))
    said = []
    if added:
        names = [entry.name for number in added[:_NAMED] if (entry := find_entry(store, number))]
        names += [f"{len(added) - _NAMED:,} more"] * (len(added) > _NAMED)
        said.append(
            f"The suite has gained {counted(len(added), 'page')} since this run: {listed(names)}. "
            "A page can be labelled once it has been run."
        )
    if left:
        said.append(f"These scores include {counted(left, 'page')} that the suite no longer has.")
    if not said:
        return

    def run() -> Done:
        settings = replace(results.run.options, retry_failed=False)
        run_id = _request(results, settings).start(store, suite.id)
        return Done(f"Started a run on {about.name}.", choices={"run": run_id, "page": None})

    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        say(" ".join(said))
        if in_suite:
            help = "Stored outputs are used again, and every label is kept."
            action("Run the suite as it is now", about, run, key=results.run.id, help=help)


def _request(results: Results, settings: Settings) -> Request:
    """Ready-made output has nothing for other pages, so only the extractors here go on."""
    contenders = [c for each in results.contenders if (c := each.contender) and not c.is_absent]
    return Request(contenders or default_contenders(), settings)
