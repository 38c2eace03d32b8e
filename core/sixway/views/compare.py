"""A comparison in tables and sentences: its figures, its cautions, and the blocks that changed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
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
from sixway.analysis.compare.gate import Thresholds, judge
from sixway.analysis.standing import standing_of
from sixway.phrases import DASH, counted, shortened, some_of
from sixway.runs.failures import own_mistakes, reused_failures
from sixway.scoring.figures import ROUNDING
from sixway.scoring.metrics import INTACT, MAIN, METRICS
from sixway.store import Store
from sixway.views.cells import address, out_of, page_address, written
from sixway.views.document import Block, Bullets, Cell, Column, Grid, Reveal, Table, Text
from sixway.views.gate import reason_lines
from sixway.views.markdown import without_options
from sixway.views.page import OUTCOME_TONES
from sixway.vocabulary import UNSCORED

_NAME_LENGTH = 32
"""A longer name is cut at its start, since names mostly differ at the end."""
_TONES = (
    {change: "neutral" if label == UNSCORED else "good" for (label, _), change in CHANGES.items()}
    | {LOST: OUTCOME_TONES["lost"][0], LEAKED: OUTCOME_TONES["leaked"][0]}
    | {DAMAGED: "bad", MENDED: "good"}
)


def comparison_blocks(
    store: Store, comparison: Comparison, reveal: Reveal, differences: Sequence[Difference] = ()
) -> list[Block]:
    """Build the figures and their cautions. Only the team is shown an error's message."""
    runs = dict.fromkeys(side.results.run.id for side in (comparison.before, comparison.after))
    told = comparison_cautions(comparison)
    told += filter(None, (reused_failures(store, run) for run in runs))
    if reveal.team:
        told += [said for run in runs for said in own_mistakes(store, run)]
    else:
        totals = comparison.paired.totals
        failures = totals["errors"] + totals["timeouts"]
        for name, failed in zip(comparison.names, failures, strict=True):
            if failed:
                told.append(f"{name} failed on {counted(failed, 'page')}.")
    if names := told_other_languages(store, comparison):
        told.append(
            f"Sixway told the library another language on {counted(len(names), 'page')}, so a "
            f"change there need not be the library's: {some_of(names)}."
        )
    shown = list(differences or comparison.differences)
    structures = [name for name in INTACT if comparison.paired.has(name)]
    shown += [
        comparison.difference(n) for n in structures if all(n != d.metric.name for d in shown)
    ]
    table = differences_table(comparison, shown)
    rows = [*_estimated_rows(store, comparison), *table.rows, *_token_rows(comparison)]
    return [
        Text("From {} to {}".format(*comparison.names)),
        Grid(replace(table, rows=rows)),
        *(Text(text, "caution") for text in told),
    ]


def gate_blocks(store: Store, changes: UnitChanges) -> list[Block]:
    """Build what `sixway diff` says of this comparison under its default thresholds."""
    judgement = judge(store, changes, Thresholds())
    if judgement.regressions:
        outcome = "Regression."
    elif judgement.doubts:
        outcome = "Cannot judge."
    else:
        outcome = "No regression."
    return [
        Text(outcome, "lead"),
        Bullets([without_options(line) for line in reason_lines(judgement)]),
        Text("This is what the check for CI says, with its default thresholds.", "caption"),
    ]


def comparison_cautions(comparison: Comparison) -> list[str]:
    """Return a sentence for each way in which the two sides are not like for like."""
    told = []
    if comparison.rescored:
        told.append(
            f"Sixway cut or scored the pages of run {comparison.rescored} in another way, so its "
            "stored texts are scored here on the other run's blocks and labels. These figures "
            "can differ from those that the run itself shows."
        )
    for reason, names in comparison.left_out.items():
        told.append(f"Left out, as {reason}: {some_of(names)}.")
    if names := comparison.html_changed:
        told.append(
            f"The HTML of {counted(len(names), 'page')} has changed, so a difference there "
            f"need not be the extractor's, and no blocks are compared: {some_of(names)}."
        )
    if comparison.paired.lead_metric is None:
        told.append("These pages have no labels, so other blocks cannot be called better or worse.")
    for name, values in comparison.setup_changes.items():
        what = "Sixway's call to the library" if name == "call" else name
        was, now = ("absent" if value is None else value for value in values)
        told.append(f"The version is the same, but {what} differs: {was}, then {now}.")
    return told


def in_words(found: Difference) -> str:
    """Say whether a figure got better or worse, and how sure that is."""
    if math.isnan(found.change):
        return "undefined"
    if abs(found.change) < ROUNDING:
        return "the same"
    direction = "better" if found.gain > 0 else "worse"
    if found.beyond_noise is None:
        return f"{direction}, on too few pages to be sure"
    if found.beyond_noise:
        return direction
    return "probably worse" if found.is_real_drop else f"{direction}, within the noise"


def difference_sentence(found: Difference) -> str:
    """Say how one figure changed, with its range and how sure that is."""
    name = found.metric.name
    before, after = written(name, found.before), written(name, found.after)
    change = _signed(name, found.change)
    if found.interval:
        change += f"; 95% range {_signed_range(found)}"
    return f"{found.metric.title} goes from {before} to {after} ({change}): {in_words(found)}."


def changes_sentence(changes: UnitChanges) -> str:
    """Say on how many pages blocks changed, and how many changed in each way."""
    pairs = changes.comparison.scored_pairs
    same_html = sum(not pair.html_changed for pair in pairs)
    if not same_html:
        return "No blocks are compared, since every page's HTML has changed."
    pages = counted(same_html, "page")
    if same_html < len(pairs):
        pages += " with the same HTML"
    if not changes.by_page:
        return f"No block changed on any of the {pages}."
    each = ", ".join(f"{n:,} {change}" for change, n in changes.totals.items() if n)
    return f"Blocks changed on {len(changes.by_page):,} of {pages}: {each}."


