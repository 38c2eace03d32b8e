"""What each contender damages, what structure it keeps, and the passages behind both."""

from collections.abc import Iterator, Sequence

import numpy as np

from sixway.content.alignment import align
from sixway.content.inspection import Passage, compared, extent, in_place, inspect
from sixway.content.markdown import read_markdown
from sixway.content.markup import Markup
from sixway.phrases import DASH, counted, fraction, percent
from sixway.runs.recording import PageInStore
from sixway.runs.results import PageDetail, Results, page_detail
from sixway.scoring.examination import DAMAGE_COUNTS
from sixway.scoring.metrics import INTACT, METRICS
from sixway.store import Store
from sixway.views.cells import blocks_behind, name_cell, page_address
from sixway.views.document import Cell, Column, Table
from sixway.vocabulary import (
    CODE,
    DAMAGE_KINDS,
    DAMAGES,
    HEADINGS,
    KINDS,
    LAYOUT,
    ORDER,
    REPEATED,
    TABLES,
)

TITLES = {kind: said.capitalize() for kind, said in DAMAGES.items()}
TITLES |= {kind: f"{kind.capitalize()} not intact" for kind in INTACT.values()}
_SHOWN_CHARS = 360
_MOST_REASONS = 3

Case = tuple[int, str]
"""A unit, and the kind of its damage or of the structure that is not intact there."""


def typical_kind(results: Results, slot: int) -> str | None:
    """Return the kind of damage that most of a contender's damaged blocks have, if it has any."""
    blocks = {kind: results.totals[name][slot] for kind, name in DAMAGE_COUNTS.items()}
    return max((kind for kind in blocks if blocks[kind] > 0), key=blocks.__getitem__, default=None)


def typical_damage(results: Results, slot: int) -> str:
    """Say in a sentence how much a contender damages, and in which way most often."""
    totals = {name: values[slot] for name, values in results.totals.items()}
    if (kind := typical_kind(results, slot)) is None:
        return "Nothing that it keeps is damaged." if totals["kept_units"] else ""
    share, blocks = percent(results.value("damaged")[slot]), totals[DAMAGE_COUNTS[kind]]
    pages = (results.counts[DAMAGE_COUNTS[kind]][:, slot] > 0).sum()
    where = f"{counted(blocks, 'block')}, on {pages:,} of {counted(totals['pages'], 'page')}"
    return f"It damages {share} of the blocks that it keeps, typically {DAMAGES[kind]} ({where})."


def damage_table(results: Results, slots: Sequence[int], **filters: str) -> Table:
    """Build the table of each contender's damaged blocks by kind, with links to the cases."""

    def cell(slot: int, kind: str) -> Cell:
        found = results.counts[DAMAGE_COUNTS[kind]][:, slot]
        if np.isnan(found).any():
            return Cell(DASH, note="not checked")
        if not found.any():
            return Cell("0")
        link = blocks_behind(results, slot, "damaged", what=kind, **filters)
        note = f"on {counted((found > 0).sum(), 'page')}"
        return Cell(f"{found.sum():,.0f}", note=note, link=link)

    columns = [Column(TITLES[name], kind.meaning) for name, kind in DAMAGE_KINDS.items()]
    rows = []
    for slot in slots:
        rows.append([name_cell(results.contenders[slot]), *(cell(slot, kind) for kind in DAMAGES)])
    return Table([Column("Extractor"), *columns], rows)


def share_table(results: Results, slots: Sequence[int], metrics: Sequence[str]) -> Table:
    """Build a table of structures or fields: each figure as n/N, with a link to its failures."""
    columns = [Column(METRICS[name].title, METRICS[name].help) for name in metrics]
    rows = [
        [name_cell(results.contenders[n]), *(share_cell(results, n, m) for m in metrics)]
        for n in slots
    ]
    return Table([Column("Extractor"), *columns], rows)


def share_cell(results: Results, slot: int, metric: str) -> Cell:
    """Build the cell that gives one figure as n/N, or a dash if there is nothing to judge."""
    part, whole = (results.totals[name][slot] for name in METRICS[metric].inputs)
    note = ""
    if metric == "title" and (added := results.totals["title_with_site"][slot]):
        note = f"{added:,.0f} more with the site's name"
    elif metric in INTACT and (on_page := results.totals[f"{INTACT[metric]}_on_page"][slot]):
        note = f"pages have {on_page:,.0f}"
    if not whole:
        return Cell(DASH, note=note)
    link = blocks_behind(results, slot, metric) if part < whole else ""
    return Cell(fraction(part, whole), note=note, link=link)


