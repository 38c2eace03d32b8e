"""A page's units, prepared once for aligning any number of texts."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from sixway.content.alignment.entries import Entries
from sixway.content.forms import Worded


class Formula(NamedTuple):
    unit: int
    entry: int
    """That of the copy which the unit's own text has."""


class UnitIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        """`texts` hold no line breaks, as the cutter makes them."""
        self.texts = texts
        self.owners: Sequence[int] = range(len(texts))
        """The unit of each entry."""
        self.formulas: dict[int, Formula] = {}
        """For each entry that is a copy of one."""
        if any(isinstance(text, Worded) and text.pieces for text in texts):
            self.entries = self._with_pieces()
        else:
            self.entries = Entries(texts)

    @cached_property
    def keys(self) -> list[str]:
        """Each unit's letters."""
        if isinstance(self.owners, range):
            return self.entries.keys
        whole = zip(self.owners, self.entries.keys, range(len(self.owners)), strict=True)
        by_unit = {unit: key for unit, key, entry in whole if entry not in self.entries.pieces}
        return [by_unit[unit] for unit in range(len(self.texts))]

    def _with_pieces(self) -> Entries:
        texts: list[str] = []
        owners: list[int] = []
        pieces, placed = set[int](), set[int]()
        for unit, text in enumerate(self.texts):
            if not (isinstance(text, Worded) and text.pieces):
                if unit not in placed:
                    texts.append(text)
                    owners.append(unit)
                continue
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
                    if piece.copies is not None:
                        self.formulas[len(texts)] = Formula(unit, own)
                    if len(texts) != own or counts[piece.unit] > 1:
                        pieces.add(len(texts))
                    texts.append(copy)
                    owners.append(unit + piece.unit)
        self.owners = owners
        return Entries(texts, pieces)
