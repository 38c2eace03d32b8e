"""One output's damage and structure.

A unit as the page has it beside the same words in an output, with the difference marked.

Whether what an output kept is still as the page has it. This needs no labels.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sixway.content.alignment import Alignment
from sixway.content.damage import Spots, damaged
from sixway.content.markdown import Reading
from sixway.content.markup import Link, Markup
from sixway.content.structure import Structure, lost_layout
from sixway.content.text import places_in
from sixway.vocabulary import DAMAGES, LAYOUT

_AROUND, _MOST_WORDS = 40, 3000
_BLANK_LINES = re.compile(r"\n\s*\n")
_words = re.compile(r"\S+").finditer
_with_indents = re.compile(r"\n\s*|\S+").finditer


@dataclass(frozen=True)
class Original:
    """What a page says of its units, besides their text."""

    kinds: str
    markup: Markup
    read_links: Callable[[], Sequence[Link]] = list
    """Only Markdown can keep a link, so they are seldom needed."""

    @cached_property
    def links(self) -> Sequence[Link]:
        return self.read_links()

    @cached_property
    def code(self) -> frozenset[int]:
        return frozenset(unit for units, _ in self.markup.code for unit in units)

    @cached_property
    def cells(self) -> frozenset[int]:
        return frozenset(n for table in self.markup.tables for *_, units in table for n in units)


@dataclass(frozen=True)
class Inspection:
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
        """From JSON, which has lists for pairs."""
        damage, failures = (
            [(unit, kind) for unit, kind in (stored or {}).get(name, ())]
            for name in ("damage", "failures")
        )
        return cls(damage, {}, failures, (stored or {}).get("destroyed", []))


def inspect(
    page: Original, found: Alignment, amounts: str, output: str, reading: Reading | None = None
) -> Inspection:
    """`output` is the plain text that was aligned, and `reading` the Markdown that it came from."""
    spots = Spots(found, amounts, page.kinds, output)
    flattened = [unit for code in page.markup.code for unit in lost_layout(spots, *code)]
    damage = damaged(spots, page.code, page.cells, page.markup.alts) | {
        (unit, LAYOUT) for unit in flattened
    }
    structure = Structure(spots, reading)
    structure.judge(page.markup, set(flattened), page.links if reading else ())
    order = list(DAMAGES)
    return Inspection(
        sorted(damage, key=lambda each: (each[0], order.index(each[1]))),
        dict(structure.kept),
        sorted(structure.failures),
        sorted({*flattened, *structure.destroyed}),
    )


class Passage(NamedTuple):
    text: str
    marks: list[tuple[int, int]]

    def around_marks(self, length: int) -> "Passage":
        """At most this many characters, from a little before the first mark."""
        first = self.marks[0][0] if self.marks else 0
        start = max(0, min(first - length // 4, len(self.text) - length))
        opening, end = "…" * (start > 0), start + length
        shift = len(opening) - start
        marks = [(a + shift, min(b, end) + shift) for a, b in self.marks if a < end]
        return Passage(opening + self.text[start:end] + "…" * (end < len(self.text)), marks)


def extent(found: Alignment, output: str, units: Sequence[int], again: bool = False) -> range:
    """Where the output has these units; with `again`, where it has them a second time."""
    mine = [claim for claim in found.claims if claim.unit in units]
    keys = {claim.key for claim in mine}
    claims = ([each for each in found.repeats if each.key in keys][:1] if again else []) or mine
    if not (spans := [span for claim in claims for span in claim.spans]):
        return range(0)
    first, last = places_in(output, np.array([min(spans)[0], max(spans)[1] - 1])).tolist()
    return range(first, last + 1)


def in_place(output: str, at: range) -> Passage:
    """It is marked whole, amid what comes before and after it."""
    start = max(0, at.start - 2 * _AROUND)
    return Passage(output[start : at.stop + 2 * _AROUND], [(at.start - start, at.stop - start)])


def compared(ours: str, output: str, at: range, as_code: bool) -> tuple[Passage, Passage]:
    """The output's passage goes on to the ends of its words, which may be another unit's."""

    def goes_on(char: str) -> bool:
        return char != "\n" and not char.isalnum() if as_code else not char.isspace()

    start, end = at.start, at.stop
    while start > max(0, at.start - _AROUND) and goes_on(output[start - 1]):
        start -= 1
    while end < min(len(output), at.stop + _AROUND) and goes_on(output[end]):
        end += 1
    theirs = output[start:end] if as_code else " ".join(output[start:end].split())
    texts = [_BLANK_LINES.sub("\n", text.strip()) for text in (ours, theirs)]
    words = [list((_with_indents if as_code else _words)(text))[:_MOST_WORDS] for text in texts]
    one, other = Passage(texts[0], []), Passage(texts[1], [])
    matcher = SequenceMatcher(None, [w[0] for w in words[0]], [w[0] for w in words[1]])
    for change, *ends in matcher.get_opcodes():
        for side, own, (a, b) in zip((one, other), words, (ends[:2], ends[2:]), strict=True):
            if change != "equal" and a < b:
                side.marks.append((own[a].start(), own[b - 1].end()))
    return one, other
