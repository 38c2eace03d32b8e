"""Breakdown: a run's figures by page, page type, shape, language and unit kind."""

from core.results.kinds import prepare_kinds
from core.store import open_store
from pages.widgets.address import go
from pages.widgets.breakdown import show_breakdown
from pages.widgets.rescoring import offer_rescoring
from pages.widgets.run_choice import titled_results

store = open_store()
results = titled_results(store, "Breakdown")
offer_rescoring(store, results.run, "breakdown")
if position := show_breakdown(store, results):
    go("page", run=results.run.id, page=position)
prepare_kinds(store, results)
