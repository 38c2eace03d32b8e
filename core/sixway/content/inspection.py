"""Inspect whether what an output kept is still as the page has it, and show where it is not.

`inspect` finds one output's damage and structure, and needs no labels. The rest of the module sets
a unit as the page has it beside the same words in an output, with the difference marked.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from sixway.content.alignment import Alignment
from sixway.content.damage import find_damage, no_longer_struck
from sixway.content.markdown import Reading
from sixway.content.spots import Original, Spots
from sixway.content.structure import Structure
from sixway.content.text import places_in, spaced
from sixway.vocabulary import CHANGED, LAYOUT, ORDER, REPEATED

_AROUND = 40
"""How many characters of an output are shown on either side of a passage."""
_MOST_WORDS = 3000
_MOST_COPIES = 100
_words = re.compile(r"\S+").finditer
_with_indents = re.compile(r"\n\s*|\S+").finditer


@dataclass(frozen=True)
class Inspection:
    """One output's damage and structure."""

    damage: list[tuple[int, str]] = field(default_factory=list)
    """A unit, and one of DAMAGES."""
    kept: dict[str, int] = field(default_factory=dict)
    """How many it kept of each of STRUCTURES."""
    failures: list[tuple[int, str]] = field(default_factory=list)
    """The first unit and the kind of each of those that is not intact."""
    destroyed: list[int] = field(default_factory=list)
    """The kept units of code and tables that have lost their layout."""
    implied: list[str] = field(default_factory=list)
    """Words such as a list's numbers, which no unit has and which are no leak either."""
    reasons: dict[tuple[int, str], list[str]] = field(default_factory=dict)
    """Sentences on the cases whose kind does not say what is wrong."""

    @classmethod
    def of(cls, stored: Mapping[str, list] | None) -> "Inspection":
        """Read it from its stored JSON, which lacks `kept` and `reasons`. None is an empty one."""
        if not stored:
            return cls()
        damage = [(unit, kind) for unit, kind in stored["damage"]]
        failures = [(unit, kind) for unit, kind in stored["failures"]]
        return cls(damage, {}, failures, stored["destroyed"], stored.get("implied", []))


class Passage(NamedTuple):
    """A piece of text, with the spans in it that are to be marked."""

    text: str
    marks: list[tuple[int, int]]

    def around_marks(self, length: int) -> "Passage":
        """Return at most this many characters, from a little before the first mark."""
        first = self.marks[0][0] if self.marks else 0
        start = max(0, min(first - length // 4, len(self.text) - length))
        end = start + length
        opening = "…" if start > 0 else ""
        closing = "…" if end < len(self.text) else ""
        shift = len(opening) - start
        marks = [(a + shift, min(b, end) + shift) for a, b in self.marks if a < end]
        return Passage(opening + self.text[start:end] + closing, marks)


def inspect(
    page: Original, found: Alignment, amounts: str, output: str, reading: Reading | None = None
) -> Inspection:
    """Find the damage in what an output kept, and judge its structure.

    `output` is the plain text that was aligned, and `reading` the Markdown that it came from.
    """
    spots = Spots(found, amounts, page, output, reading)
    damage = find_damage(spots)
    structure = Structure(spots)
    structure.judge({unit for unit, kind in damage if kind not in (ORDER, REPEATED)})
    failures = sorted(structure.failures)
    flattened = {unit for unit, kind in damage if kind == LAYOUT and unit in page.code}
    reasons = defaultdict[tuple[int, str], list[str]](list)
    for unit, kind, reason in failures:
        reasons[unit, kind].append(reason)
    for unit in no_longer_struck(spots):
        reasons[unit, CHANGED].append("Words that the page strikes out are ordinary text.")
    return Inspection(
        damage,
        dict(structure.kept),
        [(unit, kind) for unit, kind, _ in failures],
        sorted(flattened.union(structure.destroyed)),
        _implied_words(spots),
        dict(reasons),
    )


def _implied_words(spots: Spots) -> list[str]:
    """Return the output's words that no unit has, but that a reader sees with the kept units.

    These are a list's numbers and ticks, icons' names, further copies of a cell that spans several
    places, and the titles of callouts. Footnotes' marks count too: a reference seldom has them.
    """
    markup, kept, texts = spots.page.markup, spots.claims, spots.index.texts
    seen = list(spots.reading.callouts) if spots.reading else []
    for item in chain.from_iterable(markup.lists):
        if (item.number is not None or item.ticked) and item.units[0] in kept:
            seen += [] if item.number is None else [str(item.number)]
            seen += ["x"] if item.ticked else []
    for cells in markup.tables:
        rows = {cell.row for cell in cells if cell.units and cell.units[0] in kept}
        for cell in cells:
            if cell.row in rows and cell.icon:
                seen.append(cell.icon)
            elif cell.row in rows and cell.places > 1:
                seen += [texts[unit] for unit in cell.units] * min(cell.places - 1, _MOST_COPIES)
    marks = [mark for unit, own in spots.page.marks.items() if unit in kept for mark in own]
    if not (seen or marks):
        return []
    found = spots.found
    loose = [*found.stray_passages(), *map(found.kept_text, found.repeats)]
    both = Counter(spaced(" ".join(seen)).split()) & Counter(spaced(" ".join(loose)).split())
    return sorted([*both.elements(), *spaced(" ".join(marks)).split()])


def extent(found: Alignment, output: str, units: Sequence[int], again: bool = False) -> range:
    """Return where the output has these units; with `again`, where it has them a second time."""
    claims = [claim for claim in found.claims if claim.unit in units]
    if again:
        keys = {claim.key for claim in claims}
        claims = [each for each in found.repeats if each.key in keys][:1] or claims
    spans = [span for claim in claims for span in claim.spans]
    if not spans:
        return range(0)
    first, last = places_in(output, np.array([min(spans)[0], max(spans)[1] - 1])).tolist()
    return range(first, last + 1)


def in_place(output: str, at: range) -> Passage:
    """Return this stretch of the output, marked whole, amid what comes before and after it."""
    start = max(0, at.start - 2 * _AROUND)
    return Passage(output[start : at.stop + 2 * _AROUND], [(at.start - start, at.stop - start)])


def compared(ours: str, output: str, at: range, as_code: bool) -> tuple[Passage, Passage]:
    """Return the page's text and this stretch of the output as written, with differences marked.

    The output's passage goes on to the ends of its words. Code goes on over all the signs around
    it, so that it has a last line which is only a brace, and any fence.
    """

    def goes_on(char: str) -> bool:
        return not char.isalnum() if as_code else not char.isspace()

    start, end = at.start, at.stop
    while start > max(0, at.start - _AROUND) and goes_on(output[start - 1]):
        start -= 1
    while end < min(len(output), at.stop + _AROUND) and goes_on(output[end]):
        end += 1
    theirs = output[start:end]
    if as_code and "\n" in output[start : at.start] and output[start - 1 : start].isalnum():
        theirs = theirs.partition("\n")[2]  # The rest of the line before is another unit's.
    one, other = Passage(ours.strip("\n"), []), Passage(theirs.strip("\n").rstrip(), [])
    find_words = _with_indents if as_code else _words
    words = [list(islice(find_words(side.text), _MOST_WORDS)) for side in (one, other)]
    for change in Indel.opcodes([w[0] for w in words[0]], [w[0] for w in words[1]]):
        ends = (change.src_start, change.src_end), (change.dest_start, change.dest_end)
        for side, own, (a, b) in zip((one, other), words, ends, strict=True):
            if change.tag != "equal" and a < b:
                side.marks.append((own[a].start(), own[b - 1].end()))
    return one, other
