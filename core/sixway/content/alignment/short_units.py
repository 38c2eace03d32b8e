"""Find the short keys and the symbols in what the long keys have left of a text.

A short key, such as a menu's word, can occur anywhere by chance, so it needs more evidence.

1. Read. Each free stretch of the text is read as a row of short keys, in the way that asks least of
   chance. This is a beam search from letter to letter, in which each departure from the page has a
   cost. The letters 34 can be the cell 34, the cell 3.4, or the cells 3 and 4. Their signs and
   spaces decide where the text still has them, and the page's order where cells were run together.
2. Claim. Keys that touch each other form a chain. The part of a chain that fills a line, a cell or
   the room between longer units is claimed. That depends on its own line alone, so taking other
   lines away never adds a claim.
3. Doubt. The other keys stand amid other text. A long chain in the page's order is claimed too. Of
   the rest, the plausible ones count only if `assign` can place them beside their neighbours.
4. Symbols. Cells that hold only a symbol have no letters, so they are looked for between claims.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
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
"""The spans that a reading has found, as a linked list, the last first."""

_BULLETS = frozenset("-*•#>")
_is_table_rule = re.compile(r"[\s|:]*---[-\s|:]*").fullmatch


class _Way(NamedTuple):
    """One reading of the text up to some letter."""

    cost: float
    target: int
    """The last target that was read."""
    edge: int
    """Where that one ends in the folded text, or -1 if something unread has followed it."""
    trail: _Trail


def claim_short(ledger: Ledger) -> list[Span]:
    """Claim the short keys that fill a line, a cell or a gap, and return the doubtful spans."""
    doubtful: list[Span] = []
    claim_starts = sorted(ledger.claims)
    target = -1
    passed = 0
    for start, end in _free_stretches(ledger):
        if spans := _as_lines(ledger, start, end):
            for span in spans:
                ledger.add(ledger.whole(*span), firm=False)
            continue
        # Follow the claims before the stretch, to know which target it should come after.
        reached = bisect_right(claim_starts, start)
        for first in claim_starts[max(passed, reached - _RECENT) : reached]:
            target = _next_twin(ledger.targets.with_key[ledger.claims[first].key], target)
        passed = reached
        spans, target = _read(ledger, start, end, target)
        for chain in _chains(spans):
            edges = [chain[0][0], *(stop for _, stop in chain)]
            bounds = [
                n for n, at in enumerate(edges) if at in (start, end) or _is_boundary(ledger, at)
            ]
            first, last = (bounds[0], bounds[-1]) if bounds else (0, 0)
            for span in chain[first:last]:
                ledger.add(ledger.whole(*span), firm=False)
            doubtful += chain[:first] + chain[last:]
    return doubtful


def claim_doubtful(ledger: Ledger, spans: list[Span]) -> list[Claim]:
    """Claim the long, orderly chains among the doubtful spans that are still free.

    Return claims for the others that are plausible, without recording them in the ledger.
    """
    plausible = []
    for chain in _chains([span for span in spans if ledger.is_free(*span)]):
        start, end = chain[0][0], chain[-1][1]
        claims = [ledger.whole(*span) for span in chain]
        follow = ledger.targets.followers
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


def claim_symbols(ledger: Ledger, placed: list[Claim]) -> list[Claim]:
    """Return a claim, with no spans, for each unit without letters that the text has.

    `placed` are the claims that have a target, in the text's order.
    """
    targets = ledger.targets
    longest_first = sorted(targets.symbols, key=len, reverse=True)
    any_symbol = re.compile("|".join(map(re.escape, longest_first)))
    folded, offsets = ledger.letters.folded, ledger.letters.offsets
    spare = {text: list(found) for text, found in targets.symbols.items()}
    taken = []
    moved = []  # Symbols that are surely cells, though out of the page's order.
    for before, after in pairwise([None, *placed, None]):
        start = offsets[before.spans[-1][1] - 1] if before else 0
        end = offsets[after.spans[0][0]] if after else len(folded)
        if not any_symbol.search(folded, start, end):
            continue
        last = -1 if before is None or before.entry is None else before.entry
        limit = len(targets.keys) if after is None or after.entry is None else after.entry
        for line, whole in _lines_between(ledger, before, after):
            alone = whole and line in spare
            if not alone and _is_table_rule(line):
                continue
            texts = [line] if alone else [found[0] for found in any_symbol.finditer(line)]
            for text in texts:
                twins = spare[text]
                place = bisect_right(twins, last)
                target = twins[place] if place < len(twins) else None
                bullet = not alone and text in _BULLETS and line.startswith(text)
                if target is not None and (target == last + 1 or (target < limit and not bullet)):
                    last = twins.pop(place)
                    taken.append(last)
                elif alone or f"| {text} |" in line:
                    moved.append((text, last))
    for text, last in moved:
        if twins := spare[text]:
            taken.append(twins.pop(min(bisect_right(twins, last), len(twins) - 1)))
    return [Claim("", [], entry=target) for target in taken]


def _free_stretches(ledger: Ledger) -> Iterator[Span]:
    """Yield the stretches of letters that nothing has claimed."""
    end = 0
    while (start := ledger.taken.find(0, end)) >= 0:
        end = ledger.taken.find(1, start)
        if end < 0:
            end = len(ledger.taken)
        yield start, end


def _as_lines(ledger: Ledger, start: int, end: int) -> list[Span]:
    """Return the lines of a stretch if each is a unit's very text, or else nothing."""
    spans = []
    while start < end:
        line = ledger.lines.get(start)
        if line is None or line[0] > end:
            return []
        spans.append((start, line[0]))
        start = line[0]
    return spans


