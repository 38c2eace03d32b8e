"""One metric for every contender, with its ranges, its shortlist and the test for a pair.

- A range says where one figure would likely be on more pages like these.
- The shortlist says which of the contenders could be the best.
- The test for a pair says whether the gap between two of them could be chance.

docs/metrics.md explains each, and `python -m benchmarks.ties` measures how often they are wrong.
The random draws are seeded, so the same pages always give the same answer.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from sixway.scoring.metrics import Counts, Floats, Metric, ratio

MIN_PAGES = 5
"""On fewer pages, no range is given and no contender is ruled out."""
RISK = 0.05
"""How often a range may miss, and how often chance may pass for a gap between two contenders."""
SHORTLIST_HOLDS = 0.96
"""The shortlist has the winner of at least this share of the draws."""
ROUNDING = 1e-9
"""Sums of the same fractions in another order differ by less than this."""

SEED = 0
DRAWS = 4000
_MOST_ROWS = 512
_UNSEEN_WEIGHT = 0.3
"""A range allows for a page that is not among these, at this share of a page's weight."""
_ONE_BAD_PAGE, _NEARLY_ALWAYS = 0.6, 0.9
"""A lead that one page could undo by losing this much is no lead, unless it holds nearly always."""
_LEAST_UNSEEN_GAP = 0.5


