"""Of the code, tables, headings, lists and links that an output kept, which are still that.

Markdown is judged by its syntax. Plain text is judged by what lines and spaces can show.

Whether kept code still has its lines and their indentation.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from statistics import median_low
from typing import NamedTuple
from urllib.parse import unquote

from sixway.content.alignment import Letters
from sixway.content.damage import Spots
from sixway.content.markdown import Reading
from sixway.content.markup import Link, Markup
from sixway.content.text import keys_of
from sixway.vocabulary import CODE, HEADINGS, LINKS, LISTS, TABLES

Cell = tuple[int, int, list[int]]
_parts_cells = re.compile(r"[|\t\n]|\s\s").search

_TAB = 4


class Structure:
    def __init__(self, spots: Spots, reading: Reading | None) -> None:
        self._spots, self._reading = spots, reading
        self.kept, self.failures, self.destroyed = (
            Counter[str](),
            list[tuple[int, str]](),
            list[int](),
        )
        blocks = [block.replace("\n", " ") for block in reading.blocks] if reading else []
        self._ends = list(accumulate(map(len, keys_of(blocks))))
        own = reading.markup if reading else Markup()
        self._code = {n: number for number, (some, _) in enumerate(own.code) for n in some}
        self._levels = {n: level for level, some in own.headings for n in some}
        self._items = {n: (d, some[0]) for items in own.lists for d, some in items for n in some}
        self._cells = {
            n: (number, row, column)
            for number, cells in enumerate(own.tables)
            for row, column, some in cells
            for n in some
        }

    def judge(self, page: Markup, flattened: Collection[int], links: Sequence[Link]) -> None:
        for units, text in page.code:
            if kept := self._kept_of(units):
                intact = kept[0] not in flattened and self._is_code(kept, text)
                self._note(CODE, kept[0], intact)
        for table in page.tables:
            self._table(table)
        # A cell in Markdown has one line, so what it holds is judged with its table.
        in_cells = {unit for table in page.tables for _, _, units in table for unit in units}
        for items in page.lists:
            if items[0][1][0] not in in_cells:
                self._list(items)
        self._headings(
            [
                (level, own)
                for level, units in page.headings
                if units[0] not in in_cells and (own := self._kept_of(units))
            ]
        )
        self._links(links)

    def _note(self, kind: str, unit: int, intact: bool) -> None:
        self.kept[kind] += 1
        if not intact:
            self.failures.append((unit, kind))

    def _kept_of(self, units: Sequence[int]) -> list[int]:
        """Its kept units, if they are at least half of it."""
        claims, keys = self._spots.claims, self._spots.index.keys
        if not (kept := [unit for unit in units if unit in claims]) or len(kept) == len(units):
            return kept
        return (
            kept if 2 * sum(len(keys[n]) for n in kept) >= sum(len(keys[n]) for n in units) else []
        )

    def _block(self, unit: int, last: bool = False) -> int:
        """The Markdown's block in which a unit begins, or ends."""
        return bisect_right(self._ends, self._spots.last(unit) if last else self._spots.first(unit))

    def _stands_alone(self, units: Sequence[int]) -> bool:
        later, earlier = self._spots.joined
        return units[0] not in later and units[-1] not in earlier

    def _is_code(self, units: Sequence[int], text: str) -> bool:
        if not self._reading:
            return "\n" in text.strip() or self._stands_alone(units)
        fence = self._code.get(self._block(units[0]))
        return fence is not None and fence == self._code.get(self._block(units[-1], last=True))

    def _table(self, table: Sequence[Cell]) -> None:
        claims, keys = self._spots.claims, self._spots.index.keys
        cells = [(r, c, own) for r, c, units in table if (own := [n for n in units if n in claims])]
        rows = {row for row, _, _ in cells}
        with_letters = sum(any(keys[n] for n in units) for _, _, units in table)
        if 2 * len(cells) < with_letters or len(rows) < 2:
            return
        apart = list(self._rows_hold(cells) if self._reading else self._lines_hold(cells))
        self._note(TABLES, cells[0][2][0], all(apart) and self._columns_hold(cells))
        if 2 * sum(apart) <= len(apart) or not any(_at_new_rows(cells, apart)):
            self.destroyed += [unit for _, _, units in cells for unit in units]

    def _rows_hold(self, cells: Sequence[Cell]) -> Iterator[bool]:
        """For each cell but the first: whether it stands to the one before as on the page."""
        places = [(row, self._cells.get(self._block(units[0]))) for row, _, units in cells]
        for (row, before), (next_row, place) in pairwise(places):
            if before and place and before[0] == place[0] and before != place:
                yield (row == next_row) == (before[1] == place[1])
            else:
                yield False

    def _columns_hold(self, cells: Sequence[Cell]) -> bool:
        if not self._reading:
            return True
        pairs = {(column, self._cells[self._block(units[0])][2]) for _, column, units in cells}
        return len(pairs) == len(dict(pairs)) == len({theirs for _, theirs in pairs})

    def _lines_hold(self, cells: Sequence[Cell]) -> Iterator[bool]:
        """Cells must be parted, and rows by more line breaks than cells are."""
        spots, steps = self._spots, list[tuple[bool, int, str]]()
        for (row, _, before), (next_row, _, units) in pairwise(cells):
            end, start = spots.last(before[-1]), spots.first(units[0])
            gap = spots.letters.before(start) + spots.letters.before(end + 1) * (end + 1 != start)
            steps.append((row == next_row, spots.line(start) - spots.line(end), gap))
        usual = median_low([lines for same, lines, _ in steps if same] or [0])
        words = any(" " in spots.index.texts[n] for _, _, units in cells for n in units)
        for same, lines, gap in steps:
            if same:  # Where cells have spaces of their own, one more does not part them.
                yield lines >= 0 and bool(_parts_cells(gap) or (" " in gap and not words))
            else:
                yield abs(lines) > usual

    def _list(self, items: Sequence[tuple[int, list[int]]]) -> None:
        claims = self._spots.claims
        kept = [(d, own[0]) for d, units in items if (own := [n for n in units if n in claims])]
        if not kept or 2 * len(kept) < len(items):
            return
        if not self._reading:
            wrong = [unit for _, unit in kept if unit in self._spots.joined[0]]
        else:
            theirs = [self._items.get(self._block(unit)) for _, unit in kept]
            depths = _consistent((d, t[0]) for (d, _), t in zip(kept, theirs, strict=True) if t)
            wrong = [
                unit
                for (depth, unit), item, before in zip(kept, theirs, [None, *theirs], strict=False)
                if not item or item == before or depths.get(depth) != item[0]
            ]
        self._note(LISTS, wrong[0] if wrong else kept[0][1], not wrong)

    def _headings(self, kept: Sequence[tuple[int, list[int]]]) -> None:
        theirs = [self._levels.get(self._block(units[0])) for _, units in kept]
        levels = _consistent((a, b) for (a, _), b in zip(kept, theirs, strict=True) if b)
        for (level, units), given in zip(kept, theirs, strict=True):
            is_heading = not self._reading or (given is not None and levels.get(level) == given)
            self._note(HEADINGS, units[0], is_heading and self._stands_alone(units))

    def _links(self, links: Sequence[Link]) -> None:
        spots, targets = self._spots, defaultdict[int, set[str]](set)
        for link in self._reading.links if self._reading else ():
            targets[link.unit].add(_plain(link.target))
        kept = [link for link in links if link.unit in spots.claims]
        texts = dict[int, tuple[str, set[str]]]()
        for link, key in zip(kept, keys_of([" ".join(k.text.split()) for k in kept]), strict=True):
            if (unit := link.unit) not in texts:
                blocks = range(self._block(unit), self._block(unit, last=True) + 1)
                there = spots.letters.text[spots.first(unit) : spots.last(unit) + 1]
                texts[unit] = there, set[str]().union(*(targets.get(n, ()) for n in blocks))
            there, theirs = texts[unit]
            if key and key in there:
                ours = _plain(link.target)
                self._note(LINKS, unit, ours in theirs or any(t.endswith(ours) for t in theirs))


