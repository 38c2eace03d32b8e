"""Find a page's units in a text: an extractor's output, or a reference."""

from sixway.content.alignment.aligner import Alignment, UnitIndex, align
from sixway.content.text import Letters, fold

ALIGNMENT_VERSION = 2
"""Raised whenever the same units and text would give other amounts."""

__all__ = ["ALIGNMENT_VERSION", "Alignment", "Letters", "UnitIndex", "align", "fold"]
