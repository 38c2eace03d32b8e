"""Find a page's units in a text: an extractor's output, or a reference.

Only folded letters and digits are compared, so that spacing, case, signs and Markdown do not hide
a unit. These words are used throughout the package:

- A *target* is a text that is looked for. Most units are one target. A block with parts or formulas
  also has one for each of its pieces, and for each copy of a formula, since an extractor may return
  any selection of them.
- A target's *key* is its letters. Targets with the same key are *twins*.
- A *claim* says that some letters of the text have a key. No letter belongs to two claims.

`align` goes from the surest evidence to the weakest. Each step works on the letters that are left.

1. Lines. A line or a cell that is a unit's very text is claimed (`Ledger.claim_lines`).
2. Whole long keys are claimed wherever they stand (`LongUnits.claim_whole`).
3. Short keys are claimed where they fill a line, a cell or a gap (`claim_short`).
4. Parts of long keys are claimed, for units that were shortened or interrupted (`claim_in_part`).
5. Doubtful short keys, which stand amid other text, are weighed (`claim_doubtful`).
6. Assignment. Each claim gets one of the twins with its key, by the page's order (`assign`). A sure
   claim for which no twin is left is a repeat.
7. Symbols. Cells without letters are looked for between the claims (`claim_symbols`).
"""

from sixway.content.alignment.aligner import Alignment, UnitIndex, align
from sixway.content.text import Letters, fold

ALIGNMENT_VERSION = 3
"""Raised whenever the same units and text would give other amounts."""

__all__ = ["ALIGNMENT_VERSION", "Alignment", "Letters", "UnitIndex", "align", "fold"]
