"""Experiments: the study's experiments, repeated on the extractors that are installed."""

import streamlit as st

from pages.widgets.address import asked_for, remember
from pages.widgets.display import caption, say
from pages.widgets.setting_up import is_busy, just_finished, launch
from pages.widgets.sweep_view import show_sweep
from sixway.analysis.sweeps import load_findings
from sixway.analysis.sweeps.experiments import (
    EXPERIMENTS,
    Experiment,
    latest_results,
    run_experiment,
)
from sixway.extractors import EXTRACTORS
from sixway.phrases import counted, listed
from sixway.store import open_store
from sixway.views.history import when

store = open_store()


def start(experiment: Experiment) -> None:
    remember("experiment", experiment.name)
    launch(
        "experiment", experiment.title, lambda job: run_experiment(store, experiment, job.report)
    )


st.title("Experiments", anchor=False)
st.caption(
    "Each builds its own pages, runs the real extractor, and works out its finding from the "
    "result. Click one to run it."
)
chosen = EXPERIMENTS.get(asked_for("experiment") or "")
for number, experiment in enumerate(EXPERIMENTS.values()):
    if number % 3 == 0:
        columns = st.columns(3)
    with columns[number % 3].container(border=True, height="stretch", gap="xsmall"):
        if st.button(
            experiment.title,
            type="primary" if experiment is chosen else "secondary",
            width="stretch",
            disabled=is_busy("experiment"),
        ):
            start(experiment)
        caption(experiment.question)

just_finished("experiment")
if chosen is None or is_busy("experiment"):
    st.stop()
remember("experiment", chosen.name)
st.subheader(chosen.title, anchor=False)
if (result := latest_results(store).get(chosen.name)) is None:
    say("This experiment has not been run in this store yet. Click it above.")
    st.stop()
versions = load_findings(store, result.id).facts["versions"]
who = listed([f"{EXTRACTORS[name].title} {version}" for name, version in versions.items()])
caption(f"{who}, on {counted(result.pages, 'built page')}, {when(result.created)}.")
show_sweep(store, result.id)
