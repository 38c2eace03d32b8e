"""Two contenders on the same pages: the paired difference, and the units that changed."""

from sixway.analysis.compare.changes import CHANGES, UnitChanges, unit_changes
from sixway.analysis.compare.comparison import Comparison, Difference, Side, compare, difference

__all__ = [
    "CHANGES",
    "Comparison",
    "Difference",
    "Side",
    "UnitChanges",
    "compare",
    "difference",
    "unit_changes",
]
