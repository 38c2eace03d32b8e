"""Find the kept units that an output has damaged, with one detector for each kind of damage.

A detector takes `Spots`, which says where in the output each kept unit's letters are, and gives the
units that have its kind. docs/condition.md has the recipe for adding one.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from sixway.content.alignment import Alignment, Letters
from sixway.content.alignment.aligner import FormulaUnit
from sixway.content.alignment.claims import LONG, Claim
from sixway.content.blocks import ASIDES, Worded
from sixway.content.markup import Link, Markup
from sixway.content.text import FIRST_UNSPACED, count_letters, fold, single_spaced
from sixway.vocabulary import DAMAGES, FUSED, KEPT, KIND_CODES, LAYOUT, ORDER, REPEATED, SYMBOLS

_GAPS = re.compile(r"[\W_]+")
_CELL_EDGE = re.compile(r"[\n\t|]")
_has_space = re.compile(r"[\s|]").search
_has_levels = re.compile(r"[\^_/√]|\\(?:[dt]?frac|sqrt)").search
_shows_levels = re.compile(r"[\^_/√\\\ue000]").search
_MOST_SEARCHES = 300
_TAB = 4
_TELLING = 4
"""A repeat of fewer letters than this could be a list's number or an icon's name."""

_RAISED_MARK = "\ue000"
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

_UNSEEN_KINDS = frozenset(KIND_CODES[kind] for kind in (*ASIDES, "hidden", "script data"))
"""These kinds have no place of their own on the page as it is shown."""


@dataclass(frozen=True)
class Original:
    """What a page says of its units, besides their text."""

    kinds: str
    markup: Markup
    read_links: Callable[[], Sequence[Link]] = list
    """Only Markdown can keep a link, so they are seldom needed."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it with its links, since whatever reads them may not go to another process."""
        return Original, (self.kinds, self.markup, partial(list, self.links))

    @cached_property
    def links(self) -> Sequence[Link]:
        """The page's links."""
        return self.read_links()

    @cached_property
    def code(self) -> frozenset[int]:
        """The units that are in a block of code."""
        return frozenset(unit for units, _ in self.markup.code for unit in units)

    @cached_property
    def cells(self) -> frozenset[int]:
        """The units that are in a table's cell."""
        return frozenset(n for table in self.markup.tables for *_, units in table for n in units)


class Stretch(NamedTuple):
    """Letters that a unit has from `offset`, and the output from `start`."""

    offset: int
    start: int
    size: int


class Spots:
    """Where in an output each kept unit's letters are."""

    def __init__(self, found: Alignment, amounts: str, page: Original, output: str) -> None:
        self.found = found
        self.index = found.index
        self.page = page
        self.output = output
        marked = _with_raised_marked(output)
        self.letters = found.letters if marked == output else Letters(marked)
        self.claims = defaultdict[int, list[Claim]](list)
        """The claims of each kept unit that has letters."""
        for claim in found.claims:
            if claim.spans and claim.unit is not None and amounts[claim.unit] in KEPT:
                self.claims[claim.unit].append(claim)

    def stretches(self, unit: int) -> list[Stretch]:
        """Return where a unit's letters are, in its order, leaving out a formula's other copies."""
        key, text, formulas = self.index.keys[unit], self.letters.text, self.index.formulas
        found = []
        done = 0
        for claim in sorted(self.claims.get(unit, ()), key=lambda claim: claim.entry or 0):
            formula = formulas.get(claim.entry or 0)
            if formula and formula.entry != claim.entry:
                continue
            for start, end in claim.spans:
                offset = 0 if end - start == len(key) else key.find(text[start:end], done)
                if offset >= 0:
                    found.append(Stretch(offset, start, end - start))
                    done = offset + end - start
        return found

    def first(self, unit: int) -> int:
        """Return the position of a kept unit's first letter among the output's letters."""
        return self.claims[unit][0].spans[0][0]

    def last(self, unit: int) -> int:
        """Return the position of a kept unit's last letter among the output's letters."""
        return self.claims[unit][-1].spans[-1][1] - 1

    def line(self, position: int) -> int:
        """Return the number of the output's line that has the letter at this position."""
        return bisect_right(self.letters.line_starts, position)

    def shown(self) -> Iterator[Claim]:
        """Yield the claims of kept units that a reader sees, in the output's order."""
        for claim in self.found.claims:
            if claim.unit in self.claims and self.page.kinds[claim.unit or 0] not in _UNSEEN_KINDS:
                yield claim

    @cached_property
    def joined(self) -> tuple[set[int | None], set[int | None]]:
        """The units that begin on the line of the one before them, and those before them."""
        later, earlier = set[int | None](), set[int | None]()
        for last, claim in pairwise(self.shown()):
            if last.unit == claim.unit or claim.exact:
                continue
            if self.line(last.spans[-1][1] - 1) == self.line(claim.spans[0][0]):
                later.add(claim.unit)
                earlier.add(last.unit)
        return later, earlier

    @cached_property
    def in_gaps(self) -> set[tuple[int, str]]:
        """The units with FUSED or SYMBOLS between their own letters. One pass finds both."""
        found = set[tuple[int, str]]()
        for unit, claims in self.claims.items():
            if not (claims[0].exact or _has_unlike_twins(self, claims[0].key)):
                found.update((unit, kind) for kind in _within(self, unit, unit in self.page.code))
        return found


