"""Suggested labels for pages that nobody has labelled, and what can be inferred from them."""

from collections.abc import Callable

from sixway.store import Store
from sixway.store.results import page_batches

MAX_UNITS = 50_000
"""A page with more gets no suggestions."""


def annotate(store: Store, run_id: str, check: Callable[[], None]) -> None:
    """Store suggestions and estimates for a run's pages, unless every page is labelled.

    It is called once a comparison's results are stored. `check` raises if the run is cancelled. The
    model is imported only if it is needed.
    """
    pages = (page for batch in page_batches(store, run_id, 1000) for page in batch)
    if any(not page.measured and page.reference_id is None for page in pages):
        from sixway.model.annotator import annotate_pages

        annotate_pages(store, run_id, check)
