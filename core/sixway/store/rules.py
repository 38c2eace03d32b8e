"""The versions of Sixway's own rules, as they are written beside what was worked out by them.

A row with other rules, or with none, is from an earlier Sixway. It is never changed, since finished
runs refer to it; new work gets a new row.
"""

from sixway.content.alignment import ALIGNMENT_VERSION
from sixway.content.language import LANGUAGE_VERSION
from sixway.content.units import CUT_VERSION
from sixway.scoring.metrics import SCORER_VERSION

PAGE_RULES = f"cut {CUT_VERSION}, language {LANGUAGE_VERSION}, alignment {ALIGNMENT_VERSION}"
"""Behind a page's units and language, and the labels that a reference gives it."""
OUTPUT_RULES = f"alignment {ALIGNMENT_VERSION}, scorer {SCORER_VERSION}"
"""Behind an extraction's outcome, and every count that is kept by its id."""
