"""Breakdown: a run's figures by page, page type, shape, language and unit kind."""

from pages.widgets.address import go
from pages.widgets.breakdown import show_breakdown
from pages.widgets.rescoring import offer_rescoring
from pages.widgets.run_choice import titled_results
from sixway.runs.results.kinds import prepare_kinds
from sixway.store import open_store

store = open_store()
results = titled_results(store, "Breakdown")
offer_rescoring(store, results.run, "breakdown")
if position := show_breakdown(store, results):
    go("page", run=results.run.id, page=position)
prepare_kinds(store, results)