def _at_new_rows(cells: Sequence[Cell], apart: Sequence[bool]) -> Iterator[bool]:
    return (fine for (a, b), fine in zip(pairwise(cells), apart, strict=True) if a[0] != b[0])


def _consistent(pairs: Iterable[tuple[int, int]]) -> dict[int, int]:
    """From the page's levels to the output's, the commonest first, keeping deeper ones deeper."""
    levels: dict[int, int] = {}
    for (ours, theirs), _ in Counter(pairs).most_common():
        if all((ours - a) * (theirs - b) > 0 for a, b in levels.items()):
            levels[ours] = theirs
    return levels


def _plain(target: str) -> str:
    """A relative target is the end of the same target made absolute."""
    return re.sub(r"^(?:\.{1,2}/)+", "", "".join(unquote(target).split())).rstrip("/")


class _CodeLine(NamedTuple):
    indent: int
    unit: int
    first: int
    last: int
    """The output's lines that have its first and last letters."""
    theirs: int
    """How far it is indented there."""


def lost_layout(spots: Spots, units: Sequence[int], code: str) -> list[int]:
    """The kept units of a block of code, if its lines are joined, broken or no longer nested."""
    kept = [unit for unit in units if unit in spots.claims]
    if not kept or "\n" not in code.strip():
        return []
    lines = list(_lines(spots, units, code))
    joined = any(line.first == before.last for before, line in pairwise(lines))
    # The first line is often stripped with the space around the block, or follows a label.
    is_plain = bool(lines) and lines[0].indent == lines[0].theirs == 0
    steps = ((b.indent - a.indent, b.theirs - a.theirs) for a, b in pairwise(lines))
    unnested = any(
        ours * theirs <= 0
        for number, (ours, theirs) in enumerate(steps)
        if abs(ours) > 1 and (number or is_plain)
    )
    return kept if joined or unnested or any(line.first != line.last for line in lines) else []


def _lines(spots: Spots, units: Sequence[int], code: str) -> Iterator[_CodeLine]:
    """Those that have letters, and whose first and last are both in the output."""
    page, sizes = Letters(code), [len(spots.index.keys[unit]) for unit in units]
    if len(page.text) != sum(sizes):
        return
    stretches = [
        (before + offset, start, size, unit)
        for unit, before in zip(units, accumulate(sizes, initial=0), strict=False)
        for offset, start, size in spots.stretches(unit)
    ]
    offsets = [stretch[0] for stretch in stretches]

    def place(letter: int) -> tuple[int, int] | None:
        offset, start, size, unit = stretches[bisect_right(offsets, letter) - 1]
        return (start + letter - offset, unit) if offset <= letter < offset + size else None

    for begin, end in pairwise([*page.line_starts, len(page.text)] if stretches else ()):
        if begin < end and (first := place(begin)) and (last := place(end - 1)):
            lead = page.before(begin).rpartition("\n")[2].expandtabs(_TAB)
            signs = len(lead.lstrip())
            lines = spots.line(first[0]), spots.line(last[0])
            yield _CodeLine(
                len(lead) - signs, first[1], *lines, _column(spots.letters, first[0]) - signs
            )


def _column(letters: Letters, position: int) -> int:
    at = letters.offsets[position]
    start = max(0, at - 400)  # A line that long has been joined to others.
    return len(letters.folded[start:at].rpartition("\n")[2].expandtabs(_TAB))
