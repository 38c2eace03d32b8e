"""Label: say which blocks are the article, and watch the scores change.

It works on a run. Labels come from clicks, from CSS selectors, or from rules for a kind of block.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import islice
from typing import Any

import streamlit as st

from pages.widgets.actions import Done, EndOfScreen, about_suite, action, edit_stored
from pages.widgets.adding_pages import copy_button
from pages.widgets.address import choose_view
from pages.widgets.display import caution, say, show_table
from pages.widgets.fields import show_field_form
from pages.widgets.labeller import Queue, show_labeller
from pages.widgets.outdated import require_todays_run, require_todays_suite, rescore_button
from pages.widgets.progress import follow_job, job_button
from pages.widgets.run_choice import choose_page, titled_results
from pages.widgets.verdict import show_standing
from sixway.analysis.standing import labelling_order
from sixway.extractors import default_contenders
from sixway.phrases import counted, listed
from sixway.progress import Progress
from sixway.runs.requests import Request
from sixway.runs.rescoring import with_current_labels
from sixway.runs.results import Results
from sixway.store import Store, open_store
from sixway.store.pages import unit_texts
from sixway.store.runs import Settings
from sixway.store.suites import Suite, entry_ids, find_entry, get_suite
from sixway.suites.labels import Matches, selections, set_kind_rules, set_selectors
from sixway.views.document import Cell, Column, Table
from sixway.views.markdown import markdown_text
from sixway.vocabulary import ARTICLE, BOILERPLATE, CHOICES, DISPUTED_KINDS

BY_CLICKING, BY_SELECTOR = "By clicking", "By CSS selector"
BY_KIND, OF_FIELDS = "Disputed kinds", "Title, author, date"
WAYS = (BY_CLICKING, BY_SELECTOR, BY_KIND, OF_FIELDS)

_NAMED = 3
_REFERENCE_WINS = (
    "This page has a reference text, which decides its Score, Lost and Leaked. Your clicks change "
    "the figures that count blocks, such as Article recall."
)
_PREVIEW_PAGES = 15
_AS_LABELLED = "as labelled"
_EXAMPLES = {"article": "article, .post-body", "boilerplate": "body, .share-bar"}


def offer_copy(store: Store, suite: Suite, results: Results) -> None:
    """Offer a copy of a built-in suite, whose own labels cannot be changed."""

    def run(copy: Suite) -> dict[str, str | None]:
        return {"run": _request(results, Settings()).start(store, copy.id), "page": None}

    st.info("A built-in suite's labels cannot be changed. Bring your own pages, or label a copy.")
    copy_button(store, suite, "Make a copy to label", run, type="primary")
    follow_job("copy")


def offer_new_run(store: Store, suite: Suite, results: Results, in_suite: Collection[int]) -> None:
    """Offer a new run, if the suite's pages are no longer those of this one."""
    in_run, about = {page.entry_id for page in results.pages}, about_suite(store, suite)
    added, left = sorted(set(in_suite) - in_run), len(in_run.difference(in_suite))
    said = []
    if added:
        names = [entry.name for number in added[:_NAMED] if (entry := find_entry(store, number))]
        names += [f"{len(added) - _NAMED:,} more"] * (len(added) > _NAMED)
        pages = counted(len(added), "page")
        if results.run.sample or min(added) < max(in_run, default=0):
            said.append(f"This run is a sample, without {pages} of the suite: {listed(names)}.")
        else:
            said.append(f"The suite has {pages} that this run lacks: {listed(names)}.")
        said.append("A page can be labelled once it has been run.")
    if left:
        said.append(f"These scores include {counted(left, 'page')} that the suite no longer has.")
    if not said:
        return

    def run() -> Done:
        settings = replace(results.run.options, retry_failed=False)
        run_id = _request(results, settings).start(store, suite.id)
        return Done(f"Started a run on {about.name}.", choices={"run": run_id, "page": None})

    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        say(" ".join(said))
        if in_suite:
            help = "Stored outputs are used again, and every label is kept."
            action("Run the suite as it is now", about, run, key=results.run.id, help=help)


def _request(results: Results, settings: Settings) -> Request:
    """Ask for a run of the same extractors. Ready-made output has nothing for other pages."""
    contenders = [c for each in results.contenders if (c := each.contender) and not c.is_absent]
    return Request(contenders or default_contenders(), settings)


def show_selectors(store: Store, suite: Suite, results: Results) -> None:
    """Show the form that labels a whole suite by CSS selectors."""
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
    """Build the table of what the selectors would label on a few pages."""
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
    """Show the choice of how each disputed kind of block is counted."""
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


def current_queue(store: Store, results: Results, in_suite: Collection[int]) -> Queue:
    """Return the run's pages in the order in which to label them, with today's labels."""
    return Queue(with_current_labels(store, results), labelling_order(store, results), in_suite)


def show_scores(store: Store, results: Results, live: Results) -> None:
    """Show the verdict with today's labels, and offer to save it as a run."""
    show_standing(store, live)
    if live is not results:
        rescore_button(store, results.run, "Save these scores as a run")


@st.fragment
def by_clicking(
    store: Store,
    suite: Suite,
    results: Results,
    in_suite: Collection[int],
    place: int,
    listed_as_waiting: list[int],
) -> None:
    """Show a page's clickable blocks beside the scores. A click redraws only this part."""
    left, right = st.columns([3, 2])
    page = results.pages[place]
    with left:
        entry = find_entry(store, page.entry_id)
        if entry and not entry.gone:
            if entry.page_id != page.page_id:  # Someone else's selectors have just cut it anew.
                st.rerun()
            if page.referenced:
                caution(_REFERENCE_WINS)
            wants_next = show_labeller(store, suite, entry, page.suggested)
        else:
            st.info("This page has left the suite, or its file has changed, so it takes no labels.")
            wants_next = st.button("Next page to label", key=f"after {place}")
    queue = current_queue(store, results, in_suite)
    if wants_next and queue.go_on_from(place):
        st.rerun()
    if queue.waiting != listed_as_waiting:
        st.session_state["nothing waits"] = wants_next
        st.rerun()
    if st.session_state.pop("nothing waits", False) or wants_next:
        st.toast("No other page is waiting for labels.")
    with right:
        show_scores(store, results, queue.live)


def main() -> None:
    """Draw the screen."""
    store = open_store()
    results = titled_results(store, "Label")
    suite = get_suite(store, results.run.suite_id)
    if suite.built_in:
        offer_copy(store, suite, results)
        raise EndOfScreen
    require_todays_suite(store, suite)
    require_todays_run(store, results.run)
    in_suite = set(entry_ids(store, suite.id))
    offer_new_run(store, suite, results, in_suite)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        way = choose_view("Label", WAYS, "way")
        if way == BY_CLICKING:
            shown = current_queue(store, results, in_suite)
            place = shown.choose()
        elif way == OF_FIELDS:
            place = choose_page(results)
    if way == BY_CLICKING:
        by_clicking(store, suite, results, in_suite, place, shown.waiting)
    else:
        left, right = st.columns([3, 2])
        with left:
            referenced = sum(bool(page.referenced) for page in results.pages)
            if referenced and way != OF_FIELDS:
                pages = counted(referenced, "page")
                caution(f"On {pages}, a reference text decides the Score, Lost and Leaked.")
            if way == BY_SELECTOR:
                show_selectors(store, suite, results)
            elif way == BY_KIND:
                show_kind_rules(store, suite)
            else:
                show_field_form(store, results, place)
        with right:
            show_scores(store, results, with_current_labels(store, results))


main()
