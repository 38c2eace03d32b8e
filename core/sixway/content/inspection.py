"""Inspect whether what an output kept is still as the page has it, and show where it is not.

`inspect` finds one output's damage and structure, and needs no labels. The rest of the module sets
a unit as the page has it beside the same words in an output, with the difference marked.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from sixway.content.alignment import Alignment
from sixway.content.damage import Original, Spots, find_damage
from sixway.content.markdown import Reading
from sixway.content.structure import Structure
from sixway.content.text import places_in, single_spaced
from sixway.vocabulary import LAYOUT

_AROUND = 40
"""How many characters of an output are shown on either side of a passage."""
_MOST_WORDS = 3000
_BLANK_LINES = re.compile(r"\n\s*\n")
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

    @classmethod
    def of(cls, stored: Mapping[str, list] | None) -> "Inspection":
        """Read it from its stored JSON, which leaves out `kept`. None gives an empty one."""
        if not stored:
            return cls()
        damage = [(unit, kind) for unit, kind in stored["damage"]]
        failures = [(unit, kind) for unit, kind in stored["failures"]]
        return cls(damage, {}, failures, stored["destroyed"])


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
    spots = Spots(found, amounts, page, output)
    damage = find_damage(spots)
    flattened = {unit for unit, kind in damage if kind == LAYOUT}
    structure = Structure(spots, reading)
    structure.judge(page.markup, flattened, page.links if reading else ())
    destroyed = sorted(flattened.union(structure.destroyed))
    return Inspection(damage, dict(structure.kept), sorted(structure.failures), destroyed)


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
    """Return the page's text and this stretch of the output, with their differences marked.

    The output's passage goes on to the ends of its words, which may be another unit's.
    """

    def goes_on(char: str) -> bool:
        if as_code:
            return char != "\n" and not char.isalnum()
        return not char.isspace()

    start, end = at.start, at.stop
    while start > max(0, at.start - _AROUND) and goes_on(output[start - 1]):
        start -= 1
    while end < min(len(output), at.stop + _AROUND) and goes_on(output[end]):
        end += 1
    theirs = output[start:end] if as_code else single_spaced(output[start:end])
    texts = [_BLANK_LINES.sub("\n", text.strip()) for text in (ours, theirs)]
    find_words = _with_indents if as_code else _words
    words = [list(find_words(text))[:_MOST_WORDS] for text in texts]
    one, other = Passage(texts[0], []), Passage(texts[1], [])
    matcher = SequenceMatcher(None, [w[0] for w in words[0]], [w[0] for w in words[1]])
    for change, *ends in matcher.get_opcodes():
        for side, own, (a, b) in zip((one, other), words, (ends[:2], ends[2:]), strict=True):
            if change != "equal" and a < b:
                side.marks.append((own[a].start(), own[b - 1].end()))
    return one, other