def harmed_pages(results: Results, slot: int, what: str | None) -> list[int]:
    """Return the places of the pages with this kind of damage or failure, the worst first."""
    counts = results.counts
    if what in INTACT.values():
        cases = (counts[f"{what}_kept"] - counts[f"{what}_intact"])[:, slot]
    else:
        cases = counts[f"{what or 'damaged'}_units"][:, slot]
    return [place for place in (-cases).argsort(stable=True).tolist() if cases[place] > 0]


def cases_of(detail: PageDetail, slot: int, what: str | None) -> list[Case]:
    """Return a contender's cases of this kind on one page; without `what`, all of its damage."""
    row = detail.extractions[slot]
    if row is None:
        return []
    cases = row.found.failures if what in INTACT.values() else row.found.damage
    return [(unit, kind) for unit, kind in cases if what in (None, kind)]


def harm_list(
    store: Store,
    results: Results,
    places: Sequence[int],
    slot: int,
    what: str | None,
    cases_of_a_page: int = 3,
) -> Table:
    """Build the table of a few cases from each of these pages, the page beside the output."""
    rows = []
    for place in places:
        detail = page_detail(store, results, place)
        cases = cases_of(detail, slot, what)
        link = page_address(detail.page, slot, "damaged", what)
        sides = _sides(store, detail, slot, cases[:cases_of_a_page])
        for number, (head, *both) in enumerate(sides):
            more = f" · {counted(len(cases), 'case')} on this page" if number == 0 else ""
            rows.append([Cell(detail.page.shown_name, note=head.text + more, link=link), *both])
    return Table(_columns("Page", results, slot), rows)


def side_by_side(
    store: Store, results: Results, detail: PageDetail, slot: int, cases: Sequence[Case]
) -> Table:
    """Build the table of these cases on one page, with the page's words beside the output's."""
    return Table(_columns("What is wrong", results, slot), list(_sides(store, detail, slot, cases)))


def _columns(first: str, results: Results, slot: int) -> list[Column]:
    who = results.contenders[slot]
    return [Column(first), Column("On the page"), Column(f"From {who.label}", colour=who.colour)]


def _sides(
    store: Store, detail: PageDetail, slot: int, cases: Sequence[Case]
) -> Iterator[list[Cell]]:
    """Yield each case's row: what is wrong, the page's passage, and the output's."""
    row = detail.extractions[slot]
    if not cases or row is None:
        return
    page = PageInStore(store, detail.page)
    reading = None if row.markdown is None else read_markdown(row.markdown)
    plain = align(page.text.index, row.text)
    # Markdown is quoted as it came, and not as it is rendered.
    raw = align(page.text.index, row.returned) if reading else plain
    reasons = {}
    if reading is None or reading.text == row.text:  # Or else an earlier version read it.
        reasons = inspect(page.original, plain, row.outcome.amounts, row.text, reading).reasons
    for unit, kind in dict.fromkeys(cases):
        units, ours = _whole(page.original.markup, detail.texts, unit, kind)
        output, at = row.returned, extent(raw, row.returned, units, kind == REPEATED)
        if not at:
            output, at = row.text, extent(plain, row.text, units, kind == REPEATED)
        is_code = unit in page.original.code or kind in (LAYOUT, CODE)
        if kind in (ORDER, REPEATED) or (kind not in DAMAGES and not is_code):
            sides = Passage(ours, []), in_place(output, at)
        else:
            sides = compared(ours, output, at, is_code)
        why = " ".join(list(dict.fromkeys(reasons.get((unit, kind), ())))[:_MOST_REASONS])
        where = f"block {unit + 1} · {KINDS[detail.page.kinds[unit]]}"
        short = (side.around_marks(_SHOWN_CHARS) for side in sides)
        yield [
            Cell(f"{TITLES[kind]}. {why}" if why else TITLES[kind], note=where),
            *(Cell(text, marks=marks, as_written=True) for text, marks in short),
        ]


def _whole(markup: Markup, texts: Sequence[str], unit: int, kind: str) -> tuple[list[int], str]:
    """Return the units and the laid-out text of the code, table or heading that a unit is in."""
    for cells in markup.tables if kind == TABLES else ():
        units = [n for cell in cells for n in cell.units]
        if unit in units:
            lines: dict[int, list[str]] = {}
            for cell in cells:
                text = cell.icon or " ".join(texts[n] for n in cell.units)
                lines.setdefault(cell.row, []).append(text)
            return units, "\n".join(" | ".join(line) for line in lines.values())
    for units, code in markup.code:
        if unit in units:
            return units, code
    for level, units in markup.headings if kind == HEADINGS else ():
        if unit in units:
            return units, f"{'#' * level} {' '.join(texts[n] for n in units)}"
    return [unit], markup.lines.get(unit, texts[unit])
