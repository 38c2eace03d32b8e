"""What screens do about a run or a suite that is out of date: offer to rescore it, or update it."""

import streamlit as st

from pages.widgets.actions import Done, about_run, conclude
from pages.widgets.adding_pages import show_notices
from pages.widgets.progress import follow_job, is_awaited, job_button, wait_for
from sixway.phrases import counted
from sixway.progress import Progress
from sixway.runs.rescoring import rescore
from sixway.runs.results import load_results
from sixway.scoring.metrics import SCORER_VERSION
from sixway.store import Store
from sixway.store.results import relabelled
from sixway.store.runs import FINISHED, StoredRun, get_run, list_runs, moved_pages
from sixway.store.suites import Suite
from sixway.suites.importing import up_to_date
from sixway.suites.recutting import is_behind, left_behind

_HELP = "Makes a new run from the stored texts. This run stays as it is."


def rescore_button(store: Store, run: StoredRun, label: str, screen: str = "headline") -> None:
    """Show the button that makes a new run from this one's texts and today's labels."""

    def work(progress: Progress) -> Done:
        made = get_run(store, rescore(store, run, progress))
        return Done(
            f"The scores are saved as {about_run(store, made).name}.", screen, {"run": made.id}
        )

    name, about = f"rescoring_{run.id}", about_run(store, run)
    job_button(label, about, name, "Rescoring", work, type="primary", help=_HELP)
    follow_job(name)


def offer_rescoring(store: Store, run: StoredRun, screen: str) -> None:
    """Offer to rescore a run, if the labels or the scorer have changed since it was made."""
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


def require_todays_suite(store: Store, suite: Suite) -> None:
    """Hold the screen until what an earlier Sixway stored of this suite is up to date."""
    key = f"upgrading {suite.id}"
    if is_behind(store, suite.id) or is_awaited(key):
        told = wait_for(key, "Updating the suite", lambda tell: up_to_date(store, suite.id, tell))
        st.session_state[key] = [notice for notice in told if notice.kind == "changed"]
    notices = [*st.session_state.get(key, ()), *left_behind(store, suite.id)]
    show_notices([vars(notice) for notice in notices], just_now=True)


def require_todays_run(store: Store, run: StoredRun) -> None:
    """Go on to a rescoring of this run, if the suite's pages are cut into other blocks now."""
    if not moved_pages(store, run.id):
        return
    made = next(iter(list_runs(store, status=FINISHED, rescored_from=run.id)), None)
    made = made or get_run(
        store,
        wait_for(
            f"rescoring {run.id}",
            "Scoring this run's texts on today's blocks",
            lambda progress: rescore(store, run, progress),
        ),
    )
    said = (
        "The pages are cut into other blocks now, so you are labelling "
        f"{about_run(store, made).name}. The earlier run stays as it is."
    )
    same_places = made.pages == run.pages
    conclude(Done(said, choices={"run": made.id} | ({} if same_places else {"page": None})))
