"""Offer a run's figures under today's labels."""

import streamlit as st

from pages.widgets.actions import Done
from pages.widgets.progress import follow_job, job_button
from pages.widgets.subjects import about_run
from sixway.phrases import counted
from sixway.progress import Progress
from sixway.runs.rescore import rescore
from sixway.runs.results import load_results
from sixway.scoring.metrics import SCORER_VERSION
from sixway.store import Store
from sixway.store.results import relabelled
from sixway.store.runs import Run, get_run, moved_pages

_HELP = "Makes a new run from the stored texts. This run stays as it is."


def rescore_button(store: Store, run: Run, label: str, screen: str = "headline") -> None:
    def work(progress: Progress) -> Done:
        made = get_run(store, rescore(store, run, progress))
        return Done(
            f"The scores are saved as {about_run(store, made).name}.", screen, {"run": made.id}
        )

    name, about = f"rescoring_{run.id}", about_run(store, run)
    job_button(label, about, name, "Rescoring", work, type="primary", help=_HELP)
    follow_job(name)


def offer_rescoring(store: Store, run: Run, screen: str) -> None:
    said = []
    if changed := relabelled(store, load_results(store, run.id).pages):
        said.append(f"Labels have changed on {counted(len(changed), 'page')} since this run.")
    if moved := moved_pages(store, run.id):
        said.append(f"The suite now has {counted(moved, 'page')} of this run cut in another way.")
    elif run.scorer_version != SCORER_VERSION:
        said.append("This run was scored by an earlier version of Sixway.")
    if said:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(" ".join(said))
            rescore_button(store, run, "Rescore with today's labels", screen)
