"""A text's words as the page's units have them, so that no right form of one is a mistake."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from sixway.content.alignment import Alignment, UnitIndex, align
from sixway.content.alignment.letters import in_portions, places_in
from sixway.content.forms import Worded
from sixway.scoring.words import Bag, hashes, spaced
from sixway.vocabulary import NONE


class PageWords:
    def __init__(
        self, texts: Sequence[str], left_out: Collection[int] = (), with_joints: bool = True
    ) -> None:
        self._texts, self._left_out = texts, left_out
        worded = [(unit, text) for unit, text in enumerate(texts) if isinstance(text, Worded)]
        self._strewn = {
            unit + step
            for unit, text in worded
            for step, count in Counter(piece.unit for piece in text.pieces).items()
            if step and count > 1
        }
        """Parts such as ruby readings, which stand inside the words of their block."""
        with_formulas = (unit for unit, t in worded if any(p.copies is not None for p in t.pieces))
        self._special = [*left_out, *self._strewn, *with_formulas]
        joints = [joint for _, text in worded for joint in text.joints] if with_joints else []
        apart = (line.split() for line in spaced("\n".join(joints)).split("\n"))
        self._apart = {"".join(words): words for words in apart if words}

    def words(self, spaced_text: str) -> list[str]:
        """Words that the markup runs together count the same whether or not a text parts them."""
        words = spaced_text.split()
        if not self._apart or self._apart.keys().isdisjoint(words):
            return words
        return [part for word in words for part in self._apart.get(word) or (word,)]

    def bag(self, *texts: str) -> Bag:
        portions = chain.from_iterable(map(in_portions, texts or [""]))
        found = np.concatenate([hashes(self.words(spaced(portion))) for portion in portions])
        found.sort()
        return found

    def restated(self, text: str, amounts: str | None = None) -> str:
        """Without the units that are left out, with parts apart, and with each formula once."""
        if not any(amounts is None or amounts[unit] != NONE for unit in self._special):
            return text
        text = unicodedata.normalize("NFC", text)
        found = align(self._index, text)
        # Spans are cut, not words, since an output can run two units' words together.
        cut, moved = [], []
        for claim in found.claims:
            strewn = claim.unit in self._strewn
            if strewn or claim.unit in self._left_out or claim.entry in self._index.formulas:
                cut += [(start, end, "" if strewn else " ") for start, end in claim.spans]
                moved += [found.kept_text(claim)] * (strewn and claim.unit not in self._left_out)
        cut.sort()
        starts = places_in(text, np.array([start for start, _, _ in cut], np.intp))
        ends = places_in(text, np.array([end - 1 for _, end, _ in cut], np.intp)) + 1
        kept = zip([0, *ends], [*starts, None], [*(joint for *_, joint in cut), ""], strict=True)
        rest = "".join(text[start:end] + joint for start, end, joint in kept)
        return " ".join([rest, *moved, *self._formulas(found)])

    @cached_property
    def _index(self) -> UnitIndex:
        return UnitIndex(self._texts)

    def _formulas(self, found: Alignment) -> Iterator[str]:
        """Those that the text has, unless they stand in a whole unit, which is left as it is."""
        index = self._index
        whole = {
            claim.unit
            for claim in found.claims
            if claim.entry not in index.entries.pieces and claim.entry not in index.formulas
            if claim.size == len(claim.key)
        }
        given = (index.formulas.get(c.entry or 0) for c in found.claims if 2 * c.size >= len(c.key))
        for formula in dict.fromkeys(filter(None, given)):
            if formula.unit not in whole and formula.unit not in self._left_out:
                yield index.entries.texts[formula.entry]
