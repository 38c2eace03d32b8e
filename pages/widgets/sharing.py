"""Choose what to share, and look after the links that have been made."""

import streamlit as st

from pages.server.identity import current_name
from pages.widgets.actions import Subject, ask_first
from pages.widgets.display import caption, one_screenful, say
from sixway.analysis.cost.footprints import latest_footprints
from sixway.analysis.cost.timings import latest_timing
from sixway.analysis.priorities import Priorities
from sixway.analysis.sweeps import list_sweeps
from sixway.runs.results import Results
from sixway.store import Store
from sixway.store.notes import MAX_NOTE
from sixway.store.shares import Share, find_share, list_shares, revoke_share
from sixway.store.suites import MAX_NAME
from sixway.views.history import when
from sixway.views.report import PAGES_IN_A_FILE, Contents, default_title
from sixway.views.reveal import FIGURES, NAMES, REVEALS, TEXT

_EXPLAINED = {
    FIGURES: "Pages are only numbered. Their types and shape tags appear as groups.",
    NAMES: "A name is a file's name, and often gives away an address or a headline.",
    TEXT: "The reader can open every page's text and each extractor's output. A file "
    f"holds those of the {PAGES_IN_A_FILE} hardest pages.",
}


def choose_contents(store: Store, results: Results, priorities: Priorities) -> Contents:
    """Each run starts from the defaults, so that one run's page text is not carried to the next."""
    run_id = results.run.id
    left, right = st.columns(2, gap="large")
    with left:
        title = st.text_input(
            "Title",
            max_chars=MAX_NAME,
            placeholder=default_title(results),
            key=f"title {run_id}",
            persist_state="session",
        )
        note = st.text_area(
            "Note to the reader",
            max_chars=MAX_NOTE,
            placeholder="What you propose, and what you need from them",
            height=150,
            key=f"note {run_id}",
            persist_state="session",
        )
    with right:
        reveals = st.selectbox(
            "What to show of the pages",
            list(REVEALS),
            format_func=REVEALS.__getitem__,
            key=f"reveals {run_id}",
        )
        public = results.run.built_in and reveals != TEXT
        st.caption("Built-in pages are always named." if public else _EXPLAINED[reveals])
        sweeps = {s.id: f"{s.title} · {s.suite_name} · {s.id}" for s in list_sweeps(store)}
        chosen = st.multiselect(
            "Sweeps and experiments",
            list(sweeps),
            format_func=sweeps.__getitem__,
            placeholder="None" if sweeps else "None has been run yet",
            key=f"sweeps {run_id}",
        )
        measured = bool(latest_timing(store) or latest_footprints(store))
        label = "Speed, memory and size" + " (not measured yet)" * (not measured)
        cost = st.checkbox(label, measured, disabled=not measured)
    return Contents(title, note, current_name(), reveals, cost, tuple(chosen), priorities)


def show_links(store: Store, run_id: str) -> None:
    if not (shares := list_shares(store)):
        return
    st.subheader("The team's links", anchor=False)
    shares.sort(key=lambda share: (share.state != "active", share.run_id != run_id))
    for share in one_screenful(shares, 10, "part", "links"):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                say(share.title)
                caption(_facts(share, run_id))
            if share.state != "active":
                st.badge(share.state.capitalize(), color="gray")
            else:
                _offer_revoking(store, share)


def _offer_revoking(store: Store, share: Share) -> None:
    def works() -> bool:
        found = find_share(store, share.token_hash)
        return found is not None and found.state == "active"

    def revoke() -> str:
        revoke_share(store, share.token_hash)
        return f"Revoked {name}."

    name = f"the link “{share.title}” of {when(share.created)}"
    about = Subject(f"link {share.token_hash}", name, works)
    goes = (
        "It stops working for everyone who has it, and its frozen report is erased. The run, its "
        "other links and any file that a reader has saved stay. This cannot be undone."
    )
    ask_first("Revoke", "Revoke this link", about, goes, revoke, verb="Revoke")


def _facts(share: Share, run_id: str) -> str:
    facts = [
        "This run" if share.run_id == run_id else f"Run {share.run_id}",
        REVEALS[share.reveals].lower(),
        f"made {when(share.created)}" + f" by {share.author}" * bool(share.author),
        f"until {when(share.expires)}" if share.expires else "no expiry",
    ]
    return " · ".join(facts)
