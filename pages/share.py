"""Share: a link, a file or a Markdown table, for people outside the team."""

import streamlit as st

from pages.widgets.actions import action
from pages.widgets.priorities import ask_priorities
from pages.widgets.run_choice import titled_results
from pages.widgets.saver import download_action
from pages.widgets.sharing import choose_contents, choose_expiry, show_links, show_new_link
from pages.widgets.subjects import about_run
from sixway.store import open_store
from sixway.team.links import create_share
from sixway.views.exports.formats import markdown_chunks
from sixway.views.report import Contents, report_file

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
