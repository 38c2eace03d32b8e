"""Suggested labels for pages that nobody has labelled."""

from collections.abc import Callable

from sixway.model.measured import measured_mask, wants_suggestions
from sixway.store import Store

__all__ = ["annotate", "measured_mask"]


def annotate(store: Store, run_id: str, check: Callable[[], None]) -> None:
    """Called once a comparison's results are stored. `check` raises if the run is cancelled."""
    if wants_suggestions(store, run_id):
        from sixway.model.annotator import annotate_pages

        annotate_pages(store, run_id, check)
