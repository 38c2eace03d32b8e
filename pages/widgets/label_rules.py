"""Labels for a whole suite at once: CSS selectors, and rules for the disputed kinds."""

from itertools import islice

import streamlit as st

from pages.widgets.display import show_table
from pages.widgets.progress import ends_soon, show_job
from sixway.runs.jobs import Job, find_job, start_job
from sixway.store import Store
from sixway.store.pages import unit_texts
from sixway.store.suites import Suite
from sixway.suites.labels import selections, set_kind_rules, set_selectors
from sixway.views.table import Cell, Column, Table
from sixway.vocabulary import ARTICLE, BOILERPLATE, CHOICES, DISPUTED_KINDS

_PREVIEW_PAGES = 15
_AS_LABELLED = "as labelled"


def show_selectors(store: Store, suite: Suite) -> None:
    st.caption(
        "The nearest matching element decides each unit. A page on which the article's selector "
        "finds nothing is left alone, and clicks always win."
    )
    with st.form("selectors", border=False):
        left, right = st.columns(2)
        selectors = {
            "article": left.text_input(
                "Article", suite.selectors.get("article", ""), placeholder="article, .post-body"
            ),
            "boilerplate": right.text_input(
                "Boilerplate",
                suite.selectors.get("boilerplate", ""),
                placeholder="body, .share-bar",
                help="`body` means all the rest.",
            ),
        }
        with st.container(horizontal=True):
            preview = st.form_submit_button("Preview")
            apply = st.form_submit_button("Apply to the suite", type="primary")
    key = f"selectors {suite.id}"
    if apply:

        def work(job: Job) -> None:
            set_selectors(store, suite.id, selectors, job.report)

        started = start_job("Applying the selectors", work, key)
        ends_soon(lambda: started.done)
        st.session_state["applying"] = key
    if st.session_state.get("applying") == key and (job := find_job(key)):
        if show_job(job):
            st.success("The selectors are applied, also to pages that are added later.")
        if job.done:
            del st.session_state["applying"]
    if preview:
        st.caption(f"Up to {_PREVIEW_PAGES} pages. Nothing is saved.")
        show_table(_preview(store, suite, selectors))


def _preview(store: Store, suite: Suite, selectors: dict[str, str]) -> Table:
    rows = []
    for entry, (labels, _) in islice(selections(store, suite.id, selectors), _PREVIEW_PAGES):
        row = [
            Cell(entry.name),
            *(Cell(f"{labels.count(code):,}") for code in (ARTICLE, BOILERPLATE)),
        ]
        if ARTICLE in labels:
            with store.read() as db:
                texts = unit_texts(db, entry.page_id)
            row += [
                Cell(texts[labels.index(ARTICLE)][:120]),
                Cell(texts[labels.rindex(ARTICLE)][-120:]),
            ]
        else:
            row.append(Cell("No article found", tone="warn", strength=0.6))
        rows.append(row)
    titles = ("Page", "Article units", "Boilerplate units", "The article starts", "and ends")
    return Table([Column(title) for title in titles], rows)


def show_kind_rules(store: Store, suite: Suite) -> None:
    st.caption("Teams disagree on these. A rule applies to every labelled page; clicks still win.")

    def save(kind: str, key: str) -> None:
        rule = st.session_state[key]
        set_kind_rules(store, suite.id, {kind: rule if rule in CHOICES else ""})

    for kind in dict.fromkeys([*DISPUTED_KINDS, *suite.kind_rules]):
        key = f"rule {suite.id} {kind}"
        st.session_state[key] = suite.kind_rules.get(kind, _AS_LABELLED)
        st.segmented_control(
            f"{kind.capitalize()} units",
            [_AS_LABELLED, *CHOICES],
            required=True,
            key=key,
            on_change=save,
            args=(kind, key),
        )
