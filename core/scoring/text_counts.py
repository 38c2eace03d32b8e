"""Counts from comparing an output with a reference text or snippets, as each publisher does."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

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

_words = re.compile(r"\w+").findall
_Item = TypeVar("_Item", bound=Hashable)


def word_bag(text: str) -> Counter[str]:
    return Counter(_words(text.lower()))


def word_f1(output: str, reference: str) -> float:
    """WCXB's figure for one page. Two texts without words agree."""
    ours, theirs = word_bag(output), word_bag(reference)
    total = ours.total() + theirs.total()
    return 2 * _shared(ours, theirs) / total if total else 1.0


def _bags(text: str) -> tuple[Counter[str], Counter[tuple[str, ...]]]:
    """Lower-case words, and Zyte's shingles: four words in a row, or all of a shorter text."""
    words = _words(text)
    if 0 < len(words) < 4:
        return word_bag(text), Counter([tuple(words)])
    # Lower-casing keeps word boundaries, except that it gives a dotted capital I a separate dot.
    bag = word_bag(text) if "İ" in text else Counter(" ".join(words).lower().split())
    return bag, Counter(zip(words, words[1:], words[2:], words[3:], strict=False))


def _shared(ours: Counter[_Item], theirs: Counter[_Item]) -> int:
    both = list(ours.keys() & theirs.keys())
    return sum(map(min, map(ours.__getitem__, both), map(theirs.__getitem__, both)))


@dataclass(frozen=True)
class Reference:
    text: str | None
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()

    @cached_property
    def _bags(self) -> tuple[Counter[str], Counter[tuple[str, ...]]]:
        return _bags(self.text or "")

    def count(self, output: str) -> dict[str, int]:
        """The TEXT_COUNTS of one output."""
        counts = [0] * 6
        if self.text is not None:
            (words, shingles), (our_words, our_shingles) = self._bags, _bags(output)
            counts = [words.total(), our_words.total(), _shared(our_words, words)]
            counts += [shingles.total(), our_shingles.total(), _shared(our_shingles, shingles)]
        spaced = " ".join(output.split()) if self.wanted or self.unwanted else ""
        for snippets in (self.wanted, self.unwanted):
            found = sum(" ".join(snippet.split()) in spaced for snippet in snippets)
            counts += [len(snippets), found]
        return dict(zip(TEXT_COUNTS, counts, strict=True))
