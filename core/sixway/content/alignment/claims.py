"""The targets of a page, the ledger of claims on a text, and the assignment of one to the other.

`Ledger` records which letters of a text are taken, while the steps of an alignment add claims.

A claim names only a key, and a page can have that key many times. `assign` chooses among twins:

1. Anchors. A claim whose key has one target wishes for that one.
2. Paths. Each run of claims between two anchors wishes for the cheapest path through their twins,
   found by a beam search. Going backwards on the page costs most, then a twin that is written
   otherwise than the text has it, and then skipping ahead. A heading beats a twin in a menu.
3. Conflicts. The first claim to wish for a target gets it. A later one gets the nearest spare twin,
   and is a repeat if there is none.
4. Doubtful claims get a target only if one is free just beside that of their neighbour in the text.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import inf, log2
from typing import NamedTuple

import numpy as np

from sixway.content.text import PIECE, Letters, fold, keys_of, piece_hashes

LONG = 20
"""From this many letters, finding a target's text anywhere in an output shows that it was kept."""
NEAR = 3
"""Targets at most this far apart are neighbours, whose texts an extractor may run together."""

_MOST_FACES = 12
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?", re.S)
_list_number = re.compile(r"\s*(?:[-*•]\s+)?(\d{1,3})[.)]\s").match
_cells = re.compile(r"[|\t]").split

_BEAM = 6
"""How many paths are followed at once. Up to this many twins are all tried."""
# Order counts for most, then being written alike, and only then forming the fewest runs.
_BACKWARD, _UNLIKE = 3e7, 2e7
_HEADING = 1.5
"""What a heading is worth beside a twin in a menu, which is a little more than one skip."""
_BESIDE = 6
"""How many targets from its neighbour in the text a doubtful claim's target may be."""

Span = tuple[int, int]
"""A start and an end, counted in letters."""
_Trail = tuple[int, "_Trail"] | None
"""A path's targets as a linked list, the last first."""


class Face(NamedTuple):
    """One way in which a key is written, as 2.2% and -2.2% are for the key 22."""

    text: str
    """The folded text, signs and all."""
    lead: int
    """How many characters precede its first letter."""
    core: str
    """The text from its first letter to its last."""
    targets: list[int]


class Targets:
    """The texts that are looked for, in the page's order. Each is known by its place."""

    def __init__(self, texts: Sequence[str], pieces: Collection[int] = ()) -> None:
        """`texts` hold no line breaks. `pieces` are the places of those that are no whole unit."""
        self.texts, self.pieces = texts, pieces
        self.headings: Collection[int] = ()
        """The targets that are titles or headings, and so are likelier to be kept than a twin."""
        self.keys = keys_of(texts)
        self.letters = "".join(self.keys)
        self.starts = [0, *accumulate(map(len, self.keys))]
        """Where each key starts in `letters`, and where the last one ends."""
        with_key, with_text = defaultdict(list), defaultdict(list)
        for target, key in enumerate(self.keys):
            with_key[key].append(target)
            if target not in pieces:
                with_text[texts[target]].append(target)
        self.with_key: dict[str, list[int]] = dict(with_key)
        self.with_text: dict[str, list[int]] = dict(with_text)
        """The targets that are whole units, by their texts."""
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
        """The long keys, prepared for looking up by their pieces."""
        return LongKeys(self)

    @cached_property
    def symbols(self) -> dict[str, list[int]]:
        """The units that have no letters, by their folded text."""
        found = defaultdict(list)
        for target in self.with_key.get("", ()):
            if target not in self.pieces and (text := fold(self.texts[target]).strip()):
                found[text].append(target)
        return dict(found)

    def faces(self, key: str) -> list[Face]:
        """Return the ways in which the page writes this key, the longest first."""
        if key not in self._faces:
            by_text = defaultdict(list)
            for target in self.with_key[key]:
                by_text[fold(self.texts[target])].append(target)
            texts = sorted(list(by_text)[:_MOST_FACES], key=len, reverse=True)
            self._faces[key] = [Face(text, *core_of(text), by_text[text]) for text in texts]
        return self._faces[key]

    def followers(self, key: str) -> dict[str, list[int]]:
        """Return the targets that stand just after one with this key, by their own keys."""
        if key not in self._followers:
            found: dict[str, list[int]] = {}
            done = 0
            for target in self.with_key[key]:
                end = min(target + NEAR + 1, len(self.keys))
                for follower in range(max(target + 1, done), end):
                    found.setdefault(self.keys[follower], []).append(follower)
                done = end
            self._followers[key] = found
        return self._followers[key]


