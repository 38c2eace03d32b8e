"""Long entries claim the places at which they stand whole, the longest first."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from sixway.content.alignment.claims import Ledger, Span
from sixway.content.alignment.letters import PIECE, piece_hashes

# Of many equal units, no more than this are looked for in part.
_MOST_TWINS = 24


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
