"""A unit as the page has it beside the same words in an output, with the difference marked."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from sixway.content.alignment import Alignment
from sixway.content.alignment.letters import places_in

_AROUND, _MOST_WORDS = 40, 3000
_BLANK_LINES = re.compile(r"\n\s*\n")
_words = re.compile(r"\S+").finditer
_with_indents = re.compile(r"\n\s*|\S+").finditer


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
