"""A finding's rows as a table to read."""

from sixway.analysis.sweeps.findings import Rows
from sixway.analysis.sweeps.measures import KEPT, PRECHECK
from sixway.phrases import DASH, figure
from sixway.scoring.metrics import METRICS
from sixway.views.table import Cell, Column, Table

_FIGURES = {metric.title: metric for metric in (*METRICS.values(), KEPT, PRECHECK)}


def findings_table(rows: Rows) -> Table:
    names = [name for name in rows[0] if name[0] != "_"]
    if not any(row.get("Errors") for row in rows):
        names = [name for name in names if name != "Errors"]
    columns = [Column(name, _FIGURES[name].help if name in _FIGURES else "") for name in names]
    return Table(columns, [[_cell(name, row[name]) for name in names] for row in rows])


def _cell(name: str, value: object) -> Cell:
    if value is None:
        return Cell(DASH)
    return Cell(figure(value) if name in _FIGURES and isinstance(value, float) else str(value))
