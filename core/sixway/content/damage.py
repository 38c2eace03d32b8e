"""Find the kept units that an output has damaged.

`Spots` says where in the output each kept unit's letters are, and cuts out the passage there.
`differences` compares that passage with the page's text. What lies between units is judged here:
two that run together, one that has moved, and one that comes again.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from sixway.content.alignment import Letters
from sixway.content.alignment.aligner import FormulaUnit
from sixway.content.alignment.claims import LONG, Claim
from sixway.content.blocks import Worded
from sixway.content.differences import (
    Leeway,
    as_read,
    damage_to_code,
    damage_to_prose,
    words_of,
)
from sixway.content.spots import MOST_SEARCHES, MOST_TWINS, Spots
from sixway.content.text import count_letters, is_unspaced, keys_of, places_in, single_spaced
from sixway.vocabulary import (
    CHANGED,
    DAMAGES,
    FUSED,
    LAYOUT,
    ORDER,
    REPEATED,
    SYMBOLS,
)

_has_space = re.compile(r"[\s|]").search
_has_levels = re.compile(r"[\^_/√]|\\(?:[dt]?frac|sqrt)").search
_shows_levels = re.compile(r"[\^_/√\\]").search
_MOST_OF_IT = 0.75
_TELLING = 4
"""A repeat of fewer letters than this could be a list's number or an icon's name."""


def find_damage(spots: Spots) -> list[tuple[int, str]]:
    """Return each damaged unit with each kind that it has, in the page's order."""
    doubtful = {claim.unit or 0 for claim in spots.found.claims if not claim.exact}
    doubtful = doubtful.union(spots.page.code).intersection(spots.claims)
    found = set[tuple[int, str]]()
    for unit in sorted(doubtful):
        if (within := _damage_within(spots, unit)) and not spots.may_be_another(unit):
            found.update((unit, kind) for kind in within)
    found.update((unit, FUSED) for unit in _run_together(spots))
    found.update((unit, SYMBOLS) for unit in _with_flat_formulas(spots))
    found.update((unit, LAYOUT) for unit in _with_lines_joined(spots))
    found.update((unit, CHANGED) for unit in no_longer_struck(spots))
    for kind, units in ((ORDER, _moved(spots)), (REPEATED, set(_found_again(spots)))):
        found.update((unit, kind) for unit in units - _with_other_sources(spots, units))
    kinds = list(DAMAGES)
    return sorted(found, key=lambda each: (each[0], kinds.index(each[1])))


def no_longer_struck(spots: Spots) -> Iterator[int]:
    """Yield the units whose struck-out words a Markdown output has as ordinary text."""
    for unit, struck in spots.page.markup.struck.items():
        if spots.reading and unit in spots.claims:
            blocks = spots.blocks(unit)
            [key] = keys_of([single_spaced(struck)])
            returned = spots.returned_letters(unit)
            is_there = len(returned) > len(spots.index.keys[unit]) - len(key)
            if key and is_there and spots.reading.markup.struck.keys().isdisjoint(blocks):
                yield unit


def _damage_within(spots: Spots, unit: int) -> set[str]:
    """Return the kinds of damage in one unit's own text."""
    index, claims = spots.index, spots.claims[unit]
    if unit in spots.page.code:
        return _damage_to_code(spots, unit)
    kinds = set[str]()
    alts = spots.page.markup.alts
    for claim in claims:
        if claim.exact or claim.entry in index.formulas or spots.has_as_it_is(claim):
            continue
        if len(claim.key) < 3 or claim.key not in alts:  # Or else it may be an image's text.
            # Of blocks that have the same letters, the output may have any.
            twins = [claim.entry or 0, *index.entries.with_key[claim.key][:MOST_TWINS]]
            texts = dict.fromkeys(index.entries.texts[twin] for twin in twins)
            kinds |= _least(_damage_to_claim(spots, claim, text) for text in texts)
    return kinds


def _damage_to_code(spots: Spots, unit: int) -> set[str]:
    index, codes = spots.index, spots.page.code
    start, end = spots.first(unit), spots.last(unit) + 1
    if end - start > 2 * len(index.keys[unit]) + LONG:
        return {CHANGED}
    if end - start < len(index.keys[unit]):
        start, end = spots.free_letters_around(start, end)
    twins = (index.owners[n] for n in index.entries.with_key[index.keys[unit]][:MOST_TWINS])
    texts = dict.fromkeys(as_read(codes[twin]) for twin in (unit, *twins) if twin in codes)
    return _least(damage_to_code(ours, spots.passage([(start, end)], ours, True)) for ours in texts)


def _least(findings: Iterator[set[str]]) -> set[str]:
    """Return the smallest of these sets. If the first is empty, the others are not worked out."""
    first = next(findings)
    return first and min([first, *findings], key=len)


