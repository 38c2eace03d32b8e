"""All that someone outside the team can see: a shared run, the sign-in, or built-in results."""

import sys
from collections.abc import Callable
from functools import wraps
from html import escape

import streamlit as st

from pages.server.identity import hold, session_locality, show_fault, tell_browser
from pages.server.settings import Locality, owner, root_url, team
from pages.widgets import display
from pages.widgets.display import caution, problem, show_blocks
from pages.widgets.run_choice import choose_page
from sixway.errors import CannotWork, UserError
from sixway.runs.lease import progress_of
from sixway.runs.results import Results, load_results
from sixway.store import open_store
from sixway.store.runs import FINISHED, UNDER_WAY, find_run
from sixway.team.sign_ins import MAX_NAME, Attempts, sign_in_by_passphrase
from sixway.views.document import (
    Report,
)
from sixway.views.markdown import markdown_text
from sixway.views.report import hardest_first, page_text

_attempts = Attempts()
_HOW_TO_ENABLE = (
    "This server is read-only, because it has no sign-in. To let your team upload pages, run and "
    "share, set `SIXWAY_PASSPHRASE` where it runs (or OIDC and `SIXWAY_MEMBERS`) and restart it. "
    "The steps are in docs/hosting.md."
)

_PAGES = "Pages"


def _discreet(screen: Callable[[], None]) -> Callable[[], None]:
    """Wrap a screen so that a fault of the store does not show the server's file names."""

    @wraps(screen)
    def showing() -> None:
        try:
            screen()
        except CannotWork as fault:
            print(f"sixway: {fault}", file=sys.stderr, flush=True)
            show_fault(fault)

    return showing


@_discreet
def shared() -> None:
    """Show the report that a share link's token opens."""
    from sixway.team.links import open_share, shared_pages

    store, token = open_store(), st.query_params.get("link", "")
    try:
        share, report = open_share(store, token)
    except CannotWork:
        raise
    except UserError as error:
        st.title("Nothing is shared here", anchor=False)
        st.info(str(error))
        return
    st.set_page_config(page_title=report.title)
    with st.container(horizontal_alignment="center"), st.container(width=1180):
        show_title(report)
        show_sections(
            report, shared_pages(store, share), f"{root_url()}_sixway/report?link={token}"
        )


@_discreet
def sign_in() -> None:
    """Show the ways to sign in."""
    configured = team()
    with st.container(horizontal_alignment="center"), st.container(width=420, key="sw-sign-in"):
        st.title("Sign in", anchor=False)
        st.markdown("Sixway compares article extractors on this team's pages.")
        for text in configured.problems:
            caution(f"For whoever runs this server: {text}")
        if configured.oidc:
            _by_oidc()
        if configured.takes_passphrase:
            _by_passphrase()
        st.caption("Were you sent a link to a result? It needs no sign-in: open the whole link.")
        tell_browser()


def _by_oidc() -> None:
    if refusal := st.session_state.get("refusal"):
        problem(refusal)
    # With [auth.NAME] sections there is a button for each; otherwise [auth] is the provider.
    auth = st.secrets["auth"]
    named = [name for name in auth if hasattr(auth[name], "keys") and "client_id" in auth[name]]
    for name in [None, *named] if "client_id" in auth else named:
        label = f"Sign in with {name.title() if name else 'your work account'}"
        if st.button(label, type="primary", width="stretch"):
            st.login(name)


def _by_passphrase() -> None:
    with st.form("passphrase"):
        name = st.text_input(
            "Your name", max_chars=MAX_NAME, placeholder="Shown beside your notes and links"
        )
        offered = st.text_input("Team passphrase", type="password", autocomplete="current-password")
        if not st.form_submit_button("Sign in", type="primary", width="stretch"):
            return
        try:
            address = st.context.ip_address
            hold(sign_in_by_passphrase(open_store(), team(), _attempts, address, offered, name))
        except CannotWork:
            raise
        except UserError as error:
            problem(str(error))
            return
    st.rerun()


@_discreet
def built_in_results() -> None:
    """Show what a server without a sign-in shows to all but its owner."""
    if session_locality() == Locality.OTHER_ACCOUNT:
        _not_the_owner()
    else:
        _built_in_results()


def _not_the_owner() -> None:
    st.set_page_config(page_title="Private · Sixway")
    with st.container(horizontal_alignment="center"), st.container(width=560):
        st.title("This dashboard is private", anchor=False)
        if owner().key:
            st.markdown(
                "If you started it, open the whole address that it printed in your terminal, "
                "which ends in `?key=…`. This browser will remember it."
            )
        else:
            st.markdown(
                "It opens only for the account that started it, and this browser runs under "
                "another. If you started it with `sudo`, start it again without."
            )
        st.markdown(
            "To have one of your own, run `sixway serve`. To let others into this one, its owner "
            "can set `SIXWAY_PASSPHRASE` and restart it."
        )


def _built_in_results() -> None:
    from sixway.team.links import public_report, public_runs

    store = open_store()
    runs = public_runs(store)
    with st.container(horizontal_alignment="center"), st.container(width=1180):
        st.info(_HOW_TO_ENABLE, icon=":material/lock:")
        if not runs:
            st.title("Sixway", anchor=False)
            st.markdown("The built-in suites have not been run here with their default settings.")
            return
        name = next(iter(runs))
        if len(runs) > 1:
            name = st.selectbox(
                "Built-in suite", list(runs), key="built-in", bind="query-params", width=240
            )
        if runs[name].status != FINISHED:
            st.title("Comparing on the built-in pages", anchor=False)
            _progress(runs[name].id)
            return
        report = public_report(store, name, runs[name].id)
        show_title(report)
        show_sections(report, load_results(store, runs[name].id))


@st.fragment(run_every=2)
def _progress(run_id: str) -> None:
    """Show how far a run is, and draw the screen again once it has ended."""
    run = find_run(open_store(), run_id)
    if run is None or run.status not in UNDER_WAY:
        st.rerun()
    text, share = progress_of(run)
    st.progress(share or 0.0, text)


def show_title(report: Report) -> None:
    """Show a report's title, byline and note."""
    st.title(markdown_text(report.title), anchor=False)
    if report.byline:
        display.caption(report.byline)
    if report.note:
        st.html(f'<p class="sw-said" dir="auto">{escape(report.note)}</p>')


def show_sections(report: Report, with_pages: Results | None, file_url: str | None = None) -> None:
    """Show one of a report's sections, with the choice of the others.

    `with_pages` is the run whose pages the reader may open, if any.
    """
    sections = {section.title: section.blocks for section in report.sections}
    titles = [*sections, _PAGES] if with_pages else list(sections)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        chosen = st.segmented_control(
            "Section",
            titles,
            default=titles[0],
            required=True,
            key="section",
            bind="query-params",
            label_visibility="collapsed",
        )
        if file_url:
            st.link_button("Save as a file", file_url, icon=":material/download:")
    if chosen == _PAGES and with_pages:
        place = choose_page(with_pages, hardest_first(open_store(), with_pages)[0])
        show_blocks(page_text(open_store(), with_pages, place), f"page{place}")
    else:
        show_blocks(sections[chosen], chosen.lower())
