"""A finding's rows as a table to read."""

from typing import Any

from sixway.analysis.sweeps.findings import MISTAKES, Rows
from sixway.analysis.sweeps.measures import columns_of
from sixway.phrases import DASH, listed
from sixway.scoring.metrics import METRICS
from sixway.views.cells import written
from sixway.views.table import Cell, Column, Table

FIGURES = {columns_of(metric)[0]: metric for metric in METRICS.values()}
"""The metric in each column that holds one."""

# The stored names are keys in the JSON. In them, "Lost" and "Leaked" are numbers of blocks.
_TITLES = {
    MISTAKES: "Pages with missed or leaked blocks",
    "Recovered": "Blocks recovered",
    "Lost": "Blocks missed",
    "Leaked": "Blocks leaked",
    "Lost then": "Missed then",
    "Kept": "Blocks kept",
    "Units kept there": "Blocks kept there",
    "Units kept then": "Blocks kept then",
}


def title_of(name: str) -> str:
    """What a reader sees for the stored name of a table or a column."""
    return FIGURES[name].title if name in FIGURES else _TITLES.get(name, name)


def findings_table(rows: Rows) -> Table:
    """A figure shares its cell with the blocks or pages that it is out of."""
    out_of = _out_of(rows)
    hidden = {*out_of.values(), *["Errors"] * (not any(row.get("Errors") for row in rows))}
    names = [name for name in rows[0] if name[0] != "_" and name not in hidden]
    columns = [Column(title_of(n), FIGURES[n].help if n in FIGURES else "") for n in names]
    return Table(columns, [[_cell(row, n, out_of.get(n)) for n in names] for row in rows])


def denominators(rows: Rows) -> list[str]:
    """The pages behind those figures that are no plain fraction, and so show none."""
    told = []
    for name, column in _out_of(rows).items():
        if "/" not in rows[0][column]:
            sizes = sorted({row[column] for row in rows}, key=lambda n: (len(n), n))
            told.append(f"{' to '.join(dict.fromkeys((sizes[0], sizes[-1])))} for {title_of(name)}")
    return [f"Pages behind each figure: {listed(told)}."] if told else []


def _out_of(rows: Rows) -> dict[str, str]:
    """For each column of figures, the one that holds its denominator."""
    pairs = (columns_of(FIGURES[name]) for name in rows[0] if name in FIGURES)
    return {name: counts for name, counts in pairs if counts in rows[0]}


def _cell(row: dict[str, Any], name: str, out_of: str | None) -> Cell:
    if (value := row[name]) is None:
        return Cell(DASH)
    if name not in FIGURES:
        return Cell(str(value))
    counts = row[out_of] if out_of and "/" in row[out_of] else ""
    if FIGURES[name].name == "answered" and counts:
        return Cell(counts)
    return Cell(written(FIGURES[name].name, value), counts)
