"""Whether kept code still has its lines and their indentation."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from sixway.content.alignment import Letters
from sixway.content.inspection.spots import Spots

_TAB = 4


class _Line(NamedTuple):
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


def _lines(spots: Spots, units: Sequence[int], code: str) -> Iterator[_Line]:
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
            yield _Line(
                len(lead) - signs, first[1], *lines, _column(spots.letters, first[0]) - signs
            )


def _column(letters: Letters, position: int) -> int:
    at = letters.offsets[position]
    start = max(0, at - 400)  # A line that long has been joined to others.
    return len(letters.folded[start:at].rpartition("\n")[2].expandtabs(_TAB))
