"""Share: a link, a file or a Markdown table, for people outside the team."""

import secrets
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from pages.server.identity import current_name
from pages.server.settings import root_url
from pages.widgets.actions import Subject, about_run, action, ask_first
from pages.widgets.display import caption, component, one_screenful, say
from pages.widgets.run_choice import titled_results
from pages.widgets.verdict import ask_priorities
from sixway.analysis.cost.footprints import latest_footprints
from sixway.analysis.cost.speed import latest_timing
from sixway.analysis.sweeps import list_sweeps
from sixway.analysis.verdict import Priorities
from sixway.phrases import counted
from sixway.runs.results import Results
from sixway.store import Store, open_store
from sixway.store.sharing import MAX_NOTE, Share, find_share, list_shares, revoke_share
from sixway.store.suites import MAX_NAME
from sixway.team.links import create_share
from sixway.team.local import is_loopback
from sixway.team.sign_ins import token_hash
from sixway.views.document import FIGURES, NAMES, REVEALS, TEXT
from sixway.views.exports import markdown_chunks
from sixway.views.history import when
from sixway.views.report import PAGES_IN_A_FILE, Contents, default_title, report_file

_DAYS = {"No expiry": None, **{f"Expires in {counted(n, 'day')}": n for n in (1, 7, 30, 90)}}
_EXPLAINED = {
    FIGURES: "Pages are only numbered. Their types and shape tags appear as groups.",
    NAMES: "A page is named by its file, its address or its title.",
    TEXT: "The reader can open every page's text and each extractor's output. A file "
    f"holds those of the {PAGES_IN_A_FILE} hardest pages.",
}


def choose_contents(store: Store, results: Results, priorities: Priorities) -> Contents:
    """Show the form, and return what it says.

    Each run keeps its own choices, so one run's page text is not carried to the next.
    """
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
            persist_state="session",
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
            persist_state="session",
        )
        measured = bool(latest_timing(store) or latest_footprints(store))
        label = "Speed, memory and size"
        if not measured:
            label += " (not measured yet)"
        key = f"cost {run_id} {measured}"
        cost = st.checkbox(label, measured, key, disabled=not measured, persist_state="session")
    return Contents(title, note, current_name(), reveals, cost, tuple(chosen), priorities)


def choose_expiry(run_id: str) -> int | None:
    """Return the days for which a link is to work. None is for ever."""
    chosen = st.selectbox(
        "Expiry",
        list(_DAYS),
        label_visibility="collapsed",
        width=200,
        key=f"expiry {run_id}",
        persist_state="session",
    )
    return _DAYS[chosen]


def show_new_link(store: Store, token: str, matches_form: bool) -> None:
    """Show the link that was just made, but never under a form that says something else."""
    share = find_share(store, token_hash(token))
    if share is None or share.state != "active":
        return
    shows = f"It shows {REVEALS[share.reveals].lower()}, and works {_lifetime(share)}."
    if not matches_form:
        st.info(
            f"Your last link was made with other choices. {shows} "
            "Create a link for these choices, and revoke the last one below if it is wrong."
        )
        return
    url = f"{root_url()}shared?link={token}"
    with st.container(border=True, key="new-link"):
        st.markdown(
            f"**Copy this link now.** {shows} Sixway cannot show it again, but can make another."
        )
        st.code(url, language=None, wrap_lines=True)
        if is_loopback(urlsplit(url).hostname):
            st.caption(
                "This address works only on this machine. For anyone else, download the file, or "
                "host Sixway as docs/hosting.md describes."
            )
        st.link_button("Open the link", url, icon=":material/open_in_new:")


def _lifetime(share: Share) -> str:
    return f"until {when(share.expires)}" if share.expires else "until it is revoked"


def show_links(store: Store, run_id: str) -> None:
    """List the team's links, each with a way to revoke it."""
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
        f"made {when(share.created)}" + (f" by {share.author}" if share.author else ""),
        f"until {when(share.expires)}" if share.expires else "no expiry",
    ]
    return " · ".join(facts)


def download_action(
    label: str, about: Subject, make: Callable[[], str], name: str, mime: str, **look: Any
) -> None:
    """Show a button that downloads a file which is made from what the reader has typed.

    Streamlit's own button fetches the file of the last finished script run, which knows nothing of
    what was typed just before the click. Here the click is an action, and the file follows it.
    """
    waiting: list[dict[str, str]] = st.session_state.setdefault(f"files of {about.id}", [])

    def prepare() -> None:
        waiting.append({"id": secrets.token_hex(8), "name": name, "mime": mime, "text": make()})

    action(label, about, prepare, **look)
    for file in list(waiting):

        def saved(file: dict[str, str] = file) -> None:
            waiting[:] = [other for other in waiting if other is not file]

        component("saver")(key=f"file {file['id']}", data=file, on_saved_change=saved, width=1)


def main() -> None:
    """Draw the screen."""
    store = open_store()
    results = titled_results(store, "Share")
    run_id = results.run.id
    st.markdown(
        "The reader gets a one-page summary with the pick for these priorities, and the figures "
        "behind it, frozen as they are now. They need no sign-in, and see no other run and none of "
        "your team's notes."
    )
    contents = choose_contents(store, results, ask_priorities())

    about = about_run(store, results.run)
    # For each run, the token of its latest link and the choices that made it.
    new_links: dict[str, tuple[str, tuple[Contents, int | None]]]
    new_links = st.session_state.setdefault("new links", {})
    with st.container(horizontal=True, vertical_alignment="center"):
        creating = st.container(width="content")
        days = choose_expiry(run_id)
        download_action(
            "Download as one HTML file",
            about,
            lambda: report_file(store, results, contents),
            f"sixway-{run_id}.html",
            "text/html",
            icon=":material/download:",
        )

    def create() -> str:
        new_links[run_id] = create_share(store, run_id, contents, days), (contents, days)
        return f"Made a link to {about.name}."

    with creating:
        action("Create a link", about, create, type="primary", icon=":material/link:")

    if run_id in new_links:
        token, made_with = new_links[run_id]
        show_new_link(store, token, matches_form=made_with == (contents, days))

    with st.expander("Markdown table for a pull request"):
        st.code("".join(markdown_chunks(store, results, contents.priorities)), language=None)
    show_links(store, run_id)


main()
