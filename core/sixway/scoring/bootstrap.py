"""Intervals and ties, by resampling pages. Every contender gets the same resamples."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sixway.scoring.metrics import Counts, Floats, Metric

RESAMPLES = 2000
SEED = 0
MIN_PAGES = 5
"""On fewer pages a bootstrap interval is far too narrow, so none is given."""

_CELLS_AT_ONCE, _REMEMBERED_PAGES = 60_000, 3000


@dataclass(frozen=True)
class Estimate:
    """One metric for every contender."""

    metric: Metric
    values: Floats
    pages: int
    resampled: Floats | None
    """In the shape (RESAMPLES, contenders); None on too few pages."""

    @property
    def best(self) -> int | None:
        if np.isnan(self.values).all():
            return None
        return int(np.nanargmax(self.values if self.metric.higher_is_better else -self.values))

    def interval(self, slot: int) -> tuple[float, float] | None:
        return None if self.resampled is None else _middle(self.resampled[:, slot])

    def difference(self, slot: int, other: int) -> tuple[float, float] | None:
        """The 95% interval of one contender's figure minus another's, paired by page."""
        if self.resampled is None:
            return None
        return _middle(self.resampled[:, slot] - self.resampled[:, other])

    def tied(self, slot: int, other: int) -> bool | None:
        """Whether the gap is inside the noise; None where that cannot be told."""
        gap = self.difference(slot, other)
        return None if gap is None else gap[0] <= 0 <= gap[1]

    @property
    def leaders(self) -> list[int]:
        """The best contender, then those tied with it, in order of merit."""
        if (best := self.best) is None:
            return []
        merit = np.argsort(
            -self.values if self.metric.higher_is_better else self.values, stable=True
        )
        return [
            int(slot)
            for slot in merit
            if self.values[slot] == self.values[best] or self.tied(int(slot), best)
        ]


def estimate(metric: Metric, counts: Counts) -> Estimate:
    """From counts in the shape (pages, contenders)."""
    rows = counts[metric.over].any(axis=1)
    stacked = np.stack([counts[name][rows] for name in metric.inputs])
    values, pages = metric.formula(*stacked.sum(axis=1)), int(rows.sum())
    if pages < MIN_PAGES:
        return Estimate(metric, values, pages, None)
    return Estimate(metric, values, pages, metric.formula(*resampled_totals(stacked)))


def resampled_totals(stacked: Floats) -> Floats:
    """From (counts, pages, contenders) to sums in the shape (counts, RESAMPLES, contenders)."""
    pages = stacked.shape[1]
    weights = _remembered_weights(pages) if pages <= _REMEMBERED_PAGES else _weights(pages)
    flat = stacked.transpose(1, 0, 2).reshape(pages, -1)
    totals = np.concatenate([block.astype(np.float64) @ flat for block in weights])
    return totals.reshape(RESAMPLES, len(stacked), -1).transpose(1, 0, 2)


def _weights(pages: int) -> Iterator[NDArray[np.uint8]]:
    """How often each resample draws each page, a few resamples at a time."""
    random = np.random.default_rng(SEED)
    step = max(1, _CELLS_AT_ONCE // pages)
    for done in range(0, RESAMPLES, step):
        size = min(step, RESAMPLES - done)
        drawn = random.integers(pages, size=(size, pages), dtype=np.int32)
        drawn += np.arange(size, dtype=np.int32)[:, None] * pages
        yield (
            np.bincount(drawn.ravel(), minlength=size * pages).astype(np.uint8).reshape(size, pages)
        )


@lru_cache(maxsize=6)
def _remembered_weights(pages: int) -> list[NDArray[np.uint8]]:
    """Several metrics are taken over the same number of pages."""
    return list(_weights(pages))


def _middle(samples: Floats) -> tuple[float, float] | None:
    defined = np.sort(samples[~np.isnan(samples)])
    if len(defined) < len(samples) / 2:
        return None
    tail = int(len(defined) * 0.025)
    return float(defined[tail]), float(defined[-1 - tail])
