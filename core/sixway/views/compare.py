"""A comparison as tables to read."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from sixway.analysis.compare.changes import (
    ALL_CHANGES,
    CHANGES,
    DAMAGED,
    LEAKED,
    LOST,
    MENDED,
    ChangedUnit,
    UnitChanges,
)
from sixway.analysis.compare.comparison import Comparison, Difference, told_other_languages
from sixway.analysis.compare.gate import Thresholds, doubts, regressions
from sixway.phrases import DASH, counted, shortened, some_of
from sixway.runs.failures import own_mistakes, reused_failures
from sixway.scoring.figures import ROUNDING
from sixway.store import Store
from sixway.views.cells import out_of, written
from sixway.views.document import Block, Bullets, Cell, Column, Grid, Reveal, Table, Text
from sixway.views.page import OUTCOME_TONES
from sixway.vocabulary import UNSCORED

_NAME = 32
"""A longer name is cut at its start, since names mostly differ at the end."""
_TONES = (
    {change: "neutral" if label == UNSCORED else "good" for (label, _), change in CHANGES.items()}
    | {LOST: OUTCOME_TONES["missed"][0], LEAKED: OUTCOME_TONES["leaked"][0]}
    | {DAMAGED: "bad", MENDED: "good"}
)


def comparison_blocks(
    store: Store, comparison: Comparison, reveal: Reveal, differences: Sequence[Difference] = ()
) -> list[Block]:
    """Build the figures and their cautions. Only the team is shown an error's message."""
    runs = dict.fromkeys(side.results.run.id for side in (comparison.before, comparison.after))
    told = [*comparison.cautions, *filter(None, (reused_failures(store, run) for run in runs))]
    if reveal.team:
        told += [said for run in runs for said in own_mistakes(store, run)]
    else:
        totals = comparison.paired.totals
        for name, failed in zip(
            comparison.names, totals["errors"] + totals["timeouts"], strict=True
        ):
            if failed:
                told.append(f"{name} failed on {counted(failed, 'page')}.")
    if names := told_other_languages(store, comparison):
        told.append(
            f"Sixway told the library another language on {counted(len(names), 'page')}, so a "
            f"change there need not be the library's: {some_of(names)}."
        )
    return [
        Text("From {} to {}".format(*comparison.names)),
        Grid(differences_table(comparison, differences or comparison.differences)),
        *(Text(text, "caution") for text in told),
    ]


def gate_blocks(store: Store, changes: UnitChanges) -> list[Block]:
    """Build what `sixway diff` says of this comparison under its default thresholds."""
    failed, unsure = (judge(store, changes, Thresholds()) for judge in (regressions, doubts))
    outcome = "Regression." if failed else "Cannot judge." if unsure else "No regression."
    return [
        Text(outcome, "lead"),
        Bullets(gate_reasons(failed, unsure)),
        Text("This is what sixway diff says with its default thresholds.", "caption"),
    ]


def gate_reasons(failed: Sequence[str], unsure: Sequence[str]) -> list[str]:
    return [f"Regression: {each}" for each in failed] + [f"Cannot judge: {each}" for each in unsure]


def changes_sentence(changes: UnitChanges) -> str:
    pairs = changes.comparison.scored_pairs
    same_html = sum(not pair.html_changed for pair in pairs)
    if not same_html:
        return "No blocks are compared, since every page's HTML has changed."
    pages = counted(same_html, "page") + (" with the same HTML" if same_html < len(pairs) else "")
    if not changes.by_page:
        return f"No block changed on any of the {pages}."
    each = ", ".join(f"{n:,} {change}" for change, n in changes.totals.items() if n)
    return f"Blocks changed on {len(changes.by_page):,} of {pages}: {each}."


def differences_table(comparison: Comparison, differences: Sequence[Difference]) -> Table:
    columns = [
        Column("Figure"),
        Column("Before", colour=comparison.before.contender.colour),
        Column("After", colour=comparison.after.contender.colour),
        Column("Change"),
        Column("95% range", "Where the change would likely be on more pages like these."),
        Column("So it is"),
    ]
    rows = []
    for found in differences:
        sides = [
            Cell(
                written(found.metric.name, value),
                note=out_of(found.metric.name, comparison.paired.totals, slot),
            )
            for slot, value in enumerate((found.before, found.after))
        ]
        ends = found.interval if abs(found.change) > ROUNDING else None
        change, *spread = (_signed(found.metric.name, n) for n in (found.change, *(ends or ())))
        is_sure = found.beyond_noise or found.is_real_drop
        tone = ("good" if found.gain > 0 else "bad") if is_sure else None
        verdict = Cell(found.verdict, tone=tone)
        rows.append(
            [
                Cell(found.metric.title),
                *sides,
                Cell(change),
                Cell(" to ".join(spread) or DASH),
                verdict,
            ]
        )
    return Table(columns, rows)


def units_table(units: Sequence[ChangedUnit], length: int) -> Table:
    """Texts are cut at `length` characters."""
    rows = [
        [
            Cell(unit.change, tone=_TONES[unit.change], strength=0.6),
            Cell(_short_name(unit.page)),
            Cell(unit.kind),
            Cell(shortened(unit.text, length)),
        ]
        for unit in units
    ]
    return Table([Column(title) for title in ("Change", "Page", "Kind", "Text")], rows)


def pages_table(rows: Sequence[Mapping[str, object]], changes: Sequence[str]) -> Table:
    """From the rows of `UnitChanges.pages`, with a column for each of these changes."""
    cells = [
        [
            Cell(str(row["page"]), note="its HTML has changed" if row["html_changed"] else ""),
            Cell(" then ".join(dict.fromkeys([str(row["before"]), str(row["after"])]))),
            *(
                Cell(f"{row[c]:,}", tone=_TONES[c] if row[c] else None, strength=0.6)
                for c in changes
            ),
        ]
        for row in rows
    ]
    return Table([Column(title.capitalize()) for title in ("page", "status", *changes)], cells)


def worst_pages_table(rows: Sequence[Mapping[str, Any]]) -> Table:
    """From the rows of `UnitChanges.pages`, in a few words each."""
    cells = []
    for row in rows:
        said = [f"{row['before']}, then {row['after']}"] * (row["before"] != row["after"])
        said += [f"{row[change]:,} {change}" for change in ALL_CHANGES if row[change]]
        if row["html_changed"]:
            said.append("its HTML has changed")
        score = _signed("score", -row["drop"]) if row["drop"] else DASH
        cells.append([Cell(_short_name(row["page"])), Cell(score), Cell("; ".join(said))])
    return Table([Column("Page"), Column("Score"), Column("Blocks")], cells)


def _short_name(page: str) -> str:
    return page if len(page) <= _NAME else f"…{page[1 - _NAME :]}"


def _signed(metric: str, change: float) -> str:
    if math.isnan(change):
        return DASH
    if abs(change) < ROUNDING:
        return "0"
    return f"{'+' if change > 0 else '-'}{written(metric, abs(change))}"


def difference_sentence(found: Difference) -> str:
    name = found.metric.name
    before, after = (written(name, value) for value in (found.before, found.after))
    ends = [_signed(name, end) for end in found.interval or ()]
    spread = f"; 95% range {' to '.join(ends)}" if ends else ""
    change = f"({_signed(name, found.change)}{spread})"
    return f"{found.metric.title} goes from {before} to {after} {change}: {found.verdict}."
