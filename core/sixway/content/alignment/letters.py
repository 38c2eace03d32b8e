"""Text reduced to lower-case letters and digits.

Whitespace, bullets and fused words then make no difference, and scripts without spaces need no
special treatment.
"""

import sys
import unicodedata
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

PIECE = 12
"""The length of the pieces by which long units are looked up."""

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "replace"), dtype="<u4")


def is_letter(codes: NDArray[np.uint32]) -> NDArray[np.bool_]:
    """Letters and digits, as `str.isalnum` has them."""
    return _letter_table().take(codes)


@cache
def _letter_table() -> NDArray[np.bool_]:
    table = np.zeros(sys.maxunicode + 1, bool)
    assigned = np.arange(0x40000, dtype="<u4")  # The higher planes have no letters.
    table[assigned] = np.strings.isalnum(assigned.view("<U1"))
    return table


class Letters:
    def __init__(self, text: str) -> None:
        self.folded = fold(text)
        self._all = code_points(self.folded)
        self.offsets = np.flatnonzero(is_letter(self._all))
        """Where each letter stands in `folded`."""
        self._codes = self._all[self.offsets]
        self.text = self._codes.tobytes().decode("utf-32-le")

    @cached_property
    def line_starts(self) -> NDArray[np.intp]:
        """How many letters come before each line break."""
        return np.searchsorted(self.offsets, np.flatnonzero(self._all == ord("\n")))

    @cached_property
    def line_edges(self) -> frozenset[int]:
        return frozenset([0, *self.line_starts.tolist(), len(self.text)])

    @cached_property
    def word_edges(self) -> bytes:
        """For each position from 0 to the length, 1 if a word begins or ends there."""
        return b"\1" + (np.diff(self.offsets) > 1).tobytes() + b"\1"

    def lines_of_words(self) -> list[str]:
        """Each line, with a space in place of all that is no letter."""
        spaced = np.where(self._all == ord("\n"), self._all, np.uint32(ord(" ")))
        spaced[self.offsets] = self._codes
        return spaced.tobytes().decode("utf-32-le").split("\n")

    def piece_hashes(self) -> NDArray[np.uint64]:
        """A hash of the PIECE letters that start at each position."""
        if len(self._codes) < PIECE:
            return np.empty(0, np.uint64)
        one = self._codes.astype(np.uint64)
        two = _mixed(one[:-1]) + one[1:]
        four = _mixed(_mixed(two[:-2])) + two[2:]
        return _mixed(_mixed(four[:-8]) + four[4:-4]) + four[8:]


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    product = values * _MULTIPLIER
    return product ^ (product >> np.uint64(29))
