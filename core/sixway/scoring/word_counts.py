"""The counts behind Score, Lost and Leaked: an output's words against a page's wanted words."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sixway.content.alignment import UnitIndex, align
from sixway.content.alignment.letters import code_points, fold
from sixway.scoring.words import bag_of, shared
from sixway.vocabulary import ARTICLE, NONE, UNSCORED

WORD_COUNTS = ("words_right", "words_returned", "words_wanted")


class Wanted:
    """A page's wanted text: its reference text if it has one, else that of its article units.

    Units without a label count on neither side, so their text is cut out of both.
    """

    def __init__(self, reference: str | None, texts: Sequence[str], labels: str) -> None:
        self._texts = texts
        self._unscored = {unit for unit, label in enumerate(labels) if label == UNSCORED}
        if reference is None:
            units = zip(texts, labels, strict=True)
            self._bag = bag_of("\n".join(text for text, label in units if label == ARTICLE))
        else:
            self._bag = bag_of(self._scored_part(reference) if self._unscored else reference)

    def count(self, output: str, amounts: str | None = None) -> tuple[int, int, int]:
        """The WORD_COUNTS of one output. Its `amounts`, where they are known, can save work."""
        if any(amounts is None or amounts[unit] != NONE for unit in self._unscored):
            output = self._scored_part(output)
        bag = bag_of(output)
        return shared(bag, self._bag), len(bag), len(self._bag)

    @cached_property
    def _index(self) -> UnitIndex:
        return UnitIndex(self._texts)

    def _scored_part(self, text: str) -> str:
        """Spans are cut, not words, since an output can run two units' words together."""
        text = unicodedata.normalize("NFC", text)
        found = align(self._index, text)
        cut = np.zeros(len(found.letters.text) + 1, bool)
        for claim in found.claims:
            if claim.unit in self._unscored:
                for start, end in claim.spans:
                    cut[start + 1 : end + 1] = True
        # Alignment counts the letters of the folded text, and a character can fold to several.
        codes = code_points(text)
        distinct, which = np.unique(codes, return_inverse=True)
        sizes = [sum(map(str.isalnum, fold(chr(code)))) for code in distinct.tolist()]
        letters_so_far = np.cumsum(np.array(sizes, np.intp)[which])
        kept = np.where(cut.take(letters_so_far, mode="clip"), np.uint32(ord(" ")), codes)
        return kept.tobytes().decode("utf-32-le")