_Detector = Callable[[Spots], Iterable[int]]
_DETECTORS: dict[str, _Detector] = {}


def find_damage(spots: Spots) -> list[tuple[int, str]]:
    """Return each damaged unit with each kind that it has, in the page's order."""
    found = [(unit, kind) for kind in DAMAGES for unit in set(_DETECTORS[kind](spots))]
    return sorted(found, key=lambda each: each[0])


def _detects(kind: str) -> Callable[[_Detector], _Detector]:
    """Make the decorated function the detector of this one of DAMAGES."""
    return lambda detector: _DETECTORS.setdefault(kind, detector)


@_detects(FUSED)
def _fused(spots: Spots) -> Iterator[int]:
    yield from _run_together(spots)
    yield from (unit for unit, kind in spots.in_gaps if kind == FUSED)


@_detects(SYMBOLS)
def _without_symbols(spots: Spots) -> Iterator[int]:
    yield from _with_flat_formulas(spots)
    yield from (unit for unit, kind in spots.in_gaps if kind == SYMBOLS)


@_detects(LAYOUT)
def _without_layout(spots: Spots) -> Iterator[int]:
    for units, code in spots.page.markup.code:
        yield from _lost_layout(spots, units, code)


@_detects(ORDER)
def _out_of_order(spots: Spots) -> set[int]:
    units = _moved(spots)
    return units - _with_other_sources(spots, units)


@_detects(REPEATED)
def _repeated(spots: Spots) -> set[int]:
    units = set(_found_again(spots))
    return units - _with_other_sources(spots, units)


def _has_unlike_twins(spots: Spots, key: str) -> bool:
    """Say whether units with these letters differ in their signs, so the output may have any."""
    entries = spots.index.entries
    return len(entries.with_key[key]) > 1 and len(entries.faces(key)) > 1


def _within(spots: Spots, unit: int, in_code: bool) -> Iterator[str]:
    """Yield FUSED or SYMBOLS for each gap between a unit's letters that the output has harmed."""
    written, letters = spots.index.texts[unit], spots.letters
    text = fold(_with_raised_marked(written))
    stretches = spots.stretches(unit)
    size = len(spots.index.keys[unit])
    if not stretches or (stretches[0].size == size and _is_verbatim(spots, text, stretches[0])):
        return
    # Only a style sheet parts these words, so nobody can be blamed for not knowing.
    joints = [fold(joint) for joint in written.joints] if isinstance(written, Worded) else []
    formulas = _formula_letters(spots, unit)
    offsets = [stretch.offset for stretch in stretches]
    passed = 0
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
            if at not in offsets and _is_exponent(gap, before):
                yield SYMBOLS
            continue
        elif " " in gap and _runs_on(theirs, before[-1], after):
            at_joint = any(f"{before[-1]} {after}" in joint for joint in joints)
            if not at_joint:
                yield FUSED
        if _loses_meaning(gap, theirs, before, after, in_code):
            yield SYMBOLS


def _is_verbatim(spots: Spots, text: str, stretch: Stretch) -> bool:
    """Say whether the output has this folded text, signs and all, at this stretch."""
    letters, end = spots.letters, stretch.start + stretch.size
    inner = letters.folded[letters.offsets[stretch.start] : letters.offsets[end - 1] + 1]
    return text in single_spaced(letters.before(stretch.start) + inner + letters.before(end))


