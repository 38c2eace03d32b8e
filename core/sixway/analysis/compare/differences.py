"""One figure before and after, with the interval of their paired difference."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from sixway.scoring import chance
from sixway.scoring.figures import RISK, ROUNDING, Figures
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
    """Whether the two are not tied, in either direction. None on too few pages."""
    by_chance: float | None = None
    """How often luck alone would make the figure this much worse. None on too few pages."""

    @property
    def is_real_drop(self) -> bool:
        """Whether it is worse by more than chance.

        A gate asks in one direction only, so this can hold where the two still count as tied.
        """
        unlikely = self.by_chance is not None and self.by_chance <= RISK
        return self.gain < -ROUNDING and (unlikely or bool(self.beyond_noise))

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
        if self.beyond_noise:
            return direction
        return "probably worse" if self.is_real_drop else f"{direction}, within the noise"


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
    if (tied := found.tied(1, 0)) is None:
        return Difference(metric, before, after, None, pages, None)
    by_chance = _chance_of_drop(metric, counts)
    return Difference(metric, before, after, found.difference(1, 0), pages, not tied, by_chance)


def _chance_of_drop(metric: Metric, counts: Counts) -> float:
    """Return the one-sided mid-p value of a test that swaps the two sides on random pages.

    Swaps that give the very same drop count half. Without that, a figure that is yes or no on each
    page has so few outcomes that real drops pass. On such a figure this is McNemar's mid-p test.
    """
    rows = counts[metric.over].any(axis=1)
    inputs = np.stack([counts[name][rows] for name in metric.inputs])
    totals, swapped = inputs.sum(axis=1)[:, None], chance.random_halves(inputs)
    moved = swapped[..., 1] - swapped[..., 0]
    changes = metric.formula(*(totals[..., 1] - moved)) - metric.formula(*(totals[..., 0] + moved))
    drops = -changes if metric.higher_is_better else changes
    # The first draw swaps nothing. An undefined one counts against finding a drop.
    beyond = np.nan_to_num(drops - drops[0], nan=np.inf)
    return float(np.mean(beyond > ROUNDING) + np.mean(np.abs(beyond) <= ROUNDING) / 2)


def _by_group(values: Floats, groups: Sequence[Hashable]) -> Floats:
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    sums = np.zeros((len(numbers), values.shape[1]))
    np.add.at(sums, [numbers[group] for group in groups], values)
    return sums
