"""Counts from one output's outcome and the page's labels. This is all that rescoring redoes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sixway.scoring.outcomes import Outcome
from sixway.vocabulary import ARTICLE, BOILERPLATE, MOST, PART, UNSCORED, WHOLE

UNIT_COUNTS = (
    "article_units",
    "boilerplate_units",
    "article_letters",
    "article_tokens",
    "recovered_units",
    "leaked_units",
    "kept_units",
    "partly_kept_units",
    "recovered_letters",
    "leaked_letters",
    "unscored_letters",
    "recovered_tokens",
    "leaked_tokens",
)

Ints = NDArray[np.int64]


def codes(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode("ascii"), np.uint8)


def count_units(labels: str, sizes: Ints, outcomes: Sequence[Outcome]) -> Ints:
    """One row of UNIT_COUNTS for each outcome of one page."""
    return per_unit(labels, sizes, outcomes).sum(axis=2).T


def per_unit(labels: str, sizes: Ints, outcomes: Sequence[Outcome]) -> Ints:
    """What each unit adds to each count, in the shape (UNIT_COUNTS, outcomes, units)."""
    label = codes(labels)
    article, boilerplate, unscored = (label == ord(c) for c in (ARTICLE, BOILERPLATE, UNSCORED))
    amount = codes("".join(o.amounts for o in outcomes)).reshape(len(outcomes), len(labels))
    kept, whole = amount >= ord(MOST), amount == ord(WHOLE)
    letters, tokens = whole * sizes[0], whole * sizes[1]
    for row, outcome in enumerate(outcomes):
        for unit, kept_letters, kept_tokens in outcome.parts:
            letters[row, unit], tokens[row, unit] = kept_letters, kept_tokens
    counts = np.empty((len(UNIT_COUNTS), *amount.shape), np.int64)
    for row, values in enumerate(
        (
            article,
            boilerplate,
            article * sizes[0],
            article * sizes[1],
            kept & article,
            kept & boilerplate,
            kept,
            (amount >= ord(PART)) & ~whole,
            letters * article,
            letters * boilerplate,
            letters * unscored,
            tokens * article,
            tokens * boilerplate,
        )
    ):
        counts[row] = values
    return counts