def _formula_letters(spots: Spots, unit: int) -> set[int]:
    """Return the places in a unit's letters that lie in a formula, or at either end of one."""
    text = spots.index.texts[unit]
    found = set[int]()
    done = 0
    for piece in text.pieces if isinstance(text, Worded) else ():
        size = 0 if piece.unit else count_letters(piece.text)
        if piece.copies is not None:
            found.update(range(done, done + size + 1))
        done += size
    return found


def _with_flat_formulas(spots: Spots) -> Iterator[int]:
    """Yield the units with a formula that is not intact.

    A formula is intact if any one of its copies is, and that copy shows what is raised.
    """
    index, letters = spots.index, spots.letters
    copies = defaultdict[FormulaUnit, list[int]](list)
    returned = defaultdict[int, list[Stretch]](list)
    for entry, formula in index.formulas.items():
        if formula.unit in spots.claims:
            copies[formula].append(entry)
    for unit in {formula.unit for formula in copies}:
        stretches = spots.stretches(unit)
        done = 0
        for entry in sorted(f.entry for f in copies if f.unit == unit):
            key = index.entries.keys[entry]
            size = len(key)
            at = index.keys[unit].find(key, done)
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


def _run_together(spots: Spots) -> Iterator[int]:
    """Yield both of two units whose last and first words have become one."""
    letters, formulas, cells = spots.letters, spots.index.formulas, spots.page.cells
    for one, other in pairwise(spots.shown()):
        at = other.spans[0][0]
        if other.exact or one.spans[-1][1] != at or one.unit == other.unit:
            continue
        if one.entry in formulas or other.entry in formulas:
            continue
        gap, left, right = letters.before(at), letters.text[at - 1], letters.text[at]
        in_cells = one.unit in cells and other.unit in cells and not _has_space(gap)
        if _runs_on(gap, left, right) or (in_cells and (gap or not _needs_space(left, right))):
            yield from (one.unit or 0, other.unit or 0)


def _moved(spots: Spots) -> set[int]:
    """Return the units that are not in the heaviest row which keeps the page's order.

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
        ends[place:stop] = [unit]
        weights[place:stop] = [weight + size]
    moved = set(sure)
    last = ends[-1] if ends else None
    while last is not None:
        moved.discard(last)
        last = previous[last]
    return moved


def _found_again(spots: Spots) -> Iterator[int]:
    """Yield one kept unit for each text that the output has more often than the page."""
    repeats, index = spots.found.repeats, spots.index
    edges = {edge for claim in repeats if len(claim.key) >= _TELLING for edge in claim.spans[0]}
    keys = {
        claim.key
        for claim in repeats
        if claim.size >= LONG or (claim.exact and not edges.isdisjoint(claim.spans[0]))
    }
    for key in keys:
        for entry in index.entries.with_key[key]:
            if entry not in index.formulas and index.owners[entry] in spots.claims:
                yield index.owners[entry]
                break


def _with_other_sources(spots: Spots, units: set[int]) -> set[int]:
    """Return the units whose text is also an image's, in another unit, or in a numbered list.

    Each search reads the whole page, so the shortest, which are the likeliest, go first.
    """
    keys, entries, alts = spots.index.keys, spots.index.entries, spots.page.markup.alts
    found = set()
    for unit in sorted(units, key=lambda unit: len(keys[unit]))[:_MOST_SEARCHES]:
        key = keys[unit].lstrip("0123456789") or keys[unit]
        on_page = entries.letters.count(key)
        # Its neighbours vouch for a short text, which is inside other words by chance.
        alone = len(key) >= LONG or not (unit - 1 in units or unit + 1 in units)
        explains = alone or spots.letters.text.count(key) <= on_page
        if key in alts or (on_page > len(entries.with_key.get(keys[unit], ())) and explains):
            found.add(unit)
    return found


def _with_raised_marked(text: str) -> str:
    plain = text.isascii() or not _ANY_RAISED.search(text)
    return text if plain else _RAISED.sub(_RAISED_MARK + r"\g<0>", text)


def _needs_space(left: str, right: str) -> bool:
    """Say whether these two letters are of scripts that put spaces between words."""
    return all(
        each < FIRST_UNSPACED or _HANGUL.match(each) or _SPACED_AGAIN.match(each)
        for each in (left, right)
    )


def _runs_on(gap: str, left: str, right: str) -> bool:
    """Say whether this gap makes two words one word, or two numbers one number."""
    if gap in (".", ","):
        return left.isdigit() and right.isdigit()
    return all(unicodedata.category(char)[0] == "M" for char in gap) and _needs_space(left, right)


def _loses_meaning(ours: str, theirs: str, before: str, after: str, in_code: bool) -> bool:
    """Say whether the output's gap lacks a sign of the page's, with no other in its place.

    `before` is the page's text just before the gap, and `after` its next letter, if it has one.
    """
    needed = _telling(ours, before, after, in_code)
    if not needed:
        return False
    others = Counter(ours) - Counter(needed)
    spare = Counter("".join(theirs.split())) - others
    for unknown in {"?", "\ufffd"} - set(needed):
        del spare[unknown]
    return spare.total() < len(needed)


def _is_exponent(gap: str, before: str) -> bool:
    return gap.startswith((_RAISED_MARK, "^")) and bool(_BASE.search(before))


def _telling(gap: str, before: str, after: str, in_code: bool) -> list[str]:
    """Return the signs in a gap whose loss would change the meaning."""
    if in_code:
        return [char for char in gap if "!" <= char <= "~"]
    if _is_exponent(gap, before):
        return list(gap[:2])
    left, right, inside = before[-1:].isdigit(), after.isdigit(), bool(before and after)
    if left and right and len(gap) == 1 and gap in _IN_A_NUMBER:
        return [gap]
    found = []
    for place, char in enumerate(gap):
        ends = place == len(gap) - 1
        kind = unicodedata.category(char)
        if char in _DASHES:
            telling = (right and ends and (place > 0 or not before)) or (char == "−" and inside)
        elif char in _OF_A_NUMBER or kind == "Sc":
            telling = left or right
        elif kind == "Sm" and not _ORNAMENT.match(char):
            attached = char == "+" and bool(before) and gap[: place + 1].strip("+") == ""
            telling = attached or (inside and char != ">") or (right and bool(before or ends))
        else:
            telling = False
        if telling:
            found.append(char)
    return found


class _CodeLine(NamedTuple):
    indent: int
    unit: int
    first: int
    last: int
    """The output's lines that have its first and last letters."""
    theirs: int
    """How far it is indented there."""


