"""The stretches of text that are looked for, in the page's order.

Most units are one entry. A block with parts or formulas also has an entry for each of its pieces,
and for each copy of a formula, since an extractor may return any selection of them.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from sixway.content.alignment.letters import PIECE, fold, keys_of, piece_hashes

LONG = 20
"""From this many letters, finding an entry's text anywhere in an output shows that it was kept."""
NEAR = 3
"""Entries at most this far apart are neighbours, whose texts an extractor may run together."""

_MOST_FACES = 12
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?", re.S)


class Face(NamedTuple):
    """One way in which a key is written, as 2.2% and -2.2% are for the key 22."""

    text: str
    lead: int
    core: str
    """The folded text, how much of it precedes its first letter, and from there to its last."""
    entries: list[int]


class Entries:
    def __init__(self, texts: Sequence[str], pieces: Collection[int] = ()) -> None:
        """`texts` hold no line breaks. `pieces` are the places of those that are no whole unit."""
        self.texts, self.pieces = texts, pieces
        self.keys = keys_of(texts)
        self.letters, self.starts = "".join(self.keys), [0, *accumulate(map(len, self.keys))]
        with_key, with_text = defaultdict(list), defaultdict(list)
        for entry, key in enumerate(self.keys):
            with_key[key].append(entry)
            if entry not in pieces:
                with_text[texts[entry]].append(entry)
        self.with_key: dict[str, list[int]] = dict(with_key)
        self.with_text: dict[str, list[int]] = dict(with_text)
        """Whole units only."""
        self._faces: dict[str, list[Face]] = {}
        self._followers: dict[str, dict[str, list[int]]] = {}

    @cached_property
    def short_lengths(self) -> dict[str, list[int]]:
        """The lengths of the short keys, by their first two letters."""
        lengths = defaultdict(set)
        for key in self.with_key:
            if 0 < len(key) < LONG:
                lengths[key[:2]].add(len(key))
        return {opening: sorted(found) for opening, found in lengths.items()}

    @cached_property
    def long(self) -> "LongKeys":
        return LongKeys(self)

    @cached_property
    def symbols(self) -> dict[str, list[int]]:
        """The units that have no letters, by their folded text."""
        found = defaultdict(list)
        for entry in self.with_key.get("", ()):
            if entry not in self.pieces and (text := fold(self.texts[entry]).strip()):
                found[text].append(entry)
        return dict(found)

    def faces(self, key: str) -> list[Face]:
        """The longest first."""
        if key not in self._faces:
            by_text = defaultdict(list)
            for entry in self.with_key[key]:
                by_text[fold(self.texts[entry])].append(entry)
            texts = sorted(list(by_text)[:_MOST_FACES], key=len, reverse=True)
            self._faces[key] = [Face(text, *core_of(text), by_text[text]) for text in texts]
        return self._faces[key]

    def followers(self, key: str) -> dict[str, list[int]]:
        """The entries that stand just after one with this key, by their own keys."""
        if key not in self._followers:
            found = self._followers[key] = {}
            done = 0
            for entry in self.with_key[key]:
                end = min(entry + NEAR + 1, len(self.keys))
                for follower in range(max(entry + 1, done), end):
                    found.setdefault(self.keys[follower], []).append(follower)
                done = end
        return self._followers[key]


def core_of(folded: str) -> tuple[int, str]:
    found = _CORE.search(folded)
    return (found.start(), found[0]) if found else (0, "")


class LongKeys:
    """Each long key is cut into pieces, the last of which ends where the key ends."""

    def __init__(self, entries: Entries) -> None:
        self.keys = sorted((k for k in entries.with_key if len(k) >= LONG), key=len, reverse=True)
        sizes = np.array([len(key) for key in self.keys], dtype=np.intp)
        self.piece_counts = -(-sizes // PIECE)
        self.first_piece = np.concatenate([[0], np.cumsum(self.piece_counts)])
        owner = np.repeat(np.arange(len(sizes)), self.piece_counts)
        steps = np.arange(len(owner)) - self.first_piece[owner]
        origins = np.array([entries.starts[entries.with_key[k][0]] for k in self.keys], np.intp)
        places = origins[owner] + np.minimum(steps * PIECE, sizes[owner] - PIECE)
        hashes = np.zeros(len(places), np.uint64)
        for start, portion in piece_hashes(entries.letters):
            inside = (start <= places) & (places < start + len(portion))
            hashes[inside] = portion[places[inside] - start]
        order = hashes.argsort()  # Looking them up in order is far kinder to the processor's cache.
        self.sorted_hashes, self.piece_ranks = hashes[order], order.argsort().astype(np.int32)
