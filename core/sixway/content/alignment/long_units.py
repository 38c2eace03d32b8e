"""Long entries claim the places at which they stand whole, the longest first.

Long entries that are not in a text whole claim the runs of it that read like them.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from sixway.content.alignment.claims import LONG, Claim, Ledger, Span
from sixway.content.text import PIECE, piece_hashes

# Of many equal units, no more than this are looked for in part.
_MOST_TWINS = 24

# Of a piece that occurs more often than this, only the places after the last run are tried.
_COMMON, _NEXT_FEW = 24, 4
# Shorter runs than this, or than this share of the unit, are shared phrases and not a kept part.
_CONVINCING_LETTERS, _CONVINCING_SHARE = 40, 0.4
# How far from its other parts the rest of a unit is looked for, past an insertion.
_INSERTION = 200


class LongUnits:
    def __init__(self, ledger: Ledger, stretches: list[Span]) -> None:
        """Only these stretches of the text are searched."""
        self.ledger, self._text = ledger, ledger.letters.text
        self._starts: dict[tuple[int, int, int], dict[str, list[int]]] = {}
        self.share_found: dict[int, float] = {}
        """For each key of which the text has any piece, the share of its pieces that it has."""
        searched = "".join(self._text[start:end] for start, end in stretches)
        if len(searched) < PIECE or not (long := ledger.entries.long).keys:
            return
        self.keys = long.keys
        starts, ends = np.array(stretches).T
        ends_there = np.cumsum(ends - starts)
        # A position takes the place of its hash's lowest bits, so that one plain sort indexes both.
        low = np.uint64(2 ** len(self._text).bit_length() - 1)
        ordered = np.empty(len(searched) - PIECE + 1, np.uint64)
        for start, hashes in piece_hashes(searched):
            end = start + len(hashes)
            sizes = np.diff(ends_there.clip(start, end), prepend=start)
            places = np.arange(start, end) + (ends - ends_there).repeat(sizes)
            ordered[start:end] = hashes & ~low | places.view(np.uint64)
        ordered.sort()
        begins = ordered.searchsorted(long.sorted_hashes & ~low)[long.piece_ranks]
        counts = ordered.searchsorted(long.sorted_hashes | low, "right")[long.piece_ranks] - begins
        hits = np.add.reduceat(counts > 0, long.first_piece[:-1], dtype=np.intp)
        found = np.flatnonzero(hits)
        shares = (hits / long.piece_counts)[found]
        self.share_found = dict(zip(found.tolist(), shares.tolist(), strict=True))
        ordered &= low
        self._positions, self._begins, self._counts = ordered.data, begins.data, counts.data
        self._first_piece = long.first_piece.data

    def claim_whole(self) -> list[int]:
        """The numbers of the keys that have units left, the most complete in the text first."""
        ledger, entries = self.ledger, self.ledger.entries
        claimed, wanting = Counter(claim.key for claim in ledger.claims.values()), []
        for number, share in self.share_found.items():
            key = self.keys[number]
            for start in self._occurrences(number) if share == 1 else ():
                end = start + len(key)
                if ledger.is_free(start, end) and not ledger.explained(start, end):
                    firm = start in ledger.edges and end in ledger.edges
                    ledger.add(ledger.whole(start, end), firm)
                    claimed[key] += 1
            wanting += [number] * min(len(entries.with_key[key]) - claimed[key], _MOST_TWINS)
        return sorted(wanting, key=lambda number: -self.share_found[number])

    def pieces(self, number: int) -> Iterator[tuple[int, memoryview]]:
        """For each piece of a key, its offset there and its places in the text, in order."""
        first, last = self._first_piece[number], len(self.keys[number]) - PIECE
        for piece in range(first, self._first_piece[number + 1]):
            if count := self._counts[piece]:
                begin = self._begins[piece]
                yield min((piece - first) * PIECE, last), self._positions[begin : begin + count]

    def _occurrences(self, number: int) -> Iterator[int]:
        """Where the whole key stands, found from its rarest piece."""
        key, first = self.keys[number], self._first_piece[number]
        pieces = range(first, self._first_piece[number + 1])
        piece = first if self._counts[first] == 1 else min(pieces, key=self._counts.__getitem__)
        offset, begin = min((piece - first) * PIECE, len(key) - PIECE), self._begins[piece]
        if self._counts[piece] * len(key) > 4 * len(self._text):  # As in "ababab...".
            start = self._text.find(key)
            while start >= 0:
                yield start
                start = self._text.find(key, start + (len(key) if self.ledger.taken[start] else 1))
            return
        if self._counts[piece] == 1:
            if (start := self._positions[begin] - offset) >= 0 and self._text.startswith(
                key, start
            ):
                yield start
            return
        # Units made from one template share their pieces, so one pass serves them all.
        template = (begin, offset, len(key))
        if template not in self._starts:
            found, with_key = self._starts.setdefault(template, {}), self.ledger.entries.with_key
            for place in self._positions[begin : begin + self._counts[piece]]:
                start = place - offset
                if start >= 0 and (text := self._text[start : start + len(key)]) in with_key:
                    found.setdefault(text, []).append(start)
        yield from self._starts[template].get(key, ())


class _Run(NamedTuple):
    offset: int
    """Where it starts in the key."""
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start


def claim_in_part(long: LongUnits, wanting: list[int]) -> None:
    failed, free = None, 0
    for number in wanting:
        if (free := long.ledger.taken.find(0, free)) < 0:
            return
        if number != failed and not _claim(long, number):
            failed = number


def _claim(long: LongUnits, number: int) -> bool:
    ledger, key = long.ledger, long.keys[number]
    runs: list[_Run] = []
    done = 0
    for offset, places in long.pieces(number):
        if offset < done:
            continue
        edge = runs[-1].end if runs else 0
        if len(places) > _COMMON:
            following = bisect_left(places, edge)
            places = places[following : following + _NEXT_FEW * bool(runs)]
        found = [
            _run_around(ledger, key, offset, place, done)
            for place in places
            if not (ledger.taken[place] or ledger.firm[place])
        ]
        if not found:
            continue
        best = max(found, key=lambda run: (run.size, 0 <= run.start - edge <= _INSERTION))
        follows = bool(runs) and 0 <= best.start - edge <= _INSERTION
        if best.size >= (PIECE if follows else min(LONG, len(key) // 2 + 1)):
            ledger.firm[best.start : best.end] = b"\1" * best.size
            runs.append(best)
            done = best.offset + best.size
    if sum(run.size for run in runs) < min(_CONVINCING_LETTERS, _CONVINCING_SHARE * len(key)):
        for run in runs:
            ledger.firm[run.start : run.end] = bytes(run.size)
        return False
    for run in runs:
        _clear(ledger, run.start, run.end)
    spans = [(run.start, run.end) for run in runs] + _remainders(ledger, key, runs)
    ledger.add(Claim(key, sorted(spans)), firm=True)
    return True


def _run_around(ledger: Ledger, key: str, offset: int, place: int, done: int) -> _Run:
    """The longest run through `place` that reads like the key at `offset`.

    It takes in whole claims that are not firm, such as a sentence that a pull quote also has.
    """
    text, taken, firm = ledger.letters.text, ledger.taken, ledger.firm
    end, width = place, 64
    while True:
        at = offset + end - place
        stop = firm.find(1, end, end + width)
        ours = text[end : end + width if stop < 0 else stop]
        same = len(commonprefix([ours, key[at : at + len(ours)]]))  # noqa: RUF071
        end += same
        if same < width:
            break
        width *= 2
    start, least = place, max(0, place - offset + done)
    while (
        start > least and not firm[start - 1] and key[offset + start - place - 1] == text[start - 1]
    ):
        start -= 1
    if end == place:  # Another piece has the same hash.
        return _Run(offset, place, place)
    while taken[end - 1] and end not in ledger.loose_ends:
        end -= 1
    while taken[start] and start not in ledger.claims:
        start += 1
    return _Run(offset + start - place, start, end)


def _clear(ledger: Ledger, start: int, end: int) -> None:
    """Withdraw the claims inside a run, and take its letters."""
    position = start
    while (position := ledger.taken.find(1, position, end)) >= 0:
        position = ledger.claims.pop(position).spans[0][1]
        del ledger.loose_ends[position]
    ledger.taken[start:end] = b"\1" * (end - start)


def _remainders(ledger: Ledger, key: str, runs: list[_Run]) -> list[Span]:
    """Bits too short for a piece, which an insertion such as an image's text has cut off."""
    found, text = [], ledger.letters.text
    for before, after in zip([None, *runs], [*runs, None], strict=True):
        rest = key[before.offset + before.size if before else 0 : after.offset if after else None]
        if len(rest) < 4:
            continue
        if before:
            start = text.find(rest, before.end, before.end + _INSERTION + len(rest))
            between = before.end, start + len(rest)
        else:
            assert after
            start = text.rfind(rest, max(0, after.start - _INSERTION - len(rest)), after.start)
            between = start, after.start
        if start >= 0 and ledger.is_free(*between):
            ledger.taken[start : start + len(rest)] = b"\1" * len(rest)
            found.append((start, start + len(rest)))
    return found
