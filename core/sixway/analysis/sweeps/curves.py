"""Read a sweep's curves: their shapes, their cliffs, and the cliffs of single pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sixway.analysis.sweeps.bench import Bench
from sixway.analysis.sweeps.findings import Rows
from sixway.analysis.sweeps.measures import totals_of
from sixway.analysis.sweeps.plans import Axis, Plan, written
from sixway.analysis.sweeps.shapes import FLAT_WITHIN, Shape, Step, bisect, shape_of, steepest
from sixway.extractors import Params, Value
from sixway.runs.results import Results
from sixway.scoring.metrics import Metric

PAGE_CLIFFS = 10
"""So many of an axis's highest cliffs on single pages are bisected."""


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
    plan: Plan
    results: Results
    bench: Bench

    def curve(self, metric: Metric, axis: Axis) -> Curve | None:
        """None where the figure is undefined at some point."""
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
        """Pages that gain or lose most of their output between two neighbouring values."""
        kept = self.results.counts["kept_units"]
        held = max(
            self.plan.lines(axis),
            key=lambda line: np.ptp(kept[:, self._slots(axis, line)], 1).sum(),
        )
        kept = kept[:, self._slots(axis, held)]
        jumps, least = np.abs(np.diff(kept)).max(axis=1), kept.max(axis=1) / 2
        steep = [place for place in np.argsort(-jumps, stable=True) if jumps[place] > least[place]]
        rows = []
        for place in map(int, steep[:PAGE_CLIFFS]):

            def units(value: float, place: int = place) -> float:
                contender = self.plan.base.with_params({**held, axis.name: value})
                return float(self.bench.totals(contender, [place])["kept_units"])

            step = steepest(_numbers(axis), kept[place].tolist())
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
        return [self.plan.slot({**held, axis.name: value}) for value in axis.values]

    def _narrow(
        self, metric: Metric, axis: Axis, held: Params, step: Step, least: float
    ) -> Step | None:
        """Bisect on the pages that differ across the step, then check the result on all pages."""
        low, high = (self.plan.slot({**held, axis.name: value}) for value in (step.low, step.high))
        counts = {name: self.results.counts[name] for name in metric.inputs}
        differs = np.any([values[:, low] != values[:, high] for values in counts.values()], axis=0)

        def figure(value: Value, places: np.ndarray) -> float:
            contender = self.plan.base.with_params({**held, axis.name: value})
            if (slot := self.plan.slots.get(contender)) is not None:
                return float(metric.of(totals_of(self.results, slot)))
            tried = self.bench.totals(contender, np.flatnonzero(places).tolist())
            return float(
                metric.of({n: tried[n] + v[~places, low].sum() for n, v in counts.items()})
            )

        if (cliff := bisect(step, lambda value: figure(value, differs), least)) is None:
            return None
        at_low, at_high = (figure(end, np.ones_like(differs)) for end in (cliff.low, cliff.high))
        checked = Step(cliff.low, cliff.high, at_low, at_high)
        return checked if checked.size > least else None


def _numbers(axis: Axis) -> Sequence[float]:
    return [value for value in axis.values if isinstance(value, int | float)]
