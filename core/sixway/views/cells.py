"""The cells that several tables share."""

import math

from sixway.phrases import DASH, figure, fraction
from sixway.runs.results import Results, RunContender
from sixway.scoring.metrics import METRICS, Counts
from sixway.views.table import Cell, Column


def contender_cell(contender: RunContender) -> Cell:
    note = " · ".join(filter(None, [contender.version, contender.settings_note]))
    return Cell(contender.label, note=note, colour=contender.colour)


def contender_columns(results: Results) -> list[Column]:
    return [Column(c.label, c.problem or "", c.colour) for c in results.contenders]


def out_of(metric: str, totals: Counts, slot: int) -> str:
    """The denominator that always stands beside a ratio."""
    definition = METRICS[metric]
    counts = fraction(*(totals[name][slot] for name in (definition.inputs * 2)[:2]))
    if metric in ("answered", "recall"):
        return counts
    over = definition.over
    if f"{over}_answered" not in totals:
        return counts
    answered = fraction(totals[f"{over}_answered"][slot], totals[over][slot]) + " answered"
    return f"{counts} · {answered}" if metric == "leak_rate" else answered


def heat_cell(metric: str, totals: Counts, slot: int, note: str = "") -> Cell:
    """A figure on a background that runs from good to bad."""
    value = float(METRICS[metric].of(totals)[slot])
    if math.isnan(value):
        return Cell(DASH, note=note)
    merit = value if METRICS[metric].higher_is_better else 1 - value
    # Most figures are near the good end, so that end gets most of the scale.
    tone, strength = ("good", (merit - 0.85) / 0.15) if merit >= 0.85 else ("bad", 1 - merit / 0.85)
    note = note or out_of(metric, totals, slot)
    return Cell(figure(value), note=note, tone=tone, strength=0.15 + 0.85 * strength)
