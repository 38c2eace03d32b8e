"""Share: a link, a file or a Markdown table, for people outside the team."""

from urllib.parse import urlsplit

import streamlit as st

from pages.server.settings import root_url
from pages.widgets.actions import action
from pages.widgets.priorities import ask_priorities
from pages.widgets.run_choice import titled_results
from pages.widgets.saver import download_action
from pages.widgets.sharing import choose_contents, show_links
from pages.widgets.subjects import about_run
from sixway.store import open_store
from sixway.store.shares import list_shares
from sixway.team.links import create_share
from sixway.team.local import is_loopback
from sixway.team.tokens import token_hash
from sixway.views.exports.formats import markdown_chunks
from sixway.views.report import report_file

DAYS = {"No expiry": None, **{f"Expires in {n} day{'s' * (n > 1)}": n for n in (1, 7, 30, 90)}}

store = open_store()
results = titled_results(store, "Share")
run_id = results.run.id
st.markdown(
    "The reader gets a one-page summary with the pick for these priorities, and the figures behind "
    "it, frozen as they are now. They need no sign-in, and see no other run and none of your "
    "team's notes."
)
contents = choose_contents(store, results, ask_priorities())

about = about_run(store, results.run)
new_links: dict[str, str] = st.session_state.setdefault("new links", {})
with st.container(horizontal=True, vertical_alignment="center"):
    creating = st.container(width="content")
    expiry = st.selectbox("Expiry", list(DAYS), label_visibility="collapsed", width=200)
    download_action(
        "Download as one HTML file",
        about,
        lambda: report_file(store, results, contents),
        f"sixway-{run_id}.html",
        "text/html",
        icon=":material/download:",
    )


def create() -> str:
    new_links[run_id] = create_share(store, run_id, contents, DAYS[expiry])
    return f"Made a link to {about.name}."


with creating:
    action("Create a link", about, create, type="primary", icon=":material/link:")

active = {share.token_hash for share in list_shares(store) if share.state == "active"}
if (token := new_links.get(run_id)) and token_hash(token) in active:
    url = f"{root_url()}shared?link={token}"
    with st.container(border=True, key="new-link"):
        st.markdown("**Copy this link now.** Sixway cannot show it again, but can make another.")
        st.code(url, language=None, wrap_lines=True)
        if is_loopback(urlsplit(url).hostname):
            st.caption(
                "This address works only on this machine. For anyone else, download the file, or "
                "host Sixway as docs/hosting.md describes."
            )
        st.link_button("Open the link", url, icon=":material/open_in_new:")

with st.expander("Markdown table for a pull request"):
    st.code("".join(markdown_chunks(store, results, contents.priorities)), language=None)
show_links(store, run_id)