def differences_table(comparison: Comparison, differences: Sequence[Difference]) -> Table:
    """Build the table of these figures before and after."""
    columns = [
        Column("Figure"),
        Column("Before", colour=comparison.before.contender.colour),
        Column("After", colour=comparison.after.contender.colour),
        Column("Change"),
        Column("95% range", "Where the change would likely be on more pages like these."),
        Column("So it is"),
    ]
    return Table(columns, [_difference_row(comparison, found) for found in differences])


def units_table(comparison: Comparison, units: Sequence[ChangedUnit], length: int) -> Table:
    """Build the table of changed blocks, with their texts cut at `length` characters.

    Each leads to its place on its page, as the later side has it.
    """
    pages = {page.name: page for page in comparison.paired.pages}

    def link(unit: ChangedUnit) -> str:
        page, slot = pages[unit.page], comparison.after.slot
        if unit.change == DAMAGED:
            return page_address(page, slot, "damaged")
        choices = {"view": "Blocks", "of": slot + 1, "block": unit.unit + 1}
        return address("page", run=page.run_id, page=page.position, **choices)

    rows = [
        [
            Cell(unit.change, tone=_TONES[unit.change], strength=0.6),
            Cell(_short_name(unit.page)),
            Cell(unit.kind),
            Cell(shortened(unit.text, length), link=link(unit)),
        ]
        for unit in units
    ]
    return Table([Column(title) for title in ("Change", "Page", "Kind", "Text")], rows)


def pages_table(rows: Sequence[Mapping[str, object]], changes: Sequence[str]) -> Table:
    """Build a table from the rows of `UnitChanges.pages`, with a column for each change named."""
    lines = []
    for row in rows:
        name = Cell(str(row["page"]), note="its HTML has changed" if row["html_changed"] else "")
        status = Cell(" then ".join(dict.fromkeys([str(row["before"]), str(row["after"])])))
        counts = [
            Cell(f"{row[change]:,}", tone=_TONES[change] if row[change] else None, strength=0.6)
            for change in changes
        ]
        lines.append([name, status, *counts])
    return Table([Column(title.capitalize()) for title in ("page", "status", *changes)], lines)


def worst_pages_table(rows: Sequence[Mapping[str, Any]]) -> Table:
    """Build a narrow table from the rows of `UnitChanges.pages`, in a few words each."""
    cells = []
    for row in rows:
        said = []
        if row["before"] != row["after"]:
            said.append(f"{row['before']}, then {row['after']}")
        said += [f"{row[change]:,} {change}" for change in ALL_CHANGES if row[change]]
        if row["html_changed"]:
            said.append("its HTML has changed")
        score = _signed("score", -row["drop"]) if row["drop"] else DASH
        cells.append([Cell(_short_name(row["page"])), Cell(score), Cell("; ".join(said))])
    return Table([Column("Page"), Column("Score"), Column("Blocks")], cells)


def _difference_row(comparison: Comparison, found: Difference) -> list[Cell]:
    name, totals = found.metric.name, comparison.paired.totals
    spread = _signed_range(found) if abs(found.change) > ROUNDING else ""
    tone = None
    if found.beyond_noise or found.is_real_drop:
        tone = "good" if found.gain > 0 else "bad"
    return [
        Cell(found.metric.title),
        Cell(written(name, found.before), note=out_of(name, totals, 0)),
        Cell(written(name, found.after), note=out_of(name, totals, 1)),
        Cell(_signed(name, found.change)),
        Cell(spread or DASH),
        Cell(in_words(found), tone=tone),
    ]


def _estimated_rows(store: Store, comparison: Comparison) -> list[list[Cell]]:
    """Build the rows of Score, Lost and Leaked from the model's guesses, if no label gives them."""
    if comparison.paired.has("score"):
        return []
    pairs, totals = comparison.scored_pairs, []
    for side, places in (
        (comparison.before, [pair.old for pair in pairs]),
        (comparison.after, [pair.new for pair in pairs]),
    ):
        counts = standing_of(store, side.results).results.counts
        totals.append({name: values[places, side.slot].sum() for name, values in counts.items()})
    rows = []
    for name in MAIN if all(each["scored"] for each in totals) else ():
        before, after = (float(METRICS[name].of(each)) for each in totals)
        figures = written(name, before, estimated=True), written(name, after, estimated=True)
        texts = METRICS[name].title, *figures, _signed(name, after - before), DASH, "an estimate"
        rows.append(list(map(Cell, texts)))
    return rows


def _token_rows(comparison: Comparison) -> list[list[Cell]]:
    """Build the row of tokens for a page, if both sides have counted them."""
    totals = comparison.paired.totals
    before, after = totals["tokens"] / totals["pages"].clip(min=1)
    if not (before and after):
        return []
    said = "the same" if before == after else "more" if after > before else "fewer"
    texts = f"{before:,.0f}", f"{after:,.0f}", f"{after - before:+,.0f}", DASH, said
    return [list(map(Cell, ("Tokens for a page", *texts)))]


def _signed_range(found: Difference) -> str:
    return " to ".join(_signed(found.metric.name, end) for end in found.interval or ())


def _short_name(page: str) -> str:
    return page if len(page) <= _NAME_LENGTH else f"…{page[1 - _NAME_LENGTH :]}"


def _signed(metric: str, change: float) -> str:
    """Return a change in a figure with its sign."""
    if math.isnan(change):
        return DASH
    if abs(change) < ROUNDING:
        return "0"
    return f"{'+' if change > 0 else '-'}{written(metric, abs(change))}"