def _damage_to_claim(spots: Spots, claim: Claim, text: str) -> set[str]:
    """Compare the prose at a claim with this text. To be cut short is no damage."""
    ours, spans, letters = as_read(text), list(claim.spans), spots.letters
    start, end = spans[0][0], spans[-1][1]
    free_start, free_end = spots.free_letters_around(start, end)
    head = tail = 0  # How many letters are missing at either end.
    if claim.size < min(2 * LONG, _MOST_OF_IT * len(claim.key)):
        return set()  # So few of its words may as well be an image's text, or another unit's.
    if claim.size < len(claim.key):
        head = max(0, claim.key.find(letters.text[slice(*spans[0])]))
        tail = max(0, claim.key[::-1].find(letters.text[slice(*spans[-1])][::-1]))
        ours = _cut_short(ours, head if free_start == start else 0, tail if free_end == end else 0)
    # Other text on its line is a leak, unless it stands for missing words or runs on from ours.
    runs_on = (free_start < start and not head and _runs_on_at(letters, start)) or (
        end < free_end and not tail and _runs_on_at(letters, end)
    )
    if head:
        spans[0] = free_start, spans[0][1]
    if tail:
        spans[-1] = spans[-1][0], free_end
    is_whole_unit = claim.entry not in spots.index.entries.pieces
    unit = claim.unit or 0
    # A sign that touches it may be the neighbouring unit, such as a permalink's mark.
    by_a_sign = "" in spots.index.keys[max(0, unit - 1) : unit + 2]
    theirs = spots.passage(spans, ours, has_ends=is_whole_unit and not (head or tail or by_a_sign))
    kinds = damage_to_prose(ours, theirs, _leeway(spots, unit))
    return kinds | {FUSED} if runs_on and is_whole_unit else kinds


def _cut_short(text: str, head: int, tail: int) -> str:
    """Return the text without this many letters at its start and its end, if whole words go."""
    size = count_letters(text)
    first, last = places_in(text, np.array([head, size - tail - 1]).clip(0, size - 1)).tolist()
    starts_a_word = not text[first - 1 : first].isalnum() or is_unspaced(text[first])
    ends_a_word = not text[last + 1 : last + 2].isalnum() or is_unspaced(text[last])
    start = first if head and starts_a_word else 0
    end = last + 1 if tail and ends_a_word else len(text)
    return text[start:end]


def _leeway(spots: Spots, unit: int) -> Leeway:
    """Return what the markup leaves open about a unit."""
    text, markup = spots.index.texts[unit], spots.page.markup
    joints, pieces = (text.joints, text.pieces) if isinstance(text, Worded) else ([], [])
    marks, struck = spots.page.marks.get(unit), markup.struck.get(unit)
    return Leeway(
        is_plain_text=spots.reading is None,
        open_spaces=as_read("\n".join([*joints, *markup.seams.get(unit, ())])),
        marks=words_of(" ".join(marks)) if marks else frozenset(),
        struck=words_of(struck) if struck else frozenset(),
        extras=markup.alts + "".join(keys_of([piece.text for piece in pieces if piece.unit])),
        has_formulas=any(piece.copies is not None for piece in pieces),
    )


def _with_flat_formulas(spots: Spots) -> Iterator[int]:
    """Yield the units with a formula of which no copy is whole and shows what is raised.

    A formula that stands in its block just as the block has it is compared with the block.
    """
    index, entries = spots.index, spots.index.entries
    copies = defaultdict[FormulaUnit, list[int]](list)
    for entry, formula in index.formulas.items():
        if formula.unit in spots.claims:
            copies[formula].append(entry)
    claimed = {claim.entry: claim for claim in spots.found.claims} if copies else {}
    in_one_piece = {
        claim.unit
        for entry, claim in claimed.items()
        if entry not in entries.pieces and entry not in index.formulas
    }
    leeway = Leeway(is_plain_text=False, has_formulas=True)

    def is_intact(claim: Claim, has_levels: bool) -> bool:
        ours = as_read(entries.texts[claim.entry or 0])
        theirs = spots.passage(claim.spans, ours, has_ends=False)
        is_flat = has_levels and not _shows_levels(theirs)
        return not is_flat and SYMBOLS not in damage_to_prose(ours, theirs, leeway)

    for formula, own in copies.items():
        claims = [claimed[entry] for entry in own if entry in claimed and claimed[entry].spans]
        has_levels = any(_has_levels(entries.texts[entry]) for entry in own)
        is_judged_here = claims or formula.unit not in in_one_piece
        if is_judged_here and not any(is_intact(claim, has_levels) for claim in claims):
            yield formula.unit


