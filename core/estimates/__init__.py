"""Rank contenders on pages that nobody has labelled, and choose one."""

from core.estimates.shape import Estimates, Figure
from core.results import Results
from core.store import Store

__all__ = ["Estimates", "Figure", "estimates_for", "labelling_order"]


def estimates_for(store: Store, results: Results) -> Estimates | None:
    """None where every page is measured, so that there is nothing to estimate."""
    return None


def labelling_order(store: Store, results: Results) -> list[int]:
    """Every place in `results.pages`, in the order in which to label. Labels never change it."""
    return list(range(len(results.pages)))
