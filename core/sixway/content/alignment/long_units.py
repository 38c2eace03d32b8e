"""Long units claim their spans of a text: whole first, longest first, and only then by pieces."""

from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np

from sixway.content.alignment.index import LONG, UnitIndex
from sixway.content.alignment.letters import PIECE, Letters

# A piece that occurs more often than this says nothing about where a partly kept unit is.
_COMMON = 24
# Shorter runs than this, or than this share of the unit, are shared phrases and not a kept part.
_CONVINCING_LETTERS, _CONVINCING_SHARE = 40, 0.4
# How far from its other parts the rest of a unit is looked for, past an insertion.
_INSERTION = 200

Span = tuple[int, int]


@dataclass(slots=True)
class Claim:
    """Spans of the text that belong to some unit with this key."""

    key: str
    spans: list[Span]
    unit: int | None = None


class LongUnits:
    def __init__(self, index: UnitIndex, letters: Letters) -> None:
        self._index, self._text = index, letters.text
        self.taken = bytearray(len(letters.text))
        self.claims: list[Claim] = []
        self.repeats: list[Claim] = []
        """Further occurrences of units that already have their span."""
        self._starts: dict[tuple[int, int, int], dict[str, list[int]]] = {}
        hashes = letters.piece_hashes()
        if not len(hashes) or not index.long_keys:
            return
        # A position takes the place of its hash's lowest bits, so that one plain sort indexes both.
        low = np.uint64(2 ** len(hashes).bit_length() - 1)
        ordered = np.sort(hashes & ~low | np.arange(len(hashes), dtype=np.uint64))
        begins = ordered.searchsorted(index.sorted_hashes & ~low)[index.piece_ranks]
        counts = (
            ordered.searchsorted(index.sorted_hashes | low, "right")[index.piece_ranks] - begins
        )
        hits = np.add.reduceat(counts > 0, index.first_piece[:-1], dtype=np.intp)
        share_found = (hits / index.piece_counts).tolist()
        self._positions, self._begins, self._counts = (
            ordered & low,
            begins.tolist(),
            counts.tolist(),
        )

        wanting, again = [], []
        for number in np.flatnonzero(hits).tolist():
            key = index.long_keys[number]
            left = len(index.units_with[key])
            for start in self._occurrences(number) if share_found[number] == 1 else ():
                if not left:
                    again.append((key, start))
                elif self._take(start, start + len(key)):
                    self.claims.append(Claim(key, [(start, start + len(key))]))
                    left -= 1
            if left:
                wanting.append(number)
        # A repeat goes before pieces, or a look-alike that was left out would claim its text.
        self.repeats = [
            Claim(key, [(start, start + len(key))])
            for key, start in again
            if len(key) >= _CONVINCING_LETTERS and self._take(start, start + len(key))
        ]
        for number in sorted(wanting, key=lambda number: -share_found[number]):
            key = index.long_keys[number]
            for _ in index.units_with[key][:_COMMON]:
                if not self._claim_by_pieces(number):
                    break

    def _take(self, start: int, end: int) -> bool:
        free = self.taken.find(1, start, end) < 0
        if free:
            self.taken[start:end] = b"\1" * (end - start)
        return free

    def _places(self, piece: int) -> list[int]:
        first = self._begins[piece]
        return self._positions[first : first + self._counts[piece]].tolist()

    def _occurrences(self, number: int) -> Iterator[int]:
        """Where the whole key stands, found from its rarest piece."""
        piece = min(self._index.pieces_of[number], key=self._counts.__getitem__)
        key, offset = self._index.long_keys[number], self._index.piece_offsets[piece]
        if self._counts[piece] * len(key) > 4 * len(self._text):  # As in "ababab...".
            start = self._text.find(key)
            while start >= 0:
                yield start
                start = self._text.find(key, start + (len(key) if self.taken[start] else 1))
            return
        # Units made from one template share their pieces, so one pass serves them all.
        template = (self._begins[piece], offset, len(key))
        if template not in self._starts:
            found = self._starts[template] = {}
            for start in (place - offset for place in self._places(piece) if place >= offset):
                if (text := self._text[start : start + len(key)]) in self._index.units_with:
                    found.setdefault(text, []).append(start)
        yield from self._starts[template].get(key, ())

    def _claim_by_pieces(self, number: int) -> bool:
        key = self._index.long_keys[number]
        parts: list[tuple[int, int, int]] = []  # Start in the key, start in the text, length.
        done = 0
        for piece in self._index.pieces_of[number]:
            offset = self._index.piece_offsets[piece]
            if offset < done or not 0 < self._counts[piece] <= _COMMON:
                continue
            runs = [
                self._run_around(key, offset, place, done)
                for place in self._places(piece)
                if not self.taken[place]
            ]
            best = max(runs, key=lambda run: run[2], default=(0, 0, 0))
            follows = bool(parts) and 0 <= best[1] - parts[-1][1] - parts[-1][2] <= _INSERTION
            if best[2] >= (PIECE if follows else min(LONG, len(key) // 2 + 1)):
                self._take(best[1], best[1] + best[2])
                parts.append(best)
                done = best[0] + best[2]
        total = sum(length for *_, length in parts)
        if total < min(_CONVINCING_LETTERS, _CONVINCING_SHARE * len(key)):
            for _, start, length in parts:
                self.taken[start : start + length] = bytes(length)
            return False
        spans = [(start, start + length) for _, start, length in parts]
        self.claims.append(Claim(key, sorted(spans + self._remainders(key, parts))))
        return True

    def _run_around(self, key: str, offset: int, place: int, done: int) -> tuple[int, int, int]:
        """The longest free run of the text through `place` that reads like the key at `offset`."""
        text, taken = self._text, self.taken
        stop = taken.find(1, place, place + len(key) - offset)
        after = text[place : stop if stop >= 0 else place + len(key) - offset]
        forward = len(commonprefix([after, key[offset : offset + len(after)]]))  # noqa: RUF071
        back = 0
        while (
            offset - back > done
            and back < place
            and not taken[place - back - 1]
            and key[offset - back - 1] == text[place - back - 1]
        ):
            back += 1
        return offset - back, place - back, back + forward

    def _remainders(self, key: str, parts: list[tuple[int, int, int]]) -> list[Span]:
        """Bits too short for a piece, which an insertion such as an image's text has cut off."""
        found = []
        for before, after in zip([None, *parts], [*parts, None], strict=True):
            rest = key[before[0] + before[2] if before else 0 : after[0] if after else None]
            if len(rest) < 4:
                continue
            if before:
                edge = before[1] + before[2]
                start = self._text.find(rest, edge, edge + _INSERTION + len(rest))
                between = (edge, start)
            else:
                assert after
                start = self._text.rfind(rest, max(0, after[1] - _INSERTION - len(rest)), after[1])
                between = (start, after[1])
            beside = start >= 0 and self.taken.find(1, *between) < 0
            if beside and self._take(start, start + len(rest)):
                found.append((start, start + len(rest)))
        return found