def _chains(spans: list[Span]) -> list[list[Span]]:
    """Group the spans into rows in which each starts where the last one ends."""
    chains: list[list[Span]] = []
    for span in spans:
        if chains and chains[-1][-1][1] == span[0]:
            chains[-1].append(span)
        else:
            chains.append([span])
    return chains


def _is_boundary(ledger: Ledger, position: int) -> bool:
    """Return whether a line or a cell ends here."""
    if position in ledger.edges:
        return True
    between = ledger.letters.before(position)
    return "|" in between or "\t" in between


def _is_set_off(ledger: Ledger, position: int, outside: int) -> bool:
    """Return whether more than a space parts a chain's end from the letter `outside` it."""
    if position in ledger.edges or ledger.taken[outside]:
        return True
    between = ledger.letters.before(position)
    return " " in between and len(between) > 1


def _read(ledger: Ledger, start: int, end: int, target: int) -> tuple[list[Span], int]:
    """Read these letters as short keys, and return their spans and the last target read.

    `target` is the one that came before the letters.
    """
    text, word_edges = ledger.letters.text, ledger.letters.word_edges
    with_key, lengths = ledger.targets.with_key, ledger.targets.short_lengths
    ways = {start: [_Way(0, target, -1, None)]}
    for position in range(start, end):
        here = ways.pop(position, None)
        if not here:
            continue
        if len(here) > 1:
            here = _best_ways(here)
        # Either read one of the keys that start here...
        sizes: Sequence[int] = lengths.get(text[position : position + 2], ())
        if text[position] in with_key:
            sizes = (1, *sizes)
        for size in sizes:
            stop = position + size
            is_key = stop <= end and text[position:stop] in with_key
            if is_key and not ledger.explained(position, stop):
                ways.setdefault(stop, []).extend(_extended(ledger, here, position, stop))
        # ...or leave a word unread. In a script without spaces, each letter is a word.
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
            ways.setdefault(stop, []).append(_Way(best.cost + cost, best.target, -1, best.trail))
    best = _best_ways(ways[end])[0]
    spans, trail = [], best.trail
    while trail:
        first, last, trail = trail
        spans.append((first, last))
    return spans[::-1], best.target


def _best_ways(ways: list[_Way]) -> list[_Way]:
    """Return the few cheapest ways that end on different targets, the cheapest first."""
    ways.sort(key=lambda way: way[:2])
    kept: dict[int, _Way] = {}
    for way in ways:
        if len(kept) == _KEPT_WAYS or way.cost > ways[0].cost + _HOPELESS:
            break
        kept.setdefault(way.target, way)
    return list(kept.values())


def _extended(ledger: Ledger, ways: list[_Way], start: int, end: int) -> list[_Way]:
    """Return each way as it is after reading these letters as one more key."""
    targets, letters = ledger.targets, ledger.letters
    key, begin = letters.text[start:end], letters.offsets[start]
    # The cost of its spelling is the same for every way.
    if face := ledger.face_at(key, start):
        begin -= face.lead
        twins = face.targets
        edge = begin + len(face.text)
        spelling = 0.0
    else:
        twins = targets.with_key[key]
        edge = letters.offsets[end - 1] + 1
        passage = letters.passage(start, end)
        same = any(face.core == passage for face in targets.faces(key))
        spelling = _SIGNS_LOST if same else _JUMP + _RESPELT * (passage.count(" ") + 1)
    found = []
    for way in ways:
        # The cost of getting to it on the page.
        target = _next_twin(twins, way.target)
        near = True
        if 0 < target - way.target <= NEAR:
            cost = _SKIPPED * (target - way.target - 1)
        elif way.edge >= 0 and (after := targets.followers(targets.keys[way.target]).get(key)):
            target, cost = _next_twin(after, way.target), _LOST_PLACE
        else:
            cost = _JUMP
            near = target in targets.pieces and abs(target - way.target) <= NEAR
        # The cost of what stands between it and the last key.
        if way.edge >= 0:
            between = letters.folded[way.edge : begin]
            if not letters.word_edges[start]:
                if not near and min(len(key), len(targets.keys[way.target])) < _TELLING:
                    continue
                cost += _SKIPPED if near else _LOST_PLACE
            elif len(between) == 1 and between not in " \n\t|":
                cost += _SIGNS_BETWEEN
            elif not between and cost >= _LOST_PLACE:  # Rows are left out between lines.
                cost += _JUMP
        found.append(_Way(way.cost + spelling + cost, target, edge, (start, end, way.trail)))
    return found


def _next_twin(twins: list[int], target: int) -> int:
    """Return the first of the twins after this target, or else the last."""
    return twins[min(bisect_right(twins, target), len(twins) - 1)]


def _lines_between(
    ledger: Ledger, before: Claim | None, after: Claim | None
) -> Iterator[tuple[str, bool]]:
    """Yield the lines of signs between two claims, each with whether it is a whole line.

    The signs that belong to the claims' own targets are left out.
    """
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
            whole = opens and closes
            line = " ".join(line.split())
            if line and (whole or position in (start, end)):
                yield line, whole


def _signs(ledger: Ledger, claim: Claim) -> tuple[str, str]:
    """Return what a claim's target has before its first letter, and after its last."""
    text = fold(ledger.targets.texts[claim.entry or 0])
    lead, core = core_of(text)
    return text[:lead], text[lead + len(core) :]
