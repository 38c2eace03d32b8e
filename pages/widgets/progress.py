"""Show work that is going on in the background."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from pages.widgets.actions import Done, Outcome, Subject, action, as_done, conclude
from pages.widgets.address import asked_for, forget
from pages.widgets.display import problem
from sixway.phrases import fraction
from sixway.progress import Progress
from sixway.runs.background import resume_abandoned, run_in_background
from sixway.runs.jobs import Job, find_job, start_job
from sixway.store import Store
from sixway.store.runs import CANCELLED, UNDER_WAY, Run, cancel_run, find_run, progress_text
from sixway.views.markup import markdown_text

_POLL_SECONDS = 0.5
# Small work is over sooner than a progress bar could be drawn and taken away.
_PATIENCE_SECONDS = 1.0


def ends_soon(is_over: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not is_over():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def job_button(
    label: str,
    about: Subject,
    name: str,
    title: str,
    work: Callable[[Progress], Outcome],
    **look: Any,
) -> None:
    """An action that takes long. `follow_job(name)` shows it, and tells its outcome.

    The job is in the address, so that a reload finds it again.
    """

    def start() -> Done:
        job = start_job(title, work)
        ends_soon(lambda: job.done)
        return Done(choices={f"{name}_job": job.key})

    job = find_job(asked_for(f"{name}_job"))
    disabled = look.pop("disabled", False) or (job is not None and not job.done)
    action(label, about, start, disabled=disabled, **look)


def follow_job(name: str) -> bool:
    """True while the job that `job_button` started is going."""
    key = f"{name}_job"
    job = find_job(asked_for(key))
    if job and not job.done:
        _job_progress(job, True)
        return True
    if job and show_job(job):
        done = as_done(job.result)
        conclude(replace(done, choices={**done.choices, key: None}))
    if job is None and st.query_params.get(key):
        st.info("Sixway was restarted during this work. Start it again: what was done is kept.")
    forget(key, in_address=False)  # A failure is shown until the reader leaves, or starts again.
    return False


def show_job(job: Job, cancellable: bool = True) -> bool:
    """True once it has ended well. Until then this shows progress, and reruns the screen after."""
    if not job.done:
        _job_progress(job, cancellable)
        return False
    if job.error:
        problem(job.error)
    elif job.cancelled:
        st.info(f"{markdown_text(job.title)}: cancelled.")
    return not (job.error or job.cancelled)


@st.fragment(run_every=_POLL_SECONDS)
def _job_progress(job: Job, cancellable: bool) -> None:
    if job.done:
        st.rerun()
    text = f"{job.title}: {job.message}" if job.message else f"{job.title}…"
    st.progress(min(job.fraction or 0.0, 1.0), markdown_text(text))
    if cancellable and st.button("Cancel", key=f"cancel {job.key}"):
        job.cancelled = True


def show_unfinished(store: Store, run: Run, may_act: bool = True) -> None:
    """A run's progress, or why it stopped and the way to go on."""
    if run.status in UNDER_WAY:
        _run_progress(store, run.id, may_act)
        return
    if run.status == CANCELLED:
        st.info(f"This run was cancelled after {fraction(run.done, run.total)} extractions.")
    else:
        problem(f"This run failed. {run.problem}")
    if may_act and st.button("Resume", type="primary", help="Finished extractions are kept."):
        job = run_in_background(store, run.id)
        ends_soon(lambda: job.done)
        st.rerun()


@st.fragment(run_every=_POLL_SECONDS)
def _run_progress(store: Store, run_id: str, may_act: bool) -> None:
    resume_abandoned(store)
    run = find_run(store, run_id)
    if run is None or run.status not in UNDER_WAY:
        st.rerun()
    st.progress(
        min(run.done / max(run.total, 1), 1.0), progress_text(run.done, run.total, run.rate)
    )
    st.caption("The run goes on if you close this tab.")
    if may_act and st.button("Cancel run", key=f"cancel {run_id}"):
        cancel_run(store, run_id)
        st.rerun()
