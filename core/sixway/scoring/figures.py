"""One metric for every contender, with the one range and the one test for ties.

docs/metrics.md explains both, and `python -m benchmarks.ties` measures how often they are wrong.
The random draws are seeded, so the same pages always give the same answer.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from sixway.scoring.metrics import Counts, Floats, Metric, ratio

MIN_PAGES = 5
"""On fewer pages, no range is given and no gap is tested."""
RISK = 0.05
ROUNDING = 1e-9
"""Sums of the same fractions in another order differ by less than this."""

SEED = 0
DRAWS = 4000
_MOST_ROWS = 512


@dataclass(frozen=True, eq=False)
class Figures:
    """One metric's figure for each contender, with its ranges and ties."""

    metric: Metric
    counts: Counts
    """In the shape (pages, contenders)."""
    shift: Floats | float = 0.0
    doubt: Floats | None = None
    """Where pages are estimated: a correction to each contender's figure, and draws of the error
    that is left, in the shape (chance.DRAWS, contenders)."""
    _subsets: dict[bytes, "Figures"] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def values(self) -> Floats:
        """Each contender's figure, which is NaN where it is undefined."""
        return self.metric.formula(*self._inputs.sum(axis=1)) + self.shift

    @property
    def pages(self) -> int:
        """The number of pages that the figure is taken over."""
        return self._inputs.shape[1]

    def shared(self, slot: int, other: int) -> "Figures":
        """Return the figures on the pages on which both of these contenders were measured."""
        lacking = self._lacking[:, [slot, other]].any(axis=1)
        if not lacking.any():
            return self
        if (key := lacking.tobytes()) not in self._subsets:
            counts = {name: values[self._rows][~lacking] for name, values in self.counts.items()}
            self._subsets[key] = replace(self, counts=counts)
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

    @property
    def leaders(self) -> list[int]:
        """The best contender, then those that are not shown to be worse."""
        return [slot for slot in self.ranking if self.tied(slot, self.ranking[0]) is not False]

    def interval(self, slot: int) -> tuple[float, float] | None:
        """Return the 95% range of a contender's figure on other pages like these."""
        if (own := self.shared(slot, slot)) is not self:
            return own.interval(slot)
        if self.pages < MIN_PAGES or np.isnan(value := self.values[slot]):
            return None
        worst, best = self._ends
        low, high = _range(self._draws[:, slot], self._unseen[:, slot], worst, best)
        return float(max(worst, min(low, value))), float(min(best, max(high, value)))

    def difference(self, slot: int, other: int) -> tuple[float, float] | None:
        """Return the 95% range of one figure less another, paired by page.

        It reaches 0 in a tie, and does not go past 0 where there is none.
        """
        if (tied := self.tied(slot, other)) is None:
            return None
        both = self.shared(slot, other)
        gap, widest = both.values[slot] - both.values[other], both._ends[1] - both._ends[0]
        unseen = both._unseen[:, [slot, other]].max(axis=1)
        low, high = _range(both._draws[:, slot] - both._draws[:, other], unseen, -widest, widest)
        low, high = min(low, gap), max(high, gap)
        if tied:
            return float(min(low, 0)), float(max(high, 0))
        return (float(max(low, 0)), float(high)) if gap > 0 else (float(low), float(min(high, 0)))

    def tied(self, slot: int, other: int) -> bool | None:
        """Say whether the gap could be chance: None on too few pages, or if either is undefined."""
        both = self.shared(slot, other)
        if both.pages < MIN_PAGES or np.isnan(both.values[[slot, other]]).any():
            return None
        return frozenset((slot, other)) not in self._told_apart

    @cached_property
    def _inputs(self) -> Floats:
        return np.stack([self.counts[name][self._rows] for name in self.metric.inputs])

    @cached_property
    def _rows(self) -> NDArray[np.bool_]:
        return np.asarray(self.counts[self.metric.over].any(axis=1))

    @cached_property
    def _lacking(self) -> NDArray[np.bool_]:
        none = 0 * self.counts[self.metric.over]
        return self.counts.get("not_measured", none)[self._rows] > 0

    @cached_property
    def _merit(self) -> Floats:
        return (self.values if self.metric.higher_is_better else -self.values).round(9)

    @cached_property
    def _swaps(self) -> tuple[Floats, Floats]:
        return self._inputs.sum(axis=1)[:, None], random_halves(self._inputs)

    @cached_property
    def _ends(self) -> tuple[float, float]:
        if self.metric.is_share:
            return 0.0, 1.0
        by_page = self.metric.formula(*self._inputs)
        return float(np.nanmin(by_page)), float(np.nanmax(by_page))

    @cached_property
    def _reweighted(self) -> tuple[Floats, Floats]:
        return reweighted(self._inputs)

    @cached_property
    def _draws(self) -> Floats:
        draws = self.metric.formula(*self._reweighted[0]) + self.shift
        return draws if self.doubt is None else draws + self.doubt

    @cached_property
    def _unseen(self) -> Floats:
        """The share that one more page would have in each draw, were it as big as the biggest."""
        sizes = self.counts[self.metric.size or self.metric.over][self._rows]
        pages = np.nan_to_num(ratio(sizes.sum(axis=0), sizes.max(axis=0)))
        weight = unseen_weights()[:, None]
        return weight / (weight + self._reweighted[1][:, None] * pages)

    @cached_property
    def _told_apart(self) -> set[frozenset[int]]:
        """A paired sign-flip test of every pair, with RISK shared among them all.

        If two contenders are equal, swapping their results on any pages changes nothing. So each
        gap is ranked among the gaps that random swaps give.
        """
        pairs = [pair for pair in combinations(self.ranking, 2) if self.shared_pages(*pair)]
        as_extreme = np.empty((len(pairs), DRAWS), np.int32)
        for row, (one, other) in zip(as_extreme, pairs, strict=True):
            both = self.shared(one, other)
            totals, swapped = both._swaps
            moved = swapped[..., other] - swapped[..., one]
            gaps = self.metric.formula(*(totals[..., one] + moved))
            gaps = gaps - self.metric.formula(*(totals[..., other] - moved))
            if self.doubt is not None:
                gaps += self.doubt[:, one] - self.doubt[:, other]
            gaps[0] = both.values[one] - both.values[other]
            sizes = np.abs(np.nan_to_num(gaps, nan=np.inf))
            row[:] = DRAWS - np.sort(sizes).searchsorted(sizes - ROUNDING)
        return {frozenset(pairs[row]) for row in _rejected(as_extreme)}


