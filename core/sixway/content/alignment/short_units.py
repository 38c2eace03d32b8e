"""Short entries claim what the long ones have left.

Whether they may depends on their own line alone, so taking other lines away never adds a claim.
They must fill a line, a cell, or the room between longer units. A few words amid other text are
doubtful, since a menu's word can occur anywhere: they count only beside their neighbours.

Read a stretch of text as a row of short entries, in the way that asks least of chance.

The letters 34 can be the cell 34, the cell 3.4, or the cells 3 and 4. Their signs and spaces decide
where the text still has them, and the page's order where cells have been run together.

Cells that hold only a symbol have no letters, so they are looked for between the others.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sixway.content.alignment.claims import LONG, NEAR, Claim, Ledger, Span, core_of
from sixway.content.text import FIRST_UNSPACED, fold

_RECENT = 8
"""How many claims before a stretch are enough to tell where on the page it begins."""

# What each departure from the page costs. Leaving a word unread is the dearest.
_SKIPPED, _LOST_PLACE, _JUMP = 0.3, 1.5, 3.0
_SIGNS_LOST, _RESPELT, _SIGNS_BETWEEN = 1.0, 4.0, 4.0
_UNREAD_WORD, _UNREAD_LETTER, _LIST_NUMBER = 8.0, 3.0, 0.2
# Shorter keys than this fit inside any word by chance, so only neighbours may share one.
_TELLING = 4
_KEPT_WAYS, _HOPELESS = 3, 8.0

_Trail = tuple[int, int, "_Trail"] | None

_BULLETS = frozenset("-*•#>")
_is_table_rule = re.compile(r"[\s|:]*---[-\s|:]*").fullmatch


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


def claim_symbols(ledger: Ledger, placed: list[Claim]) -> list[Claim]:
    """`placed` are the claims that have an entry, in the text's order."""
    entries = ledger.entries
    longest_first = sorted(entries.symbols, key=len, reverse=True)
    symbols_in = re.compile("|".join(map(re.escape, longest_first))).finditer
    spare = {text: list(found) for text, found in entries.symbols.items()}
    taken, moved = [], []
    for before, after in pairwise([None, *placed, None]):
        last = -1 if before is None or before.entry is None else before.entry
        limit = len(entries.keys) if after is None or after.entry is None else after.entry
        for line, whole in _lines_between(ledger, before, after):
            alone = whole and line in spare
            if not alone and _is_table_rule(line):
                continue
            for text in [line] if alone else [found[0] for found in symbols_in(line)]:
                twins = spare[text]
                place = bisect_right(twins, last)
                entry = twins[place] if place < len(twins) else None
                bullet = not alone and text in _BULLETS and line.startswith(text)
                if entry is not None and (entry == last + 1 or (entry < limit and not bullet)):
                    taken.append(last := twins.pop(place))
                elif alone or f"| {text} |" in line:
                    moved.append((text, last))
    for text, last in moved:
        if twins := spare[text]:
            taken.append(twins.pop(min(bisect_right(twins, last), len(twins) - 1)))
    return [Claim("", [], entry=entry) for entry in taken]


def _lines_between(
    ledger: Ledger, before: Claim | None, after: Claim | None
) -> Iterator[tuple[str, bool]]:
    """What has no letters beside two claims, less their own signs, and if it is a whole line."""
    letters = ledger.letters
    start = before.spans[-1][1] if before else 0
    end = after.spans[0][0] if after else len(letters.text)
    starts = letters.line_starts
    amid = starts[bisect_right(starts, start) : bisect_left(starts, end)]
    for position in sorted({start, *amid, end}):
        between = letters.before(position)
        if between in ("", " ", "\n"):
            continue
        if before and position == start:
            between = between.removeprefix(_signs(ledger, before)[1])
        if after and position == end:
            between = between.removesuffix(_signs(ledger, after)[0])
        lines = between.split("\n")
        for number, line in enumerate(lines):
            opens = number > 0 or position == 0
            closes = number < len(lines) - 1 or position == len(letters.text)
            if (line := " ".join(line.split())) and (
                (opens and closes) or position in (start, end)
            ):
                yield line, opens and closes


def _signs(ledger: Ledger, claim: Claim) -> tuple[str, str]:
    """What its entry has before its first letter, and after its last."""
    text = fold(ledger.entries.texts[claim.entry or 0])
    lead, core = core_of(text)
    return text[:lead], text[lead + len(core) :]
