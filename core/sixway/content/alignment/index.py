"""A page's units, prepared once for aligning any number of texts."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from sixway.content.alignment.letters import PIECE, Letters

LONG = 20
"""From this many letters, finding a unit's text anywhere in an output shows that it was kept."""


class UnitIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        """`texts` hold no line breaks, as the cutter makes them."""
        self.texts = texts
        self.letters = Letters("\n".join(texts))
        self.starts: list[int] = [0, *self.letters.line_starts.tolist()][: len(texts)]
        ends = [*self.starts[1:], len(self.letters.text)]
        self.keys = [self.letters.text[a:b] for a, b in zip(self.starts, ends, strict=False)]

        self.units_with: dict[str, list[int]] = defaultdict(list)
        for position, key in enumerate(self.keys):
            self.units_with[key].append(position)
        self.long_keys = sorted((k for k in self.units_with if len(k) >= LONG), key=len)[::-1]

        lengths: dict[str, set[int]] = defaultdict(set)
        for key in self.units_with:
            if 0 < len(key) < LONG:
                lengths[key[0]].add(len(key))
        self.short_lengths = {first: sorted(found)[::-1] for first, found in lengths.items()}
        """The lengths of the short units that begin with each letter, longest first."""

        # Each long key is cut into pieces, the last of which ends where the key ends.
        sizes = np.array([len(key) for key in self.long_keys], dtype=np.intp)
        self.piece_counts = -(-sizes // PIECE)
        self.first_piece = np.concatenate([[0], np.cumsum(self.piece_counts)])
        self.pieces_of = [range(*ends) for ends in pairwise(self.first_piece.tolist())]
        owner = np.repeat(np.arange(len(sizes)), self.piece_counts)
        steps = np.arange(len(owner)) - self.first_piece[owner]
        offsets = np.minimum(steps * PIECE, sizes[owner] - PIECE)
        self.piece_offsets: list[int] = offsets.tolist()
        origins = np.array([self.starts[self.units_with[k][0]] for k in self.long_keys], np.intp)
        hashes = self.letters.piece_hashes()[origins[owner] + offsets]
        order = hashes.argsort()  # Looking them up in order is far kinder to the processor's cache.
        self.sorted_hashes, self.piece_ranks = hashes[order], order.argsort()