class LongKeys:
    """The long keys, the longest first, with the hashes of their pieces.

    Each key is cut into pieces of PIECE letters, the last of which ends where the key ends.
    """

    def __init__(self, targets: Targets) -> None:
        self.keys = sorted((k for k in targets.with_key if len(k) >= LONG), key=len, reverse=True)
        sizes = np.array([len(key) for key in self.keys], dtype=np.intp)
        self.piece_counts = (sizes + PIECE - 1) // PIECE
        self.first_piece = np.concatenate([[0], np.cumsum(self.piece_counts)])
        owner = np.repeat(np.arange(len(sizes)), self.piece_counts)
        steps = np.arange(len(owner)) - self.first_piece[owner]
        origins = np.array([targets.starts[targets.with_key[k][0]] for k in self.keys], np.intp)
        places = origins[owner] + np.minimum(steps * PIECE, sizes[owner] - PIECE)
        hashes = np.zeros(len(places), np.uint64)
        for start, portion in piece_hashes(targets.letters):
            inside = (start <= places) & (places < start + len(portion))
            hashes[inside] = portion[places[inside] - start]
        order = hashes.argsort()  # Looking them up in order is far kinder to the processor's cache.
        self.sorted_hashes = hashes[order]
        self.piece_ranks = order.argsort().astype(np.int32)
        """For each piece, its place in `sorted_hashes`."""


@dataclass(slots=True)
class Claim:
    """Spans of the text that belong to some target with this key."""

    key: str
    spans: list[Span]
    alike: list[int] | None = None
    """The targets that are written just as the text has it, signs and all."""
    exact: bool = False
    """Whether it fills a line or a cell, with just that text."""
    entry: int | None = None
    """The target that it was given. A repeat has none."""
    unit: int | None = None

    @property
    def size(self) -> int:
        """How many letters it covers."""
        spans = self.spans
        return spans[0][1] - spans[0][0] if len(spans) == 1 else sum(b - a for a, b in spans)


