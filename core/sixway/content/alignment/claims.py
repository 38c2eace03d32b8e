"""The stretches of text that are looked for, in the page's order.

Most units are one entry. A block with parts or formulas also has an entry for each of its pieces,
and for each copy of a formula, since an extractor may return any selection of them.

One text, and which of its letters are spoken for.

Give each claim its entry. Of equal entries, those are chosen that best keep the page's order.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import log2
from typing import NamedTuple

import numpy as np

from sixway.content.text import PIECE, Letters, fold, keys_of, piece_hashes

LONG = 20
"""From this many letters, finding an entry's text anywhere in an output shows that it was kept."""
NEAR = 3
"""Entries at most this far apart are neighbours, whose texts an extractor may run together."""

_MOST_FACES = 12
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?", re.S)

Span = tuple[int, int]

_list_number = re.compile(r"\s*(?:[-*•]\s+)?(\d{1,3})[.)]\s").match
_cells = re.compile(r"[|\t]").split


_FEW = 6
# Order counts for most, then being written alike, and only then forming the fewest runs.
_BACKWARD, _UNLIKE = 3e7, 2e7
_BESIDE = 6
"""How many entries from its neighbour in the text a doubtful claim's entry may be."""

_Trail = tuple[int, "_Trail"] | None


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


@dataclass(slots=True)
class Claim:
    """Spans of the text that belong to some entry with this key."""

    key: str
    spans: list[Span]
    alike: list[int] | None = None
    """The entries that are written just as the text has it, signs and all."""
    exact: bool = False
    """Whether it fills a line or a cell, with just that text."""
    entry: int | None = None
    unit: int | None = None

    @property
    def size(self) -> int:
        spans = self.spans
        return spans[0][1] - spans[0][0] if len(spans) == 1 else sum(b - a for a, b in spans)


class Ledger:
    def __init__(self, entries: Entries, text: str) -> None:
        self.entries, self.letters = entries, Letters(text)
        size, starts = len(self.letters.text), self.letters.line_starts
        self.taken, self.firm = bytearray(size), bytearray(size)
        """A claim that is not firm gives way to a longer unit that has its text inside it."""
        self.claims: dict[int, Claim] = {}
        self.loose_ends: dict[int, int] = {}
        """Claims by their first letter; and of those that are not firm, the start by the end."""
        self.edges = {*starts, size}
        self.list_numbers: dict[int, int] = {}
        self.lines: dict[int, tuple[int, list[int]]] = {}
        """By their starts, lines and cells that are a unit's very text: the end, and the units."""
        self.exact = bytearray(size)
        for line, start, end in zip(text.split("\n"), starts, [*starts[1:], size], strict=True):
            if start == end or self._note_exact(line, start):
                continue
            if (number := _list_number(line)) and start + len(number[1]) < end:
                self.list_numbers[start] = start + len(number[1])
                self.edges.add(start + len(number[1]))
            elif "|" in line or "\t" in line.strip():
                for cell in _cells(line):
                    start += self._note_exact(cell, start) or sum(map(str.isalnum, fold(cell)))

    def _note_exact(self, text: str, start: int) -> int:
        """How many letters it has, if it is a unit's very text."""
        with_text = self.entries.with_text
        if not (alike := with_text.get(text) or with_text.get(" ".join(text.split()))):
            return 0
        if size := len(self.entries.keys[alike[0]]):
            self.lines[start] = start + size, alike
            self.exact[start : start + size] = b"\1" * size
        return size

    def claim_lines(self) -> list[Span]:
        """Claim the lines that are units' very texts, amid others that are. Returns the rest.

        That is most of most outputs. Beside other text, such a line may be part of a longer unit.
        """
        lines, size, keys = self.lines, len(self.taken), self.entries.keys
        rest, done, last_end = [], 0, 0
        for start, (end, alike) in lines.items():
            if start == last_end and (end == size or end in lines):
                self.claims[start] = Claim(keys[alike[0]], [(start, end)], alike, True)
                self.loose_ends[end] = start
                if done < start:
                    rest.append((done, start))
                done = end
            last_end = end
        rest += [(done, size)] * (done < size)
        self.taken[:] = b"\1" * size
        for start, end in rest:
            self.taken[start:end] = bytes(end - start)
        return rest

    def explained(self, start: int, end: int) -> bool:
        """Whether these letters lie wholly in lines that are other units' very texts."""
        return self.exact.find(0, start, end) < 0 and self.lines.get(start, (0,))[0] != end

    def is_line_of(self, entry: int, start: int) -> bool:
        line, texts = self.lines.get(start), self.entries.texts
        return line is not None and texts[line[1][0]] == texts[entry]

    def is_free(self, start: int, end: int) -> bool:
        return self.taken.find(1, start, end) < 0

    def add(self, claim: Claim, firm: bool) -> None:
        self.claims[claim.spans[0][0]] = claim
        for start, end in claim.spans:
            self.taken[start:end] = ones = b"\1" * (end - start)
            if firm:
                self.firm[start:end] = ones
            else:
                self.loose_ends[end] = start

    def face_at(self, key: str, start: int) -> Face | None:
        """The fullest way of writing this key that the text has here."""
        folded, at = self.letters.folded, self.letters.offsets[start]
        for face in self.entries.faces(key):
            if face.lead <= at and folded.startswith(face.text, at - face.lead):
                return face
        return None

    def whole(self, start: int, end: int) -> Claim:
        """A claim on all the letters of some entry."""
        if (line := self.lines.get(start)) and line[0] == end:
            return Claim(self.entries.keys[line[1][0]], [(start, end)], line[1], True)
        key = self.letters.text[start:end]
        twins = self.entries.with_key[key]
        face = self.face_at(key, start) if len(twins) > 1 else None
        return Claim(self.entries.keys[twins[0]], [(start, end)], face.entries if face else None)


