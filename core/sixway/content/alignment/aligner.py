"""Which units a text holds, and how much of each."""

from dataclasses import dataclass
from functools import cached_property

from sixway.content.alignment.index import UnitIndex
from sixway.content.alignment.letters import Letters
from sixway.content.alignment.long_units import Claim, LongUnits
from sixway.content.alignment.neighbours import place
from sixway.vocabulary import MOST, NONE, PART, WHOLE


@dataclass(frozen=True)
class Alignment:
    index: UnitIndex
    letters: Letters
    claims: list[Claim]
    repeats: list[Claim]

    @cached_property
    def kept_letters(self) -> dict[int, int]:
        """For each unit that is in the text at all, how many of its letters are."""
        return {claim.unit: _size(claim) for claim in self.claims if claim.unit is not None}

    @property
    def amounts(self) -> str:
        """One of NONE, PART, MOST and WHOLE for each unit."""
        codes = [NONE] * len(self.index.keys)
        for unit, kept in self.kept_letters.items():
            size = len(self.index.keys[unit])
            codes[unit] = WHOLE if kept >= size else MOST if 2 * kept >= size else PART
        return "".join(codes)

    @property
    def repeated_letters(self) -> int:
        return sum(map(_size, self.repeats))

    @property
    def stray_letters(self) -> int:
        """How much of the text is on no unit."""
        return len(self.letters.text) - sum(self.kept_letters.values()) - self.repeated_letters

    @property
    def repeated_units(self) -> set[int]:
        return {unit for claim in self.repeats for unit in self.index.units_with[claim.key]}

    def kept_text(self, claim: Claim) -> str:
        return " ".join(self._passage(start, end) for start, end in claim.spans)

    def stray_passages(self) -> list[str]:
        """The text that is on no unit, in lower case."""
        spans = sorted(span for claim in self.claims + self.repeats for span in claim.spans)
        starts = [0, *(end for _, end in spans)]
        ends = [*(start for start, _ in spans), len(self.letters.text)]
        return [self._passage(a, b) for a, b in zip(starts, ends, strict=True) if a < b]

    def _passage(self, start: int, end: int) -> str:
        offsets = self.letters.offsets
        return " ".join(self.letters.folded[offsets[start] : offsets[end - 1] + 1].split())


def align(index: UnitIndex, text: str) -> Alignment:
    letters = Letters(text)
    long_units = LongUnits(index, letters)
    claims = place(index, letters, long_units.taken, long_units.claims)
    return Alignment(index, letters, claims, long_units.repeats)


def _size(claim: Claim) -> int:
    return sum(end - start for start, end in claim.spans)