def _lost_layout(spots: Spots, units: Sequence[int], code: str) -> list[int]:
    """Return the kept units of a block of code, if its lines are joined, broken or unnested."""
    kept = [unit for unit in units if unit in spots.claims]
    if not kept or "\n" not in code.strip():
        return []
    lines = list(_code_lines(spots, units, code))
    joined = any(line.first == before.last for before, line in pairwise(lines))
    # The first line is often stripped with the space around the block, or follows a label.
    is_plain = bool(lines) and lines[0].indent == lines[0].theirs == 0
    steps = ((b.indent - a.indent, b.theirs - a.theirs) for a, b in pairwise(lines))
    unnested = any(
        ours * theirs <= 0
        for number, (ours, theirs) in enumerate(steps)
        if abs(ours) > 1 and (number or is_plain)
    )
    return kept if joined or unnested or any(line.first != line.last for line in lines) else []


def _code_lines(spots: Spots, units: Sequence[int], code: str) -> Iterator[_CodeLine]:
    """Yield the code's lines that have letters, with their first and last both in the output."""
    page = Letters(code)
    sizes = [len(spots.index.keys[unit]) for unit in units]
    if len(page.text) != sum(sizes):
        return
    stretches = [
        (before + offset, start, size, unit)
        for unit, before in zip(units, accumulate(sizes, initial=0), strict=False)
        for offset, start, size in spots.stretches(unit)
    ]
    offsets = [stretch[0] for stretch in stretches]

    def place(letter: int) -> tuple[int, int] | None:
        offset, start, size, unit = stretches[bisect_right(offsets, letter) - 1]
        return (start + letter - offset, unit) if offset <= letter < offset + size else None

    for begin, end in pairwise([*page.line_starts, len(page.text)] if stretches else ()):
        first, last = place(begin), place(end - 1)
        if begin < end and first and last:
            lead = page.before(begin).rpartition("\n")[2].expandtabs(_TAB)
            signs = len(lead.lstrip())
            lines = spots.line(first[0]), spots.line(last[0])
            yield _CodeLine(
                len(lead) - signs, first[1], *lines, _column(spots.letters, first[0]) - signs
            )


def _column(letters: Letters, position: int) -> int:
    """Return the column in which the letter at this position stands."""
    at = letters.offsets[position]
    start = max(0, at - 400)  # A line that long has been joined to others.
    return len(letters.folded[start:at].rpartition("\n")[2].expandtabs(_TAB))
