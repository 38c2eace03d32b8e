"""Breakdown: a run's figures by page and by group, its mistakes, failures and test shapes."""

from typing import Any

import numpy as np
import streamlit as st

from pages.widgets.address import choose_contender, choose_harm, from_address, row_of_choices
from pages.widgets.display import caption, one_screenful, show_key, show_linked
from pages.widgets.outdated import offer_rescoring
from pages.widgets.run_choice import built_in_button, titled_results
from sixway.analysis.mistakes import LEAKED, LOST, shapes_run, worst_first
from sixway.analysis.standing import standing_of
from sixway.extractors import default_contenders
from sixway.phrases import counted
from sixway.runs.rescoring import kinds_in, of_kind, prepare_kinds
from sixway.runs.results import GROUPINGS, Results, groupings_of, groups
from sixway.scoring.metrics import METRICS, STUDY
from sixway.store import Store, open_store
from sixway.views import failures
from sixway.views.breakdown import (
    flawed_pages,
    group_table,
    kind_table,
    mistakes_table,
    page_table,
    shape_map,
)
from sixway.views.damage import harm_list, harmed_pages
from sixway.views.headline import metrics_of
from sixway.views.markdown import tint
from sixway.views.page import OUTCOME_TONES, pages_with_wrong_field, wrong_field_table
from sixway.vocabulary import FIELDS, KIND_CODES, STATUSES

PAGE, MISTAKE, FAILURE, KIND, SHAPES = "Page", "Mistake", "Failure", "Kind of block", "Shapes"
DAMAGE = "Damage"
_WIDTH, _WIDER = 128, 180

_KEY = {"clean": "recovered", "loses text": "lost", "leaks": "leaked"}


def views_of(results: Results) -> list[str]:
    """Return the views that this run's pages and labels allow."""
    views = [PAGE, MISTAKE] if results.lead_metric else [PAGE]
    views += [DAMAGE, FAILURE, *(GROUPINGS[field] for field in groupings_of(results))]
    if results.totals["labelled"].any():
        views.append(KIND)
    return [*views, SHAPES]


def show_view(store: Store, whole: Results, view: str) -> None:
    """Show one view of the run, under the filters that all views share."""
    with st.container(horizontal=True):
        own = st.container(horizontal=True, width="content")
        results, filters = _filtered(whole, with_kind=view not in (KIND, FAILURE, DAMAGE))
    if not results.pages:
        st.info("No page passes these filters. Clear one of them.")
        return
    kind = filters.get("kind")
    if kind and results.totals["labelled"].any():
        results = of_kind(store, results, kind)
    if view == FAILURE:
        with own:
            slot = choose_contender(whole, "Extractor", width=_WIDER)
        _show_failures(results, slot, filters)
    elif view == DAMAGE:
        with own:
            slot = _choose_one(whole)
            what = choose_harm(list(filter(whole.has, FIELDS)), width=220)
        _show_damage(store, results, slot, what)
    elif view == MISTAKE:
        with own:
            slot = _choose_one(whole)
            only = from_address("Mistake", [LOST, LEAKED], "only", placeholder="Both", width=_WIDTH)
        _show_mistakes(store, results, slot, only, kind)
    else:
        with own:
            metric = _choose_metric(whole, by_block=bool(kind) or view == KIND)
            slot = (
                choose_contender(whole, "Worst first for", width=_WIDTH) if view == PAGE else None
            )
        caption(
            f"{counted(len(results.pages), 'page')}. {METRICS[metric].help} Click a figure to see "
            "the blocks behind it."
        )
        if view == PAGE:
            places = one_screenful(worst_first(results, metric, slot), 40, "part", "pages")
            table = page_table(results, places, metric)
        elif view == KIND:
            table = kind_table(store, results, metric, **filters)
        else:
            field = next(field for field, title in GROUPINGS.items() if title == view)
            shown = one_screenful(range(len(groups(results, field))), 40, "part", "groups")
            table = group_table(results, field, metric, shown, **filters)
        show_linked(table, "heat map", "grid")


def _filtered(results: Results, with_kind: bool) -> tuple[Results, dict[str, str]]:
    """Show the filters, and return the results that pass them, with the choices."""
    chosen, filters = np.ones(len(results.pages), bool), {}
    for field in groupings_of(results):
        found = groups(results, field)
        if value := from_address(GROUPINGS[field], list(found), field, width=_WIDTH):
            chosen &= np.isin(np.arange(len(chosen)), found[value])
            filters[field] = value
    if with_kind and (kind := from_address(KIND, kinds_in(results), "kind", width=_WIDTH)):
        chosen &= [KIND_CODES[kind] in page.kinds for page in results.pages]
        filters["kind"] = kind
    if status := from_address("Status", STATUSES, "status", width=_WIDTH):
        chosen &= (results.statuses == status).any(axis=1)
        filters["status"] = status
    return (results if chosen.all() else results.where(chosen)), filters


def _choose_one(results: Results) -> int:
    best = results.figures(results.lead_metric or "answered").best
    return choose_contender(results, "Extractor", best or results.able[0], width=_WIDER) or 0


