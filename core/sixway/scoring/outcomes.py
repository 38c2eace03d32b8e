"""What an output did with each unit. This needs no labels, so it is worked out once and stored."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from sixway.content.alignment import Alignment, UnitIndex
from sixway.content.alignment.letters import code_points, fold, in_batches, in_portions, is_letter
from sixway.content.function_words import FUNCTION_WORDS
from sixway.vocabulary import WHOLE

_words = re.compile(r"[^\W_]+").findall
_FUNCTION_HASHES = np.array([hash(word) for word in FUNCTION_WORDS], np.int64)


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
    def _content_tokens(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """The words that only one unit has, less the function words: sorted, and their units."""
        found, owners, unit = [np.empty(0, np.int64)], [np.empty(0, np.int32)], 0
        for batch in in_batches(self.index.texts):
            for portion in in_portions(batch):
                lines = [set(line.split()) for line in _as_words(portion).split("\n")]
                sizes = list(map(len, lines))
                words = map(hash, chain.from_iterable(lines))
                found.append(np.fromiter(words, np.int64, sum(sizes)))
                owners.append(np.arange(unit, unit + len(lines), dtype=np.int32).repeat(sizes))
                unit += len(lines) - 1
            unit += 1
        hashes, units = np.concatenate(found), np.concatenate(owners)
        del found, owners
        units = units[hashes.argsort(stable=True)]
        hashes.sort()
        first = np.flatnonzero(np.append(True, hashes[1:] != hashes[:-1])[: len(hashes)])
        last = np.append(first[1:], len(hashes))[: len(first)] - 1
        alone = first[(units[first] == units[last]) & ~np.isin(hashes[first], _FUNCTION_HASHES)]
        return hashes[alone], units[alone]

    @property
    def sizes(self) -> list[list[int]]:
        """Each unit's letters, and each unit's content tokens."""
        tokens = np.bincount(self._content_tokens[1], minlength=len(self.index.keys))
        return [[len(key) for key in self.index.keys], tokens.tolist()]

    def outcome(self, alignment: Alignment) -> Outcome:
        amounts, letters = alignment.amounts, alignment.kept_letters
        kept: dict[int, set[str]] = {unit: set() for unit in letters if amounts[unit] != WHOLE}
        for claim in alignment.claims:
            if claim.unit in kept:
                kept[claim.unit].update(_words(alignment.kept_text(claim)))
        parts = [[unit, letters[unit], self._tokens_of(unit, kept[unit])] for unit in sorted(kept)]
        return Outcome(
            amounts, parts, alignment.size, alignment.stray_letters, alignment.repeated_letters
        )

    def _tokens_of(self, unit: int, words: set[str]) -> int:
        """How many of these words are the unit's content tokens."""
        tokens, units = self._content_tokens
        if not len(tokens):
            return 0
        hashes = np.fromiter(map(hash, words), np.int64, len(words))
        places = tokens.searchsorted(hashes).clip(max=len(tokens) - 1)
        return int(np.count_nonzero((tokens[places] == hashes) & (units[places] == unit)))


def _as_words(text: str) -> str:
    """With a space in place of all that is no letter or line break."""
    codes = code_points(fold(text))
    spaced = np.where(is_letter(codes) | (codes == ord("\n")), codes, np.uint32(ord(" ")))
    return spaced.tobytes().decode("utf-32-le")
