"""Find the long keys in a text, first whole and then in part.

1. Index. The hash of the PIECE letters at every position of the text is sorted, so that each piece
   of each key can be looked up. That tells what share of a key's pieces the text has.
2. Whole keys. A key with all its pieces is checked at the places of its rarest piece, and claims
   those that are free. The longest keys go first, since a shorter one may stand inside them.
3. Runs. For a key that still has targets left, each piece is grown both ways into the longest run
   that reads like the key. The runs are claimed if together they are too long to be chance.
4. Remainders. Bits of that key that are too short for a piece are looked for beside its runs.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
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
_LEAST_REMAINDER = 4


class _Run(NamedTuple):
    """Letters of the text that read like a part of a key."""

    offset: int
    """Where it starts in the key."""
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start


class LongUnits:
    """Where the pieces of the long keys are in one text. A key is known by its place in `keys`."""

    def __init__(self, ledger: Ledger, spans: list[Span]) -> None:
        """Only these spans of the text are searched."""
        self.ledger = ledger
        self._text = ledger.letters.text
        self._starts: dict[tuple[int, int, int], dict[str, list[int]]] = {}
        self.share_found: dict[int, float] = {}
        """For each key of which the text has any piece, the share of its pieces that it has."""
        searched = "".join(self._text[start:end] for start, end in spans)
        if len(searched) < PIECE or not ledger.targets.long.keys:
            return
        long = ledger.targets.long
        self.keys = long.keys
        low = np.uint64(2 ** len(self._text).bit_length() - 1)
        ordered = _sorted_hashes(searched, spans, low)
        begins = ordered.searchsorted(long.sorted_hashes & ~low)[long.piece_ranks]
        counts = ordered.searchsorted(long.sorted_hashes | low, "right")[long.piece_ranks] - begins
        hits = np.add.reduceat(counts > 0, long.first_piece[:-1], dtype=np.intp)
        found = np.flatnonzero(hits)
        shares = (hits / long.piece_counts)[found]
        self.share_found = dict(zip(found.tolist(), shares.tolist(), strict=True))
        ordered &= low
        # A piece stands at `_counts[piece]` of the `_positions`, from `_begins[piece]` on.
        # Memory views give plain integers, which are far quicker to use one by one.
        self._positions, self._begins, self._counts = ordered.data, begins.data, counts.data
        self._first_piece = long.first_piece.data

    def claim_whole(self) -> list[int]:
        """Claim the keys that stand whole in the text, and return those that have targets left.

        A key is listed once for each such target. The most complete in the text come first.
        """
        ledger, targets = self.ledger, self.ledger.targets
        claimed = Counter(claim.key for claim in ledger.claims.values())
        wanting = []
        for number, share in self.share_found.items():
            key = self.keys[number]
            for start in self._places_to_claim(number) if share == 1 else ():
                end = start + len(key)
                if ledger.is_free(start, end) and not ledger.explained(start, end):
                    firm = start in ledger.edges and end in ledger.edges
                    ledger.add(ledger.whole(start, end), firm)
                    claimed[key] += 1
            wanting += [number] * min(len(targets.with_key[key]) - claimed[key], _MOST_TWINS)
        return sorted(wanting, key=lambda number: -self.share_found[number])

    def pieces(self, number: int) -> Iterator[tuple[int, memoryview]]:
        """Yield each piece of a key that the text has, as its offset and its places there."""
        first, last = self._first_piece[number], len(self.keys[number]) - PIECE
        for piece in range(first, self._first_piece[number + 1]):
            if count := self._counts[piece]:
                begin = self._begins[piece]
                yield min((piece - first) * PIECE, last), self._positions[begin : begin + count]

    def _places_to_claim(self, number: int) -> Iterable[int]:
        """Return a key's places. If enough have the page's signs too, the rest are by chance.

        A table of functions, for one, can have the letters of a signature that stands further on.
        """
        counts = self._counts[self._first_piece[number] : self._first_piece[number + 1]]
        if counts[0] == 1 or not 1 < min(counts) <= _COMMON:
            return self._occurrences(number)
        key, targets, letters = self.keys[number], self.ledger.targets, self.ledger.letters
        places = list(self._occurrences(number))
        if len(places) <= len(targets.with_key[key]):
            return places
        cores = {face.core.replace(" ", "") for face in targets.faces(key)}
        alike = [n for n in places if letters.passage(n, n + len(key)).replace(" ", "") in cores]
        return alike if len(alike) >= len(targets.with_key[key]) else places

    def _occurrences(self, number: int) -> Iterator[int]:
        """Yield the places at which the whole key stands, found from its rarest piece."""
        key, first = self.keys[number], self._first_piece[number]
        pieces = range(first, self._first_piece[number + 1])
        piece = first if self._counts[first] == 1 else min(pieces, key=self._counts.__getitem__)
        offset = min((piece - first) * PIECE, len(key) - PIECE)
        begin = self._begins[piece]
        if self._counts[piece] * len(key) > 4 * len(self._text):  # As in "ababab...".
            start = self._text.find(key)
            while start >= 0:
                yield start
                start = self._text.find(key, start + (len(key) if self.ledger.taken[start] else 1))
            return
        if self._counts[piece] == 1:
            start = self._positions[begin] - offset
            if start >= 0 and self._text.startswith(key, start):
                yield start
            return
        # Units made from one template share their pieces, so one pass serves them all.
        template = (begin, offset, len(key))
        if template not in self._starts:
            found = self._starts.setdefault(template, {})
            with_key = self.ledger.targets.with_key
            for place in self._positions[begin : begin + self._counts[piece]]:
                start = place - offset
                text = self._text[start : start + len(key)]
                if start >= 0 and text in with_key:
                    found.setdefault(text, []).append(start)
        yield from self._starts[template].get(key, ())


def claim_in_part(long: LongUnits, wanting: list[int]) -> None:
    """Claim what the text has of each key in `wanting`, which `claim_whole` returned."""
    failed = None
    first_free = 0
    for number in wanting:
        first_free = long.ledger.taken.find(0, first_free)
        if first_free < 0:
            return
        if number != failed and not _claim_runs(long, number):
            failed = number  # Its twins, which come next, would fail too.


def _sorted_hashes(searched: str, spans: list[Span], low: np.uint64) -> np.ndarray:
    """Return the hash at each position of the joined spans, sorted.

    The position in the whole text replaces the hash's `low` bits, so that one sort indexes both.
    """
    starts, ends = np.array(spans).T
    joined_ends = np.cumsum(ends - starts)
    ordered = np.empty(len(searched) - PIECE + 1, np.uint64)
    for start, hashes in piece_hashes(searched):
        end = start + len(hashes)
        sizes = np.diff(joined_ends.clip(start, end), prepend=start)
        places = np.arange(start, end) + (ends - joined_ends).repeat(sizes)
        ordered[start:end] = hashes & ~low | places.view(np.uint64)
    ordered.sort()
    return ordered


def _claim_runs(long: LongUnits, number: int) -> bool:
    """Claim the runs that read like a key, and return whether they were enough to convince."""
    ledger, key = long.ledger, long.keys[number]
    runs = _reserve_runs(long, number)
    if sum(run.size for run in runs) < min(_CONVINCING_LETTERS, _CONVINCING_SHARE * len(key)):
        for run in runs:
            ledger.firm[run.start : run.end] = bytes(run.size)
        return False
    for run in runs:
        _take_over(ledger, run.start, run.end)
    spans = [(run.start, run.end) for run in runs] + _take_remainders(ledger, key, runs)
    ledger.add(Claim(key, sorted(spans)), firm=True)
    return True


def _reserve_runs(long: LongUnits, number: int) -> list[_Run]:
    """Return the runs that read like a key, in its order, marked as firm so that none overlap."""
    ledger, key = long.ledger, long.keys[number]
    runs: list[_Run] = []
    done = 0
    for offset, places in long.pieces(number):
        if offset < done:
            continue
        edge = runs[-1].end if runs else 0
        if len(places) > _COMMON:
            if not runs:
                continue
            following = bisect_left(places, edge)
            places = places[following : following + _NEXT_FEW]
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
    return runs


def _run_around(ledger: Ledger, key: str, offset: int, place: int, done: int) -> _Run:
    """Return the longest run through `place` that reads like the key at `offset`.

    It leaves the key's first `done` letters alone, and stops at any firm claim. It takes in whole
    claims that are not firm, such as a sentence that a pull quote also has.
    """
    text, taken, firm = ledger.letters.text, ledger.taken, ledger.firm
    # Grow forwards, comparing twice as many letters each time.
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
    # Grow backwards.
    start, least = place, max(0, place - offset + done)
    while (
        start > least and not firm[start - 1] and key[offset + start - place - 1] == text[start - 1]
    ):
        start -= 1
    if end == place:  # Another piece has the same hash.
        return _Run(offset, place, place)
    # Shrink until no other claim is cut in two.
    while taken[end - 1] and end not in ledger.loose_ends:
        end -= 1
    while taken[start] and start not in ledger.claims:
        start += 1
    return _Run(offset + start - place, start, end)


def _take_over(ledger: Ledger, start: int, end: int) -> None:
    """Withdraw the claims inside a run, and take its letters."""
    position = start
    while (position := ledger.taken.find(1, position, end)) >= 0:
        position = ledger.claims.pop(position).spans[0][1]
        del ledger.loose_ends[position]
    ledger.taken[start:end] = b"\1" * (end - start)


def _take_remainders(ledger: Ledger, key: str, runs: list[_Run]) -> list[Span]:
    """Take the bits of a key that an insertion, such as an image's text, has cut off.

    They are too short for a piece, so no run has them. Return their spans.
    """
    text = ledger.letters.text
    found = []
    for before, after in zip([None, *runs], [*runs, None], strict=True):
        rest_start = before.offset + before.size if before else 0
        rest_end = after.offset if after else len(key)
        rest = key[rest_start:rest_end]
        if len(rest) < _LEAST_REMAINDER:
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
