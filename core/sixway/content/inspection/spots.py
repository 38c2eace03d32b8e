"""Where in an output each kept unit's letters are."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from sixway.content.alignment import Alignment, Letters
from sixway.content.alignment.claims import Claim
from sixway.content.inspection.signs import with_raised_marked
from sixway.content.parts import ASIDES
from sixway.vocabulary import KEPT, KIND_CODES

UNSEEN = frozenset(KIND_CODES[kind] for kind in (*ASIDES, "hidden", "script data"))
"""These kinds have no place of their own on the page as it is shown."""


class Stretch(NamedTuple):
    """Letters that a unit has from `offset`, and the output from `start`."""

    offset: int
    start: int
    size: int


class Spots:
    def __init__(self, found: Alignment, amounts: str, kinds: str, output: str) -> None:
        self.found, self.index, self.kinds = found, found.index, kinds
        marked = with_raised_marked(output)
        self.letters = found.letters if marked == output else Letters(marked)
        self.claims = defaultdict[int, list[Claim]](list)
        """Of the kept units that have letters."""
        for claim in found.claims:
            if claim.spans and claim.unit is not None and amounts[claim.unit] in KEPT:
                self.claims[claim.unit].append(claim)

    def stretches(self, unit: int) -> list[Stretch]:
        """In the unit's order. The other copies of a formula are in none."""
        key, text, formulas = self.index.keys[unit], self.letters.text, self.index.formulas
        found, done = [], 0
        for claim in sorted(self.claims.get(unit, ()), key=lambda claim: claim.entry or 0):
            if (formula := formulas.get(claim.entry or 0)) and formula.entry != claim.entry:
                continue
            for start, end in claim.spans:
                offset = 0 if end - start == len(key) else key.find(text[start:end], done)
                if offset >= 0:
                    found.append(Stretch(offset, start, end - start))
                    done = offset + end - start
        return found

    def first(self, unit: int) -> int:
        return self.claims[unit][0].spans[0][0]

    def last(self, unit: int) -> int:
        return self.claims[unit][-1].spans[-1][1] - 1

    def line(self, position: int) -> int:
        return bisect_right(self.letters.line_starts, position)

    def shown(self) -> Iterator[Claim]:
        """The claims of kept units that a reader sees, in the output's order."""
        for claim in self.found.claims:
            if claim.unit in self.claims and self.kinds[claim.unit or 0] not in UNSEEN:
                yield claim

    @cached_property
    def joined(self) -> tuple[set[int | None], set[int | None]]:
        """The units that begin on the line of the one before them, and those before them."""
        later, earlier, last = set[int | None](), set[int | None](), None
        for claim in self.shown():
            is_next = last and last.unit != claim.unit and not claim.exact
            if (
                last
                and is_next
                and self.line(last.spans[-1][1] - 1) == self.line(claim.spans[0][0])
            ):
                later.add(claim.unit)
                earlier.add(last.unit)
            last = claim
        return later, earlier
