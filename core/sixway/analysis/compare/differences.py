"""One figure before and after, with the interval of their paired difference."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from sixway.scoring.figures import ROUNDING, Figures
from sixway.scoring.metrics import Counts, Floats, Metric


@dataclass(frozen=True)
class Difference:
    metric: Metric
    before: float
    after: float
    interval: tuple[float, float] | None
    """Of `change`, at 95%. None on too few pages."""
    pages: int
    beyond_noise: bool | None
    """None on too few pages."""

    @property
    def change(self) -> float:
        return self.after - self.before

    @property
    def gain(self) -> float:
        """The change, signed so that more is better."""
        return self.change if self.metric.higher_is_better else -self.change

    @property
    def verdict(self) -> str:
        if math.isnan(self.change):
            return "undefined"
        if abs(self.change) < ROUNDING:
            return "the same"
        direction = "better" if self.gain > 0 else "worse"
        if self.beyond_noise is None:
            return f"{direction}, on too few pages to be sure"
        return direction if self.beyond_noise else f"{direction}, within the noise"


def difference(
    metric: Metric, counts: Counts, groups: Sequence[Hashable] | None = None
) -> Difference:
    """From counts in the shape (pages, 2). Pages of one group are resampled together."""
    pages = int(counts[metric.over].any(axis=1).sum())
    if groups is not None:
        needed = {*metric.inputs, metric.over, metric.size or metric.over}
        counts = {name: _by_group(counts[name], groups) for name in needed}
    found = Figures(metric, counts)
    before, after = map(float, found.values)
    tied = found.tied(1, 0)
    sure = None if tied is None else not tied
    return Difference(metric, before, after, found.difference(1, 0), pages, sure)


def _by_group(values: Floats, groups: Sequence[Hashable]) -> Floats:
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    sums = np.zeros((len(numbers), values.shape[1]))
    np.add.at(sums, [numbers[group] for group in groups], values)
    return sums