def _show_damage(store: Store, results: Results, slot: int, what: str | None) -> None:
    field = what if what in FIELDS else None
    places = (
        pages_with_wrong_field(results, slot, field) if field else harmed_pages(results, slot, what)
    )
    if not places:
        st.success("It has no such case on these pages.")
        return
    caption(
        f"{results.contenders[slot].label} has such cases on {len(places):,} of "
        f"{counted(len(results.pages), 'page')}. Click a page to see all that it has."
    )
    shown = one_screenful(places, 20 if field else 6, "part", "pages")
    if field:
        show_linked(wrong_field_table(store, results, shown, slot, field), "damage", "sides")
    else:
        show_linked(harm_list(store, results, shown, slot, what), "damage", "sides")


def _choose_metric(results: Results, by_block: bool) -> str:
    options = [name for name in metrics_of(results) if not by_block or name in STUDY]
    options += [] if by_block and options else ["kept", "answered"]
    titles = {name: METRICS[name].title for name in options}
    return from_address(
        "Figure", options, "figure", options[0], format_func=titles.get, width=_WIDER
    )


def _show_mistakes(
    store: Store, results: Results, slot: int, only: str | None, kind: str | None
) -> None:
    by_words = results.has("score") and not (kind and results.totals["labelled"].any())
    clicked = METRICS.get(st.query_params.get("figure", ""))
    fits = clicked and clicked.needs_text_labels and (by_words or clicked.name in STUDY)
    if clicked and fits and clicked.mistakes == only and results.has(clicked.name):
        metric = clicked.name  # The list is that of the figure which has led here.
    elif by_words:
        metric = only or "score"
    else:
        leaks = only == LEAKED or (not only and not results.totals["article_units"].any())
        metric = "leak_rate" if leaks else "recall"
    if not (places := flawed_pages(results, slot, metric, only)):
        st.success("It has no such mistake on these pages.")
        return
    caption(
        f"{results.contenders[slot].label} has such mistakes on {len(places):,} of "
        f"{counted(len(results.pages), 'page')}. The worst come first. Click one to open it."
    )
    if results.totals["estimated"][slot]:
        caption("An estimate (≈) also allows for blocks that the model is unsure of.")
    shown = one_screenful(places, 10, "part", "pages")
    show_linked(mistakes_table(store, results, shown, slot, metric, only, kind), "mistakes", "list")


def _show_failures(results: Results, slot: int | None, filters: dict[str, str]) -> None:
    """Show the list of pages that a link asks for, and then the counts of all lists."""
    titles = {failure.name: failure.title for failure in failures.FAILURES}
    titles[failures.DOUBTFUL] = failures.DOUBTFUL_TITLE
    start = None if slot is None else failures.UNANSWERED.name
    look: dict[str, Any] = {
        "format_func": titles.get,
        "placeholder": "Click a count, or choose a list",
        "width": 420,
    }
    if name := from_address("List of pages", list(titles), "list", start, **look):
        if name == failures.DOUBTFUL:
            found = one_screenful(failures.doubtful(results), 20, "part", "pages")
            table = failures.doubtful_table(results, found)
        else:
            failure = next(each for each in failures.FAILURES if each.name == name)
            cases = one_screenful(failures.cases(results, failure, slot), 20, "part", "cases")
            table = failures.case_table(results, failure, cases)
        if table.rows:
            show_linked(table, "cases")
        else:
            st.success("No page is on this list.")
    show_linked(failures.failure_counts(results, **filters), "failure counts", "grid")


def show_shapes(store: Store) -> None:
    """Show which library breaks on what, on the built-in shapes suite."""
    st.markdown(
        "These are not this run's pages, but small built-in ones, each in a shape that is reported "
        "to break extractors. Look for the shapes that your own pages have."
    )
    if (results := shapes_run(store, default_contenders())) is None:
        st.info("The six extractors have not been run on the shapes suite. It takes a few seconds.")
        built_in_button(store, "shapes", "breakdown", by="Shapes")
        return
    families = groups(results, "family")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        family = from_address("Family", list(families), "shapes", width=380)
        show_key((word, tint(*OUTCOME_TONES[outcome])) for word, outcome in _KEY.items())
    places = families[family] if family else [p for group in families.values() for p in group]
    show_linked(shape_map(results, places), "shape map", "grid")


def main() -> None:
    """Draw the screen."""
    store = open_store()
    stored = titled_results(store, "Breakdown")
    offer_rescoring(store, stored.run, "breakdown")
    results = standing_of(store, stored).results

    names = {
        PAGE: "Pages",
        MISTAKE: "Mistakes",
        DAMAGE: DAMAGE,
        FAILURE: "Failures",
        SHAPES: "Test shapes",
    }
    view = row_of_choices(
        "View",
        views_of(results),
        "by",
        PAGE,
        format_func=lambda name: names.get(name) or f"By {name.lower()}",
        label_visibility="collapsed",
    )
    if view == SHAPES:
        show_shapes(store)
    else:
        show_view(store, results, view)
    prepare_kinds(store, stored)


main()
