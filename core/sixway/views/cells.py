"""The cells that several tables share, and the one way in which each figure is written."""

import math

from sixway.phrases import DASH, figure, fraction, percent
from sixway.runs.results import Results, RunContender
from sixway.runtimes import NOT_MEASURED
from sixway.scoring.metrics import INTACT, METRICS, PERCENTAGES, Counts
from sixway.store.results import RunPage
from sixway.views.document import Cell, Column, address
from sixway.vocabulary import FIELDS

_MISTAKES_BEHIND = {
    **dict.fromkeys(("lost", "lost_clean", "recall", "shingle_recall"), "lost"),
    **dict.fromkeys(("leaked", "leak_rate", "leak_share", "token_precision"), "leaked"),
}
_HARMS = {"damaged": None, **INTACT, **{field: field for field in FIELDS}}
"""For each figure that needs no labelled blocks, the list of its cases."""


def written(metric: str, value: float, estimated: bool = False) -> str:
    text = percent(value) if metric in PERCENTAGES else figure(value)
    return f"≈ {text}" if estimated and not math.isnan(value) else text


def written_range(interval: tuple[float, float] | None) -> str:
    return "–".join(figure(end) for end in interval or ())


def contender_cell(contender: RunContender, mark: str = "") -> Cell:
    note = " · ".join(filter(None, [contender.version, contender.settings_note]))
    return Cell(contender.label, note=note, mark=mark, colour=contender.colour)


def name_cell(contender: RunContender) -> Cell:
    """For a table that stands under one with versions and settings."""
    return Cell(contender.label, colour=contender.colour)


def contender_columns(results: Results) -> list[Column]:
    return [Column(c.label, c.problem or "", c.colour) for c in results.contenders]


def page_cell(page: RunPage, link: str = "") -> Cell:
    tags = [page.page_type, page.family or page.shape, page.language]
    return Cell(page.name, note=" · ".join(filter(None, tags)), link=link)


def out_of(metric: str, totals: Counts, slot: int) -> str:
    """The denominator that always stands beside a ratio."""
    definition = METRICS[metric]
    counts = fraction(*(totals[name][slot] for name in (definition.inputs * 2)[:2]))
    if metric == "recall" or (answered := f"{definition.over}_answered") not in totals:
        return counts
    pages = fraction(totals[answered][slot], totals[definition.over][slot]) + " answered"
    return f"{counts} · {pages}" if metric == "leak_rate" else pages


def lacking(totals: Counts, slot: int) -> str:
    """Says how many of these pages are in none of the contender's figures, if any are."""
    pages = totals["not_measured"][slot]
    return f"{pages:,.0f} {NOT_MEASURED}" if pages else ""


def heat_cell(metric: str, totals: Counts, slot: int, note: str = "", link: str = "") -> Cell:
    """A figure on a background that runs from good to bad."""
    definition = METRICS[metric]
    if math.isnan(value := float(definition.of(totals)[slot])):
        return Cell(DASH, note=note or lacking(totals, slot))
    text = written(metric, value, definition.over == "scored" and bool(totals["estimated"][slot]))
    merit = value if definition.higher_is_better else 1 - value
    # Most figures are near the good end, so that end gets most of the scale.
    tone, strength = ("good", (merit - 0.85) / 0.15) if merit >= 0.85 else ("bad", 1 - merit / 0.85)
    if metric == "kept":
        tone, strength = "neutral", value
    note = note or " · ".join(filter(None, [out_of(metric, totals, slot), lacking(totals, slot)]))
    return Cell(text, note=note, tone=tone, strength=0.15 + 0.85 * strength, link=link)


def blocks_behind(results: Results, slot: int, metric: str, **filters: str) -> str:
    """The address of the blocks that a contender's figure comes from."""
    if metric == "answered":
        return address("breakdown", run=results.run.id, by="Failure", of=slot + 1, **filters)
    if metric in _HARMS:
        choices = {"what": _HARMS[metric], **filters}
        return address("breakdown", run=results.run.id, by="Damage", of=slot + 1, **choices)
    if results.lead_metric is None:
        return address("breakdown", run=results.run.id, by="Page", of=slot + 1, **filters)
    only = _MISTAKES_BEHIND.get(metric)
    return address("breakdown", run=results.run.id, by="Mistake", of=slot + 1, only=only, **filters)


def page_address(
    page: RunPage, slot: int | None = None, metric: str = "score", what: str | None = None
) -> str:
    """The address of a page, and with a slot that of the contender's mistakes on it."""
    if slot is None:
        return address("page", run=page.run_id, page=page.position, view="Blocks")
    if metric in FIELDS:
        return address("page", run=page.run_id, page=page.position, view="Fields")
    if metric in _HARMS:
        choices = {"view": "Damage", "of": slot + 1, "what": what or _HARMS[metric]}
        return address("page", run=page.run_id, page=page.position, **choices)
    show = _MISTAKES_BEHIND.get(metric, "mistakes").capitalize() if metric != "kept" else None
    return address(
        "page", run=page.run_id, page=page.position, view="Blocks", of=slot + 1, show=show
    )
