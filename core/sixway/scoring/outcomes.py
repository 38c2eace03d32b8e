"""What an output did with each unit. This needs no labels, so it is worked out once and stored."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from sixway.content.alignment import UnitIndex, align
from sixway.content.function_words import FUNCTION_WORDS
from sixway.vocabulary import WHOLE

_words = re.compile(r"[^\W_]+").findall


@dataclass(frozen=True)
class Outcome:
    amounts: str
    """How much of each unit was kept."""
    parts: list[list[int]]
    """For each partly kept unit: its position, its kept letters and its kept content tokens."""
    letters: int
    stray_letters: int
    repeated_letters: int


class PageText:
    """A page's units, ready to be compared with outputs."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.index = UnitIndex(texts)

    @cached_property
    def content_tokens(self) -> list[set[str]]:
        """For each unit, its words that no other unit has, less the function words."""
        words = [set(line.split()) for line in self.index.letters.lines_of_words()]
        del words[len(self.index.keys) :]  # No units make one empty line.
        units_with = Counter(chain.from_iterable(words))
        scored = {word for word, units in units_with.items() if units == 1} - FUNCTION_WORDS
        return [unit & scored for unit in words]

    @property
    def sizes(self) -> list[list[int]]:
        """Each unit's letters, and each unit's content tokens."""
        return [[len(key) for key in self.index.keys], [len(t) for t in self.content_tokens]]

    def outcome(self, output: str) -> Outcome:
        alignment = align(self.index, output)
        amounts, letters = alignment.amounts, alignment.kept_letters
        parts = []
        for claim in alignment.claims:
            if claim.unit is not None and amounts[claim.unit] != WHOLE:
                kept = self.content_tokens[claim.unit] & {*_words(alignment.kept_text(claim))}
                parts.append([claim.unit, letters[claim.unit], len(kept)])
        return Outcome(
            amounts,
            sorted(parts),
            len(alignment.letters.text),
            alignment.stray_letters,
            alignment.repeated_letters,
        )
