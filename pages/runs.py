"""Runs: the history, with renaming, deleting and downloads."""

import streamlit as st

from pages.widgets.address import choose, link, remember
from pages.widgets.display import caption, one_screenful, pick_from_table
from pages.widgets.downloads import download_menu
from pages.widgets.progress import show_unfinished
from pages.widgets.run_choice import describe_run
from sixway.runtimes.machine import machine_line
from sixway.store import open_store
from sixway.store.runs import FINISHED, delete_run, list_runs, rename_run
from sixway.views.history import history_table

store = open_store()
st.title("Runs", anchor=False)
runs = {run.id: run for run in list_runs(store)}
if not runs:
    st.info("There are no runs yet.")
    link("new_run", "Start one", "add_circle")
    st.stop()

actions = st.container(border=True)
shown = one_screenful(list(runs.values()), 25, "part", "runs")
if picked := pick_from_table(history_table(shown), "history"):
    remember("run", picked)

with actions:
    run = runs[choose("Run", list(runs), "run", lambda run_id: describe_run(runs[run_id]))]
    if run.status != FINISHED:
        show_unfinished(store, run)
    with st.container(horizontal=True, vertical_alignment="center"):
        if run.status == FINISHED:
            link("headline", "Open", "leaderboard", run=run.id)
            download_menu(store, run.id)
        with st.popover("Rename", icon=":material/edit:"), st.form("rename", border=False):
            name = st.text_input("New name", run.name)
            if st.form_submit_button("Save the name"):
                rename_run(store, run.id, name)
                st.rerun()
        with st.popover("Delete", icon=":material/delete:", key=f"delete {run.id}"):
            st.markdown("This deletes the run, its notes and its share links. Its suite stays.")
            if st.button("Delete this run", type="primary"):
                delete_run(store, run.id)
                st.rerun()
    caption(machine_line(run.machine))