@dataclass(frozen=True, eq=False)
class Figures:
    """One metric's figure for each contender, and how far chance could have moved it."""

    metric: Metric
    counts: Counts
    """In the shape (pages, contenders)."""
    groups: Sequence[Hashable] | None = None
    """A key for each page, such as its site. The pages of one group are drawn together."""
    shift: Floats | float = 0.0
    doubt: Floats | None = None
    """Where pages are estimated: a correction to each contender's figure, and draws of the error
    that is left, in the shape (DRAWS, contenders)."""
    _subsets: dict[bytes, "Figures"] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def values(self) -> Floats:
        """Each contender's figure, which is NaN where it is undefined."""
        return self.metric.formula(*self._inputs.sum(axis=1)) + self.shift

    @property
    def pages(self) -> int:
        """The number of pages that the figure is taken over."""
        return int(self._counted.sum())

    def shared(self, slot: int, other: int) -> "Figures":
        """Return the figures on the pages on which both of these contenders were measured."""
        lacking = self._lacking[:, slot] | self._lacking[:, other]
        if not lacking.any():
            return self
        if (key := lacking.tobytes()) not in self._subsets:
            counts = {name: values[~lacking] for name, values in self.counts.items()}
            groups = None if self.groups is None else list(compress(self.groups, ~lacking))
            self._subsets[key] = replace(self, counts=counts, groups=groups)
        return self._subsets[key]

    def shared_pages(self, slot: int, other: int) -> int:
        """Return the number of pages on which both of these contenders were measured."""
        return self.shared(slot, other).pages

    @cached_property
    def ranking(self) -> list[int]:
        """The slots whose figure is defined, best first.

        One that lacks pages goes behind as many as it fails to beat on the pages that it shares
        with each.
        """
        order = np.argsort(-self._merit, stable=True).tolist()
        order = [slot for slot in order if not np.isnan(self._merit[slot])]
        lacks = self._lacking.sum(axis=0)
        ranked = [slot for slot in order if not lacks[slot]]
        for slot in sorted(filter(lacks.__getitem__, order), key=lacks.__getitem__):
            merits = (self.shared(slot, other)._merit[[slot, other]] for other in ranked)
            ranked.insert(sum(not own > theirs for own, theirs in merits), slot)
        return ranked

    @property
    def best(self) -> int | None:
        """The slot with the best figure, if any is defined."""
        return next(iter(self.ranking), None)

    def shortlist(self, ranked: Sequence[int] | None = None) -> list[int]:
        """Return the contenders that could be the best: the fewest from the top that are enough.

        `ranked` has the slots to choose from, best first. By default it is the whole ranking.
        """
        ranked = list(self.ranking if ranked is None else ranked)
        if len(ranked) < 2:
            return ranked
        first, needed = ranked[0], 1
        leads = np.zeros((DRAWS, len(ranked)))  # How far each is ahead of the first, in each draw.
        for place, slot in enumerate(ranked[1:], 1):
            both = self.shared(slot, first)
            if not both._has_enough_pages or both._is_within_one_page(slot, first):
                needed = place + 1
            if both._has_enough_pages:
                leads[:, place] = self._sign * (both._draws[:, slot] - both._draws[:, first])
        leads = np.nan_to_num(leads, nan=-np.inf)
        wins = leads >= leads.max(axis=1, keepdims=True) - ROUNDING
        last_winner = np.where(wins, np.arange(len(ranked)), 0).max(axis=1)
        needed = max(needed, np.quantile(last_winner, SHORTLIST_HOLDS, method="higher") + 1)
        # The draws are too sure of a lead that rests on a few pages. The test for a pair is exact.
        if needed == 1 and self.tied(first, ranked[1]):
            needed = 2
        return ranked[:needed]

    def interval(self, slot: int) -> tuple[float, float] | None:
        """Return the 95% range of a contender's figure on other pages like these.

        A few pages often miss the rare one on which an extractor fails. So each end allows for
        part of a page, not among these, that is as bad or as good as a page can be.
        """
        if (own := self.shared(slot, slot)) is not self:
            return own.interval(slot)
        value = self.values[slot]
        if not self._has_enough_pages or np.isnan(value):
            return None
        least, most = (0, 1) if self.metric.is_share else _ends(self._by_row)
        low, high = _range(self._draws[:, slot], self._unseen[:, slot], least, most)
        return float(max(least, min(low, value))), float(min(most, max(high, value)))

    def difference(self, slot: int, other: int) -> tuple[float, float] | None:
        """Return the 95% range of one figure less another, paired by page.

        It allows for part of an unseen page with a wide gap, in either direction. It reaches 0 in a
        tie, and does not go past 0 where there is none. Added to `other`, it stays within 0 and 1.
        """
        if (tied := self.tied(slot, other)) is None:
            return None
        both = self.shared(slot, other)
        gap = both.values[slot] - both.values[other]
        page_gaps = np.abs(both._by_row[:, slot] - both._by_row[:, other])
        widest = np.nanmax(page_gaps, initial=_LEAST_UNSEEN_GAP)
        unseen = both._unseen[:, [slot, other]].max(axis=1)
        low, high = _range(both._draws[:, slot] - both._draws[:, other], unseen, -widest, widest)
        if self.metric.is_share:
            low, high = max(low, -both.values[other]), min(high, 1 - both.values[other])
        low, high = min(low, gap), max(high, gap)
        if tied:
            return float(min(low, 0)), float(max(high, 0))
        return (float(max(low, 0)), float(high)) if gap > 0 else (float(low), float(min(high, 0)))

    def tied(self, slot: int, other: int) -> bool | None:
        """Say whether the gap between two could be chance. None where that cannot be tested."""
        both = self.shared(slot, other)
        if not both._has_enough_pages or np.isnan(both.values[[slot, other]]).any():
            return None
        sizes = np.abs(np.nan_to_num(both._swapped_gaps(slot, other), nan=np.inf))
        return bool(np.mean(sizes >= sizes[0] - ROUNDING) > RISK)

    def chance_of_drop(self, before: int, after: int) -> float:
        """Return how often luck alone would leave `after` this far behind `before`.

        Swaps that give the very same drop count half. Without that, a figure that is yes or no on
        each page has so few outcomes that real drops pass. On such a figure this is McNemar's
        mid-p test.
        """
        drops = self._sign * self._swapped_gaps(before, after)
        beyond = np.nan_to_num(drops - drops[0], nan=np.inf)
        return float(np.mean(beyond > ROUNDING) + np.mean(np.abs(beyond) <= ROUNDING) / 2)

    def _is_within_one_page(self, slot: int, leader: int) -> bool:
        """Say whether one bad page for the leader would put this contender ahead.

        The draws cannot show that, since a few pages often miss the rare one on which it fails.
        """
        behind = self._sign * (self._by_row[:, leader] - self._by_row[:, slot]) > ROUNDING
        gap = self._sign * (self.values[leader] - self.values[slot])
        reach = _ONE_BAD_PAGE / self.pages if self.metric.is_share else ROUNDING
        return bool(gap < reach and behind.mean() < _NEARLY_ALWAYS)

    def _swapped_gaps(self, slot: int, other: int) -> Floats:
        """Return one figure less another, and then the same with their results swapped at random.

        If two contenders are equal, swapping their results on any pages changes nothing.
        """
        inputs = self._inputs[..., [slot, other]]
        totals, halves = inputs.sum(axis=1)[:, None], _weighted_totals(inputs, _coins)
        moved = halves[..., 1] - halves[..., 0]
        gaps = self.metric.formula(*(totals[..., 0] + moved))
        gaps = gaps - self.metric.formula(*(totals[..., 1] - moved))
        if self.doubt is not None:
            gaps += self.doubt[:, slot] - self.doubt[:, other]
        gaps[0] = self.values[slot] - self.values[other]
        return gaps

    def _rows_of(self, name: str) -> Floats:
        """Return a count with a row for each thing that is drawn: a page, or a group of them."""
        values = self.counts[name][self._counted]
        if self.groups is None:
            return values
        numbers: dict[Hashable, int] = {}
        rows = [numbers.setdefault(g, len(numbers)) for g in compress(self.groups, self._counted)]
        sums = np.zeros((len(numbers), values.shape[1]))
        np.add.at(sums, rows, values)
        return sums

    @cached_property
    def _inputs(self) -> Floats:
        """The metric's counts, in the shape (counts, rows, contenders)."""
        return np.stack([self._rows_of(name) for name in self.metric.inputs])

    @cached_property
    def _by_row(self) -> Floats:
        return self.metric.formula(*self._inputs)

    @property
    def _has_enough_pages(self) -> bool:
        return self._inputs.shape[1] >= MIN_PAGES

    @cached_property
    def _counted(self) -> NDArray[np.bool_]:
        """Whether the figure is taken over each page."""
        return np.asarray(self.counts[self.metric.over].any(axis=1))

    @cached_property
    def _lacking(self) -> NDArray[np.bool_]:
        """Whether each contender was not measured on each page that counts."""
        none = 0 * self.counts[self.metric.over]
        return (self.counts.get("not_measured", none) > 0) & self._counted[:, None]

    @property
    def _sign(self) -> int:
        return 1 if self.metric.higher_is_better else -1

    @cached_property
    def _merit(self) -> Floats:
        """The values, signed so that more is better."""
        return (self._sign * self.values).round(9)

    @cached_property
    def _draws(self) -> Floats:
        """Each contender's figure under random weights for the rows: the Bayesian bootstrap."""
        draws = self.metric.formula(*_weighted_totals(self._inputs, _weights)) + self.shift
        return draws if self.doubt is None else draws + self.doubt

    @cached_property
    def _unseen(self) -> Floats:
        """The share that an unseen page has in each draw, for each contender."""
        name = self.metric.size or self.metric.over
        sizes, of_pages = self._rows_of(name), self.counts[name][self._counted]
        weight = sizes.mean(axis=0) * _unseen_weights()[:, None]
        biggest = np.nan_to_num(ratio(of_pages.max(axis=0), of_pages.mean(axis=0)), nan=1)
        # Where pages weigh by their size, the one that goes badly wrong is often a big one.
        weight *= np.sqrt(biggest) if self.metric.is_condition else 2 * biggest - 1
        return np.nan_to_num(ratio(weight, weight + _weighted_totals(sizes[None], _weights)[0]))


