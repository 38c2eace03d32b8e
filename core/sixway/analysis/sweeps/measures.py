"""The figures that a sweep draws, each with its denominator."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from sixway.phrases import fraction
from sixway.runs.results import Results
from sixway.scoring.metrics import METRICS, Counts, Metric

PRECHECK = Metric(
    "precheck",
    "Pre-check says no",
    "Pages that Readability's isProbablyReaderable turns down.",
    ("precheck_no", "pages"),
    "pages",
    higher_is_better=False,
)
KEPT = Metric(
    "kept",
    "Share of units kept",
    "Units in the output, of all units. It needs no labels, and is neither good nor bad.",
    ("kept_units", "units"),
    "pages",
)
_COUNT_COLUMNS = {
    "recall": "Recovered",
    "leak_rate": "Leaked",
    "answered": "Pages answered",
    "precheck": "Turned down",
    "kept": "Kept",
}


@dataclass(frozen=True)
class Measured:
    """A run's counts, with the measures that its labels allow."""

    counts: Counts
    metrics: list[Metric]

    @classmethod
    def of(cls, results: Results) -> "Measured":
        units = np.array([[len(page.labels)] for page in results.pages], float)
        counts = {**results.counts, "units": units * results.counts["pages"]}
        names = dict.fromkeys(filter(None, ("recall", "leak_rate", results.lead_metric)))
        metrics = [METRICS[name] for name in names if results.has(name)] or [KEPT]
        metrics.append(METRICS["answered"])
        if np.ptp(counts["precheck_no"], axis=1).any():
            metrics.append(PRECHECK)
        return cls(counts, metrics)

    def totals(self, slot: int) -> Counts:
        return {name: values[:, slot].sum() for name, values in self.counts.items()}

    def row(self, slot: int) -> dict[str, Any]:
        totals, row = self.totals(slot), dict[str, Any]()
        for metric in self.metrics:
            value = float(metric.of(totals))
            row[metric.title] = None if math.isnan(value) else value
            if metric.name in _COUNT_COLUMNS:
                row[counts_column(metric)] = fraction(
                    *(float(totals[name]) for name in metric.inputs)
                )
            else:
                row[counts_column(metric)] = f"{totals[metric.over]:,.0f}"
        return {**row, "Errors": int(totals["errors"] + totals["timeouts"]), "_slot": slot}


def counts_column(metric: Metric) -> str:
    return _COUNT_COLUMNS.get(metric.name, "Pages in F1")
