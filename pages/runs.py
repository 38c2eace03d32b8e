"""Runs: the history, with renaming, deleting and downloads."""

import streamlit as st

from pages.widgets.actions import Done, EndOfScreen, about_run, ask_first, ask_for_text
from pages.widgets.address import choose, link, remember, require
from pages.widgets.display import caption, one_screenful, pick_from_table
from pages.widgets.progress import show_unfinished
from pages.widgets.run_choice import describe_run
from pages.widgets.verdict import download_menu
from sixway.runtimes.machine import machine_line
from sixway.store import Store, open_store
from sixway.store.runs import (
    FINISHED,
    StoredRun,
    belongings_of,
    delete_run,
    get_run,
    list_runs,
    rename_run,
)
from sixway.views.history import history_table, what_goes_with


def show_actions(store: Store, run: StoredRun) -> None:
    """Show the buttons that open, download, rename and delete a run."""
    about = about_run(store, run)

    def rename(name: str) -> str:
        rename_run(store, run.id, name)
        return f"Renamed {about.name} to “{get_run(store, run.id).name}”."

    def delete() -> Done:
        delete_run(store, run.id)
        return Done(f"Deleted {about.name}.", choices={"run": None})

    with st.container(horizontal=True, vertical_alignment="center"):
        if run.status == FINISHED:
            link("headline", "Open", "leaderboard", run=run.id)
            download_menu(store, run.id)
        ask_for_text(
            "Rename", "New name", "Save the name", about, rename, run.name, icon=":material/edit:"
        )
        goes = what_goes_with(belongings_of(store, run.id))
        ask_first("Delete", "Delete this run", about, goes, delete, icon=":material/delete:")


def main() -> None:
    """Draw the screen."""
    store = open_store()
    st.title("Runs", anchor=False)
    runs = {run.id: run for run in list_runs(store)}
    if not runs:
        require("run", runs)
        st.info("There are no runs yet.")
        link("new_run", "Start one", "add_circle")
        raise EndOfScreen

    with st.container(border=True):
        run = runs[choose("Run", list(runs), "run", lambda run_id: describe_run(runs[run_id]))]
        if run.status != FINISHED:
            show_unfinished(store, run)
        show_actions(store, run)
        caption(machine_line(run.machine))

    shown = one_screenful(list(runs.values()), 25, "part", "runs")
    if picked := pick_from_table(history_table(shown), "history"):
        remember("run", picked)
        st.rerun()


main()
