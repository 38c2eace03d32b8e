"""Read a finished sweep: the shapes of its curves, their cliffs, and the pages that it can mend.

A curve is flat, a slope or a cliff. A cliff is narrowed to two neighbouring values by bisection,
which tries settings that were not among the sweep's points.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from sixway.analysis.sweeps.findings import Rows, totals_of
from sixway.analysis.sweeps.plans import Axis, SweepPlan, written
from sixway.analysis.sweeps.records import Bench
from sixway.extractors import Params, Value
from sixway.runs.results import Results
from sixway.scoring.metrics import Metric

_MAX_PAGE_CLIFFS = 10
"""So many of an axis's highest cliffs on single pages are bisected."""

FLAT_WITHIN = 0.005
"""A figure that stays inside a band this wide is flat."""
_CLIFF_SHARE = 0.5
"""A cliff is more than this share of a curve's whole movement, between neighbouring values."""
_DECIMALS = 3
"""Fractions are neighbours when they differ by one in this decimal place."""

_PARAMETERS_TO_GIVE_UP = 3
"""No page is called beyond repair until so many different parameters were tried."""
MAX_REMEDIES = 200
"""So many pages are listed. All are counted."""

# What a sweep can do for a page with a mistake. These are stored, and are values in the JSON.
FIXED, IMPROVED, NOT_HERE = "fixed", "improved", "not fixed by this sweep"
HOPELESS = "no setting fixes this page"


@dataclass(frozen=True)
class Step:
    """Two values of what is swept, and the figure at each."""

    low: float
    high: float
    at_low: float
    at_high: float

    @property
    def size(self) -> float:
        """How much the figure changes, in either direction."""
        return abs(self.at_high - self.at_low)


@dataclass(frozen=True)
class Shape:
    """The shape of a curve, with its cliff if it has one."""

    name: Literal["flat", "slope", "cliff"]
    cliff: Step | None = None


@dataclass(frozen=True)
class Curve:
    """One figure along one axis."""

    metric: Metric
    axis: Axis
    held: Params
    """In a grid, the other parameter's value at which this figure moves most."""
    shape: Shape | None
    """None where the values are not numbers, and the figure moves."""

    def as_json(self) -> dict[str, Any]:
        """Return the curve as it is stored among a sweep's facts."""
        cliff = self.shape and self.shape.cliff
        return {
            "metric": self.metric.name,
            "param": self.axis.name,
            "held": dict(self.held),
            "shape": self.shape.name if self.shape else "changes",
            "cliff": vars(cliff) if cliff else None,
        }


@dataclass(frozen=True)
class Reader:
    """Reads the curves of a sweep's results, and tries further settings on the `bench`."""

    plan: SweepPlan
    results: Results
    bench: Bench

    def curve(self, metric: Metric, axis: Axis) -> Curve | None:
        """Return one figure's curve along one axis, or None if it is undefined at some point."""
        figures = self.results.value(metric.name)
        lines = self.plan.lines(axis)
        held = max(lines, key=lambda line: np.ptp(figures[self._slots(axis, line)]))
        along = figures[self._slots(axis, held)]
        if np.isnan(along).any():
            return None
        if axis.is_numeric:
            shape: Shape | None = shape_of(
                _numbers(axis),
                along.tolist(),
                lambda step, least: self._narrow(metric, axis, held, step, least),
            )
        else:
            shape = Shape("flat") if np.ptp(along) < FLAT_WITHIN else None
        return Curve(metric, axis, held, shape)

    def page_cliffs(self, axis: Axis) -> Rows:
        """Return a row for each page that gains or loses most of its output at one value."""
        kept = self.results.counts["kept_units"]
        held = max(
            self.plan.lines(axis),
            key=lambda line: np.ptp(kept[:, self._slots(axis, line)], 1).sum(),
        )
        kept = kept[:, self._slots(axis, held)]
        jumps = np.abs(np.diff(kept)).max(axis=1)
        least = kept.max(axis=1) / 2
        steep = [place for place in np.argsort(-jumps, stable=True) if jumps[place] > least[place]]
        rows = []
        for place in map(int, steep[:_MAX_PAGE_CLIFFS]):

            def units(value: float, place: int = place) -> float:
                contender = self.plan.base.with_params({**held, axis.name: value})
                return float(self.bench.totals(contender, [place])["kept_units"])

            step = _steepest(_numbers(axis), kept[place].tolist())
            if cliff := bisect(step, units, least[place]):
                rows.append(
                    {
                        "Page": self.results.pages[place].name,
                        "Parameter": axis.name + (f" (with {written(held)})" if held else ""),
                        "Up to": cliff.low,
                        "Units kept there": int(cliff.at_low),
                        "From": cliff.high,
                        "Units kept then": int(cliff.at_high),
                        "_place": place,
                    }
                )
        return rows

    def _slots(self, axis: Axis, held: Params) -> list[int]:
        """Return the slots of the points along an axis, with any other parameter `held`."""
        return [self.plan.slot({**held, axis.name: value}) for value in axis.values]

    def _narrow(
        self, metric: Metric, axis: Axis, held: Params, step: Step, least: float
    ) -> Step | None:
        """Bisect on the pages that differ across the step, then check the result on all pages."""
        low, high = (self.plan.slot({**held, axis.name: value}) for value in (step.low, step.high))
        counts = {name: self.results.counts[name] for name in metric.inputs}
        differs = np.any([values[:, low] != values[:, high] for values in counts.values()], axis=0)

        def figure(value: Value, places: np.ndarray) -> float:
            """Extract only where `places` is true. Other pages count as at the low end."""
            contender = self.plan.base.with_params({**held, axis.name: value})
            slot = self.plan.slots.get(contender)
            if slot is not None:
                return float(metric.of(totals_of(self.results, slot)))
            tried = self.bench.totals(contender, np.flatnonzero(places).tolist())
            rest = {name: values[~places, low].sum() for name, values in counts.items()}
            return float(metric.of({name: tried[name] + rest[name] for name in counts}))

        cliff = bisect(step, lambda value: figure(value, differs), least)
        if cliff is None:
            return None
        at_low, at_high = (figure(end, np.ones_like(differs)) for end in (cliff.low, cliff.high))
        checked = Step(cliff.low, cliff.high, at_low, at_high)
        return checked if checked.size > least else None


