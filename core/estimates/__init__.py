"""Rank contenders on pages that nobody has labelled, and choose one."""

from core.estimates.evidence import labelling_order
from core.estimates.ranking import estimates_for
from core.estimates.shape import Estimates, Figure

__all__ = ["Estimates", "Figure", "estimates_for", "labelling_order"]
