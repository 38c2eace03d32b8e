"""Estimates as a table. Every heading says that its figures are estimated."""

from core.estimates.ranking import percent
from core.estimates.shape import Estimates, Figure
from core.results import Results
from core.tables.cells import contender_cell
from core.tables.model import Cell, Column, Table, counted, figure

_CHANCE = "The chance that labelling all of these pages would put it first."


def estimates_table(results: Results, estimates: Estimates) -> Table:
    columns, shown = [Column("Extractor")], [estimates.unlabelled]
    title = f"Estimated word F1, {counted(estimates.unlabelled_pages, 'unlabelled page')}"
    columns.append(Column(title, "Against the model's suggestions, with a 95% interval."))
    if estimates.combined:
        pages = counted(estimates.unlabelled_pages + estimates.measured_pages, "page")
        title = f"Estimated with your labels, all {pages}"
        columns.append(Column(title, "Labels and estimates together, with a 95% interval."))
        shown.append(estimates.combined)
    rows = [
        [
            contender_cell(results.contenders[slot]),
            *(_cell(figures[slot]) for figures in shown),
            Cell(percent(found.chance_best)),
        ]
        for slot, found in estimates.ranking.items()
    ]
    return Table([*columns, Column("Estimated chance of being best", _CHANCE)], rows)


def _cell(found: Figure) -> Cell:
    return Cell(f"≈ {figure(found.value)}", note=f"{figure(found.low)} to {figure(found.high)}")
