"""The run and the page that a screen is about. The choice follows the reader between screens."""

import time
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets.actions import NEW, Done, EndOfScreen, action
from pages.widgets.address import asked_for, choose, link, require
from pages.widgets.progress import PATIENCE_SECONDS, show_unfinished, wait_for
from sixway.phrases import counted
from sixway.runs.execution import run_in_background
from sixway.runs.results import Results, is_inspected, load_results
from sixway.startup import queue_built_in
from sixway.store import Store
from sixway.store.runs import FINISHED, UNDER_WAY, StoredRun, find_run, get_run, list_runs
from sixway.store.suites import Suite, list_suites, page_counts
from sixway.views.history import when

EXPERIMENT_SUITES = "built-in:experiment"


def describe_run(run: StoredRun) -> str:
    """Return the line by which a run is told from others in a list."""
    status = "" if run.status == FINISHED else f" · {run.status}"
    return f"{run.name} · {counted(run.pages, 'page')} · {when(run.created)} · {run.id}{status}"


def titled_results(store: Store, title: str) -> Results:
    """Show the screen's title beside the choice of run, and return that run's results."""
    runs = {run.id: run for run in list_runs(store)}
    left, right = st.columns([2, 3], vertical_alignment="center")
    left.title(title, anchor=False)
    if not runs:
        require("run", runs)
        st.info("There are no runs yet. Start with the built-in pages, or bring your own.")
        built_in_button(store, "study", "headline")
        link("new_run", "Compare on my pages", "add_circle")
        raise EndOfScreen
    usable = (run.id for run in runs.values() if run.status in (FINISHED, *UNDER_WAY))
    with right:
        chosen = choose(
            "Run",
            list(runs),
            "run",
            lambda i: describe_run(runs[i]),
            next(usable, None),
            label_visibility="collapsed",
        )
    return finished_results(store, runs[chosen])


def finished_results(store: Store, run: StoredRun) -> Results:
    """Return a run's results, or end the screen with its progress if it has none yet."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while run.status in UNDER_WAY and run.pages <= 3 and time.monotonic() < deadline:
        time.sleep(0.02)
        run = get_run(store, run.id)
    if run.status != FINISHED:
        show_unfinished(store, run)
        raise EndOfScreen
    if not is_inspected(store, run):
        title = "Looking for damage in this earlier run's stored texts"
        return wait_for(f"inspecting {run.id}", title, partial(load_results, store, run.id))
    with st.spinner("Reading the run"):
        return load_results(store, run.id)


def built_in_button(store: Store, suite: str, screen: str, **choices: str) -> None:
    """Show the button that runs the six on a built-in suite, and then opens `screen`."""

    def start() -> Done:
        run_id = queue_built_in(store, suite)
        run_in_background(store, run_id)
        return Done(f"Started a run on the {suite} suite.", screen, {**choices, "run": run_id})

    action(f"Run the {suite} suite", NEW, start, type="primary")


def choose_page(
    results: Results,
    default: int = 0,
    names: dict[str, str] | None = None,
    label: str = "Page",
    **look: Any,
) -> int:
    """Ask for one of a run's pages, and return its place. `names` are by place."""
    names = names or {str(n): f"{n + 1}. {page.shown_name}" for n, page in enumerate(results.pages)}
    suite_id = results.run.suite_id
    if st.session_state.setdefault("suite of the page", suite_id) != suite_id:
        st.session_state["suite of the page"] = suite_id
        st.session_state.pop("last page", None)
    return int(choose(label, list(names), "page", names.__getitem__, str(default), **look))


def visible_suites(store: Store) -> list[Suite]:
    """Return the suites that screens list, which are all but those of the experiments."""
    return [s for s in list_suites(store) if not (s.origin or "").startswith(EXPERIMENT_SUITES)]


def choose_suite(store: Store, label: str = "Suite", key: str = "suite") -> Suite | None:
    """Ask for a suite. Return None if the store has none."""
    suites, sizes = {str(suite.id): suite for suite in visible_suites(store)}, page_counts(store)
    if not suites:
        require(key, suites)
        return None

    def describe(number: str) -> str:
        origin = " · built in" if suites[number].built_in else ""
        return f"{suites[number].name} · {counted(sizes.get(int(number), 0), 'page')}{origin}"

    # Start from the suite of the run that the reader is looking at, or of the latest run.
    run = find_run(store, asked_for("run") or "") or next(iter(list_runs(store)), None)
    start = str(run.suite_id) if run and str(run.suite_id) in suites else None
    return suites[choose(label, list(suites), key, describe, start)]
