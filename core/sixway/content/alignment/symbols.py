"""Cells that hold only a symbol have no letters, so they are looked for between the others."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from sixway.content.alignment.claims import Claim, Ledger
from sixway.content.alignment.entries import core_of
from sixway.content.alignment.letters import fold

_BULLETS = frozenset("-*•#>")
_is_table_rule = re.compile(r"[\s|:]*---[-\s|:]*").fullmatch


def claim_symbols(ledger: Ledger, placed: list[Claim]) -> list[Claim]:
    """`placed` are the claims that have an entry, in the text's order."""
    entries = ledger.entries
    longest_first = sorted(entries.symbols, key=len, reverse=True)
    symbols_in = re.compile("|".join(map(re.escape, longest_first))).finditer
    spare = {text: list(found) for text, found in entries.symbols.items()}
    taken, moved = [], []
    for before, after in pairwise([None, *placed, None]):
        last = -1 if before is None or before.entry is None else before.entry
        limit = len(entries.keys) if after is None or after.entry is None else after.entry
        for line, whole in _lines_between(ledger, before, after):
            alone = whole and line in spare
            if not alone and _is_table_rule(line):
                continue
            for text in [line] if alone else [found[0] for found in symbols_in(line)]:
                twins = spare[text]
                place = bisect_right(twins, last)
                entry = twins[place] if place < len(twins) else None
                bullet = not alone and text in _BULLETS and line.startswith(text)
                if entry is not None and (entry == last + 1 or (entry < limit and not bullet)):
                    taken.append(last := twins.pop(place))
                elif alone or f"| {text} |" in line:
                    moved.append((text, last))
    for text, last in moved:
        if twins := spare[text]:
            taken.append(twins.pop(min(bisect_right(twins, last), len(twins) - 1)))
    return [Claim("", [], entry=entry) for entry in taken]


def _lines_between(
    ledger: Ledger, before: Claim | None, after: Claim | None
) -> Iterator[tuple[str, bool]]:
    """What has no letters beside two claims, less their own signs, and if it is a whole line."""
    letters = ledger.letters
    start = before.spans[-1][1] if before else 0
    end = after.spans[0][0] if after else len(letters.text)
    starts = letters.line_starts
    amid = starts[bisect_right(starts, start) : bisect_left(starts, end)]
    for position in sorted({start, *amid, end}):
        between = letters.before(position)
        if between in ("", " ", "\n"):
            continue
        if before and position == start:
            between = between.removeprefix(_signs(ledger, before)[1])
        if after and position == end:
            between = between.removesuffix(_signs(ledger, after)[0])
        lines = between.split("\n")
        for number, line in enumerate(lines):
            opens = number > 0 or position == 0
            closes = number < len(lines) - 1 or position == len(letters.text)
            if (line := " ".join(line.split())) and (
                (opens and closes) or position in (start, end)
            ):
                yield line, opens and closes


def _signs(ledger: Ledger, claim: Claim) -> tuple[str, str]:
    """What its entry has before its first letter, and after its last."""
    text = fold(ledger.entries.texts[claim.entry or 0])
    lead, core = core_of(text)
    return text[:lead], text[lead + len(core) :]
