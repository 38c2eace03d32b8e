"""The parts of the verdict that need a screen."""

import streamlit as st

from pages.widgets.display import caption, say
from pages.widgets.document import show_blocks
from pages.widgets.priorities import current_priorities
from pages.widgets.progress import follow_job, job_button
from pages.widgets.subjects import about_run
from sixway.analysis.verdict import Verdict, decide
from sixway.analysis.weak_spots import queue_shapes
from sixway.progress import Progress
from sixway.runs.execution import execute
from sixway.runs.results import Results
from sixway.store import Store
from sixway.views import estimates
from sixway.views.markup import markdown_text
from sixway.views.reveal import TEAM
from sixway.views.verdict import answer, brief_ranking, how_sure
from sixway.views.weak_spots import WeakSpots, weak_spot_blocks


def show_standing(store: Store, results: Results) -> None:
    """The verdict for a narrow column, beside the labels that change it."""
    verdict = decide(store, results, current_priorities())
    st.markdown("**With today's labels**")
    say(answer(verdict, TEAM))
    if verdict.results.has("score"):
        show_blocks([brief_ranking(verdict)], "standing")
    if verdict.standing.estimated:
        show = st.success if verdict.belief and verdict.belief.settled else st.caption
        show(markdown_text(estimates.status(verdict, TEAM)))
    caption(how_sure(verdict))


def show_weak_spots(store: Store, verdict: Verdict) -> None:
    assert verdict.pick
    found, pick = WeakSpots.of(store, verdict), verdict.pick.contender.contender
    show_blocks(weak_spot_blocks(verdict, found), "weak")
    if pick is None or pick.is_absent or found.on_shapes:
        return

    def work(progress: Progress) -> str:
        execute(store, queue_shapes(store, pick), progress=progress)
        return "The shapes suite has been run."

    said = "It has not been run on the built-in shapes: small pages known to break extractors."
    caption(said)
    about = about_run(store, verdict.results.run)
    job_button("Run the shapes suite", about, "shapes", "Running the shapes suite", work)
    follow_job("shapes")
