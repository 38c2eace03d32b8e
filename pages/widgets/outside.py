"""All that someone outside the team can see: a shared run, the sign-in, or built-in results."""

import streamlit as st

from pages.server.identity import hold, tell_browser
from pages.server.settings import root_url, team
from pages.widgets.display import caution, problem
from sixway.errors import UserError
from sixway.runs.results import load_results
from sixway.store import open_store
from sixway.store.runs import FINISHED, UNDER_WAY, find_run, progress_text
from sixway.team.attempts import Attempts
from sixway.team.sign_ins import MAX_NAME, sign_in_by_passphrase

_attempts = Attempts()
_HOW_TO_ENABLE = (
    "This server is read-only, because it has no sign-in. To let your team upload pages, run and "
    "share, set `SIXWAY_PASSPHRASE` where it runs (or OIDC and `SIXWAY_MEMBERS`) and restart it. "
    "The steps are in docs/hosting.md."
)


def shared() -> None:
    from pages.widgets.report import show_sections, show_title
    from sixway.team.links import open_share, shared_pages

    store, token = open_store(), st.query_params.get("link", "")
    try:
        share, report = open_share(store, token)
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


def sign_in() -> None:
    configured = team()
    with st.container(horizontal_alignment="center"), st.container(width=420):
        st.title("Sign in", anchor=False)
        st.markdown("Sixway compares article extractors on this team's pages.")
        for text in configured.problems:
            caution(f"For whoever runs this server: {text}")
        if configured.oidc:
            _by_oidc()
        if configured.takes_passphrase:
            _by_passphrase()
        st.caption("Were you sent a link to a result? It needs no sign-in: open the whole link.")


def _by_oidc() -> None:
    tell_browser()
    if refusal := st.session_state.get("refusal"):
        problem(refusal)
    # With [auth.NAME] sections there is a button for each; otherwise [auth] is the provider.
    auth = st.secrets["auth"]
    named = [name for name in auth if hasattr(auth[name], "keys") and "client_id" in auth[name]]
    for name in [None] * ("client_id" in auth) + named:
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
        except UserError as error:
            problem(str(error))
            return
    st.rerun()


def built_in_results() -> None:
    from pages.widgets.report import show_sections, show_title
    from sixway.team.public import public_report, public_runs
    from sixway.views.privacy import TEXT, as_revealed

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
        show_sections(report, as_revealed(load_results(store, runs[name].id), TEXT))


@st.fragment(run_every=2)
def _progress(run_id: str) -> None:
    run = find_run(open_store(), run_id)
    if run is None or run.status not in UNDER_WAY:
        st.rerun()
    text = progress_text(run.done, run.total, run.rate)
    st.progress(min(run.done / max(run.total, 1), 1.0), text)
