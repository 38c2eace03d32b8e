"""Labels for a whole suite at once: CSS selectors, and rules for the disputed kinds."""

from collections.abc import Callable
from itertools import islice
from typing import Any

import streamlit as st

from pages.widgets.actions import action, edit_stored
from pages.widgets.display import show_table
from pages.widgets.progress import follow_job, job_button
from pages.widgets.subjects import about_suite
from sixway.progress import Progress
from sixway.runs.results import Results
from sixway.runs.results.live import with_current_labels
from sixway.store import Store
from sixway.store.pages import unit_texts
from sixway.store.suites import Suite
from sixway.suites.labels import Matches, selections, set_kind_rules, set_selectors
from sixway.views.markup import markdown_text
from sixway.views.table import Cell, Column, Table
from sixway.vocabulary import ARTICLE, BOILERPLATE, CHOICES, DISPUTED_KINDS

_PREVIEW_PAGES = 15
_AS_LABELLED = "as labelled"
_EXAMPLES = {"article": "article, .post-body", "boilerplate": "body, .share-bar"}


def show_selectors(store: Store, suite: Suite, results: Results) -> None:
    about, selectors = about_suite(store, suite), dict[str, str]()
    applied: dict[int, Matches] = st.session_state.setdefault("selectors applied", {})

    def apply(progress: Progress) -> str:
        changes = {
            label: css for label, css in selectors.items() if css != suite.selectors.get(label, "")
        }
        applied.pop(suite.id, None)
        # Even with no change, the selectors reach pages that came in an export.
        applied[suite.id] = set_selectors(store, suite.id, changes, progress)
        with_current_labels(store, results)  # So that the screen finds the scores worked out.
        if not changes:
            return f"You changed no selector, so those of {about.name} were applied as they are."
        return f"Saved the selectors of {about.name}."

    st.caption(
        "The nearest matching element decides each block, and `body` as boilerplate means all the "
        "rest. Clicks always win. To take a selector away, empty its box and apply."
    )
    with st.form(f"selectors {suite.id}", border=False):
        for column, (label, example) in zip(st.columns(2), _EXAMPLES.items(), strict=True):
            stored, key = suite.selectors.get(label, ""), f"{label} selector of {suite.id}"
            selectors[label] = edit_stored(
                column.text_input, label.capitalize(), stored, key, placeholder=example
            )
        with st.container(horizontal=True):
            preview = st.form_submit_button("Preview")
            look: dict[str, Any] = {"button": st.form_submit_button, "type": "primary"}
            job_button("Apply to the suite", about, "selectors", "Applying", apply, **look)
    if follow_job("selectors"):
        st.stop()  # The scores are about to change.
    if preview:
        st.caption(f"Up to {_PREVIEW_PAGES} pages. Nothing is saved.")
        show_table(_preview(store, suite, selectors))
    elif (matches := applied.get(suite.id)) and matches.selectors == suite.selectors:
        tell = st.success if matches.all_found else st.warning
        tell(markdown_text(" ".join(matches.sentences())))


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
    titles = ("Page", "Article blocks", "Boilerplate blocks", "The article starts", "and ends")
    return Table([Column(title) for title in titles], rows)


def show_kind_rules(store: Store, suite: Suite) -> None:
    st.caption("Teams disagree on these. A rule applies to every labelled page; clicks still win.")
    for kind in dict.fromkeys([*DISPUTED_KINDS, *suite.kind_rules]):
        _show_rule(store, suite, kind)


def _show_rule(store: Store, suite: Suite, kind: str) -> None:
    about, rule = about_suite(store, suite), suite.kind_rules.get(kind, _AS_LABELLED)
    chosen, title = rule, f"{kind.capitalize()} blocks"

    def choices(label: str, key: str, on_click: Callable[[], None]) -> None:
        nonlocal chosen
        options = [_AS_LABELLED, *CHOICES]
        chosen = st.segmented_control(
            label, options, default=rule, required=True, key=key, on_change=on_click
        )

    def save() -> str:
        set_kind_rules(store, suite.id, {kind: chosen if chosen in CHOICES else ""})
        now = chosen if chosen == _AS_LABELLED else f"as {chosen}"
        return f"{title} now count {now} in {about.name}."

    action(title, about, save, key=rule, button=choices)
