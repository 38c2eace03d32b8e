"""What is estimated about each contender on one page, and the form in which it is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sixway.scoring.metrics import BETAS, Floats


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
