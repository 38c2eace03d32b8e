"""Suggested labels for pages that nobody has labelled."""

from collections.abc import Callable

from core.store import Store


def annotate(store: Store, run_id: str, check: Callable[[], None]) -> None:
    """Called once a comparison's results are stored. `check` raises if the run is cancelled."""
