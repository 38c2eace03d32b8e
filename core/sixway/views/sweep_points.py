"""The points of a sweep's charts, and the way from one to its extractions."""

from dataclasses import dataclass

from sixway.analysis.sweeps.findings import Findings
from sixway.runs.results import Results
from sixway.runs.results.details import page_detail
from sixway.store import Store
from sixway.views.document import Block, Grid, Text
from sixway.views.units import unit_grid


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


def page_blocks(store: Store, results: Results, place: int, slot: int) -> list[Block]:
    """What one contender did with each block of one page. This shows the page's text."""
    detail = page_detail(store, results, place)
    grid = unit_grid(results, detail, range(len(detail.texts)), [slot])
    return [Text(detail.page.name, "caption"), Grid(grid, "grid")]