def _with_lines_joined(spots: Spots) -> Iterator[int]:
    """Yield the whole units whose lines a style keeps apart, and the output has joined."""
    for unit, text in spots.page.markup.lines.items():
        claims = spots.claims.get(unit, ())
        if len(claims) == 1 and claims[0].size == len(spots.index.keys[unit]):
            start, size = spots.first(unit), claims[0].size
            breaks = (start + at for at in Letters(text).line_starts if 0 < at < size)
            if any(spots.line(at) == spots.line(at - 1) for at in breaks):
                yield unit


def _run_together(spots: Spots) -> Iterator[int]:
    """Yield both of two units whose last and first words have become one."""
    letters, formulas, cells = spots.letters, spots.index.formulas, spots.page.cells
    for one, other in pairwise(spots.shown):
        at = other.spans[0][0]
        if other.exact or one.spans[-1][1] != at or one.unit == other.unit:
            continue
        if one.entry in formulas or other.entry in formulas:
            continue
        in_cells = one.unit in cells and other.unit in cells
        if _runs_on_at(letters, at) or (in_cells and not _has_space(letters.before(at))):
            yield from (one.unit or 0, other.unit or 0)


def _moved(spots: Spots) -> set[int]:
    """Return the units that are not in the heaviest row which keeps the page's order.

    A text that the page has twice, a few words or part of a unit could be from anywhere. Markdown
    has its footnotes at the end, wherever the page has them.
    """
    twins = spots.index.entries.with_key
    notes = [note.leads_to for note in spots.reading.markup.notes] if spots.reading else []
    first_note = min((block for block in notes if block >= 0), default=None)
    sure = {
        claim.unit or 0: claim.size
        for claim in spots.shown
        if first_note is None or spots.block(claim.unit or 0) < first_note
        if len(twins[claim.key]) == 1 and (claim.exact or len(claim.key) == claim.size >= LONG)
    }
    if list(sure) == sorted(sure):
        return set()
    # The best rows so far, by their last units. A later end is worth keeping only if it is heavier.
    ends, weights, previous = list[int](), list[int](), dict[int, int | None]()
    for unit, size in sure.items():
        place = bisect_left(ends, unit)
        previous[unit], weight = (ends[place - 1], weights[place - 1]) if place else (None, 0)
        stop = bisect_right(weights, weight + size, place)
        ends[place:stop] = [unit]
        weights[place:stop] = [weight + size]
    moved = set(sure)
    last = ends[-1] if ends else None
    while last is not None:
        moved.discard(last)
        last = previous[last]
    return moved


def _found_again(spots: Spots) -> Iterator[int]:
    """Yield one kept unit for each text that the output has more often than the page.

    A cell may stand in each place that it spans.
    """
    repeats, index = spots.found.repeats, spots.index
    edges = {edge for claim in repeats if len(claim.key) >= _TELLING for edge in claim.spans[0]}
    keys = {
        claim.key
        for claim in repeats
        if claim.size >= LONG or (claim.exact and not edges.isdisjoint(claim.spans[0]))
    }
    times = Counter(claim.key for claim in repeats)
    for key in keys:
        owners = (index.owners[n] for n in index.entries.with_key[key] if n not in index.formulas)
        units = [unit for unit in owners if unit in spots.claims]
        if units and times[key] > sum(spots.page.cells.get(unit, 1) - 1 for unit in units):
            yield units[0]


def _with_other_sources(spots: Spots, units: set[int]) -> set[int]:
    """Return the units whose text is also an image's, in another unit, or in a numbered list.

    Each search reads the whole page, so the shortest, which are the likeliest, go first.
    """
    keys, entries, alts = spots.index.keys, spots.index.entries, spots.page.markup.alts
    found = set()
    for unit in sorted(units, key=lambda unit: len(keys[unit]))[:MOST_SEARCHES]:
        key = keys[unit].lstrip("0123456789") or keys[unit]
        on_page = entries.letters.count(key)
        # Its neighbours vouch for a short text, which is inside other words by chance.
        alone = len(key) >= LONG or not (unit - 1 in units or unit + 1 in units)
        explains = alone or spots.letters.text.count(key) <= on_page
        if key in alts or (on_page > len(entries.with_key.get(keys[unit], ())) and explains):
            found.add(unit)
    return found


def _runs_on_at(letters: Letters, position: int) -> bool:
    """Say whether the letter at this position is in one word or number with the one before it."""
    gap, left, right = letters.before(position), letters.text[position - 1], letters.text[position]
    if gap in (".", ","):
        return left.isdigit() and right.isdigit()
    has_spaces = not (is_unspaced(left) or is_unspaced(right))
    return has_spaces and all(unicodedata.category(char)[0] == "M" for char in gap)
