"""Kept units whose words are run together, or that have lost signs, moved or been repeated.

What stands between two letters, and when its loss changes the meaning.

Where in an output each kept unit's letters are.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from sixway.content.alignment import Alignment, Letters
from sixway.content.alignment.aligner import FormulaUnit
from sixway.content.alignment.claims import LONG, Claim
from sixway.content.blocks import ASIDES, Worded
from sixway.content.text import FIRST_UNSPACED, fold
from sixway.vocabulary import FUSED, KEPT, KIND_CODES, ORDER, REPEATED, SYMBOLS

Damage = set[tuple[int, str]]

_GAPS = re.compile(r"[\W_]+")
_CELL_EDGE = re.compile(r"[\n\t|]")
_has_space = re.compile(r"[\s|]").search
_has_levels = re.compile(r"[\^_/√]|\\(?:[dt]?frac|sqrt)").search
_shows_levels = re.compile(r"[\^_/√\\\ue000]").search
_MOST_SEARCHES = 300
_TELLING = 4
"""A repeat of fewer letters than this could be a list's number or an icon's name."""

RAISED = "\ue000"
"""Stands before an exponent, which folding would otherwise turn into plain digits."""
_RAISED = re.compile("[⁺⁻]?[²³¹⁰⁴-⁹ⁿ]+|(?<=\\d)[₀-₉]+")
_ANY_RAISED = re.compile("[²³¹⁰-₉]")  # A bare class is searched for ten times as fast.
_DASHES = "-−–‐‑"
_IN_A_NUMBER = ".,:/⁄" + _DASHES
_OF_A_NUMBER = "%‰°"
# Unicode calls these mathematical, but pages use them as ornaments.
_ORNAMENT = re.compile("[|~¬\u2190-\u21ff\u22ee-\u22f1\u25a0-\u25ff\u2794-\u297f]")
# An area or a volume is read rightly without its raised digit, as is a footnote after a word.
_BASE = re.compile(r"(?:\d|(?<![^\W\d_])(?!(?:[kcdm]?m|ft|in|mi|yd)$)[^\W\d_]|\bmc)$")
_HANGUL = re.compile("[\u1100-\u11ff\uac00-\ud7af]")
_SPACED_AGAIN = re.compile("[\u10a0-\u139f\u1e00-\u1fff]")

UNSEEN = frozenset(KIND_CODES[kind] for kind in (*ASIDES, "hidden", "script data"))
"""These kinds have no place of their own on the page as it is shown."""


class Stretch(NamedTuple):
    """Letters that a unit has from `offset`, and the output from `start`."""

    offset: int
    start: int
    size: int


class Spots:
    def __init__(self, found: Alignment, amounts: str, kinds: str, output: str) -> None:
        self.found, self.index, self.kinds = found, found.index, kinds
        marked = with_raised_marked(output)
        self.letters = found.letters if marked == output else Letters(marked)
        self.claims = defaultdict[int, list[Claim]](list)
        """Of the kept units that have letters."""
        for claim in found.claims:
            if claim.spans and claim.unit is not None and amounts[claim.unit] in KEPT:
                self.claims[claim.unit].append(claim)

    def stretches(self, unit: int) -> list[Stretch]:
        """In the unit's order. The other copies of a formula are in none."""
        key, text, formulas = self.index.keys[unit], self.letters.text, self.index.formulas
        found, done = [], 0
        for claim in sorted(self.claims.get(unit, ()), key=lambda claim: claim.entry or 0):
            if (formula := formulas.get(claim.entry or 0)) and formula.entry != claim.entry:
                continue
            for start, end in claim.spans:
                offset = 0 if end - start == len(key) else key.find(text[start:end], done)
                if offset >= 0:
                    found.append(Stretch(offset, start, end - start))
                    done = offset + end - start
        return found

    def first(self, unit: int) -> int:
        return self.claims[unit][0].spans[0][0]

    def last(self, unit: int) -> int:
        return self.claims[unit][-1].spans[-1][1] - 1

    def line(self, position: int) -> int:
        return bisect_right(self.letters.line_starts, position)

    def shown(self) -> Iterator[Claim]:
        """The claims of kept units that a reader sees, in the output's order."""
        for claim in self.found.claims:
            if claim.unit in self.claims and self.kinds[claim.unit or 0] not in UNSEEN:
                yield claim

    @cached_property
    def joined(self) -> tuple[set[int | None], set[int | None]]:
        """The units that begin on the line of the one before them, and those before them."""
        later, earlier, last = set[int | None](), set[int | None](), None
        for claim in self.shown():
            is_next = last and last.unit != claim.unit and not claim.exact
            if (
                last
                and is_next
                and self.line(last.spans[-1][1] - 1) == self.line(claim.spans[0][0])
            ):
                later.add(claim.unit)
                earlier.add(last.unit)
            last = claim
        return later, earlier


