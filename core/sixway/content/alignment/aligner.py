"""Index a page's units, align a text with them, and read off how much of each it holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from sixway.content.alignment.claims import Claim, Ledger, Targets, assign
from sixway.content.alignment.long_units import LongUnits, claim_in_part
from sixway.content.alignment.short_units import claim_doubtful, claim_short, claim_symbols
from sixway.content.blocks import Worded
from sixway.content.text import Letters
from sixway.vocabulary import KIND_CODES, MOST, NONE, PART, WHOLE

_HEADINGS = (KIND_CODES["title"], KIND_CODES["heading"])


class FormulaUnit(NamedTuple):
    """One formula of a unit, whichever copy of it is meant."""

    unit: int
    entry: int
    """The target for the copy that the unit's own text has."""


class UnitIndex:
    """A page's units, prepared once for aligning any number of texts."""

    def __init__(self, texts: Sequence[str], kinds: str = "") -> None:
        """`texts` hold no line breaks, as the cutter makes them. `kinds` help choose twins."""
        self.texts = texts
        self.owners: Sequence[int] = range(len(texts))
        """The unit of each target."""
        self.formulas: dict[int, FormulaUnit] = {}
        """The formula of each target that is a copy of one."""
        if any(isinstance(text, Worded) and text.pieces for text in texts):
            self.entries = self._targets_with_pieces()
        else:
            self.entries = Targets(texts)
        if kinds:
            owners = enumerate(self.owners)
            self.entries.headings = {at for at, unit in owners if kinds[unit] in _HEADINGS}

    @cached_property
    def keys(self) -> list[str]:
        """Each unit's letters."""
        if isinstance(self.owners, range):
            return self.entries.keys
        pairs = enumerate(zip(self.owners, self.entries.keys, strict=True))
        by_unit = {unit: key for target, (unit, key) in pairs if target not in self.entries.pieces}
        return [by_unit[unit] for unit in range(len(self.texts))]

    def _targets_with_pieces(self) -> Targets:
        """Return the targets in the markup's order, and fill in `owners` and `formulas`."""
        texts: list[str] = []
        owners: list[int] = []
        pieces: set[int] = set()
        placed: set[int] = set()
        for unit, text in enumerate(self.texts):
            if not (isinstance(text, Worded) and text.pieces):
                if unit not in placed:
                    texts.append(text)
                    owners.append(unit)
                continue
            # A unit that comes in several pieces is also looked for as a whole.
            counts = Counter(piece.unit for piece in text.pieces)
            for step, count in counts.items():
                placed.add(unit + step)
                if count > 1:
                    texts.append(self.texts[unit + step])
                    owners.append(unit + step)
            for piece in text.pieces:
                # In the markup, MathML comes before its TeX, and the drawn copy last.
                copies = piece.copies or []
                own = len(texts) + len(copies[:1])
                for copy in (*copies[:1], piece.text, *copies[1:]):
                    target = len(texts)
                    if piece.copies is not None:
                        self.formulas[target] = FormulaUnit(unit, own)
                    if target != own or counts[piece.unit] > 1:
                        pieces.add(target)
                    texts.append(copy)
                    owners.append(unit + piece.unit)
        self.owners = owners
        return Targets(texts, pieces)


@dataclass(frozen=True)
class Alignment:
    """Where a page's units are in one text."""

    index: UnitIndex
    letters: Letters
    claims: list[Claim]
    """Where the units are in the text. A unit with parts or formulas can have several claims."""
    repeats: list[Claim]
    """Where the text has a unit more often than the page does."""

    @cached_property
    def kept_letters(self) -> dict[int, int]:
        """For each unit that is in the text at all, how many of its letters are."""
        index = self.index
        if not index.entries.pieces:
            return {claim.unit: claim.size for claim in self.claims if claim.unit is not None}
        kept: Counter[int] = Counter()
        formulas: dict[FormulaUnit, int] = {}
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

    @cached_property
    def amounts(self) -> str:
        """One of NONE, PART, MOST and WHOLE for each unit."""
        keys = self.index.keys
        codes = [NONE] * len(keys)
        for unit, kept in self.kept_letters.items():
            size = len(keys[unit])
            if kept >= size:
                codes[unit] = WHOLE
            elif 2 * kept >= size:
                codes[unit] = MOST
            else:
                codes[unit] = PART
        return "".join(codes)

    @cached_property
    def repeated_letters(self) -> int:
        """How many of the text's letters are in repeats."""
        return sum(claim.size for claim in self.repeats)

    @cached_property
    def stray_letters(self) -> int:
        """How many of the text's letters are on no unit."""
        return len(self.letters.text) - sum(c.size for c in self.claims) - self.repeated_letters

    @property
    def size(self) -> int:
        """The text's letters, with each formula counted once, as its unit has it."""
        return sum(self.kept_letters.values()) + self.repeated_letters + self.stray_letters

    def kept_text(self, claim: Claim) -> str:
        """Return the text that a claim covers, in lower case."""
        return " ".join(self.letters.passage(start, end) for start, end in claim.spans)

    def stray_passages(self) -> list[str]:
        """Return the passages of the text that are on no unit, in lower case."""
        spans = sorted(span for claim in self.claims + self.repeats for span in claim.spans)
        starts = [0, *(end for _, end in spans)]
        ends = [*(start for start, _ in spans), len(self.letters.text)]
        return [self.letters.passage(a, b) for a, b in zip(starts, ends, strict=True) if a < b]


def align(index: UnitIndex, text: str) -> Alignment:
    """Find which of the page's units the text holds, where, and how much of each."""
    ledger = Ledger(index.entries, text)
    if ledger.letters.text == ledger.targets.letters and not ledger.targets.pieces:
        claims, repeats = _claim_whole_page(ledger), list[Claim]()
    else:
        claims, repeats = _claim_in_steps(ledger)
    if ledger.targets.symbols:
        claims += claim_symbols(ledger, claims)
    for claim in claims:
        claim.unit = index.owners[claim.entry or 0]
    return Alignment(index, ledger.letters, claims, repeats)


def _claim_whole_page(ledger: Ledger) -> list[Claim]:
    """Return the claims of a text that has just the page's letters, which needs no search."""
    keys = ledger.targets.keys
    return [
        Claim(keys[target], [(start, end)], None, ledger.is_line_of(target, start), target)
        for target, (start, end) in enumerate(pairwise(ledger.targets.starts))
        if start < end
    ]


def _claim_in_steps(ledger: Ledger) -> tuple[list[Claim], list[Claim]]:
    """Return the claims that have a target, in the text's order, and the repeats."""
    long = LongUnits(ledger, ledger.claim_lines())
    wanting = long.claim_whole()
    spans = claim_short(ledger)
    claim_in_part(long, wanting)
    del long  # Its index is several times the size of the text.
    doubtful = claim_doubtful(ledger, spans)
    sure = [ledger.claims[start] for start in sorted(ledger.claims)]
    assign(ledger.targets, sure, doubtful)
    placed = [claim for claim in sure + doubtful if claim.entry is not None]
    if doubtful:
        placed.sort(key=lambda claim: claim.spans[0])
    return placed, [claim for claim in sure if claim.entry is None]