def shape_of(
    values: Sequence[float], figures: Sequence[float], narrow: Callable[[Step, float], Step | None]
) -> Shape:
    """Name a curve's shape.

    A steep step is a cliff only if it stays steep when `narrow` bisects it.
    """
    if max(figures) - min(figures) < FLAT_WITHIN:
        return Shape("flat")
    least = _CLIFF_SHARE * sum(step.size for step in _steps(values, figures))
    step = _steepest(values, figures)
    cliff = narrow(step, least) if step.size > least else None
    return Shape("cliff", cliff) if cliff else Shape("slope")


def find_edge(values: Sequence[float], figure: Callable[[float], float]) -> Step | None:
    """Try these values, and bisect the steepest step. Return None if the figure never changes."""
    return bisect(_steepest(values, [figure(value) for value in values]), figure)


def bisect(step: Step, figure: Callable[[float], float], least: float = 0) -> Step | None:
    """Halve the step, keeping the half that changes more, until its ends are neighbours.

    Whole numbers stay whole. Return None as soon as the change is no more than `least`.
    """
    whole = isinstance(step.low, int) and isinstance(step.high, int)
    while step.size > least:
        ends = step.low + step.high
        middle = ends // 2 if whole else round(ends / 2, _DECIMALS)
        if not step.low < middle < step.high:
            return step
        values = (step.low, middle, step.high)
        step = _steepest(values, (step.at_low, figure(middle), step.at_high))
    return None


def remedies(plan: SweepPlan, results: Results) -> Rows:
    """Return a row for each page that the starting settings get wrong, the worst first.

    Each row says whether any point of the sweep mends the page, and which point does best.
    """
    counts = results.counts
    lost = (counts["article_units"] - counts["recovered_units"]).astype(int)
    leaked = counts["leaked_units"].astype(int)
    wrong = lost + leaked
    # A trade of leaks for losses is no remedy, and nor is silence on a page with an article.
    silent = counts["with_article"] > counts["answered"]
    no_remedy = silent | (lost > lost[:, :1]) | (leaked > leaked[:, :1])
    wrong = np.where(no_remedy, wrong[:, :1], wrong)  # Slot 0 has the starting settings.
    places = [place for place in np.argsort(-wrong[:, 0], stable=True) if wrong[place, 0]]
    enough = sum(axis.param.tunable for axis in plan.axes) >= _PARAMETERS_TO_GIVE_UP
    settings = {plan.slot(point): written(point) for point in plan.points}
    rows = []
    for place in places:
        best = int(wrong[place].argmin())
        if not wrong[place, best]:
            verdict = FIXED
        elif best:
            verdict = IMPROVED
        else:
            verdict = HOPELESS if enough else NOT_HERE
        rows.append(
            {
                "Page": results.pages[place].name,
                "Lost": int(lost[place, 0]),
                "Leaked": int(leaked[place, 0]),
                "Verdict": verdict,
                "Best setting": settings[best] if best else None,
                "Lost then": int(lost[place, best]),
                "Leaked then": int(leaked[place, best]),
                "_place": int(place),
            }
        )
    return rows


def _steps(values: Sequence[float], figures: Sequence[float]) -> list[Step]:
    """Return the step between each pair of neighbouring points."""
    return [Step(x, y, a, b) for (x, a), (y, b) in pairwise(zip(values, figures, strict=True))]


def _steepest(values: Sequence[float], figures: Sequence[float]) -> Step:
    """Return the step over which the figure changes most."""
    return max(_steps(values, figures), key=lambda step: step.size)


def _numbers(axis: Axis) -> Sequence[float]:
    return [value for value in axis.values if isinstance(value, int | float)]