def damaged(spots: Spots, code: Collection[int], cells: Collection[int], alts: str) -> Damage:
    found = {(unit, FUSED) for unit in _run_together(spots, cells)}
    for kind, units in ((ORDER, _moved(spots)), (REPEATED, set(_repeated(spots)))):
        found |= {(unit, kind) for unit in units - _with_other_sources(spots, units, alts)}
    found |= {(unit, SYMBOLS) for unit in _with_flat_formulas(spots)}
    for unit, claims in spots.claims.items():
        if not (claims[0].exact or _has_unlike_twins(spots, claims[0].key)):
            found.update((unit, kind) for kind in _within(spots, unit, unit in code))
    return found


def _has_unlike_twins(spots: Spots, key: str) -> bool:
    """Of units with the same letters and other signs, the output may have either."""
    entries = spots.index.entries
    return len(entries.with_key[key]) > 1 and len(entries.faces(key)) > 1


def _within(spots: Spots, unit: int, in_code: bool) -> Iterator[str]:
    """Compare each gap between the unit's letters with the output's gap at the same place."""
    written, letters = spots.index.texts[unit], spots.letters
    text, stretches = fold(with_raised_marked(written)), spots.stretches(unit)
    size = len(spots.index.keys[unit])
    if not stretches or (stretches[0].size == size and _is_verbatim(spots, text, stretches[0])):
        return
    # Only a style sheet parts these words, so nobody can be blamed for not knowing.
    joints = [fold(joint) for joint in written.joints] if isinstance(written, Worded) else []
    formulas = _formula_letters(spots, unit)
    offsets, passed = [stretch.offset for stretch in stretches], 0
    for match in _GAPS.finditer(text):
        gap, at = match[0], match.start() - passed
        passed += len(gap)
        offset, start, length = stretches[max(0, bisect_right(offsets, at) - 1)]
        if at in formulas or not offset <= at <= offset + length:
            continue
        theirs = letters.before(start + at - offset)
        if theirs == gap and offset < at < offset + length:
            continue
        before, after = text[max(0, match.start() - 4) : match.start()], text[match.end() :][:1]
        if at in (0, size):
            parts = _CELL_EDGE.split(theirs.replace("|", "¦") if "|" in gap else theirs)
            theirs = theirs if in_code else parts[-1 if at == 0 else 0]
        elif at in (offset, offset + length):
            if at not in offsets and is_exponent(gap, before):
                yield SYMBOLS
            continue
        elif " " in gap and runs_on(theirs, before[-1], after):
            yield from [FUSED] * all(f"{before[-1]} {after}" not in joint for joint in joints)
        if loses_meaning(gap, theirs, before, after, in_code):
            yield SYMBOLS


def _is_verbatim(spots: Spots, text: str, stretch: Stretch) -> bool:
    letters, end = spots.letters, stretch.start + stretch.size
    inner = letters.folded[letters.offsets[stretch.start] : letters.offsets[end - 1] + 1]
    return text in " ".join(f"{letters.before(stretch.start)}{inner}{letters.before(end)}".split())


def _formula_letters(spots: Spots, unit: int) -> set[int]:
    """The places in a unit's letters that lie in a formula, or at either end of one."""
    text, found, done = spots.index.texts[unit], set[int](), 0
    for piece in text.pieces if isinstance(text, Worded) else ():
        size = 0 if piece.unit else sum(map(str.isalnum, fold(piece.text)))
        if piece.copies is not None:
            found.update(range(done, done + size + 1))
        done += size
    return found


def _with_flat_formulas(spots: Spots) -> Iterator[int]:
    """A formula is intact if any one of its copies is, and that copy shows what is raised."""
    index, letters = spots.index, spots.letters
    copies, returned = (
        defaultdict[FormulaUnit, list[int]](list),
        defaultdict[int, list[Stretch]](list),
    )
    for entry, formula in index.formulas.items():
        if formula.unit in spots.claims:
            copies[formula].append(entry)
    for unit in {formula.unit for formula in copies}:
        stretches, done = spots.stretches(unit), 0
        for entry in sorted(f.entry for f in copies if f.unit == unit):
            size, at = len(key := index.entries.keys[entry]), index.keys[unit].find(key, done)
            done = at + size
            for offset, start, length in stretches:
                if offset <= at and done <= offset + length:
                    returned[entry].append(Stretch(0, start + at - offset, size))
        for claim in spots.claims[unit]:
            if claim.entry in index.formulas and claim.size == len(claim.key):
                returned[claim.entry].append(Stretch(0, claim.spans[0][0], claim.size))
    for formula, entries in copies.items():
        texts = [fold(index.entries.texts[entry]) for entry in entries]
        intact = False
        for _, start, size in (each for entry in entries for each in returned[entry]):
            passage = letters.before(start) + letters.passage(start, start + size)
            passage += letters.before(start + size)
            whole = (t for t in texts if "".join(_GAPS.split(t)) == letters.text[start:][:size])
            levels = _shows_levels(passage) or not any(map(_has_levels, texts))
            intact |= bool(levels) and any(_has_signs_of(text, passage) for text in whole)
        if not intact:
            yield formula.unit


def _has_signs_of(formula: str, passage: str) -> bool:
    def signs(text: str) -> int:
        return len(re.findall(r"[^\w\s{}()\\^,.;:!\u2061-\u2064]", text))

    return signs(passage) >= signs(formula)


