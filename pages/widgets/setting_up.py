"""What the screens that start their own work share: choosing what to run, and waiting for it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.widgets.address import asked_for, choose, forget, remember
from pages.widgets.contender_form import contender_input
from pages.widgets.progress import ends_soon, show_job
from pages.widgets.run_choice import choose_suite, visible_suites
from sixway.extractors import EXTRACTORS, Contender
from sixway.runs.jobs import Job, find_job, start_job
from sixway.store import Store
from sixway.store.suites import Suite
from sixway.suites.mirrors import built_in_suite


def suite_input(store: Store) -> Suite:
    if not visible_suites(store):
        built_in_suite(store, "study")
    suite = choose_suite(store, "Pages")
    assert suite
    return suite


def extractor_input(default: str) -> str:
    return choose(
        "Extractor", list(EXTRACTORS), "extractor", lambda n: EXTRACTORS[n].title, default
    )


def base_input(name: str, screen: str) -> Contender:
    if st.toggle("Start from another version or other settings", key=f"{screen} other base"):
        return contender_input(EXTRACTORS[name], f"{screen} {name}")
    return Contender.of(name)


def launch(screen: str, title: str, work: Callable[[Job], Any]) -> None:
    """The job is in the address, so that a reload finds it again."""
    job = start_job(title, work)
    remember(f"{screen}_job", job.key)
    ends_soon(lambda: job.done)
    st.rerun()


def is_busy(screen: str) -> bool:
    job = find_job(asked_for(f"{screen}_job"))
    return job is not None and not job.done


def just_finished(screen: str) -> Any:
    """Shows the screen's job until it ends, and returns its result once."""
    job = find_job(asked_for(f"{screen}_job"))
    over = job is None or job.done
    went_well = job is not None and show_job(job) and over
    if over:
        forget(f"{screen}_job")
    elif job and job.done:
        st.rerun()
    return job.result if job and went_well else None
