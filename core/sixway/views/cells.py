"""The cells that several tables share, and the one way in which each figure is written."""

import math

from sixway.phrases import DASH, figure, fraction, percent
from sixway.runs.results import Results, RunContender
from sixway.runtimes import NOT_MEASURED
from sixway.scoring.metrics import FOR_A_MODEL, INTACT, METRICS, Counts, Metric
from sixway.store.results import RunPage
from sixway.views.document import Cell, Column, address


def written(metric: str, value: float, estimated: bool = False) -> str:
    """Return a figure as it is written everywhere, with ≈ before an estimate."""
    text = percent(value) if METRICS[metric].percentage else figure(value)
    return f"≈ {text}" if estimated and not math.isnan(value) else text


def defined(value: float | None) -> float | None:
    """Return a figure as JSON and CSV hold it: a plain float, or None if it is undefined."""
    return None if value is None or math.isnan(value) else float(value)


def written_range(interval: tuple[float, float] | None) -> str:
    """Return a range as "0.812–0.954", or "" if there is none."""
    return "–".join(figure(end) for end in interval or ())


def contender_cell(contender: RunContender, mark: str = "") -> Cell:
    """Build a cell with a contender's name, version and settings."""
    note = " · ".join(filter(None, [contender.version, contender.settings_note]))
    return Cell(contender.label, note=note, mark=mark, colour=contender.colour)


def name_cell(contender: RunContender) -> Cell:
    """Build a cell with only a contender's name, for a table under one that says more."""
    return Cell(contender.label, colour=contender.colour)


def metric_column(metric: str) -> Column:
    """Build the column for a figure, with its meaning."""
    return Column(METRICS[metric].title, METRICS[metric].help)


def contender_columns(results: Results) -> list[Column]:
    """Build a column for each contender of a run."""
    return [Column(c.label, c.problem or "", c.colour) for c in results.contenders]


def page_cell(page: RunPage, link: str = "") -> Cell:
    """Build a cell with a page's name and its tags."""
    tags = [page.page_type, page.family or page.shape, page.language]
    return Cell(page.shown_name, note=" · ".join(filter(None, tags)), link=link)


def out_of(metric: str, totals: Counts, slot: int) -> str:
    """Return the denominator that stands beside a contender's figure, such as "9/10 answered"."""
    definition, parts = METRICS[metric], []
    if definition.out_of != "answered":
        parts.append(fraction(*(totals[name][slot] for name in definition.inputs)))
    if definition.out_of != "counts":
        answered, pages = totals[f"{definition.over}_answered"], totals[definition.over]
        parts.append(f"{fraction(answered[slot], pages[slot])} answered")
    return " · ".join(parts)


def lacking(totals: Counts, slot: int) -> str:
    """Say on how many of these pages a contender was not measured, or return "" if on none."""
    pages = totals["not_measured"][slot]
    return f"{pages:,.0f} {NOT_MEASURED}" if pages else ""


def heat_cell(metric: str, totals: Counts, slot: int, note: str = "", link: str = "") -> Cell:
    """Build a cell with a contender's figure, on a background that runs from good to bad."""
    definition = METRICS[metric]
    value = float(definition.of(totals)[slot])
    if math.isnan(value):
        return Cell(DASH, note=note or lacking(totals, slot))
    estimated = definition.over == "scored" and bool(totals["estimated"][slot])
    merit = value if definition.higher_is_better else 1 - value
    # Most figures are near the good end, so that end gets most of the scale.
    if definition.neutral:
        tone, strength = "neutral", value
    elif merit >= 0.85:
        tone, strength = "good", (merit - 0.85) / 0.15
    else:
        tone, strength = "bad", 1 - merit / 0.85
    text = written(metric, value, estimated)
    note = note or " · ".join(filter(None, [out_of(metric, totals, slot), lacking(totals, slot)]))
    return Cell(text, note=note, tone=tone, strength=0.15 + 0.85 * strength, link=link)


def blocks_behind(results: Results, slot: int, metric: str, **filters: str) -> str:
    """Return the address at which Breakdown lists the cases behind a contender's figure."""
    definition = METRICS[metric]
    if metric == "answered":
        return address("breakdown", run=results.run.id, by="Failure", of=slot + 1, **filters)
    if definition.is_condition:
        choices = {"what": _harm_of(definition), **filters}
        return address("breakdown", run=results.run.id, by="Damage", of=slot + 1, **choices)
    if results.lead_metric is None:
        return address("breakdown", run=results.run.id, by="Page", of=slot + 1, **filters)
    choices = {"only": definition.mistakes, "figure": metric, **filters}
    return address("breakdown", run=results.run.id, by="Mistake", of=slot + 1, **choices)


def page_address(
    page: RunPage,
    slot: int | None = None,
    metric: str = "score",
    what: str | None = None,
    unit: int | None = None,
) -> str:
    """Return the address of a page, and with a slot that of the contender's mistakes on it.

    `what` is a kind of damage, and `unit` the one that the screen is to open on.
    """
    definition = METRICS[metric]
    if slot is None:
        return address("page", run=page.run_id, page=page.position, view="Blocks")
    if definition.table == "fields":
        return address("page", run=page.run_id, page=page.position, view="Fields")
    if definition.is_condition:
        choices = {"view": "Damage", "of": slot + 1, "what": what or _harm_of(definition)}
        return address("page", run=page.run_id, page=page.position, **choices)
    show = None if definition.neutral else (definition.mistakes or "mistakes").capitalize()
    if metric in FOR_A_MODEL:
        show = f"{show} for a model"
    blocks = {
        "view": "Blocks",
        "of": slot + 1,
        "show": show,
        "block": None if unit is None else unit + 1,
    }
    return address("page", run=page.run_id, page=page.position, **blocks)


def _harm_of(metric: Metric) -> str | None:
    """Return the field or the kind of structure whose cases a figure counts. None is all damage."""
    return metric.name if metric.table == "fields" else INTACT.get(metric.name)
