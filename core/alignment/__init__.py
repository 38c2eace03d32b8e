"""Find a page's units in a text: an extractor's output, or a reference."""

from core.alignment.aligning import Alignment, align
from core.alignment.index import UnitIndex
from core.alignment.letters import Letters, fold

__all__ = ["Alignment", "Letters", "UnitIndex", "align", "fold"]
