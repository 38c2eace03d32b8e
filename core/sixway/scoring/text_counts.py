"""Counts from comparing an output with a reference text or snippets, as each publisher does."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sixway.content.alignment.letters import code_points, in_portions, is_letter
from sixway.scoring.words import Bag, hashes, shared

TEXT_COUNTS = (
    "reference_words",
    "output_words",
    "shared_words",
    "reference_shingles",
    "output_shingles",
    "shared_shingles",
    "wanted_snippets",
    "wanted_found",
    "unwanted_snippets",
    "unwanted_found",
)

_MULTIPLIER = np.int64(0x1E3779B97F4A7C15)


def words_of(text: str) -> list[str]:
    r"""The runs of `\w+`. This is several times as fast as the expression."""
    codes = code_points(text)
    spaced = np.where(is_letter(codes) | (codes == ord("_")), codes, np.uint32(ord(" ")))
    return spaced.tobytes().decode("utf-32-le").split()


def _composed(text: str) -> str:
    r"""In NFD an accent is a character of its own, at which `\w+` would end the word."""
    return unicodedata.normalize("NFC", text)


def _hashed_words(text: str) -> Bag:
    return np.sort(np.concatenate([hashes(words_of(some.lower())) for some in in_portions(text)]))


def _hashed_shingles(text: str) -> Bag:
    """Zyte's shingles: each four words in a row, or all the words of a shorter text."""
    words = np.concatenate([hashes(words_of(some)) for some in in_portions(text)])
    width = min(4, len(words))
    shingles = words[: len(words) - width + 1]
    for place in range(1, width):
        shingles = shingles * _MULTIPLIER + words[place : place + len(shingles)]
    return np.sort(shingles)


@dataclass(frozen=True)
class Reference:
    text: str | None
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()

    @cached_property
    def _bags(self) -> tuple[Bag, Bag]:
        text = _composed(self.text or "")
        return _hashed_words(text), _hashed_shingles(text)

    def count(self, output: str) -> dict[str, int]:
        """The TEXT_COUNTS of one output."""
        counts, output = [0] * 6, _composed(output)
        if self.text is not None:
            pairs = zip(self._bags, (_hashed_words(output), _hashed_shingles(output)), strict=True)
            counts = [
                n for theirs, ours in pairs for n in (len(theirs), len(ours), shared(ours, theirs))
            ]
        spaced = " ".join(output.split()) if self.wanted or self.unwanted else ""
        for snippets in (self.wanted, self.unwanted):
            found = sum(" ".join(_composed(snippet).split()) in spaced for snippet in snippets)
            counts += [len(snippets), found]
        return dict(zip(TEXT_COUNTS, counts, strict=True))
