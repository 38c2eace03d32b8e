"""Long entries that are not in a text whole claim the runs of it that read like them."""

from bisect import bisect_left
from os.path import commonprefix
from typing import NamedTuple

from sixway.content.alignment.claims import Claim, Ledger, Span
from sixway.content.alignment.entries import LONG
from sixway.content.alignment.letters import PIECE
from sixway.content.alignment.long_units import LongUnits

# Of a piece that occurs more often than this, only the places after the last run are tried.
_COMMON, _NEXT_FEW = 24, 4
# Shorter runs than this, or than this share of the unit, are shared phrases and not a kept part.
_CONVINCING_LETTERS, _CONVINCING_SHARE = 40, 0.4
# How far from its other parts the rest of a unit is looked for, past an insertion.
_INSERTION = 200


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