def _range(draws: Floats, unseen: Floats, worst: float, best: float) -> tuple[float, float]:
    """A few pages often miss the rare one on which an extractor fails. So each end allows for one
    page, not among these, that is as bad or as good as a page can be."""
    low, high = (draws + unseen * (end - draws) for end in (worst, best))
    return np.nanquantile(low, RISK / 2), np.nanquantile(high, 1 - RISK / 2)


def _rejected(as_extreme: NDArray[np.int32]) -> list[int]:
    """Westfall and Young's step-down: the surest pair is held against the surest that chance makes
    among all pairs, the next against the surest among the rest, and so on."""
    order = np.argsort(as_extreme[:, 0], stable=True)
    surest_of_rest = np.minimum.accumulate(as_extreme[order][::-1], axis=0)[::-1]
    risks = (surest_of_rest <= as_extreme[order, :1]).mean(axis=1)
    return order[np.maximum.accumulate(risks) <= RISK].tolist()


def reweighted(counts: Floats) -> tuple[Floats, Floats]:
    """Return totals under random weights for the pages, and the mean weight in each draw.

    The shape goes from (counts, pages, contenders) to (counts, DRAWS, contenders).
    """
    rows = _bundled(counts)
    weights = _weights(_power_of_two(rows.shape[1]))[: rows.shape[1]]
    return _totals(weights, rows), weights.mean(axis=0)


def random_halves(counts: Floats) -> Floats:
    """Return totals over the pages on which a coin says heads. In the first draw it never does."""
    rows = _bundled(counts)
    return _totals(_coins(_power_of_two(rows.shape[1]))[: rows.shape[1]], rows)


@lru_cache(maxsize=1)
def unseen_weights() -> Floats:
    """The weight of one more page in each draw, as `reweighted` would give it."""
    return np.random.default_rng([SEED, 2]).exponential(size=DRAWS)


def _bundled(counts: Floats) -> Floats:
    """Many pages are drawn in bundles, which gives the same spread in a fixed time."""
    kinds, pages, contenders = counts.shape
    if pages <= _MOST_ROWS:
        return counts
    size = -(-pages // _MOST_ROWS)
    shuffled = counts[:, np.random.default_rng(SEED).permutation(pages)]
    padded = np.pad(shuffled, ((0, 0), (0, -pages % size), (0, 0)))
    return padded.reshape(kinds, -1, size, contenders).sum(axis=2)


def _totals(weights: Floats, rows: Floats) -> Floats:
    flat = weights.T @ rows.transpose(1, 0, 2).reshape(len(weights), -1)
    return flat.reshape(DRAWS, len(rows), -1).transpose(1, 0, 2)


def _power_of_two(rows: int) -> int:
    return 1 << (rows - 1).bit_length()


@lru_cache(maxsize=4)
def _weights(rows: int) -> Floats:
    return np.random.default_rng([SEED, 0]).exponential(size=(rows, DRAWS))


@lru_cache(maxsize=4)
def _coins(rows: int) -> Floats:
    coins = np.random.default_rng([SEED, 1]).integers(2, size=(rows, DRAWS), dtype=np.int32)
    coins[:, 0] = 0
    return coins.astype(np.float64)
