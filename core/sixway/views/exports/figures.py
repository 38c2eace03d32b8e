"""A run's figures as plain records, which the JSON and CSV forms share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sixway.analysis.verdict import Verdict
from sixway.scoring.examination import INSPECTION_COUNTS
from sixway.scoring.fields import FIELD_COUNTS
from sixway.scoring.metrics import METRICS, Counts
from sixway.scoring.tokens import TOKENIZER
from sixway.views.failures import FAILURES
from sixway.views.headline import metrics_of
from sixway.vocabulary import DAMAGES, FIELDS, STRUCTURES

_COUNTS = ("pages", "answered", "empty", "errors", "timeouts", "not_measured")
_LABELLED_COUNTS = ("article_units", "recovered_units", "boilerplate_units", "leaked_units")
_MIXED_COUNTS = ("mixed", "mixed_answered", "contaminating_tokens")
_OUTPUT_COUNTS = ("units", "kept_units", "letters", "stray_letters")


def defined(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else float(value)


def figures(totals: Counts) -> list[dict[str, Any]]:
    """A record of counts and metrics for each place in the arrays. What does not apply is None."""
    flat = {name: values.ravel() for name, values in totals.items()}
    columns: dict[str, list[Any]] = {}

    def add(names: Sequence[str], applies: str | None = None) -> None:
        for name in names:
            lacking = flat[applies] == 0 if applies else False
            columns[name] = np.ma.array(flat[name].round().astype(int), mask=lacking).tolist()

    add(_COUNTS)
    add(_LABELLED_COUNTS, "labelled")
    add(_MIXED_COUNTS, "mixed")
    add(("referenced", "scored", *_OUTPUT_COUNTS), "pages")
    add(("repeated_calls", "stable"), "repeated_calls")
    add((*INSPECTION_COUNTS, "tokens", *FIELD_COUNTS), "pages")
    add(("tokens_leaked",), "scored")
    columns["estimated"] = (flat["estimated"] > 0).tolist()
    for name, metric in METRICS.items():
        if name not in ("answered", "precheck"):
            columns[name] = np.ma.masked_invalid(metric.of(flat)).tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def by_kind(totals: Counts, slot: int) -> dict[str, Any]:
    """Where a contender has no such field, or no page's is known, `right` is None."""
    n = {name: int(totals[name][slot]) for name in (*INSPECTION_COUNTS, *FIELD_COUNTS)}
    fields = {
        field: {
            "labelled": (labelled := n[f"{field}_labelled"]),
            "right": n[f"{field}_right"] if labelled else None,
        }
        for field in FIELDS
    }
    fields["title"]["with_site"] = n["title_with_site"] if n["title_labelled"] else None
    return {
        "damage": {kind: n[f"{kind}_units"] for kind in DAMAGES},
        "structure": {k: {"kept": n[f"{k}_kept"], "intact": n[f"{k}_intact"]} for k in STRUCTURES},
        "fields": fields,
        "tokenizer": TOKENIZER,
    }


def contender_records(verdict: Verdict) -> list[dict[str, Any]]:
    """In the run's order. The verdict must be that for the default priorities."""
    results, standing = verdict.results, verdict.standing
    candidates = {each.slot: each for each in verdict.candidates}
    marks = {each.slot: "tied" for each in verdict.tied}
    marks |= {verdict.pick.slot: "pick"} if verdict.pick else {}
    failed = {f: (f.severity(results.counts) > 0).sum(axis=0) for f in FAILURES}
    records, own_figures = [], figures(results.totals)
    for who in results.contenders:
        slot, own = who.slot, candidates.get(who.slot)
        record = {
            "extractor": who.extractor,
            "version": who.version or None,
            "params": who.params,
            "label": who.label,
            "problem": who.problem,
            **own_figures[slot],
        }
        for name in ("score", "score_keep", "score_clean"):
            record[name] = defined(standing.figures(name).values[slot])
        record["score_low"], record["score_high"] = (own and own.interval) or (None, None)
        record["verdict"] = marks.get(slot)
        record["median_ms"] = own and own.ms
        record["size_mb"] = own and own.cost.size_mb
        record |= _model_alone(verdict, slot)
        for failure, pages in failed.items():
            told = results.totals[failure.over][slot]
            record[f"failures_{failure.name}"] = int(pages[slot]) if told else None
        records.append(record)
    return records


def _model_alone(verdict: Verdict, slot: int) -> dict[str, float | None]:
    """The model's figures for the unlabelled pages. Each key says that it is an estimate."""
    names = [f"estimated_{n}" for n in ("word_f1", "word_f1_low", "word_f1_high", "chance_best")]
    gathered = verdict.standing.gathered
    if gathered is None or not verdict.results.totals["estimated"][slot]:
        return dict.fromkeys(names)
    belief, column = verdict.standing.model_alone, gathered.slots.index(slot)
    values = belief.values[column], *belief.intervals[column], belief.chances[column]
    return dict(zip(names, map(float, values), strict=True))


def intervals(verdict: Verdict, slot: int) -> dict[str, tuple[float, float] | None]:
    """The model's error is known for the Score, but not for Lost and Leaked."""
    standing = verdict.standing
    unknown = ("lost", "leaked") if standing.estimated else ()
    return {
        name: None if name in unknown else standing.figures(name).interval(slot)
        for name in metrics_of(verdict.results)
    }
