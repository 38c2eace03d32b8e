"""Suggested labels for pages that nobody has labelled."""

from collections.abc import Callable

from core.store import Store
from core.suggestions.measured import measured_mask, wants_suggestions

__all__ = ["annotate", "measured_mask"]


def annotate(store: Store, run_id: str, check: Callable[[], None]) -> None:
    """Called once a comparison's results are stored. `check` raises if the run is cancelled."""
    if wants_suggestions(store, run_id):
        from core.suggestions.annotating import annotate_pages

        annotate_pages(store, run_id, check)