def _ends(values: Floats) -> tuple[float, float]:
    return float(np.nanmin(values)), float(np.nanmax(values))


def _range(draws: Floats, unseen: Floats, least: float, most: float) -> tuple[float, float]:
    """Return the 95% range of the draws, each end drawn towards its limit by the unseen page."""
    low, high = (draws + unseen * (end - draws) for end in (least, most))
    return np.nanquantile(low, RISK / 2), np.nanquantile(high, 1 - RISK / 2)


def _weighted_totals(counts: Floats, weights_for: Callable[[int], Floats]) -> Floats:
    """Sum the rows under random weights: from (counts, rows, slots) to (counts, DRAWS, slots)."""
    rows = _bundled(counts)
    number = rows.shape[1]
    weights = weights_for(1 << (number - 1).bit_length())[:number]  # Few sizes are ever made.
    flat = weights.T @ rows.transpose(1, 0, 2).reshape(number, -1)
    return flat.reshape(DRAWS, len(rows), -1).transpose(1, 0, 2)


def _bundled(counts: Floats) -> Floats:
    """Sum many rows into bundles, which have the same spread and take a fixed time to draw."""
    kinds, rows, contenders = counts.shape
    if rows <= _MOST_ROWS:
        return counts
    size = -(-rows // _MOST_ROWS)
    shuffled = counts[:, np.random.default_rng(SEED).permutation(rows)]
    padded = np.pad(shuffled, ((0, 0), (0, -rows % size), (0, 0)))
    return padded.reshape(kinds, -1, size, contenders).sum(axis=2)


@lru_cache(maxsize=4)
def _weights(rows: int) -> Floats:
    """Return seeded random weights: one for each of the rows in each draw."""
    return np.random.default_rng([SEED, 0]).exponential(size=(rows, DRAWS))


@lru_cache(maxsize=4)
def _coins(rows: int) -> Floats:
    """Return 0 or 1 for each row in each draw. The first draw has only 0."""
    coins = np.random.default_rng([SEED, 1]).integers(2, size=(rows, DRAWS), dtype=np.int32)
    coins[:, 0] = 0
    return coins.astype(np.float64)


@lru_cache(maxsize=1)
def _unseen_weights() -> Floats:
    return np.random.default_rng([SEED, 2]).gamma(_UNSEEN_WEIGHT, size=DRAWS)
