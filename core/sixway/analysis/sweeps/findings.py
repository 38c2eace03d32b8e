"""What a sweep or an experiment found, as plain data that can be stored and shared.

It holds no page text. This file also says which figures a sweep draws, and under which columns it
stores them.
"""

import math
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from sixway.errors import UserError
from sixway.phrases import fraction
from sixway.runs.results import Results
from sixway.scoring.metrics import MAIN, METRICS, Counts, Metric
from sixway.store import Store
from sixway.store.sweeps import TUNING, found_by, get_sweep

Rows = list[dict[str, Any]]
"""A table. Columns whose names start with `_` are for the program: `_slot` and `_place` lead from
a row to its contender and its page in the run."""

POINTS, PAGE_CLIFFS = "Points", "Cliffs on single pages"
MISTAKES = "Pages with lost or leaked units"
"""A sweep's tables. These names, like those of their columns, are keys in the JSON."""

# These are keys in the JSON, so they stay as they are whatever a figure comes to be called.
_COLUMNS = {
    "score": ("Score", "Pages in Score"),
    "lost": ("Words lost", "Pages with wanted words"),
    "leaked": ("Words leaked", "Pages with words"),
    "recall": ("Article recall", "Recovered"),
    "leak_rate": ("Leak rate", "Leaked"),
    "answered": ("Answered", "Pages answered"),
    "precheck": ("Pre-check says no", "Turned down"),
    "kept": ("Share of units kept", "Kept"),
}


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


def columns_of(metric: Metric) -> tuple[str, str]:
    """Return the column of a point's figure, and the column of what the figure is out of."""
    return _COLUMNS.get(metric.name, (metric.title, "Pages in F1"))


def drawn_metrics(results: Results) -> list[Metric]:
    """Return the figures to draw: those that the labels allow, and the pre-check if it moves."""
    quality = filter(None, (*MAIN, "recall", "leak_rate", results.published_metric))
    names = [*(list(filter(results.has, quality)) or ["kept"]), "answered"]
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
        figure, out_of = columns_of(metric)
        value = float(metric.of(totals))
        row[figure] = None if math.isnan(value) else value
        if metric.name in MAIN:
            row[out_of] = f"{totals[metric.size or metric.over]:,.0f}"
        elif metric.name in _COLUMNS:
            row[out_of] = fraction(*(float(totals[name]) for name in metric.inputs))
        else:
            row[out_of] = f"{totals[metric.over]:,.0f}"
    return {**row, "Errors": int(totals["errors"] + totals["timeouts"]), "_slot": slot}
