"""Short entries claim what the long ones have left.

Whether they may depends on their own line alone, so taking other lines away never adds a claim.
They must fill a line, a cell, or the room between longer units. A few words amid other text are
doubtful, since a menu's word can occur anywhere: they count only beside their neighbours.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from sixway.content.alignment.claims import Claim, Ledger, Span
from sixway.content.alignment.entries import LONG
from sixway.content.alignment.reading import read

_RECENT = 8
"""How many claims before a stretch are enough to tell where on the page it begins."""


def claim_short(ledger: Ledger) -> list[Span]:
    """Returns the doubtful spans."""
    doubtful: list[Span] = []
    entry, passed, long_starts = -1, 0, sorted(ledger.claims)
    for start, end in _free_stretches(ledger):
        if spans := _as_lines(ledger, start, end):
            for span in spans:
                ledger.add(ledger.whole(*span), firm=False)
            continue
        reached = bisect_right(long_starts, start)
        for first in long_starts[max(passed, reached - _RECENT) : reached]:
            twins = ledger.entries.with_key[ledger.claims[first].key]
            entry = twins[min(bisect_right(twins, entry), len(twins) - 1)]
        passed, (spans, entry) = reached, read(ledger, start, end, entry)
        for chain in _chains(spans):
            edges = [chain[0][0], *(stop for _, stop in chain)]
            bounds = [n for n, at in enumerate(edges) if at in (start, end) or _bounds(ledger, at)]
            first, last = (bounds[0], bounds[-1]) if bounds else (0, 0)
            for span in chain[first:last]:
                ledger.add(ledger.whole(*span), firm=False)
            doubtful += chain[:first] + chain[last:]
    return doubtful


def claim_doubtful(ledger: Ledger, spans: list[Span]) -> list[Claim]:
    """Of the spans that are still free, long rows are claimed. Returns the plausible others."""
    plausible = []
    for chain in _chains([span for span in spans if ledger.is_free(*span)]):
        start, end = chain[0][0], chain[-1][1]
        claims = [ledger.whole(*span) for span in chain]
        follow = ledger.entries.followers
        in_order = len(chain) > 1 and all(
            second.key in follow(first.key) for first, second in pairwise(claims)
        )
        set_off = _is_set_off(ledger, start, start - 1) and _is_set_off(ledger, end, end)
        if in_order and end - start >= LONG:
            for claim in claims:
                ledger.add(claim, firm=False)
        elif set_off or end - start >= (LONG // 4 if in_order else LONG // 2):
            plausible += claims
    return plausible


def _free_stretches(ledger: Ledger) -> Iterator[Span]:
    end = 0
    while (start := ledger.taken.find(0, end)) >= 0:
        end = ledger.taken.find(1, start)
        end = len(ledger.taken) if end < 0 else end
        yield start, end


def _as_lines(ledger: Ledger, start: int, end: int) -> list[Span]:
    """The lines of a stretch, if each of them is a unit's very text."""
    spans = []
    while start < end:
        if (line := ledger.lines.get(start)) is None or line[0] > end:
            return []
        spans.append((start, line[0]))
        start = line[0]
    return spans


def _chains(spans: list[Span]) -> list[list[Span]]:
    chains: list[list[Span]] = []
    for span in spans:
        if chains and chains[-1][-1][1] == span[0]:
            chains[-1].append(span)
        else:
            chains.append([span])
    return chains


def _bounds(ledger: Ledger, position: int) -> bool:
    """Whether a line or a cell ends here."""
    if position in ledger.edges:
        return True
    between = ledger.letters.before(position)
    return "|" in between or "\t" in between


def _is_set_off(ledger: Ledger, position: int, outside: int) -> bool:
    """Whether more than a space parts a chain from what is beside it."""
    if position in ledger.edges or ledger.taken[outside]:
        return True
    between = ledger.letters.before(position)
    return " " in between and len(between) > 1
