"""All that can be said of one output without labels: what it kept, and in what condition.

Since no label changes it, it is worked out once and stored with the extraction.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from sixway.content.alignment import Alignment, UnitIndex, align
from sixway.content.inspection import Inspection, inspect
from sixway.content.markdown import read_markdown
from sixway.content.spots import Original
from sixway.content.structure import count_on_page
from sixway.content.text import (
    FUNCTION_WORDS,
    blanked,
    fold,
    in_batches,
    in_portions,
)
from sixway.vocabulary import DAMAGES, MARKDOWN, NONE, STRUCTURES, WHOLE

TOKEN_COUNTS = ("tokens", "text_tokens")
"""Of the output as it was returned, and without Markdown's syntax and link targets."""
DAMAGE_COUNTS = {kind: f"{kind}_units" for kind in DAMAGES}
"""The count of each kind of damage. In a run that did not check a kind, its count is NaN."""
STRUCTURE_COUNTS = (
    *(f"{kind}_{state}" for kind in STRUCTURES for state in ("on_page", "kept", "intact")),
    "destroyed_letters",
)
INSPECTION_COUNTS = ("damaged_units", *DAMAGE_COUNTS.values(), *STRUCTURE_COUNTS)

_FUNCTION_HASHES = np.array([hash(word) for word in FUNCTION_WORDS], np.int64)


@dataclass(frozen=True)
class Outcome:
    """What an output did with each of a page's units."""

    amounts: str
    """How much of each unit was kept."""
    parts: list[list[int]]
    """For each partly kept unit: its position, its kept letters and its kept content tokens."""
    letters: int
    """Of the whole output."""
    stray_letters: int
    """Those that are on no unit."""
    repeated_letters: int


@dataclass(frozen=True)
class Examination:
    """An output's text, its outcome, and its damage and structure."""

    text: str
    """Plain, whatever the output's format."""
    markdown: str | None
    outcome: Outcome
    inspection: Inspection
    counts: dict[str, int]
    """The INSPECTION_COUNTS."""


class PageText:
    """A page's units, ready to be compared with outputs."""

    def __init__(self, texts: Sequence[str], kinds: str = "") -> None:
        self.index = UnitIndex(texts, kinds)

    @cached_property
    def _content_tokens(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """The words that only one unit has, less the function words: sorted, and their units."""
        found, owners = [np.empty(0, np.int64)], [np.empty(0, np.int32)]
        unit = 0
        for batch in in_batches(self.index.texts):
            for portion in in_portions(batch):
                text = blanked(fold(portion), keep="\n")
                lines = [set(line.split()) for line in text.split("\n")]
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
        """Return what the aligned output did with each unit."""
        amounts, letters = alignment.amounts, alignment.kept_letters
        kept: dict[int, list[str]] = {unit: [] for unit in letters if amounts[unit] != WHOLE}
        for claim in alignment.claims:
            if claim.unit in kept:
                kept[claim.unit].append(alignment.kept_text(claim))
        parts = [[unit, letters[unit], self._tokens_of(unit, kept[unit])] for unit in sorted(kept)]
        return Outcome(
            amounts, parts, alignment.size, alignment.stray_letters, alignment.repeated_letters
        )

    def _tokens_of(self, unit: int, passages: list[str]) -> int:
        """Return how many of the unit's content tokens are in these folded passages."""
        tokens, units = self._content_tokens
        if not len(tokens):
            return 0
        words = set(blanked(" ".join(passages)).split())
        hashes = np.fromiter(map(hash, words), np.int64, len(words))
        places = tokens.searchsorted(hashes).clip(max=len(tokens) - 1)
        return int(np.count_nonzero((tokens[places] == hashes) & (units[places] == unit)))


def examine(
    page: PageText, original: Original, output: str, format: str, stored: Outcome | None = None
) -> Examination:
    """Align an output with the page, and inspect what it kept.

    Where a run has `stored` which units were kept, that stands.
    """
    reading = read_markdown(output) if format == MARKDOWN else None
    text = reading.text if reading else output
    alignment = align(page.index, text)
    outcome = stored or page.outcome(alignment)
    found = inspect(original, alignment, outcome.amounts, text, reading)
    if found.implied and not stored:
        outcome = _without_implied(outcome, sum(map(len, found.implied)))
    failed = Counter(kind for _, kind in found.failures)
    counts = Counter(DAMAGE_COUNTS[kind] for _, kind in found.damage)
    counts["damaged_units"] = len({unit for unit, _ in found.damage})
    counts["destroyed_letters"] = sum(alignment.kept_letters[unit] for unit in found.destroyed)
    for kind, kept in found.kept.items():
        counts[f"{kind}_kept"] = kept
        counts[f"{kind}_intact"] = kept - failed[kind]
    named = _inspection_counts(counts, original, format)
    return Examination(text, output if reading else None, outcome, found, named)


def examine_nothing(original: Original, format: str) -> Examination:
    """Return what `examine` would for an empty output, without reading the page's text."""
    nothing = Outcome(NONE * len(original.kinds), [], 0, 0, 0)
    counts = _inspection_counts(Counter(), original, format)
    return Examination("", "" if format == MARKDOWN else None, nothing, Inspection(), counts)


def _inspection_counts(found: Counter[str], original: Original, format: str) -> dict[str, int]:
    """Return all INSPECTION_COUNTS: those that were found, and what the page has."""
    on_page = count_on_page(original, with_addresses=format == MARKDOWN)
    found.update({f"{kind}_on_page": number for kind, number in on_page.items()})
    return {name: found[name] for name in INSPECTION_COUNTS}


def _without_implied(outcome: Outcome, letters: int) -> Outcome:
    """Return the outcome less this many of the letters that are on no unit, or are repeated."""
    stray = min(letters, outcome.stray_letters)
    repeated = min(letters - stray, outcome.repeated_letters)
    return replace(
        outcome,
        letters=outcome.letters - stray - repeated,
        stray_letters=outcome.stray_letters - stray,
        repeated_letters=outcome.repeated_letters - repeated,
    )
