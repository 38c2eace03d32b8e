"""The study's experiments, repeated on the extractors that are installed."""

from functools import partial

import streamlit as st

from pages.widgets.actions import NEW, Done
from pages.widgets.address import asked_for, remember, require
from pages.widgets.display import caption, say
from pages.widgets.progress import follow_job, job_button
from pages.widgets.sweep_view import show_sweep
from sixway.analysis.sweeps.experiments import (
    EXPERIMENTS,
    Experiment,
    latest_results,
    run_experiment,
)
from sixway.progress import Progress
from sixway.store import Store

_ACROSS = 3


def show_experiments(store: Store) -> None:
    caption(
        "The study's experiments. Each builds its own pages, runs the real extractor, and works "
        "out its finding from the result. Click one to run it."
    )
    chosen = EXPERIMENTS.get(asked_for("experiment") or "")
    for number, experiment in enumerate(EXPERIMENTS.values()):
        if number % _ACROSS == 0:
            columns = st.columns(_ACROSS)
        with columns[number % _ACROSS].container(border=True, height="stretch", gap="xsmall"):
            job_button(
                experiment.title,
                NEW,
                "experiment",
                experiment.title,
                partial(_run, store, experiment),
                job_key=f"experiment-{experiment.name}",
                type="primary" if experiment is chosen else "secondary",
                width="stretch",
            )
            caption(experiment.question)
    if follow_job("experiment"):
        return
    require("experiment", EXPERIMENTS)
    if chosen is None:
        return
    remember("experiment", chosen.name)
    if result := latest_results(store).get(chosen.name):
        show_sweep(store, result.id)
    else:
        say(f"“{chosen.title}” has not been run in this store yet. Click it above.")


def _run(store: Store, experiment: Experiment, progress: Progress) -> Done:
    run_experiment(store, experiment, progress)
    return Done(choices={"experiment": experiment.name, "point": None})
