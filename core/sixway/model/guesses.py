"""What is estimated about each contender on one page, and the form in which it is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sixway.scoring.metrics import Floats
from sixway.scoring.text_counts import word_bag

BETAS = (1.0, 2.0, 0.5)
"""F1, then F2, which minds lost content more, and F0.5, which minds leaked text more."""


@dataclass(frozen=True)
class Guess:
    """For one page, or for many along a further first axis."""

    scores: Floats
    """In the shape (BETAS, contenders)."""
    errors: Floats
    """In the shape (BETAS, contenders, contenders): the covariance of the scores' errors."""
    counts: Floats
    """In the shape (3, contenders): the expected shared, returned and wanted words."""

    def packed(self) -> bytes:
        rows = [self.scores, self.counts, *self.errors]
        return np.concatenate(rows).astype("<f4").tobytes()


def unpacked(packed: Sequence[bytes], contenders: int) -> Guess:
    rows = np.frombuffer(b"".join(packed), "<f4").astype(np.float64)
    rows = rows.reshape(len(packed), -1, contenders)
    scores, counts, errors = np.split(rows, [len(BETAS), len(BETAS) + 3], axis=1)
    return Guess(scores, errors.reshape(len(packed), -1, contenders, contenders), counts)


def f_scores(counts: Floats) -> Floats:
    """From shared, returned and wanted amounts to a score for each of BETAS. Two empties agree."""
    shared, returned, wanted = counts
    weight = np.square(BETAS).reshape(-1, *[1] * shared.ndim)
    whole = returned + weight * wanted
    return np.divide((1 + weight) * shared, whole, out=np.ones(whole.shape), where=whole > 0)


def word_counts(outputs: Sequence[str], reference: str) -> Floats:
    """Shared, returned and wanted words, as word F1 counts them."""
    wanted = word_bag(reference)
    rows = [((bag & wanted).total(), bag.total(), wanted.total()) for bag in map(word_bag, outputs)]
    return np.array(rows, np.float64).T
