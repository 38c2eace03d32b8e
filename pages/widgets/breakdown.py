"""The heat map of pages, and the figures by group, under one set of filters."""

import numpy as np
import streamlit as st

from pages.widgets.display import caption, one_screenful, pick_from_table, show_table
from sixway.phrases import counted
from sixway.runs.results import Results
from sixway.runs.results.kinds import UNIT_METRICS, kinds_in, of_kind
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.views import breakdown
from sixway.views.breakdown import GROUPINGS, KEPT, MISTAKES, PAGE_FIGURES
from sixway.views.headline import headline_metrics
from sixway.vocabulary import KIND_CODES, STATUSES

_PAGES_ON_SCREEN = 40
_BY_PAGE, _BY_KIND = "Page", "Unit kind"


def show_breakdown(store: Store, results: Results, clickable: bool = True) -> str | None:
    """Returns the position of a page just after it is clicked."""
    fields = breakdown.groupings_of(results)
    views = [
        _BY_PAGE,
        *(GROUPINGS[f] for f in fields),
        *[_BY_KIND] * bool(results.totals["labelled"].any()),
    ]
    view = st.segmented_control(
        "One row for each", views, default=_BY_PAGE, required=True, key="by", bind="query-params"
    )
    with st.container(horizontal=True):
        metric_box = st.container(width=200)
        whole = results
        results, kind = _filtered(whole, fields, with_kind=view != _BY_KIND)
        with metric_box:
            metric = _choose_metric(
                whole, by_unit=bool(kind) or view == _BY_KIND, by_page=view == _BY_PAGE
            )
        slot = _choose_order(results) if view == _BY_PAGE and metric != KEPT else None
    if not results.pages:
        st.info("No page passes these filters. Clear one of them.")
        return None
    if kind:
        results = of_kind(store, results, kind)
    explained = PAGE_FIGURES[metric][1] if metric in PAGE_FIGURES else METRICS[metric].help
    caption(
        f"{counted(len(results.pages), 'page')}. {explained}"
        + " Click a page to see its units." * (clickable and view == _BY_PAGE)
    )
    if view == _BY_KIND:
        show_table(breakdown.kind_table(store, results, metric), "grid")
    elif view != _BY_PAGE:
        field = next(f for f in fields if GROUPINGS[f] == view)
        show_table(breakdown.group_table(results, field, metric), "grid")
    else:
        order = breakdown.worst_first(results, metric, slot)
        table = breakdown.page_table(
            results, one_screenful(order, _PAGES_ON_SCREEN, "part", "pages"), metric
        )
        if clickable:
            return pick_from_table(table, "heat map", "grid")
        show_table(table, "grid")
    return None


def _filter(label: str, options: list[str], key: str) -> str | None:
    return st.selectbox(
        label, options, None, placeholder="All", key=key, bind="query-params", width=150
    )


def _filtered(results: Results, fields: list[str], with_kind: bool) -> tuple[Results, str | None]:
    chosen = np.ones(len(results.pages), bool)
    for field in fields:
        groups = breakdown.groups(results, field)
        if value := _filter(GROUPINGS[field], list(groups), field):
            chosen &= np.isin(np.arange(len(chosen)), groups[value])
    kind = _filter("Unit kind", kinds_in(results), "kind") if with_kind else None
    if kind:
        chosen &= [KIND_CODES[kind] in page.kinds for page in results.pages]
    if status := _filter("Status", list(STATUSES), "status"):
        chosen &= (results.statuses == status).any(axis=1)
    return (results if chosen.all() else results.where(chosen)), kind


def _choose_metric(results: Results, by_unit: bool, by_page: bool) -> str:
    options = [m for m in headline_metrics(results) if not by_unit or m in UNIT_METRICS]
    if by_page:
        options += [MISTAKES] * bool(results.totals["labelled"].any()) + [KEPT]
        options.sort(
            key=lambda name: name != (MISTAKES if by_unit else breakdown.page_figure(results))
        )
    elif not (by_unit and options):
        options.append("answered")
    return st.selectbox(
        "Figure", options, format_func=breakdown.figure_title, key="figure", bind="query-params"
    )


def _choose_order(results: Results) -> int | None:
    labels = [contender.label for contender in results.contenders]
    label = _filter("Worst first for", labels, "worst")
    return labels.index(label) if label else None
