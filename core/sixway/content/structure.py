"""Of the code, tables, headings, lists, links and images that an output kept, which are still that.

Markdown is judged as it is rendered. Plain text is judged by what lines and spaces can show. Each
structure that is not intact gets a sentence that says why.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise
from statistics import median_low
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from sixway.content.markup import Cell, Item, Markup
from sixway.content.spots import Original, Spots
from sixway.content.text import keys_of, single_spaced
from sixway.vocabulary import CODE, HEADINGS, IMAGES, KEPT, LINKS, LISTS, TABLES

_parts_cells = re.compile(r"[|\t\n]|\s\s").search
_last_label = re.compile(r"(?:(\d{1,9})|\b[A-Za-z]{1,4})[.)]\W*(?:x\W+)?$").search
_last_box = re.compile(r"(?P<ticked>\[[xX]\]|[☑☒✅✓✔])\W*$|(?:\[ \]|☐)\W*$").search
_NO_URL = "https://page.invalid/"
"""Stands for the address of a page that has none."""


class Failure(NamedTuple):
    """A structure that is not intact, by its first unit."""

    unit: int
    kind: str
    reason: str


def count_on_page(page: Original, with_addresses: bool) -> dict[str, int]:
    """Return how many of each structure a page has. Only Markdown needs its links and images."""
    markup = page.markup
    counts = {
        CODE: len(markup.code),
        TABLES: len(markup.tables),
        HEADINGS: sum(units[0] not in page.cells for _, units in markup.headings),
        LISTS: sum(items[0].units[0] not in page.cells for items in markup.lists),
    }
    if with_addresses:
        counts[LINKS] = len(page.addresses.links) + len(markup.notes)
        counts[IMAGES] = len(page.pictures)
    return counts


class Structure:
    """Judges one output's structures, and holds the findings under Inspection's names."""

    def __init__(self, spots: Spots) -> None:
        self._spots, self._reading = spots, spots.reading
        self.kept = Counter[str]()
        self.failures: list[Failure] = []
        self.destroyed: list[int] = []
        # What the Markdown's syntax says of each of its blocks.
        self._own = own = spots.reading.markup if spots.reading else Markup()
        self._code = {n: number for number, (some, _) in enumerate(own.code) for n in some}
        self._levels = {n: level for level, some in own.headings for n in some}
        self._items = {n: item for items in own.lists for item in items for n in item.units}
        self._cells = defaultdict[int, dict[int, Cell]](dict)
        """A block's cell in each table around it, from the outermost table inwards."""
        for number, cells in enumerate(own.tables):
            for cell in cells:
                for block in cell.units:
                    self._cells[block][number] = cell

    def judge(self, damaged: Collection[int]) -> None:
        """Judge all that the output kept. `damaged` has the units whose own text is."""
        page = self._spots.page
        for units, text in page.markup.code:
            if kept := self._kept_of(units):
                self._note(CODE, kept[0], self._fault_of_code(kept, text, damaged))
        for table in page.markup.tables:
            self._judge_table(table)
        # A cell in Markdown has one line, so what it holds is judged with its table.
        for items in page.markup.lists:
            if items[0].units[0] not in page.cells:
                self._judge_list(items)
        headings = [each for each in page.markup.headings if each[1][0] not in page.cells]
        self._judge_headings([(n, kept) for n, units in headings if (kept := self._kept_of(units))])
        if self._reading:
            self._judge_links()
            self._judge_notes()
            self._judge_images()

    def _note(self, kind: str, unit: int, fault: str | None) -> None:
        """Count one kept structure, and record its fault if it has one."""
        is_one_unit = self._reading and kind in (CODE, HEADINGS, LINKS)
        if fault and is_one_unit and self._spots.may_be_another(unit):
            return
        self.kept[kind] += 1
        if fault:
            self.failures.append(Failure(unit, kind, fault))

    def _kept_of(self, units: Sequence[int]) -> list[int]:
        """Return the kept ones of a structure's units, or none if they are under half of it."""
        claims, keys = self._spots.claims, self._spots.index.keys
        kept = [unit for unit in units if unit in claims]
        if not kept or len(kept) == len(units):
            return kept
        kept_letters = sum(len(keys[unit]) for unit in kept)
        return kept if 2 * kept_letters >= sum(len(keys[unit]) for unit in units) else []

    def _stands_alone(self, units: Sequence[int]) -> bool:
        """Say whether these units share no line of the output with their neighbours."""
        later, earlier = self._spots.joined
        return units[0] not in later and units[-1] not in earlier

    def _fault_of_code(self, units: list[int], text: str, damaged: Collection[int]) -> str | None:
        spots = self._spots
        if self._reading:
            fence = self._code.get(spots.block(units[0]))
            if fence is None:
                return "It is not marked as a block of code."
            if fence != self._code.get(spots.block(units[-1], last=True)):
                return "It is no longer one block of code."
        elif "\n" not in text.strip() and not self._stands_alone(units):
            return "It shares its line with other text."
        is_damaged = any(unit in damaged for unit in units)
        return "Its characters, lines or indentation differ." if is_damaged else None

    def _judge_table(self, table: Sequence[Cell]) -> None:
        claims, keys = self._spots.claims, self._spots.index.keys
        cells = [
            cell if kept == cell.units else cell._replace(units=kept)
            for cell in table
            if (kept := [unit for unit in cell.units if unit in claims])
        ]
        rows = {cell.row for cell in cells}
        with_letters = sum(any(keys[unit] for unit in cell.units) for cell in table)
        if 2 * len(cells) < with_letters or len(rows) < 2:
            return
        number, places = self._places_of(cells)
        apart = list(_rows_hold(cells, places) if self._reading else self._lines_hold(cells))
        in_kept_rows = [cell for cell in table if cell.row in rows]
        if all(apart):
            fault = _fault_of_columns(cells, places) or self._missing_cell(in_kept_rows, number)
        elif self._reading and number is None:
            fault = "It is not marked as a table."
        else:
            fault = "Its cells and rows are not kept apart as on the page."
        self._note(TABLES, cells[0].units[0], fault)
        if 2 * sum(apart) <= len(apart) or not any(_at_new_rows(cells, apart)):
            self.destroyed += [unit for cell in cells for unit in cell.units]

    def _places_of(self, cells: Sequence[Cell]) -> tuple[int | None, list[Cell | None]]:
        """Return the Markdown's table that has most of these cells, and each one's cell there."""
        if not self._reading:
            return None, []
        around = [self._cells.get(self._spots.block(cell.units[0]), {}) for cell in cells]
        counts = Counter(chain.from_iterable(around))
        number = max(counts, key=lambda table: (counts[table], table), default=None)
        return number, [None if number is None else each.get(number) for each in around]

    def _lines_hold(self, cells: Sequence[Cell]) -> Iterator[bool]:
        """Do as `_rows_hold` for plain text: cells must be parted, and rows by more breaks."""
        spots = self._spots
        steps: list[tuple[bool, int, str]] = []
        for before, cell in pairwise(cells):
            end, start = spots.last(before.units[-1]), spots.first(cell.units[0])
            gap = spots.letters.before(start)
            if end + 1 != start:
                gap += spots.letters.before(end + 1)
            steps.append((before.row == cell.row, spots.line(start) - spots.line(end), gap))
        usual = median_low([lines for same, lines, _ in steps if same] or [0])
        words = any(" " in spots.index.texts[n] for cell in cells for n in cell.units)
        for same, lines, gap in steps:
            if same:  # Where cells have spaces of their own, one more does not part them.
                yield lines >= 0 and bool(_parts_cells(gap) or (" " in gap and not words))
            else:
                yield abs(lines) > usual

    def _missing_cell(self, cells: Sequence[Cell], table: int | None) -> str | None:
        """Say which of these cells the output lacks, if any. `table` is their place in Markdown."""
        spots = self._spots
        for cell in cells:
            if cell.units and all(spots.amounts[unit] not in KEPT for unit in cell.units):
                return f"The cell “{spots.index.texts[cell.units[0]][:60]}” is missing."
        wanted = Counter(cell.icon for cell in cells if cell.icon)
        if not wanted:
            return None
        if table is not None:
            lacks_some = len(self._own.tables[table]) < len(cells)
        else:
            lacks_some = any(spots.text.count(icon) < times for icon, times in wanted.items())
        return (
            f"Cells that hold an icon, such as “{min(wanted)}”, are blank." if lacks_some else None
        )

    def _judge_list(self, items: Sequence[Item]) -> None:
        spots = self._spots
        kept = [
            item if own == item.units else item._replace(units=own)
            for item in items
            if (own := [unit for unit in item.units if unit in spots.claims])
        ]
        if not kept or 2 * len(kept) < len(items):
            return
        theirs = list(map(self._as_item, kept))
        pairs = list(zip(kept, theirs, strict=True))
        depths = _level_map((ours.depth, their.depth) for ours, their in pairs if their)
        for (ours, their), before in zip(pairs, [None, *theirs], strict=False):
            if their is None or their == before:
                fault = "This is no item of its own."
            elif depths.get(ours.depth) != their.depth:
                fault = "This item is nested otherwise than on the page."
            elif ours.number not in (None, their.number):
                has = "no number" if their.number is None else f"the number {their.number}"
                fault = f"Item {ours.number} has {has}."
            elif ours.ticked not in (None, their.ticked):
                fault = (
                    f"This item no longer shows that it is {'' if ours.ticked else 'not '}ticked."
                )
            else:
                continue
            self._note(LISTS, ours.units[0], fault)
            return
        self._note(LISTS, kept[0].units[0], None)

    def _as_item(self, ours: Item) -> Item | None:
        """Return the output's item that has ours, or None if it is in none."""
        spots, unit = self._spots, ours.units[0]
        if self._reading:
            return self._items.get(spots.block(unit))
        if unit in spots.joined[0]:
            return None
        if ours.number is None and ours.ticked is None:
            return ours
        start = spots.line_before(spots.first(unit))
        label, box = _last_label(start), _last_box(start)
        number = (int(label[1]) if label[1] else ours.number) if label else None
        return ours._replace(number=number, ticked=bool(box["ticked"]) if box else None)

    def _judge_headings(self, kept: Sequence[tuple[int, list[int]]]) -> None:
        spots = self._spots
        theirs = [self._levels.get(spots.block(units[0])) for _, units in kept]
        levels = _level_map((a, b) for (a, _), b in zip(kept, theirs, strict=True) if b)
        for (level, units), given in zip(kept, theirs, strict=True):
            fault = None
            if self._reading and given is None:
                fault = "It is not marked as a heading."
            elif self._reading and levels.get(level) != given:
                fault = f"It has level {given}, which does not fit the other headings."
            elif not self._stands_alone(units):
                fault = "It shares its line with other text."
            self._note(HEADINGS, units[0], fault)

    def _judge_links(self) -> None:
        spots, page = self._spots, self._spots.page
        assert self._reading is not None
        in_block = defaultdict[int, list[str]](list)
        for link in self._reading.addresses.links:
            in_block[link.unit].append(link.target)
        in_unit = defaultdict[int, list[tuple[str, str]]](list)
        kept = [link for link in page.addresses.links if link.unit in spots.claims]
        for link, key in zip(kept, keys_of([single_spaced(n.text) for n in kept]), strict=True):
            in_unit[link.unit].append((key, link.target))
        for unit, links in in_unit.items():
            returned = spots.returned_letters(unit)
            theirs = _Targets(page, (n for at in spots.blocks(unit) for n in in_block.get(at, ())))
            for key, target in links:
                if key and key in returned:
                    fault = None if target in theirs else f"No link here leads to {target[:200]}."
                    self._note(LINKS, unit, fault)

    def _judge_notes(self) -> None:
        """Judge each footnote's mark as a link, where the output has kept the note."""
        spots = self._spots
        leads_to = defaultdict[int, list[int]](list)
        for note in self._own.notes:
            if note.leads_to >= 0:
                leads_to[note.unit].append(note.leads_to)
        turns = Counter[int]()
        for note in spots.page.markup.notes:
            if note.unit not in spots.claims or note.leads_to not in spots.claims:
                continue
            blocks = spots.blocks(note.unit)
            theirs = [target for block in blocks for target in leads_to.get(block, ())]
            turns[note.unit] += 1
            if theirs:
                holds = spots.block(note.leads_to) in theirs[turns[note.unit] - 1 :][:1]
            else:  # A reader can still follow a mark that is mere text.
                holds = keys_of([note.mark])[0] in spots.returned_letters(note.unit)
            fault = None if holds else f"The mark {note.mark} does not lead to its footnote."
            self._note(LINKS, note.unit, fault)

    def _judge_images(self) -> None:
        """Judge the images that the output has, and those that stand amid the text that it kept."""
        spots, page = self._spots, self._spots.page
        assert self._reading is not None
        images = self._reading.addresses.images
        theirs = _Targets(page, (address for image in images for address in image.addresses))
        for before, after, addresses in page.pictures:
            if any(address in theirs for address in addresses):
                self._note(IMAGES, before, None)
            elif before in spots.claims and after in spots.claims:
                self._note(IMAGES, after, f"No image has the address {addresses[0][:200]}.")


