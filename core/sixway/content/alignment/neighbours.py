"""Short and repeated units are placed by their neighbours.

Long, unique units are the anchors. The text between two anchors can only belong to units that lie
next to those anchors on the page, so a menu word that also occurs in the article is no leak.
"""

from bisect import bisect_left, bisect_right
from math import log2

from sixway.content.alignment.index import LONG, UnitIndex
from sixway.content.alignment.letters import Letters
from sixway.content.alignment.long_units import Claim

_FEW = 6
_BACKWARD_COST = 6.0
_LIST_NUMBER_DIGITS = 3

Range = tuple[int, int]


def place(index: UnitIndex, letters: Letters, taken: bytearray, claims: list[Claim]) -> list[Claim]:
    """Give each claim its unit, and add the claims of short units."""
    owners: dict[int, Claim] = {}
    for long in claims:
        units = index.units_with[long.key]
        if len(units) == 1 and units[0] not in owners:
            long.unit, owners[units[0]] = units[0], long
    anchors = sorted(owners)

    def free_after(unit: int) -> Range:
        following = bisect_right(anchors, unit)
        return unit + 1, anchors[following] if following < len(anchors) else len(index.keys)

    def free_before(unit: int) -> Range:
        preceding = bisect_left(anchors, unit)
        return anchors[preceding - 1] + 1 if preceding else 0, unit

    start, before, pending = 0, None, []
    for claim in [*sorted(claims, key=lambda claim: claim.spans[0]), None]:
        if claim is not None and claim.unit is None:
            pending.append(claim)
            continue
        end, after = (claim.spans[0][0], claim.unit) if claim else (len(taken), None)
        if start < end:
            left = free_after(-1 if before is None else before)
            right = free_before(len(index.keys) if after is None else after)
            gap = _Gap(index, owners, sorted({left, right}))
            found = pending + gap.short_claims(letters, taken, start, end)
            gap.assign(sorted(found, key=lambda claim: claim.spans[0]), before, after)
        if claim:
            start, before, pending = claim.spans[0][1], after, []
    return list(owners.values())


class _Gap:
    """The text between two anchors, and the ranges of units that may claim it."""

    def __init__(self, index: UnitIndex, owners: dict[int, Claim], ranges: list[Range]) -> None:
        self._index, self._owners, self._ranges = index, owners, ranges
        self._candidates: dict[str, list[int]] = {}

    def candidates(self, key: str) -> list[int]:
        if key not in self._candidates:
            units = self._index.units_with[key]
            self._candidates[key] = [
                unit
                for low, high in self._ranges
                for unit in units[bisect_left(units, low) : bisect_left(units, high)]
                if unit not in self._owners
            ]
        return self._candidates[key]

    def short_claims(self, letters: Letters, taken: bytearray, start: int, end: int) -> list[Claim]:
        claims: list[Claim] = []
        if all(low == high for low, high in self._ranges):
            return claims
        while (start := taken.find(0, start, end)) >= 0:
            stop = taken.find(1, start, end)
            stop = end if stop < 0 else stop
            position = start
            while position < stop:
                chain = self._chain(letters, position, stop)
                if chain and _stands_alone(letters, position, chain[-1][1], start, stop):
                    claims += [Claim(letters.text[a:b], [(a, b)]) for a, b in chain]
                    position = chain[-1][1]
                else:
                    position = letters.word_edges.find(1, position + 1)
            start = stop
        return claims

    def _keys_at(self, text: str, position: int, stop: int) -> list[int]:
        """The ends of the candidates' keys that start here, longest first."""
        return [
            position + length
            for length in self._index.short_lengths.get(text[position], ())
            if position + length <= stop
            and (key := text[position : position + length]) in self._index.units_with
            and self.candidates(key)
        ]

    def _chain(self, letters: Letters, position: int, stop: int) -> list[Range]:
        """Short units that follow each other directly, from here to the end of a word."""
        chain: list[Range] = []
        complete = 0
        while position < stop and (end := self._likeliest_end(letters, position, stop)):
            chain.append((position, end))
            if end == stop or letters.word_edges[end]:
                complete = len(chain)
            elif (
                letters.word_edges.find(1, position + 1, end) >= 0 and len(chain) - complete > _FEW
            ):
                break  # Unit after unit cuts across the words, so this is chance.
            position = end
        return chain[:complete]

    def _likeliest_end(self, letters: Letters, position: int, stop: int) -> int | None:
        text, edges = letters.text, letters.word_edges
        ends = self._keys_at(text, position, stop)
        whole_words = [end for end in ends if end == stop or edges[end]]
        for end in whole_words[:-1]:  # The cells "3" and "4" are not the cell "34".
            start = self._index.starts[self.candidates(text[position:end])[0]]
            own_edges = self._index.letters.word_edges[start + 1 : start + end - position]
            if own_edges == edges[position + 1 : end]:
                return end
        if whole_words:
            return whole_words[-1]
        # An end inside a word is possible where an extractor fuses two blocks.
        return next((end for end in ends if self._keys_at(text, end, stop)), None)

    def assign(self, claims: list[Claim], before: int | None, after: int | None) -> None:
        """Choose among equal units so that the kept ones form the fewest runs on the page."""
        paths: dict[int | None, tuple[float, tuple | None]] = {before: (0.0, None)}
        for claim in claims:
            # A long text was surely kept, even if its unit is out of order.
            units = self.candidates(claim.key) or self._index.units_with[claim.key]
            extended: dict[int | None, tuple[float, tuple | None]] = {}
            for unit in units if len(units) <= _FEW else _likely(units, list(paths)):
                last = min(paths, key=lambda last: paths[last][0] + _step_cost(last, unit))
                cost, trail = paths[last]
                extended[unit] = (cost + _step_cost(last, unit), (unit, units, trail))
            paths = dict(sorted(extended.items(), key=lambda item: item[1][0])[:_FEW])
        _, trail = paths[min(paths, key=lambda last: paths[last][0] + _step_cost(last, after))]
        steps = []
        while trail:
            unit, units, trail = trail
            steps.append((unit, units))
        for claim, (unit, units) in zip(claims, reversed(steps), strict=True):
            at = bisect_left(units, unit)
            for other in (*units[at : at + _FEW], *units[max(0, at - _FEW) : at][::-1]):
                if other not in self._owners:
                    claim.unit, self._owners[other] = other, claim
                    break


def _stands_alone(letters: Letters, start: int, end: int, free_from: int, free_to: int) -> bool:
    """Whether a chain is more than a few words that happen to occur inside other text."""
    numbered = range(max(free_from, start - _LIST_NUMBER_DIGITS), start + 1)
    opens = any(
        (edge == free_from or edge in letters.line_edges)
        and (edge == start or letters.text[edge:start].isdigit())
        for edge in numbered
    )
    closes = end == free_to or end in letters.line_edges
    return (opens and closes) or end - start >= (LONG // 2 if opens or closes else LONG)


def _likely(units: list[int], lasts: list[int | None]) -> set[int]:
    """Of many equal units: the next after each path's last unit, and the outermost."""
    following = (bisect_right(units, -1 if last is None else last) for last in lasts)
    return {units[min(at, len(units) - 1)] for at in following} | {units[-1]}


def _step_cost(last: int | None, unit: int | None) -> float:
    if last is None or unit is None or unit == last + 1:
        return 0
    if unit <= last:
        return _BACKWARD_COST + log2(1 + last - unit) / 4
    return 1 + log2(unit - last) / 4
