"""Rank contenders on pages that nobody has labelled, and choose one."""

from sixway.analysis.estimates.choice import LEANS, Candidate, Priorities, Recommendation, WeakSpot
from sixway.analysis.estimates.ranking import estimates_for
from sixway.analysis.estimates.recommending import recommend
from sixway.analysis.estimates.shape import Estimates, Figure
from sixway.analysis.evidence import labelling_order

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
