"""A run's figures as plain records, which the JSON and CSV forms share."""

import math
from dataclasses import astuple
from typing import Any

from sixway.analysis.estimates import Figure, estimates_for
from sixway.runs.results import Results
from sixway.scoring.metrics import METRICS, Counts
from sixway.store import Store

_COUNTS = ("pages", "answered", "empty", "errors", "timeouts")
_LABELLED_COUNTS = ("article_units", "recovered_units", "boilerplate_units", "leaked_units")
_MIXED_COUNTS = ("mixed", "mixed_answered", "contaminating_tokens")


def figures(totals: Counts, slot: int) -> dict[str, Any]:
    """One contender's counts and metrics. What does not apply is None."""

    def counts(names: tuple[str, ...], applies: str) -> dict[str, int | None]:
        return {n: int(totals[n][slot]) if totals[applies][slot] else None for n in names}

    record: dict[str, Any] = {name: int(totals[name][slot]) for name in _COUNTS}
    record |= counts(_LABELLED_COUNTS, "labelled") | counts(_MIXED_COUNTS, "mixed")
    record |= counts(("referenced",), "pages")
    record |= counts(("repeated_calls", "stable"), "repeated_calls")
    for name, metric in METRICS.items():
        if name != "answered":
            value = float(metric.of(totals)[slot])
            record[name] = None if math.isnan(value) else value
    return record


def contender_records(store: Store, results: Results) -> list[dict[str, Any]]:
    estimates = estimates_for(store, results)
    unlabelled = estimates.unlabelled if estimates else {}
    return [
        {
            "extractor": c.extractor,
            "version": c.version or None,
            "params": c.params,
            "label": c.label,
            "problem": c.problem,
            **figures(results.totals, c.slot),
            **_estimated(unlabelled.get(c.slot)),
        }
        for c in results.contenders
    ]


def _estimated(found: Figure | None) -> dict[str, float | None]:
    """The model's figures for the unlabelled pages. Each key says that it is an estimate."""
    values = astuple(found) if found else (None,) * 4
    names = ("word_f1", "word_f1_low", "word_f1_high", "chance_best")
    return {f"estimated_{name}": value for name, value in zip(names, values, strict=True)}