class _Targets:
    """Some addresses that an output has, to look the page's up in."""

    def __init__(self, page: Original, written: Iterable[str]) -> None:
        self._url = page.url or _NO_URL
        self._base = page.addresses.base
        self._written = set(written)
        self._resolved: set[str] | None = None

    def __contains__(self, ours: str) -> bool:
        """Say whether one of them leads where this address does on the page."""
        if ours in self._written and not self._base:
            return True
        if self._resolved is None:
            self._resolved = {_resolved(self._url, each) for each in self._written}
        target = _resolved(self._url, self._base, ours)
        if not target.startswith(_NO_URL):
            return target in self._resolved
        # Without the page's URL, a library may still have found it in the page.
        ending = "/" + target.removeprefix(_NO_URL)
        return any(each.startswith("http") and each.endswith(ending) for each in self._resolved)


def _resolved(url: str, *addresses: str) -> str:
    """Return where the last address leads, in one form, if each is relative to the one before."""
    for address in addresses:
        with suppress(ValueError):  # A browser could not follow it either.
            address = urljoin(url, address)
            address += "" if urlsplit(address).path else "/"
        url = address
    return "".join(unquote(url).split())


def _rows_hold(cells: Sequence[Cell], places: Sequence[Cell | None]) -> Iterator[bool]:
    """Yield for each cell but the first whether it stands to the one before as on the page."""
    for (before, cell), (one, other) in zip(pairwise(cells), pairwise(places), strict=True):
        if one is None or other is None or one == other:
            yield False
        else:
            yield (before.row == cell.row) == (one.row == other.row)


def _fault_of_columns(cells: Sequence[Cell], places: Sequence[Cell | None]) -> str | None:
    """Say so unless each of the page's columns is one column of the Markdown's table."""
    pairs = {(cell.column, at.column) for cell, at in zip(cells, places, strict=False) if at}
    holds = len(pairs) == len(dict(pairs)) == len({theirs for _, theirs in pairs})
    return None if holds else "Some cells stand in the wrong column."


def _at_new_rows(cells: Sequence[Cell], apart: Sequence[bool]) -> Iterator[bool]:
    """Yield those of `apart` that are for the first cell of a row."""
    return (fine for (a, b), fine in zip(pairwise(cells), apart, strict=True) if a.row != b.row)


def _level_map(pairs: Iterable[tuple[int, int]]) -> dict[int, int]:
    """Map the page's levels to the output's, the commonest first, keeping deeper ones deeper."""
    levels: dict[int, int] = {}
    for (ours, theirs), _ in Counter(pairs).most_common():
        if all((ours - a) * (theirs - b) > 0 for a, b in levels.items()):
            levels[ours] = theirs
    return levels
