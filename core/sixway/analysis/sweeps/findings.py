"""What a sweep or an experiment found, as plain data that can be stored and shared.

It holds no page text. This file also says which figures a sweep draws.
"""

import math
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from sixway.errors import UserError
from sixway.runs.results import Results
from sixway.scoring.metrics import METRICS, Counts, Metric, always_shown
from sixway.store import Store
from sixway.store.sweeps import TUNING, found_by, get_sweep

Rows = list[dict[str, Any]]
"""A table. Columns whose names start with `_` are for the program: `_slot` and `_place` lead from
a row to its contender and its page in the run."""

POINTS, PAGE_CLIFFS = "Points", "Cliffs on single pages"
MISTAKES = "Pages with lost or leaked units"
"""A sweep's tables. These names, like those of their columns, are keys in the JSON."""


@dataclass(frozen=True)
class ChartPlan:
    """A chart to draw from one of the findings' tables."""

    kind: Literal["curve", "heat", "bars", "dots"]
    title: str
    table: str
    x: str
    figure: str
    """The column that is measured."""
    by: str | None = None
    """The second dimension: a heat map's rows, a curve's series, or the height of dots."""
    counts: str | None = None
    """The column that gives the figure with its denominator."""
    marks: list[float] = field(default_factory=list)
    """Cliffs, as values of `x`."""


@dataclass
class Findings:
    """The tables, charts and facts of one sweep or experiment."""

    title: str
    extractor: str | None
    """Whose colour the charts have. None where each row names its own."""
    sentences: list[str] = field(default_factory=list)
    """Stored empty: `views` writes them from the tables and facts, to suit each reader. Findings
    from an earlier Sixway may have their own, which can name pages."""
    tables: dict[str, Rows] = field(default_factory=dict)
    charts: list[ChartPlan] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    """The values in the sentences, for programs."""

    def as_json(self) -> dict[str, Any]:
        """Return the findings as they are stored."""
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Findings":
        """Read back what `as_json` gave."""
        return cls(**{**stored, "charts": [ChartPlan(**chart) for chart in stored["charts"]]})


def load_findings(store: Store, sweep_id: str) -> Findings:
    """Return the stored findings of a sweep or an experiment. A tuning is refused."""
    sweep = get_sweep(store, sweep_id)
    if sweep.purpose == TUNING:
        raise UserError(f"{sweep_id} is a tuning, not a sweep.")
    return Findings.from_json(found_by(store, sweep))


def drawn_metrics(results: Results) -> list[Metric]:
    """Return the figures to draw: those that the labels allow, and the pre-check if it moves."""
    quality = [*always_shown("main", "study"), results.published_metric, *always_shown("further")]
    allowed = [name for name in quality if name and results.has(name)]
    names = [*(allowed or ["kept"]), "answered"]
    if np.ptp(results.counts["precheck_no"], axis=1).any():
        names.append("precheck")
    return [METRICS[name] for name in names]


def totals_of(results: Results, slot: int) -> Counts:
    """Return one contender's counts, summed over the pages."""
    return {name: values[slot] for name, values in results.totals.items()}


def point_row(results: Results, metrics: list[Metric], slot: int) -> dict[str, Any]:
    """Return one point's row: each figure, what it is out of, and the number of failures."""
    totals = totals_of(results, slot)
    row: dict[str, Any] = {}
    for metric in metrics:
        figure, out_of = metric.sweep_columns
        value = float(metric.of(totals))
        row[figure] = None if math.isnan(value) else value
        row[out_of] = metric.sweep_out_of(totals)
    return {**row, "Errors": int(totals["errors"] + totals["timeouts"]), "_slot": slot}
