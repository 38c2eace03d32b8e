"""Two contenders on the same pages: the paired difference, and the units that changed."""

from sixway.analysis.compare.changes import CHANGES, UnitChanges, unit_changes
from sixway.analysis.compare.comparison import Comparison, Side, compare
from sixway.analysis.compare.differences import Difference, difference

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