class Ledger:
    """One text, and which of its letters are claimed so far."""

    def __init__(self, targets: Targets, text: str) -> None:
        self.targets = targets
        self.letters = Letters(text)
        size, starts = len(self.letters.text), self.letters.line_starts
        self.taken = bytearray(size)
        """1 for each letter that is claimed."""
        self.firm = bytearray(size)
        """1 for each letter of a firm claim. Others give way to a longer unit around them."""
        self.claims: dict[int, Claim] = {}
        """The claims, by their first letters."""
        self.loose_ends: dict[int, int] = {}
        """The start of each claim that is not firm, by its end."""
        self.edges = {*starts, size}
        """Where lines start and end, with or without their list numbers."""
        self.list_numbers: dict[int, int] = {}
        """The end of each number that opens a list item, by its start."""
        self.lines: dict[int, tuple[int, list[int]]] = {}
        """By their starts, lines and cells that are a unit's very text: the end, and the units."""
        self.exact = bytearray(size)
        """1 for each letter that is in one of `lines`."""
        for line, start, end in zip(text.split("\n"), starts, [*starts[1:], size], strict=True):
            if start == end or self._note_exact(line, start):
                continue
            number = _list_number(line)
            if number and start + len(number[1]) < end:
                self.list_numbers[start] = start + len(number[1])
                self.edges.add(start + len(number[1]))
            elif "|" in line or "\t" in line.strip():
                for cell in _cells(line):
                    start += self._note_exact(cell, start) or sum(map(str.isalnum, fold(cell)))

    def _note_exact(self, text: str, start: int) -> int:
        """Record a line or a cell if it is a unit's very text, and return its size, or else 0.

        A permalink's mark may follow it.
        """
        with_text = self.targets.with_text
        alike = with_text.get(text) or with_text.get(" ".join(text.split()))
        if not alike and text.endswith(("¶", "#")) and text[-1] in self.targets.symbols:
            alike = with_text.get(" ".join(text[:-1].split()))
        if not alike:
            return 0
        if size := len(self.targets.keys[alike[0]]):
            self.lines[start] = start + size, alike
            self.exact[start : start + size] = b"\1" * size
        return size

    def claim_lines(self) -> list[Span]:
        """Claim the lines that are units' very texts amid others that are, and return the rest.

        That is most of most outputs. Beside other text, such a line may be part of a longer unit.
        """
        lines, size, keys = self.lines, len(self.taken), self.targets.keys
        rest = []
        done = last_end = 0
        for start, (end, alike) in lines.items():
            if start == last_end and (end == size or end in lines):
                self.claims[start] = Claim(keys[alike[0]], [(start, end)], alike, True)
                self.loose_ends[end] = start
                if done < start:
                    rest.append((done, start))
                done = end
            last_end = end
        if done < size:
            rest.append((done, size))
        self.taken[:] = b"\1" * size
        for start, end in rest:
            self.taken[start:end] = bytes(end - start)
        return rest

    def explained(self, start: int, end: int) -> bool:
        """Return whether these letters lie wholly in lines that are other units' very texts."""
        return self.exact.find(0, start, end) < 0 and self.lines.get(start, (0,))[0] != end

    def is_line_of(self, target: int, start: int) -> bool:
        """Return whether the line or cell that starts here is this target's very text."""
        line, texts = self.lines.get(start), self.targets.texts
        return line is not None and texts[line[1][0]] == texts[target]

    def is_free(self, start: int, end: int) -> bool:
        """Return whether none of these letters is claimed."""
        return self.taken.find(1, start, end) < 0

    def add(self, claim: Claim, firm: bool) -> None:
        """Record a claim, and take its letters."""
        self.claims[claim.spans[0][0]] = claim
        for start, end in claim.spans:
            ones = b"\1" * (end - start)
            self.taken[start:end] = ones
            if firm:
                self.firm[start:end] = ones
            else:
                self.loose_ends[end] = start

    def face_at(self, key: str, start: int) -> Face | None:
        """Return the fullest way of writing this key that the text has here, if it has any."""
        folded, at = self.letters.folded, self.letters.offsets[start]
        for face in self.targets.faces(key):
            if face.lead <= at and folded.startswith(face.text, at - face.lead):
                return face
        return None

    def whole(self, start: int, end: int) -> Claim:
        """Return a claim on these letters, which must be a whole key. It is not yet recorded."""
        line = self.lines.get(start)
        if line and line[0] == end:
            return Claim(self.targets.keys[line[1][0]], [(start, end)], line[1], True)
        key = self.letters.text[start:end]
        twins = self.targets.with_key[key]
        face = self.face_at(key, start) if len(twins) > 1 else None
        return Claim(self.targets.keys[twins[0]], [(start, end)], face.targets if face else None)


def assign(targets: Targets, claims: list[Claim], doubtful: list[Claim]) -> None:
    """Give each claim a target with its key, choosing among twins by the page's order.

    `claims` are in the text's order. One for which no target is left is a repeat, and gets none.
    """
    used = _grant(targets, claims, _wishes(targets, claims))
    if doubtful:
        everything = sorted([*claims, *doubtful], key=lambda claim: claim.spans[0])
        unsure = set(map(id, doubtful))
        _place_beside(targets, everything, unsure, used, 1)
        _place_beside(targets, reversed(everything), unsure, used, -1)


def core_of(folded: str) -> tuple[int, str]:
    """Return where a text's first letter is, and the text from there to its last letter."""
    found = _CORE.search(folded)
    return (found.start(), found[0]) if found else (0, "")


def _wishes(targets: Targets, claims: list[Claim]) -> list[int]:
    """Return the target that best suits each claim. Several may wish for the same one."""
    wishes: list[int] = []
    anchor = None
    run = []
    for claim in claims:
        twins = targets.with_key[claim.key]
        if len(twins) > 1:
            run.append(claim)
            continue
        if run:
            wishes += _cheapest_path(targets, run, anchor, twins[0])
            run = []
        anchor = twins[0]
        wishes.append(anchor)
    return wishes + _cheapest_path(targets, run, anchor, None)


