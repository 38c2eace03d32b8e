"""Read a stretch of text as a row of short entries, in the way that asks least of chance.

The letters 34 can be the cell 34, the cell 3.4, or the cells 3 and 4. Their signs and spaces decide
where the text still has them, and the page's order where cells have been run together.
"""

from bisect import bisect_right
from typing import NamedTuple

from sixway.content.alignment.claims import Ledger, Span
from sixway.content.alignment.entries import NEAR
from sixway.content.alignment.letters import FIRST_UNSPACED

# What each departure from the page costs. Leaving a word unread is the dearest.
_SKIPPED, _LOST_PLACE, _JUMP = 0.3, 1.5, 3.0
_SIGNS_LOST, _RESPELT, _SIGNS_BETWEEN = 1.0, 4.0, 4.0
_UNREAD_WORD, _UNREAD_LETTER, _LIST_NUMBER = 8.0, 3.0, 0.2
# Shorter keys than this fit inside any word by chance, so only neighbours may share one.
_TELLING = 4
_KEPT_WAYS, _HOPELESS = 3, 8.0

_Trail = tuple[int, int, "_Trail"] | None


class _Way(NamedTuple):
    """One reading of the text up to some letter."""

    cost: float
    entry: int
    """The last one read."""
    edge: int
    """Where that one ends in the folded text, or -1 if something unread has followed it."""
    trail: _Trail


def read(ledger: Ledger, start: int, end: int, entry: int) -> tuple[list[Span], int]:
    """The spans of the entries in these letters, and the last entry. `entry` came before them."""
    text, word_edges = ledger.letters.text, ledger.letters.word_edges
    with_key, lengths = ledger.entries.with_key, ledger.entries.short_lengths
    ways = {start: [_Way(0, entry, -1, None)]}
    for position in range(start, end):
        if not (here := ways.pop(position, None)):
            continue
        if len(here) > 1:
            here = _best(here)
        sizes = lengths.get(text[position : position + 2], ())
        for size in (1, *sizes) if text[position] in with_key else sizes:
            stop = position + size
            is_key = stop <= end and text[position:stop] in with_key
            if is_key and not ledger.explained(position, stop):
                ways.setdefault(stop, []).extend(_extended(ledger, here, position, stop))
        unspaced = text[position] >= FIRST_UNSPACED
        if (
            position == start
            or word_edges[position]
            or unspaced
            or text[position - 1] >= FIRST_UNSPACED
        ):
            stop = position + 1 if unspaced else min(word_edges.find(1, position + 1), end)
            cost = _UNREAD_WORD + _UNREAD_LETTER * (stop - position)
            if ledger.list_numbers.get(position) == stop:
                cost = _LIST_NUMBER
            best = here[0]
            ways.setdefault(stop, []).append(_Way(best.cost + cost, best.entry, -1, best.trail))
    best = _best(ways[end])[0]
    spans, trail = [], best.trail
    while trail:
        first, last, trail = trail
        spans.append((first, last))
    return spans[::-1], best.entry


def _best(ways: list[_Way]) -> list[_Way]:
    ways.sort(key=lambda way: way[:2])
    kept: dict[int, _Way] = {}
    for way in ways:
        if len(kept) == _KEPT_WAYS or way.cost > ways[0].cost + _HOPELESS:
            break
        kept.setdefault(way.entry, way)
    return list(kept.values())


def _extended(ledger: Ledger, ways: list[_Way], start: int, end: int) -> list[_Way]:
    entries, letters = ledger.entries, ledger.letters
    key, begin = letters.text[start:end], letters.offsets[start]
    if face := ledger.face_at(key, start):
        begin -= face.lead
        own, twins, edge = 0.0, face.entries, begin + len(face.text)
    else:
        twins, edge = entries.with_key[key], letters.offsets[end - 1] + 1
        passage = letters.passage(start, end)
        same = any(face.core == passage for face in entries.faces(key))
        own = _SIGNS_LOST if same else _JUMP + _RESPELT * (passage.count(" ") + 1)
    found = []
    for way in ways:
        entry, near = _next(twins, way.entry), True
        if 0 < entry - way.entry <= NEAR:
            cost = _SKIPPED * (entry - way.entry - 1)
        elif way.edge >= 0 and (after := entries.followers(entries.keys[way.entry]).get(key)):
            entry, cost = _next(after, way.entry), _LOST_PLACE
        else:
            cost = _JUMP
            near = entry in entries.pieces and abs(entry - way.entry) <= NEAR
        if way.edge >= 0:
            between = letters.folded[way.edge : begin]
            if not letters.word_edges[start]:
                if not near and min(len(key), len(entries.keys[way.entry])) < _TELLING:
                    continue
                cost += _SKIPPED if near else _LOST_PLACE
            elif len(between) == 1 and between not in " \n\t|":
                cost += _SIGNS_BETWEEN
            elif not between and cost >= _LOST_PLACE:  # Rows are left out between lines.
                cost += _JUMP
        found.append(_Way(way.cost + own + cost, entry, edge, (start, end, way.trail)))
    return found


def _next(twins: list[int], entry: int) -> int:
    """The first of them after this entry, or else the last."""
    return twins[min(bisect_right(twins, entry), len(twins) - 1)]