def assign(entries: Entries, claims: list[Claim], doubtful: list[Claim]) -> None:
    """`claims` are in the text's order. One that finds no entry left is a repeat."""
    wished: list[int] = []
    before, run = None, []
    for claim in claims:
        twins = entries.with_key[claim.key]
        if len(twins) > 1:
            run.append(claim)
            continue
        if run:
            wished += _path(entries, run, before, twins[0])
        before, run = twins[0], []
        wished.append(before)
    wished += _path(entries, run, before, None)

    used, late = set[int](), []
    for claim, entry in zip(claims, wished, strict=True):
        if entry in used:
            late.append((claim, entry))
        else:
            claim.entry = entry
            used.add(entry)
    spare: dict[int, list[int]] = {}
    for claim, entry in late:
        for twins in filter(None, (claim.alike, entries.with_key[claim.key])):
            if id(twins) not in spare:
                spare[id(twins)] = [twin for twin in twins if twin not in used]
            if (nearest := _take_nearest(spare[id(twins)], entry, used)) is not None:
                claim.entry = nearest
                break
    if doubtful:
        everything = sorted([*claims, *doubtful], key=lambda claim: claim.spans[0])
        unsure = set(map(id, doubtful))
        _place_beside(entries, everything, unsure, used, 1)
        _place_beside(entries, reversed(everything), unsure, used, -1)


def _path(entries: Entries, run: list[Claim], before: int | None, after: int | None) -> list[int]:
    """The cheapest entries for claims between two that are beyond doubt."""
    if before is not None and after == before + len(run) + 1:
        between = list(range(before + 1, after))
        pairs = zip(run, between, strict=True)
        if all(entries.keys[at] == claim.key and _is_alike(claim, at) for claim, at in pairs):
            return between
    paths: dict[int | None, tuple[float, _Trail]] = {before: (0.0, None)}
    for claim in run:
        extended: dict[int, tuple[float, _Trail]] = {}
        for entry in _likely(claim, entries.with_key[claim.key], paths, after):
            cost, last = min(
                ((so_far + _step(last, entry), last) for last, (so_far, _) in paths.items()),
                key=lambda option: option[0],
            )
            cost += 0 if _is_alike(claim, entry) else _UNLIKE
            extended[entry] = cost, (entry, paths[last][1])
        ranked = sorted(extended, key=lambda entry: (extended[entry][0], entry))
        # The earliest that is in order leaves the most room for those to come.
        earliest = min(ranked, key=lambda entry: (extended[entry][0] // 1e7, entry))
        paths = {entry: extended[entry] for entry in (*ranked[: _FEW - 1], earliest)}
    _, trail = paths[min(paths, key=lambda last: paths[last][0] + _step(last, after))]
    found = []
    while trail:
        entry, trail = trail
        found.append(entry)
    return found[::-1]


def _likely(
    claim: Claim, twins: list[int], lasts: Iterable[int | None], after: int | None
) -> Iterable[int]:
    """Of many equal entries: the next after each path's last, and the last before what follows."""
    if len(twins) <= _FEW:
        return twins
    found = set()
    for some in filter(None, (claim.alike, twins)):
        places = [bisect_right(some, -1 if last is None else last) for last in lasts]
        places.append(len(some) if after is None else bisect_left(some, after) - 1)
        found |= {some[max(0, min(place, len(some) - 1))] for place in places}
    return sorted(found)


def _is_alike(claim: Claim, entry: int) -> bool:
    if not claim.alike:
        return True
    place = bisect_left(claim.alike, entry)
    return place < len(claim.alike) and claim.alike[place] == entry


def _step(last: int | None, entry: int | None) -> float:
    if last is None or entry is None or entry == last + 1:
        return 0
    if entry <= last:
        return _BACKWARD + log2(1 + last - entry) / 4
    return 1 + log2(entry - last) / 4


def _take_nearest(spare: list[int], entry: int, used: set[int]) -> int | None:
    while spare:
        place = bisect_left(spare, entry)
        if place == len(spare) or (place and entry - spare[place - 1] < spare[place] - entry):
            place -= 1
        if (found := spare.pop(place)) not in used:
            used.add(found)
            return found
    return None


def _place_beside(
    entries: Entries, claims: Iterable[Claim], unsure: set[int], used: set[int], step: int
) -> None:
    last = None
    for claim in claims:
        if claim.entry is None and last is not None and id(claim) in unsure:
            for entry in range(last + step, last + step * (_BESIDE + 1), step):
                is_free = 0 <= entry < len(entries.keys) and entry not in used
                if is_free and entries.keys[entry] == claim.key:
                    claim.entry = entry
                    used.add(entry)
                    break
        last = last if claim.entry is None else claim.entry
