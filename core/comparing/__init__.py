"""Two contenders on the same pages: the paired difference, and the units that changed."""

from core.comparing.changes import CHANGES, UnitChanges, unit_changes
from core.comparing.differences import Difference, difference
from core.comparing.pairing import Comparison, Side, compare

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
