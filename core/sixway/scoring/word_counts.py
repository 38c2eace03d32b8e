"""The counts behind Score, Lost and Leaked: an output's words against a page's wanted words."""

from collections.abc import Sequence

from sixway.content.alignment.letters import in_batches
from sixway.scoring.page_words import PageWords
from sixway.scoring.words import shared, without
from sixway.vocabulary import ARTICLE, UNSCORED

WORD_COUNTS = ("words_right", "words_returned", "words_wanted", "words_destroyed")
"""The last are those right words that stand in code or a table which has lost its layout."""


class Wanted:
    """A page's wanted text: its reference text if it has one, else that of its article units.

    Units without a label count on neither side, so their text is cut out of both.
    """

    def __init__(self, reference: str | None, texts: Sequence[str], labels: str) -> None:
        self._texts, self._labels = texts, labels
        unscored = {unit for unit, label in enumerate(labels) if label == UNSCORED}
        # A reference says for itself where its words end.
        self._words = PageWords(texts, unscored, with_joints=reference is None)
        if reference is None:
            units = zip(texts, labels, strict=True)
            self._bag = self._words.bag(*in_batches([text for text, a in units if a == ARTICLE]))
        else:
            self._bag = self._words.bag(self._words.restated(reference))

    def count(
        self, output: str, amounts: str | None = None, destroyed: Sequence[int] = ()
    ) -> tuple[int, ...]:
        """The WORD_COUNTS of one output. Its `amounts`, where they are known, can save work."""
        bag = self._words.bag(self._words.restated(output, amounts))
        right = usable = shared(bag, self._bag)
        if texts := [self._texts[unit] for unit in destroyed if self._labels[unit] == ARTICLE]:
            usable = shared(bag, without(self._bag, self._words.bag(*in_batches(texts))))
        return right, len(bag), len(self._bag), right - usable