def _grant(targets: Targets, claims: list[Claim], wishes: list[int]) -> set[int]:
    """Give each claim its wish or else the nearest spare twin, and return the targets used."""
    used: set[int] = set()
    late = []
    for claim, wish in zip(claims, wishes, strict=True):
        if wish in used:
            late.append((claim, wish))
        else:
            claim.entry = wish
            used.add(wish)
    spare: dict[int, list[int]] = {}
    for claim, wish in late:
        for twins in filter(None, (claim.alike, targets.with_key[claim.key])):
            if id(twins) not in spare:
                spare[id(twins)] = [twin for twin in twins if twin not in used]
            claim.entry = _take_nearest(spare[id(twins)], wish, used)
            if claim.entry is not None:
                break
    return used


def _cheapest_path(
    targets: Targets, run: list[Claim], before: int | None, after: int | None
) -> list[int]:
    """Return a target for each claim of a run, given the anchors before and after it."""
    if before is not None and after == before + len(run) + 1:
        between = list(range(before + 1, after))
        pairs = zip(run, between, strict=True)
        if all(targets.keys[at] == claim.key and _is_alike(claim, at) for claim, at in pairs):
            return between
    paths: dict[int | None, tuple[float, _Trail]] = {before: (0.0, None)}
    for claim in run:
        extended: dict[int, tuple[float, _Trail]] = {}
        for target in _likely_twins(claim, targets.with_key[claim.key], paths, after):
            cost, last = inf, None
            for end, (so_far, _) in paths.items():
                if (total := so_far + _step_cost(end, target)) < cost:
                    cost, last = total, end
            if not _is_alike(claim, target):
                cost += _UNLIKE
            if target in targets.headings:
                cost -= _HEADING
            extended[target] = cost, (target, paths[last][1])
        ranked = sorted(extended, key=lambda target: (extended[target][0], target))
        # The earliest that is in order leaves the most room for those to come.
        earliest = min(ranked, key=lambda target: (round(extended[target][0] / 1e7), target))
        paths = {target: extended[target] for target in (*ranked[: _BEAM - 1], earliest)}
    _, trail = paths[min(paths, key=lambda last: paths[last][0] + _step_cost(last, after))]
    found = []
    while trail:
        target, trail = trail
        found.append(target)
    return found[::-1]


def _likely_twins(
    claim: Claim, twins: list[int], lasts: Iterable[int | None], after: int | None
) -> Iterable[int]:
    """Return the twins that are worth trying for a claim.

    Of many, those are the next after each path's last target, and the last before the next anchor.
    """
    if len(twins) <= _BEAM:
        return twins
    found = set()
    for some in filter(None, (claim.alike, twins)):
        places = [bisect_right(some, -1 if last is None else last) for last in lasts]
        places.append(len(some) if after is None else bisect_left(some, after) - 1)
        found |= {some[max(0, min(place, len(some) - 1))] for place in places}
    return sorted(found)


def _is_alike(claim: Claim, target: int) -> bool:
    """Return whether the target is written as the text has it, or no twin is known to be."""
    if not claim.alike:
        return True
    place = bisect_left(claim.alike, target)
    return place < len(claim.alike) and claim.alike[place] == target


def _step_cost(last: int | None, target: int | None) -> float:
    """Return what it costs for this target to follow the last one in the text."""
    if last is None or target is None or target == last + 1:
        return 0
    if target <= last:
        return _BACKWARD + log2(1 + last - target) / 4
    return 1 + log2(target - last) / 4


def _take_nearest(spare: list[int], target: int, used: set[int]) -> int | None:
    """Take from `spare` the unused twin that is nearest to the target, and mark it as used."""
    while spare:
        place = bisect_left(spare, target)
        if place == len(spare) or (place and target - spare[place - 1] < spare[place] - target):
            place -= 1
        found = spare.pop(place)
        if found not in used:
            used.add(found)
            return found
    return None


def _place_beside(
    targets: Targets, claims: Iterable[Claim], unsure: set[int], used: set[int], step: int
) -> None:
    """Give each unsure claim a free target near that of the claim before it, if there is one.

    `step` is 1 for claims in the text's order, and -1 for the reverse.
    """
    last = None
    for claim in claims:
        if claim.entry is None and last is not None and id(claim) in unsure:
            for target in range(last + step, last + step * (_BESIDE + 1), step):
                is_free = 0 <= target < len(targets.keys) and target not in used
                if is_free and targets.keys[target] == claim.key:
                    claim.entry = target
                    used.add(target)
                    break
        if claim.entry is not None:
            last = claim.entry
