"""A comparison as tables to read."""

import math
from collections.abc import Mapping, Sequence

from sixway.analysis.compare.changes import CHANGES, LEAKED, LOST, ChangedUnit
from sixway.analysis.compare.comparison import Comparison
from sixway.analysis.compare.differences import Difference
from sixway.phrases import DASH, figure
from sixway.views.cells import out_of
from sixway.views.table import Cell, Column, Table
from sixway.vocabulary import UNSCORED

_TONES = {
    change: "neutral" if label == UNSCORED else "bad" if change in (LOST, LEAKED) else "good"
    for (label, _), change in CHANGES.items()
}


def differences_table(comparison: Comparison, differences: Sequence[Difference]) -> Table:
    columns = [
        Column("Figure"),
        Column("Before", colour=comparison.before.contender.colour),
        Column("After", colour=comparison.after.contender.colour),
        Column("Change"),
        Column("95% interval", "Of the change, paired by page, from resampling."),
        Column("Verdict"),
    ]
    rows = []
    for found in differences:
        sides = [
            Cell(figure(value), note=out_of(found.metric.name, comparison.paired.totals, slot))
            for slot, value in enumerate((found.before, found.after))
        ]
        interval = " to ".join(map(_signed, found.interval)) if found.interval else DASH
        tone = ("good" if found.gain > 0 else "bad") if found.beyond_noise else None
        verdict = Cell(found.verdict, tone=tone)
        rows.append(
            [Cell(found.metric.title), *sides, Cell(_signed(found.change)), Cell(interval), verdict]
        )
    return Table(columns, rows)


def units_table(units: Sequence[ChangedUnit], length: int) -> Table:
    """Texts are cut at `length` characters."""
    rows = [
        [
            Cell(unit.change, tone=_TONES[unit.change], strength=0.6),
            Cell(unit.page),
            Cell(unit.kind),
            Cell(unit.text if len(unit.text) <= length else unit.text[: length - 1] + "…"),
        ]
        for unit in units
    ]
    return Table([Column(title) for title in ("Change", "Page", "Kind", "Text")], rows)


def pages_table(rows: Sequence[Mapping[str, object]], changes: Sequence[str]) -> Table:
    """From the rows of `UnitChanges.pages`, with a column for each of these changes."""
    cells = [
        [
            Cell(str(row["page"])),
            Cell(" then ".join(dict.fromkeys([str(row["before"]), str(row["after"])]))),
            *(
                Cell(f"{row[c]:,}", tone=_TONES[c] if row[c] else None, strength=0.6)
                for c in changes
            ),
        ]
        for row in rows
    ]
    return Table([Column(title.capitalize()) for title in ("page", "status", *changes)], cells)


def _signed(change: float) -> str:
    if math.isnan(change):
        return DASH
    return f"{change:+.4f}" if abs(change) >= 0.00005 else "0"
