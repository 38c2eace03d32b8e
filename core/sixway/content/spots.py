"""Where in an output each kept unit is, and what the page says of that unit.

`damage` and `structure` both look at an output through `Spots`.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
from rapidfuzz.distance import Prefix

from sixway.content.alignment import Alignment, Letters
from sixway.content.alignment.claims import Claim, Span, core_of
from sixway.content.blocks import ASIDES
from sixway.content.differences import (
    ANOTHER_BLOCK,
    as_read,
    with_plain_signs,
)
from sixway.content.markdown import Reading
from sixway.content.markup import Addresses, Image, Markup
from sixway.content.text import in_plain_forms, keys_of, places_in
from sixway.vocabulary import (
    KEPT,
    KIND_CODES,
    WHOLE,
)

MOST_SEARCHES = 300
"""How many units of one output are looked for in the whole page."""
MOST_TWINS = 12
_SHORT = 50
_LONGEST_TAIL = 12
_UNSEEN_KINDS = frozenset(KIND_CODES[kind] for kind in (*ASIDES, "hidden", "script data"))
"""These kinds have no place of their own on the page as it is shown."""


@dataclass(frozen=True)
class Original:
    """What a page says of its units, besides their text."""

    kinds: str
    markup: Markup
    read_addresses: Callable[[], Addresses] = Addresses
    """Only Markdown can keep a link or an image, so they are seldom needed."""
    url: str | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it with its addresses, since what reads them may not go to another process."""
        read = partial(Addresses, **vars(self.addresses))
        return Original, (self.kinds, self.markup, read, self.url)

    @cached_property
    def addresses(self) -> Addresses:
        """The page's links and images."""
        return self.read_addresses()

    @cached_property
    def pictures(self) -> list[Image]:
        """The page's images, but for ornaments and buttons, which it has in several places."""
        # A copy for browsers without scripts stands in the same place.
        distinct = {(image.addresses[0], image.after): image for image in self.addresses.images}
        places = Counter(address for address, _ in distinct)
        return [image for (address, _), image in distinct.items() if places[address] == 1]

    @cached_property
    def code(self) -> dict[int, str]:
        """The laid-out text of each unit that is a whole block of code."""
        return {units[0]: text for units, text in self.markup.code if len(units) == 1}

    @cached_property
    def cells(self) -> dict[int, int]:
        """For each unit in a table's cell, how many places of the grid that cell spans."""
        cells = chain.from_iterable(self.markup.tables)
        return {unit: cell.places for cell in cells for unit in cell.units}

    @cached_property
    def marks(self) -> dict[int, list[str]]:
        """The footnotes' marks in each unit that has any."""
        found = defaultdict[int, list[str]](list)
        for note in self.markup.notes:
            found[note.unit].append(note.mark)
        return dict(found)


