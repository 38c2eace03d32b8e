"""Of the code, tables, headings, lists and links that an output kept, which are still that.

Markdown is judged by its syntax. Plain text is judged by what lines and spaces can show.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from statistics import median_low
from urllib.parse import unquote

from sixway.content.damage import Spots
from sixway.content.markdown import Reading
from sixway.content.markup import Link, Markup
from sixway.content.text import keys_of, single_spaced
from sixway.vocabulary import CODE, HEADINGS, LINKS, LISTS, TABLES

_Cell = tuple[int, int, list[int]]
"""A cell's row, its column and its units."""
_parts_cells = re.compile(r"[|\t\n]|\s\s").search


class Structure:
    """Judges one output's structures, and holds the findings under Inspection's names."""

    def __init__(self, spots: Spots, reading: Reading | None) -> None:
        self._spots, self._reading = spots, reading
        self.kept = Counter[str]()
        self.failures: list[tuple[int, str]] = []
        self.destroyed: list[int] = []
        blocks = [block.replace("\n", " ") for block in reading.blocks] if reading else []
        self._ends = list(accumulate(map(len, keys_of(blocks))))
        # What the Markdown's syntax says of each of its blocks.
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
        """Judge all that the output kept. `flattened` has the units of code without its layout."""
        for units, text in page.code:
            if kept := self._kept_of(units):
                intact = kept[0] not in flattened and self._is_code(kept, text)
                self._note(CODE, kept[0], intact)
        for table in page.tables:
            self._judge_table(table)
        # A cell in Markdown has one line, so what it holds is judged with its table.
        in_cells = {unit for table in page.tables for _, _, units in table for unit in units}
        for items in page.lists:
            if items[0][1][0] not in in_cells:
                self._judge_list(items)
        headings = []
        for level, units in page.headings:
            kept = self._kept_of(units)
            if kept and units[0] not in in_cells:
                headings.append((level, kept))
        self._judge_headings(headings)
        self._judge_links(links)

    def _note(self, kind: str, unit: int, intact: bool) -> None:
        self.kept[kind] += 1
        if not intact:
            self.failures.append((unit, kind))

    def _kept_of(self, units: Sequence[int]) -> list[int]:
        """Return the kept ones of a structure's units, or none if they are under half of it."""
        claims, keys = self._spots.claims, self._spots.index.keys
        kept = [unit for unit in units if unit in claims]
        if not kept or len(kept) == len(units):
            return kept
        kept_letters = sum(len(keys[unit]) for unit in kept)
        return kept if 2 * kept_letters >= sum(len(keys[unit]) for unit in units) else []

    def _block(self, unit: int, last: bool = False) -> int:
        """Return the Markdown's block in which a unit begins, or ends."""
        return bisect_right(self._ends, self._spots.last(unit) if last else self._spots.first(unit))

    def _stands_alone(self, units: Sequence[int]) -> bool:
        """Say whether these units share no line of the output with their neighbours."""
        later, earlier = self._spots.joined
        return units[0] not in later and units[-1] not in earlier

    def _is_code(self, units: Sequence[int], text: str) -> bool:
        if not self._reading:
            return "\n" in text.strip() or self._stands_alone(units)
        fence = self._code.get(self._block(units[0]))
        return fence is not None and fence == self._code.get(self._block(units[-1], last=True))

    def _judge_table(self, table: Sequence[_Cell]) -> None:
        claims, keys = self._spots.claims, self._spots.index.keys
        cells = []
        for row, column, units in table:
            if kept := [unit for unit in units if unit in claims]:
                cells.append((row, column, kept))
        rows = {row for row, _, _ in cells}
        with_letters = sum(any(keys[n] for n in units) for _, _, units in table)
        if 2 * len(cells) < with_letters or len(rows) < 2:
            return
        apart = list(self._rows_hold(cells) if self._reading else self._lines_hold(cells))
        self._note(TABLES, cells[0][2][0], all(apart) and self._columns_hold(cells))
        if 2 * sum(apart) <= len(apart) or not any(_at_new_rows(cells, apart)):
            self.destroyed += [unit for _, _, units in cells for unit in units]

    def _rows_hold(self, cells: Sequence[_Cell]) -> Iterator[bool]:
        """Yield for each cell but the first whether it stands to the one before as on the page."""
        places = [(row, self._cells.get(self._block(units[0]))) for row, _, units in cells]
        for (row, before), (next_row, place) in pairwise(places):
            if before and place and before[0] == place[0] and before != place:
                yield (row == next_row) == (before[1] == place[1])
            else:
                yield False

    def _columns_hold(self, cells: Sequence[_Cell]) -> bool:
        """Say whether each of the page's columns is one column of the Markdown's table."""
        if not self._reading:
            return True
        pairs = {(column, self._cells[self._block(units[0])][2]) for _, column, units in cells}
        return len(pairs) == len(dict(pairs)) == len({theirs for _, theirs in pairs})

    def _lines_hold(self, cells: Sequence[_Cell]) -> Iterator[bool]:
        """Do as `_rows_hold` for plain text: cells must be parted, and rows by more breaks."""
        spots = self._spots
        steps: list[tuple[bool, int, str]] = []
        for (row, _, before), (next_row, _, units) in pairwise(cells):
            end, start = spots.last(before[-1]), spots.first(units[0])
            gap = spots.letters.before(start)
            if end + 1 != start:
                gap += spots.letters.before(end + 1)
            steps.append((row == next_row, spots.line(start) - spots.line(end), gap))
        usual = median_low([lines for same, lines, _ in steps if same] or [0])
        words = any(" " in spots.index.texts[n] for _, _, units in cells for n in units)
        for same, lines, gap in steps:
            if same:  # Where cells have spaces of their own, one more does not part them.
                yield lines >= 0 and bool(_parts_cells(gap) or (" " in gap and not words))
            else:
                yield abs(lines) > usual

    def _judge_list(self, items: Sequence[tuple[int, list[int]]]) -> None:
        claims = self._spots.claims
        kept = []
        for depth, units in items:
            if own := [unit for unit in units if unit in claims]:
                kept.append((depth, own[0]))
        if not kept or 2 * len(kept) < len(items):
            return
        if not self._reading:
            wrong = [unit for _, unit in kept if unit in self._spots.joined[0]]
        else:
            theirs = [self._items.get(self._block(unit)) for _, unit in kept]
            depths = _level_map((d, t[0]) for (d, _), t in zip(kept, theirs, strict=True) if t)
            wrong = [
                unit
                for (depth, unit), item, before in zip(kept, theirs, [None, *theirs], strict=False)
                if not item or item == before or depths.get(depth) != item[0]
            ]
        self._note(LISTS, wrong[0] if wrong else kept[0][1], not wrong)

    def _judge_headings(self, kept: Sequence[tuple[int, list[int]]]) -> None:
        theirs = [self._levels.get(self._block(units[0])) for _, units in kept]
        levels = _level_map((a, b) for (a, _), b in zip(kept, theirs, strict=True) if b)
        for (level, units), given in zip(kept, theirs, strict=True):
            is_heading = not self._reading or (given is not None and levels.get(level) == given)
            self._note(HEADINGS, units[0], is_heading and self._stands_alone(units))

    def _judge_links(self, links: Sequence[Link]) -> None:
        spots = self._spots
        targets = defaultdict[int, set[str]](set)
        for link in self._reading.links if self._reading else ():
            targets[link.unit].add(_plain_target(link.target))
        kept = [link for link in links if link.unit in spots.claims]
        texts = dict[int, tuple[str, set[str]]]()
        keys = keys_of([single_spaced(link.text) for link in kept])
        for link, key in zip(kept, keys, strict=True):
            unit = link.unit
            if unit not in texts:
                blocks = range(self._block(unit), self._block(unit, last=True) + 1)
                there = spots.letters.text[spots.first(unit) : spots.last(unit) + 1]
                texts[unit] = there, set[str]().union(*(targets.get(n, ()) for n in blocks))
            there, theirs = texts[unit]
            if key and key in there:
                ours = _plain_target(link.target)
                self._note(LINKS, unit, ours in theirs or any(t.endswith(ours) for t in theirs))


def _at_new_rows(cells: Sequence[_Cell], apart: Sequence[bool]) -> Iterator[bool]:
    """Yield those of `apart` that are for the first cell of a row."""
    return (fine for (a, b), fine in zip(pairwise(cells), apart, strict=True) if a[0] != b[0])


def _level_map(pairs: Iterable[tuple[int, int]]) -> dict[int, int]:
    """Map the page's levels to the output's, the commonest first, keeping deeper ones deeper."""
    levels: dict[int, int] = {}
    for (ours, theirs), _ in Counter(pairs).most_common():
        if all((ours - a) * (theirs - b) > 0 for a, b in levels.items()):
            levels[ours] = theirs
    return levels


def _plain_target(target: str) -> str:
    """Return a link's target in a form that, if it is relative, ends the absolute one."""
    return re.sub(r"^(?:\.{1,2}/)+", "", "".join(unquote(target).split())).rstrip("/")
