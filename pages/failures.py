"""Failures: the pages that deserve a look."""

import streamlit as st

from pages.widgets.address import choose, go, remember
from pages.widgets.display import one_screenful, pick_from_table
from pages.widgets.run_choice import titled_results
from sixway.store import open_store
from sixway.views.breakdown import page_cell, page_figure, page_table, worst_first
from sixway.views.cautions import has_poor_reference
from sixway.views.failures import FAILURES, case_table, cases, failure_counts
from sixway.views.table import Cell, Column, Table

WORST, DOUBTFUL = "Worst pages", "Doubtful references and pages cut short"

results = titled_results(open_store(), "Failures")
if not results.totals["labelled"].any():
    st.info("These pages have no labels, so lost and leaked text cannot be counted yet.")
if title := pick_from_table(failure_counts(results), "failure counts", "grid"):
    remember("list", title)

failures = {failure.title: failure for failure in FAILURES}
labels = [contender.label for contender in results.contenders]
left, right = st.columns(2)
with left:
    chosen = choose("List", [*failures, WORST, DOUBTFUL], "list")
label = right.selectbox("Extractor", labels, None, placeholder="All", key="of", bind="query-params")
slot = labels.index(label) if label else None

if chosen == WORST:
    places = one_screenful(worst_first(results, page_figure(results), slot), 20, "part", "pages")
    table = page_table(results, places, page_figure(results))
elif chosen == DOUBTFUL:
    doubtful = [page for page in results.pages if page.cut_short or has_poor_reference(page)]
    shown = one_screenful(doubtful, 20, "part", "pages")
    reasons = [
        "libxml2 silently cuts it short."
        if page.cut_short
        else f"Only {page.reference_fit:.0%} of its reference is on the page."
        for page in shown
    ]
    rows = [[page_cell(page), Cell(reason)] for page, reason in zip(shown, reasons, strict=True)]
    table = Table([Column("Page"), Column("Why")], rows, [str(page.position) for page in shown])
else:
    found = one_screenful(cases(results, failures[chosen], slot), 20, "part", "cases")
    table = case_table(results, failures[chosen], found)

if chosen in failures and not results.totals[failures[chosen].over].any():
    st.info("This run has nothing by which to tell.")
elif not table.rows:
    st.success("No page is on this list.")
elif position := pick_from_table(table, "cases", "grid" if chosen == WORST else ""):
    go("page", run=results.run.id, page=position)
