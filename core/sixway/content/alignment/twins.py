"""Give each claim its entry. Of equal entries, those are chosen that best keep the page's order."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from math import log2

from sixway.content.alignment.claims import Claim
from sixway.content.alignment.entries import Entries

_FEW = 6
# Order counts for most, then being written alike, and only then forming the fewest runs.
_BACKWARD, _UNLIKE = 3e7, 2e7
_BESIDE = 6
"""How many entries from its neighbour in the text a doubtful claim's entry may be."""

_Trail = tuple[int, "_Trail"] | None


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