def _run_together(spots: Spots, cells: Collection[int]) -> Iterator[int]:
    """Both of two units whose last and first words have become one."""
    letters, formulas = spots.letters, spots.index.formulas
    for one, other in pairwise(spots.shown()):
        at = other.spans[0][0]
        if other.exact or one.spans[-1][1] != at or one.unit == other.unit:
            continue
        if one.entry in formulas or other.entry in formulas:
            continue
        gap, left, right = letters.before(at), letters.text[at - 1], letters.text[at]
        in_cells = one.unit in cells and other.unit in cells and not _has_space(gap)
        if runs_on(gap, left, right) or (in_cells and (gap or not needs_space(left, right))):
            yield from (one.unit or 0, other.unit or 0)


def _moved(spots: Spots) -> set[int]:
    """Those that are not in the heaviest row of units which keeps the page's order.

    A text that the page has twice, a few words or part of a unit could be from anywhere.
    """
    twins = spots.index.entries.with_key
    sure = {
        claim.unit or 0: claim.size
        for claim in spots.shown()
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
        ends[place:stop], weights[place:stop] = [unit], [weight + size]
    moved, last = set(sure), ends[-1] if ends else None
    while last is not None:
        moved.discard(last)
        last = previous[last]
    return moved


def _repeated(spots: Spots) -> Iterator[int]:
    repeats, index = spots.found.repeats, spots.index
    edges = {edge for claim in repeats if len(claim.key) >= _TELLING for edge in claim.spans[0]}
    for key in {
        claim.key
        for claim in repeats
        if claim.size >= LONG or (claim.exact and not edges.isdisjoint(claim.spans[0]))
    }:
        twins = [entry for entry in index.entries.with_key[key] if entry not in index.formulas]
        yield from [unit for entry in twins if (unit := index.owners[entry]) in spots.claims][:1]


def _with_other_sources(spots: Spots, units: set[int], alts: str) -> set[int]:
    """Those whose text is also in an image's, inside another unit, or in a numbered list.

    Each search reads the whole page, so the shortest, which are the likeliest, go first.
    """
    keys, entries, found = spots.index.keys, spots.index.entries, set()
    for unit in sorted(units, key=lambda unit: len(keys[unit]))[:_MOST_SEARCHES]:
        key = keys[unit].lstrip("0123456789") or keys[unit]
        on_page = entries.letters.count(key)
        # Its neighbours vouch for a short text, which is inside other words by chance.
        alone = len(key) >= LONG or not (unit - 1 in units or unit + 1 in units)
        explains = alone or spots.letters.text.count(key) <= on_page
        if key in alts or (on_page > len(entries.with_key.get(keys[unit], ())) and explains):
            found.add(unit)
    return found


def with_raised_marked(text: str) -> str:
    plain = text.isascii() or not _ANY_RAISED.search(text)
    return text if plain else _RAISED.sub(RAISED + r"\g<0>", text)


def needs_space(left: str, right: str) -> bool:
    """Whether these two letters are of scripts that put spaces between words."""
    return all(
        each < FIRST_UNSPACED or _HANGUL.match(each) or _SPACED_AGAIN.match(each)
        for each in (left, right)
    )


def runs_on(gap: str, left: str, right: str) -> bool:
    """Whether two words have become one word, or two numbers one number."""
    if gap in (".", ","):
        return left.isdigit() and right.isdigit()
    return all(unicodedata.category(char)[0] == "M" for char in gap) and needs_space(left, right)


def loses_meaning(ours: str, theirs: str, before: str, after: str, in_code: bool) -> bool:
    """Whether the output's gap lacks a sign of the page's, with no other in its place.

    `before` is the page's text just before the gap, and `after` its next letter, if it has one.
    """
    if not (needed := _telling(ours, before, after, in_code)):
        return False
    others = Counter(ours) - Counter(needed)
    spare = Counter("".join(theirs.split())) - others
    for unknown in {"?", "\ufffd"} - set(needed):
        del spare[unknown]
    return spare.total() < len(needed)


def is_exponent(gap: str, before: str) -> bool:
    return gap.startswith((RAISED, "^")) and bool(_BASE.search(before))


def _telling(gap: str, before: str, after: str, in_code: bool) -> list[str]:
    if in_code:
        return [char for char in gap if "!" <= char <= "~"]
    if is_exponent(gap, before):
        return list(gap[:2])
    left, right, inside = before[-1:].isdigit(), after.isdigit(), bool(before and after)
    if left and right and len(gap) == 1 and gap in _IN_A_NUMBER:
        return [gap]
    found = []
    for place, char in enumerate(gap):
        ends = place == len(gap) - 1
        if char in _DASHES:
            telling = (right and ends and (place > 0 or not before)) or (char == "−" and inside)
        elif char in _OF_A_NUMBER or (kind := unicodedata.category(char)) == "Sc":
            telling = left or right
        elif kind == "Sm" and not _ORNAMENT.match(char):
            attached = char == "+" and bool(before) and gap[: place + 1].strip("+") == ""
            telling = attached or (inside and char != ">") or (right and bool(before or ends))
        else:
            telling = False
        if telling:
            found.append(char)
    return found
