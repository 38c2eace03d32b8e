"""Which units a text holds, and how much of each."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from sixway.content.alignment.claims import Claim, Ledger
from sixway.content.alignment.index import Formula, UnitIndex
from sixway.content.alignment.letters import Letters
from sixway.content.alignment.long_units import LongUnits
from sixway.content.alignment.partial_units import claim_in_part
from sixway.content.alignment.short_units import claim_doubtful, claim_short
from sixway.content.alignment.symbols import claim_symbols
from sixway.content.alignment.twins import assign
from sixway.vocabulary import MOST, NONE, PART, WHOLE


@dataclass(frozen=True)
class Alignment:
    index: UnitIndex
    letters: Letters
    claims: list[Claim]
    """A unit with parts or formulas can have several."""
    repeats: list[Claim]

    @cached_property
    def kept_letters(self) -> dict[int, int]:
        """For each unit that is in the text at all, how many of its letters are."""
        index = self.index
        if not index.entries.pieces:
            return {claim.unit: claim.size for claim in self.claims if claim.unit is not None}
        kept, formulas = Counter[int](), dict[Formula, int]()
        for claim in self.claims:
            assert claim.entry is not None
            if formula := index.formulas.get(claim.entry):  # Its fullest copy stands for it.
                size = len(index.entries.keys[formula.entry]) * claim.size // len(claim.key or "-")
                formulas[formula] = max(size, formulas.get(formula, 0))
            else:
                kept[index.owners[claim.entry]] += claim.size
        for formula, size in formulas.items():
            kept[formula.unit] += size
        return {unit: min(size, len(index.keys[unit])) for unit, size in kept.items()}

    @property
    def amounts(self) -> str:
        """One of NONE, PART, MOST and WHOLE for each unit."""
        keys = self.index.keys
        codes = [NONE] * len(keys)
        for unit, kept in self.kept_letters.items():
            size = len(keys[unit])
            codes[unit] = WHOLE if kept >= size else MOST if 2 * kept >= size else PART
        return "".join(codes)

    @cached_property
    def repeated_letters(self) -> int:
        return sum(claim.size for claim in self.repeats)

    @cached_property
    def stray_letters(self) -> int:
        """How much of the text is on no unit."""
        return len(self.letters.text) - sum(c.size for c in self.claims) - self.repeated_letters

    @property
    def size(self) -> int:
        """The text's letters, with each formula counted once, as its unit has it."""
        return sum(self.kept_letters.values()) + self.repeated_letters + self.stray_letters

    def kept_text(self, claim: Claim) -> str:
        return " ".join(self.letters.passage(start, end) for start, end in claim.spans)

    def stray_passages(self) -> list[str]:
        """The text that is on no unit, in lower case."""
        spans = sorted(span for claim in self.claims + self.repeats for span in claim.spans)
        starts = [0, *(end for _, end in spans)]
        ends = [*(start for start, _ in spans), len(self.letters.text)]
        return [self.letters.passage(a, b) for a, b in zip(starts, ends, strict=True) if a < b]


def align(index: UnitIndex, text: str) -> Alignment:
    entries, ledger = index.entries, Ledger(index.entries, text)
    if ledger.letters.text == entries.letters and not entries.pieces:
        claims = [
            Claim(entries.keys[n], [(a, b)], None, ledger.is_line_of(n, a), n)
            for n, (a, b) in enumerate(pairwise(entries.starts))
            if a < b
        ]
        repeats = list[Claim]()
    else:
        claims, repeats = _claims(ledger)
    if entries.symbols:
        claims += claim_symbols(ledger, claims)
    for claim in claims:
        claim.unit = index.owners[claim.entry or 0]
    return Alignment(index, ledger.letters, claims, repeats)


def _claims(ledger: Ledger) -> tuple[list[Claim], list[Claim]]:
    """Those that have an entry, in the text's order, and the repeats."""
    long = LongUnits(ledger, ledger.claim_lines())
    wanting = long.claim_whole()
    spans = claim_short(ledger)
    claim_in_part(long, wanting)
    del long
    doubtful = claim_doubtful(ledger, spans)
    sure = [ledger.claims[start] for start in sorted(ledger.claims)]
    assign(ledger.entries, sure, doubtful)
    placed = [claim for claim in sure + doubtful if claim.entry is not None]
    if doubtful:
        placed.sort(key=lambda claim: claim.spans[0])
    return placed, [claim for claim in sure if claim.entry is None]
