"""The figures that a sweep draws, and the columns under which it stores them."""

import math
from typing import Any

import numpy as np

from sixway.phrases import fraction
from sixway.runs.results import Results
from sixway.scoring.metrics import MAIN, METRICS, Counts, Metric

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
