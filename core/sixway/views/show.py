"""What `sixway show` prints: one contender's commonest and worst mistakes, with examples."""

import math

from sixway.analysis.mistakes import LOST, mistakes_on, recurring_clutter, worst_first
from sixway.phrases import counted, fraction, percent, shortened
from sixway.runs.results import Results
from sixway.store import Store
from sixway.views.cells import written
from sixway.views.damage import harm_list, harmed_pages, typical_damage, typical_kind
from sixway.views.document import Block, Cell, Column, Grid, Table, Text
from sixway.views.page import pages_with_wrong_field, wrong_field_table
from sixway.vocabulary import FIELDS

_MOST_CLUTTER, _MOST_LOSSES, _MOST_EXAMPLES = 8, 5, 3
_SHOWN_CHARS, _NAME_CHARS = 90, 32


def mistake_blocks(store: Store, results: Results, slot: int) -> list[Block]:
    """Build the lists of what a contender leaks, loses, damages and gets wrong."""
    pages = counted(results.totals["pages"][slot], "page")
    blocks: list[Block] = [Text(f"{results.contenders[slot].label}, on {pages}", "lead")]
    if results.totals["estimated"][slot]:
        said = "On pages without labels, what is lost or leaked is a model's guess."
        blocks.append(Text(said, "caution"))
    return [
        *blocks,
        *_clutter(store, results, slot),
        *_losses(store, results, slot),
        *_damage(store, results, slot),
        *_wrong_fields(store, results, slot),
    ]


def _heading(title: str, results: Results, slot: int, metric: str) -> Text:
    value = results.value(metric)[slot]
    if math.isnan(value):
        return Text(title, "heading")
    figure = written(metric, value, bool(results.totals["estimated"][slot]))
    return Text(f"{title} ({metric.capitalize()}: {figure})", "heading")


def _page_cell(results: Results, place: int) -> Cell:
    """Build a cell with a page's number, by which `--page` finds it, and its name."""
    page = results.pages[place]
    return Cell(f"{page.position + 1}. {shortened(page.shown_name, _NAME_CHARS)}")


def _with_page_numbers(table: Table, results: Results, places: list[int]) -> Grid:
    """Return a table that has a row for each of these pages, with their numbers and short names."""
    rows = zip(places, table.rows, strict=True)
    return Grid(Table(table.columns, [[_page_cell(results, at), *row[1:]] for at, row in rows]))


def _clutter(store: Store, results: Results, slot: int) -> list[Block]:
    """Build the section on the clutter that a contender keeps most often."""
    found = recurring_clutter(store, results, slot)[:_MOST_CLUTTER]
    heading = _heading("The clutter that it keeps most often", results, slot, "leaked")
    if not found:
        return [heading, Text("It keeps no block that is known to be clutter.")]
    rows = [
        [
            Cell(shortened(each.text, _SHOWN_CHARS)),
            Cell(f"{len(each.places):,}"),
            _page_cell(results, each.places[0]),
        ]
        for each in found
    ]
    return [heading, Grid(Table([Column("Text"), Column("Pages"), Column("For example")], rows))]


def _losses(store: Store, results: Results, slot: int) -> list[Block]:
    """Build the section on the pages where a contender loses most."""
    shares, rows = results.by_page("lost")[:, slot], []
    for place in worst_first(results, "lost", slot)[:_MOST_LOSSES]:
        if not shares[place] > 0:
            break
        lost = [m.text for m in mistakes_on(store, results, place, slot) if m.kind == LOST]
        longest = shortened(max(lost, key=len, default="(only single words)"), _SHOWN_CHARS)
        if not results.counts["answered"][place, slot]:
            longest = "(it returned no text)"
        rows.append([_page_cell(results, place), Cell(percent(shares[place])), Cell(longest)])
    heading = _heading("Its worst losses", results, slot, "lost")
    if not rows:
        return [heading, Text("It loses no text that is known to be article.")]
    columns = [Column("Page"), Column("Lost"), Column("The longest block that it lost")]
    return [heading, Grid(Table(columns, rows))]


def _damage(store: Store, results: Results, slot: int) -> list[Block]:
    """Build the section on a contender's typical damage."""
    blocks: list[Block] = [Text("Damage", "heading"), Text(typical_damage(results, slot))]
    if kind := typical_kind(results, slot):
        places = harmed_pages(results, slot, kind)[:_MOST_EXAMPLES]
        table = harm_list(store, results, places, slot, kind, cases_of_a_page=1)
        blocks.append(_with_page_numbers(table, results, places))
    return blocks if results.totals["kept_units"][slot] else []


def _wrong_fields(store: Store, results: Results, slot: int) -> list[Block]:
    blocks: list[Block] = []
    for field in FIELDS:
        if places := pages_with_wrong_field(results, slot, field):
            wrong = fraction(len(places), results.totals[f"{field}_labelled"][slot])
            shown = places[:_MOST_EXAMPLES]
            table = wrong_field_table(store, results, shown, slot, field)
            blocks.append(Text(f"Wrong {field}s ({wrong} pages)", "heading"))
            blocks.append(_with_page_numbers(table, results, shown))
    return blocks
