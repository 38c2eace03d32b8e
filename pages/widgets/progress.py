"""Start work in the background from a screen, and show it while it goes on."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from pages.widgets.actions import Done, Outcome, Subject, about_run, action, as_done, conclude
from pages.widgets.address import asked_for, forget
from pages.widgets.display import problem, show_blocks
from sixway.phrases import fraction
from sixway.progress import Progress, with_ranking
from sixway.runs.execution import resume, resume_abandoned, stop_and_keep
from sixway.runs.jobs import Job, find_job, start_job
from sixway.runs.lease import progress_of
from sixway.store import Store
from sixway.store.runs import CANCELLED, UNDER_WAY, StoredRun, cancel_run, find_run, get_run
from sixway.views.markdown import markdown_text
from sixway.views.progress import provisional_blocks

_POLL_SECONDS = 0.5
_KEEP_HELP = "Finish the run now, as a sample: on the pages that every extractor has done."
_AWAITED = "jobs awaited"
# Small work is over sooner than a progress bar could be drawn and taken away.
PATIENCE_SECONDS = 1.0


def job_button(
    label: str,
    about: Subject,
    name: str,
    title: str,
    work: Callable[[Progress], Outcome],
    job_key: str | None = None,
    **look: Any,
) -> None:
    """Show a long action. `follow_job(name)` shows it, and tells its outcome.

    The job is in the address, so that a reload finds it again. Tabs that give the same `job_key`
    while it is going follow one job.
    """

    def start() -> Done:
        job = start_job(title, work, job_key)
        job.wait(PATIENCE_SECONDS)
        return Done(choices={f"{name}_job": job.key})

    job = find_job(asked_for(f"{name}_job"))
    if going := job is not None and not job.done:
        st.session_state[f"{name} held"] = True
    action(label, about, start, disabled=look.pop("disabled", False) or going, **look)


def follow_job(name: str) -> bool:
    """Show the job that `job_button` started, and say whether it is still going."""
    key = f"{name}_job"
    job = find_job(asked_for(key))
    # If it has ended since its button was drawn, the bar draws the screen again, which frees that.
    held = st.session_state.pop(f"{name} held", False)
    if job and (held or not job.done):
        _show_going(job)
        return True
    if job and show_job(job):
        done = as_done(job.result)
        conclude(replace(done, choices={**done.choices, key: None}))
    if job is None and st.query_params.get(key):
        st.info("Sixway was restarted during this work. Start it again: what was done is kept.")
    forget(key, in_address=False)  # A failure is shown until the reader leaves, or starts again.
    return False


def wait_for(key: str, title: str, work: Callable[[Progress], Any]) -> Any:
    """Return the work's result. Until there is one, the screen ends here with its progress."""
    waiting = st.session_state.setdefault(_AWAITED, set())
    if key not in waiting or (job := find_job(key)) is None:
        (job := start_job(title, work, key)).wait(PATIENCE_SECONDS)
        waiting.add(key)
    if not show_job(job):
        if job.done and st.button("Try again", key=f"again {key}"):
            waiting.discard(key)
            st.rerun()
        st.stop()
    waiting.discard(key)
    return job.result


def is_awaited(key: str) -> bool:
    """Say whether this session is waiting for the job with this key."""
    return key in st.session_state.get(_AWAITED, ())


def show_job(job: Job) -> bool:
    """Show a job's progress or its failure, and say whether it has ended well."""
    if not job.done:
        _show_going(job)
        return False
    if job.error:
        problem(job.error)
    elif job.cancelled:
        st.info(f"{markdown_text(job.title)}: cancelled.")
    return not (job.error or job.cancelled)


def _show_going(job: Job) -> None:
    def look() -> tuple[str, float | None] | None:
        doing = "cancelling…" if job.cancelled else job.message
        text = f"{job.title}: {doing}" if doing else f"{job.title}…"
        text = with_ranking(text, getattr(doing, "provisional", None))
        return None if job.done else (text, job.fraction)

    _show_bar(look, "Cancel", Subject(f"job {id(job)}", f"“{job.title}”"), job.cancel)


def show_unfinished(store: Store, run: StoredRun) -> None:
    """Show a run's progress, or why it stopped and the way to go on."""
    about = about_run(store, run)

    def look() -> tuple[str, float] | None:
        resume_abandoned(store)
        now = find_run(store, run.id)
        return progress_of(now) if now and now.status in UNDER_WAY else None

    def cancel() -> str:
        if cancel_run(store, run.id):
            return f"Cancelled {about.name}. What it has extracted is kept."
        return f"Nothing was changed: {about.name} was not running."

    def go_on() -> str:
        if resume(store, get_run(store, run.id)):
            return f"Resumed {about.name}."
        return f"Nothing was changed: {about.name} has been resumed already."

    def keep() -> str:
        if stop_and_keep(store, run.id):
            return f"Stopping {about.name}. It will end on the pages that are done."
        return f"Nothing was changed: {about.name} has finished."

    if run.status in UNDER_WAY:
        _show_bar(look, "Cancel run", about, cancel, keep)
        st.caption("The run goes on if you close this tab.")
        return
    if run.status == CANCELLED:
        st.info(f"This run was cancelled after {fraction(run.done, run.total)} extractions.")
    else:
        problem(f"This run failed. {run.problem}")
    with st.container(horizontal=True):
        action("Resume", about, go_on, type="primary", help="Finished extractions are kept.")
        if run.provisional:
            action("Keep what is done", about, keep, help=_KEEP_HELP)


@st.fragment(run_every=_POLL_SECONDS)
def _show_bar(
    look: Callable[[], tuple[str, float | None] | None],
    label: str,
    about: Subject,
    cancel: Callable[[], Outcome],
    keep: Callable[[], Outcome] | None = None,
) -> None:
    """Show the one progress bar. `look` gives None once the work is over."""
    if (now := look()) is None:
        st.rerun()
    st.progress(max(0.0, min(now[1] or 0.0, 1.0)), markdown_text(now[0]))
    ranking = getattr(now[0], "provisional", None)
    with st.container(horizontal=True):
        action(label, about, cancel)
        if keep:
            action("Stop and keep", about, keep, help=_KEEP_HELP, disabled=not ranking)
    if ranking:
        with st.container(width=520):
            show_blocks(provisional_blocks(ranking), "provisional")