class Spots:
    """Where in an output each kept unit's letters are."""

    def __init__(
        self, found: Alignment, amounts: str, page: Original, output: str, reading: Reading | None
    ) -> None:
        """`output` is the plain text that was aligned, and `reading` the Markdown behind it."""
        self.found, self.index, self.amounts = found, found.index, amounts
        self.page, self.reading = page, reading
        self._searches = 0
        self.text = as_read(output)
        is_same = len(self.text) == len(found.letters.folded) == len(output)
        self.letters = found.letters if is_same else Letters(self.text)
        if self.letters.text != found.letters.text:  # Unseen characters had kept letters apart.
            self.text, self.letters = in_plain_forms(output), found.letters
        self.claims = defaultdict[int, list[Claim]](list)
        """The claims of each kept unit that has letters."""
        for claim in found.claims:
            if claim.spans and claim.unit is not None and amounts[claim.unit] in KEPT:
                self.claims[claim.unit].append(claim)

    def first(self, unit: int) -> int:
        """Return the position of a kept unit's first letter among the output's letters."""
        return self.claims[unit][0].spans[0][0]

    def last(self, unit: int) -> int:
        """Return the position of a kept unit's last letter among the output's letters."""
        return self.claims[unit][-1].spans[-1][1] - 1

    def returned_letters(self, unit: int) -> str:
        """Return the output's letters from a kept unit's first to its last."""
        return self.letters.text[self.first(unit) : self.last(unit) + 1]

    def line(self, position: int) -> int:
        """Return the number of the output's line that has the letter at this position."""
        return bisect_right(self.letters.line_starts, position)

    @cached_property
    def shown(self) -> list[Claim]:
        """The claims of kept units that a reader sees, in the output's order."""
        kept = (claim for claim in self.found.claims if claim.unit in self.claims and claim.spans)
        return [claim for claim in kept if self.page.kinds[claim.unit or 0] not in _UNSEEN_KINDS]

    @cached_property
    def joined(self) -> tuple[set[int | None], set[int | None]]:
        """The units that begin on the line of the one before them, and those before them."""
        later, earlier = set[int | None](), set[int | None]()
        for last, claim in pairwise(self.shown):
            if last.unit == claim.unit or claim.exact:
                continue
            if self.line(last.spans[-1][1] - 1) == self.line(claim.spans[0][0]):
                later.add(claim.unit)
                earlier.add(last.unit)
        return later, earlier

    def block(self, unit: int, last: bool = False) -> int:
        """Return the Markdown's block in which a unit begins, or ends."""
        return bisect_right(self._block_ends, self.last(unit) if last else self.first(unit))

    def blocks(self, unit: int) -> range:
        """Return the Markdown's blocks that have this unit's letters."""
        return range(self.block(unit), self.block(unit, last=True) + 1)

    def line_before(self, position: int) -> str:
        """Return the end of what the output's line has before the letter at this position."""
        at = self._places[position]
        return self.text[max(0, at - 80) : at].rpartition("\n")[2]

    def may_be_another(self, unit: int) -> bool:
        """Say whether a short unit's claim may be on what is left of other units, and not on it.

        A heading that was dropped, for one, can have the letters of a broken signature below it.
        """
        entries, key = self.index.entries, self.index.keys[unit]
        if len(key) > _SHORT or self._searches >= MOST_SEARCHES or self.claims[unit][0].exact:
            return False
        self._searches += 1
        for found in islice(re.finditer(re.escape(key), entries.letters), MOST_TWINS):
            entry = bisect_right(entries.starts, found.start()) - 1
            if entries.keys[entry] != key and self.amounts[self.index.owners[entry]] != WHOLE:
                return True
        return False

    def has_as_it_is(self, claim: Claim) -> bool:
        """Say whether a claim is on just its unit's words. That is most, and is quick to tell."""
        ours, text, places = self.index.entries.texts[claim.entry or 0], self.text, self._places
        start, end = places[claim.spans[0][0]], places[claim.spans[-1][1] - 1] + 1
        lead = 0 if ours[0].isalnum() else core_of(ours)[0]
        tail = 0 if ours[-1].isalnum() else core_of(ours[: -_LONGEST_TAIL - 1 : -1])[0]
        start, end = max(0, start - lead), end + tail
        around = text[start - 1 : start] + text[end : end + 1]
        return not around.strip(" \t\n¶") and text[start:end].split() == ours.split()

    def passage(
        self, spans: Sequence[Span], ours: str, is_code: bool = False, has_ends: bool = True
    ) -> str:
        """Return the output's text at these letters, with the signs at its ends that belong to it.

        Those are the signs that `ours` has there. If it `has_ends`, and so is no mere part of a
        unit, any more that touch them at a line's end belong to it too. In prose, ANOTHER_BLOCK
        stands for the other units that interrupt it.
        """
        start, end = spans[0][0], spans[-1][1]
        edges = [start]
        for (_, left), (right, _) in () if is_code else pairwise(spans):
            edges += self._claimed_between(left, right)
        pieces = zip(edges[::2], [*edges[1::2], end], strict=True)
        core = f" {ANOTHER_BLOCK} ".join(self._stretch(a, b, start, end) for a, b in pieces)

        form = str if is_code else with_plain_signs
        lead, our_core = core_of(ours)
        tail = ours[lead + len(our_core) :]
        before, after = form(self._gap(start)), form(self._gap(end))
        opens = has_ends and (start == 0 or "\n" in before)
        closes = has_ends and (end == len(self._places) or "\n" in after)
        before = _own_signs(form(ours[:lead])[::-1], before[::-1], opens)[::-1]
        return before + core + _own_signs(form(tail), after, closes)

    def free_letters_around(self, start: int, end: int) -> Span:
        """Return these letters with the unclaimed ones on either side, as far as their lines go."""
        starts, ends = self._claimed
        lines = self.letters.line_starts
        earlier, later = bisect_right(ends, start), bisect_left(starts, end)
        next_line = self.line(end - 1)
        size = len(self._places)
        return (
            max(ends[earlier - 1] if earlier else 0, lines[self.line(start) - 1]),
            min(
                starts[later] if later < len(starts) else size,
                lines[next_line] if next_line < len(lines) else size,
            ),
        )

    @cached_property
    def _places(self) -> Sequence[int]:
        """Where each letter stands in `text`."""
        if len(self.text) == len(self.letters.folded):
            return self.letters.offsets
        return places_in(self.text, np.arange(len(self.letters.text))).tolist()

    @cached_property
    def _claimed(self) -> tuple[list[int], list[int]]:
        """The starts and the ends of all claimed spans, in order."""
        spans = sorted(
            span for each in self.found.claims + self.found.repeats for span in each.spans
        )
        return [start for start, _ in spans], [end for _, end in spans]

    @cached_property
    def _block_ends(self) -> list[int]:
        blocks = [block.replace("\n", " ") for block in self.reading.blocks] if self.reading else []
        return np.cumsum([len(key) for key in keys_of(blocks)]).tolist()

    def _claimed_between(self, start: int, end: int) -> list[int]:
        """Return where the claims among these letters begin and end, if there are any."""
        starts, ends = self._claimed
        first, stop = bisect_left(starts, start), bisect_left(starts, end)
        return [starts[first], ends[stop - 1]] if first < stop else []

    def _stretch(self, start: int, end: int, first: int, last: int) -> str:
        """Return the text at these letters, and the signs beside them, from `first` to `last`."""
        places = self._places
        left = places[start] if start == first else places[start - 1] + 1
        return self.text[left : places[end - 1] + 1 if end == last else places[end]]

    def _gap(self, position: int) -> str:
        """Return what stands between the letter at this position and the one before it."""
        places = self._places
        start = places[position - 1] + 1 if position else 0
        return self.text[start : places[position] if position < len(places) else None]


def _own_signs(ours: str, gap: str, ends_a_line: bool) -> str:
    """Return the start of a gap that has our last signs. At a line's end, any that touch too."""
    shared = Prefix.similarity("".join(ours.split()), "".join(gap.split()))
    further = r"\S*" if ends_a_line else ""
    found = re.match(rf"(?:\s*\S){{{shared}}}{further}", gap)
    return found[0] if found else ""
