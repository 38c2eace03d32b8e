"""Name a curve's shape, and narrow a cliff to two neighbouring values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

FLAT_WITHIN = 0.005
"""A figure that stays inside a band this wide is flat."""
CLIFF_SHARE = 0.5
"""A cliff is more than this share of a curve's whole movement, between neighbouring values."""
DECIMALS = 3
"""Fractions are neighbours when they differ by one in this decimal place."""


@dataclass(frozen=True)
class Step:
    """Two values of what is swept, and the figure at each."""

    low: float
    high: float
    at_low: float
    at_high: float

    @property
    def size(self) -> float:
        return abs(self.at_high - self.at_low)


@dataclass(frozen=True)
class Shape:
    name: Literal["flat", "slope", "cliff"]
    cliff: Step | None = None


def steps(values: Sequence[float], figures: Sequence[float]) -> list[Step]:
    return [Step(x, y, a, b) for (x, a), (y, b) in pairwise(zip(values, figures, strict=True))]


def steepest(values: Sequence[float], figures: Sequence[float]) -> Step:
    return max(steps(values, figures), key=lambda step: step.size)


def bisect(step: Step, figure: Callable[[float], float], least: float = 0) -> Step | None:
    """Halve the step, keeping the half that changes more, until its ends are neighbours.

    Whole numbers stay whole. None as soon as the change is no more than `least`.
    """
    whole = isinstance(step.low, int) and isinstance(step.high, int)
    while step.size > least:
        middle = (
            (step.low + step.high) // 2 if whole else round((step.low + step.high) / 2, DECIMALS)
        )
        if not step.low < middle < step.high:
            return step
        values = (step.low, middle, step.high)
        step = steepest(values, (step.at_low, figure(middle), step.at_high))
    return None


def shape_of(
    values: Sequence[float], figures: Sequence[float], narrow: Callable[[Step, float], Step | None]
) -> Shape:
    """A steep step is a cliff only if it stays steep when `narrow` bisects it."""
    if max(figures) - min(figures) < FLAT_WITHIN:
        return Shape("flat")
    least = CLIFF_SHARE * sum(step.size for step in steps(values, figures))
    step = steepest(values, figures)
    cliff = narrow(step, least) if step.size > least else None
    return Shape("cliff", cliff) if cliff else Shape("slope")
