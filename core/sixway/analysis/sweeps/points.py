"""The points of a sweep's charts, and the way from one to its extractions."""

from dataclasses import dataclass

from sixway.analysis.sweeps.findings import Findings
from sixway.runs.results import Results
from sixway.runs.results.details import page_detail
from sixway.store import Store
from sixway.views.table import Cell, Column, Table
from sixway.vocabulary import KINDS, outcome

_TONES = {"recovered": "good", "missed": "bad", "leaked": "warn"}


@dataclass(frozen=True)
class Point:
    title: str
    table: str
    row: int
    slot: int | None
    """Its contender in the run. None for a point that only bisection tried."""
    place: int | None
    """Its page. None where the point stands for all pages."""


def points_of(sweep_id: str, found: Findings) -> dict[str, Point]:
    """By a key that can stand in an address."""
    points = {}
    for number, chart in enumerate({chart.table: chart for chart in found.charts}.values()):
        for index, row in enumerate(found.tables[chart.table]):
            names = [name for name in (chart.x, chart.by) if name]
            title = ", ".join(str(row[n]) if n == "Setting" else f"{n}={row[n]}" for n in names)
            point = Point(title, chart.table, index, row.get("_slot"), row.get("_place"))
            points[f"{sweep_id}-{number}-{index}"] = point
    return points


def page_table(store: Store, results: Results, place: int, slot: int) -> Table:
    """What one contender did with each unit of one page."""
    detail = page_detail(store, results, place)
    extraction, page, rows = detail.extractions[slot], detail.page, []
    amounts = extraction.amounts if extraction else ""
    for text, kind, label, amount in zip(
        detail.texts, page.kinds, page.labels, amounts, strict=False
    ):
        word = outcome(label, amount)
        rows.append([Cell(word, tone=_TONES.get(word)), Cell(KINDS[kind]), Cell(text)])
    return Table([Column("Outcome"), Column("Kind"), Column(f"Text of {page.name}")], rows)
