"""What a sweep found, as plain data that can be stored and shared. It holds no page text.

The figures that a sweep draws, and the columns under which it stores them.
"""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from sixway import phrases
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
    title: str
    extractor: str | None
    """Whose colour the charts have. None where each row names its own."""
    sentences: list[str] = field(default_factory=list)
    """An experiment's own account, which may name pages. A sweep has none, as it is told from its
    tables and facts to suit each reader; those stored by Sixway's first release do have one."""
    tables: dict[str, Rows] = field(default_factory=dict)
    charts: list[ChartPlan] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    """The values in the sentences, for programs."""

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Findings":
        return cls(**{**stored, "charts": [ChartPlan(**chart) for chart in stored["charts"]]})


def load_findings(store: Store, sweep_id: str) -> Findings:
    if (sweep := get_sweep(store, sweep_id)).purpose == TUNING:
        raise UserError(f"{sweep_id} is a tuning, not a sweep.")
    return Findings.from_json(found_by(store, sweep))


def listed_values(items: Iterable[object]) -> str:
    return phrases.listed([str(item) for item in items])


def columns_of(metric: Metric) -> tuple[str, str]:
    """The column of a point's figure, and that of what the figure is out of."""
    return _COLUMNS.get(metric.name, (metric.title, "Pages in F1"))


def drawn_metrics(results: Results) -> list[Metric]:
    """Those that the labels allow. The pre-check is among them only where it moves."""
    quality = filter(None, (*MAIN, "recall", "leak_rate", results.published_metric))
    names = [*(list(filter(results.has, quality)) or ["kept"]), "answered"]
    if np.ptp(results.counts["precheck_no"], axis=1).any():
        names.append("precheck")
    return [METRICS[name] for name in names]


def totals_of(results: Results, slot: int) -> Counts:
    return {name: values[slot] for name, values in results.totals.items()}


def point_row(results: Results, metrics: list[Metric], slot: int) -> dict[str, Any]:
    totals, row = totals_of(results, slot), dict[str, Any]()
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
