"""Rank contenders on pages that nobody has labelled, and choose one."""

from core.estimates.choice import LEANS, Candidate, Priorities, Recommendation, WeakSpot
from core.estimates.evidence import labelling_order
from core.estimates.ranking import estimates_for
from core.estimates.recommending import recommend
from core.estimates.shape import Estimates, Figure

__all__ = [
    "LEANS",
    "Candidate",
    "Estimates",
    "Figure",
    "Priorities",
    "Recommendation",
    "WeakSpot",
    "estimates_for",
    "labelling_order",
    "recommend",
]
