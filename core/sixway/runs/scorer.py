"""From a page and what was extracted from it to counts, whether or not they are then stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sixway.runtimes import Extracted
from sixway.scoring.outcomes import Outcome, PageText
from sixway.scoring.text_counts import Reference
from sixway.scoring.unit_counts import UNIT_COUNTS, Ints, count_units
from sixway.scoring.word_counts import WORD_COUNTS, Wanted
from sixway.store import Store
from sixway.store.pages import reference_of, unit_texts
from sixway.store.results import STATUS_COUNTS, RunPage
from sixway.vocabulary import NONE


@dataclass(frozen=True, eq=False)
class Scorer:
    """One labelled page. Its texts and its reference are read only if a count needs them."""

    labels: str
    scored: bool
    """Whether its labels give it a Score."""
    read_texts: Callable[[], Sequence[str]]
    read_reference: Callable[[], Reference | None] = lambda: None
    sizes: Ints | None = None
    """Its units' sizes, where they are at hand. Otherwise they are worked out from the texts."""

    @classmethod
    def stored(cls, store: Store, page: RunPage, sizes: Ints | None = None) -> "Scorer":
        def texts() -> Sequence[str]:
            with store.read() as db:
                return unit_texts(db, page.page_id)

        def reference() -> Reference | None:
            with store.read() as db:
                return reference_of(db, page.reference_id)

        return cls(page.labels, page.scored, texts, reference, sizes)

    def outcome(self, text: str) -> Outcome:
        if not text:
            return Outcome(NONE * len(self.labels), [], 0, 0, 0)
        return self._page.outcome(text)

    def count(
        self, outcomes: Sequence[Outcome], texts: Sequence[str | None]
    ) -> list[dict[str, int]]:
        """Each output's UNIT_COUNTS, and its TEXT_COUNTS where there is a text and a reference."""
        rows = count_units(self.labels, self._sizes, outcomes).tolist()
        return [
            dict(zip(UNIT_COUNTS, row, strict=True)) | self._compared(text)
            for row, text in zip(rows, texts, strict=True)
        ]

    def counts_of(
        self, extracted: Extracted, outcome: Outcome | None, words: bool = True
    ) -> dict[str, int]:
        """What a run's results would hold for this extraction, for one that is not stored.

        Counts that are left out are 0. They are the units' without an `outcome`, and WORD_COUNTS
        without `words`: those two take most of the time.
        """
        counts = {
            "pages": 1,
            "units": len(self.labels),
            STATUS_COUNTS[extracted.status]: 1,
            "prechecked": extracted.precheck is not None,
            "precheck_no": extracted.precheck is False,
            "scored": self.scored,
            "referenced": bool(self._reference and self._reference.text is not None),
        }
        if outcome:
            counts |= {"letters": outcome.letters, **self.count([outcome], [None])[0]}
        if words and self.scored:
            counted = self._wanted.count(extracted.text, outcome.amounts if outcome else None)
            counts |= dict(zip(WORD_COUNTS, counted, strict=True))
        return counts | self._compared(extracted.text)

    def _compared(self, text: str | None) -> dict[str, int]:
        return self._reference.count(text) if text is not None and self._reference else {}

    @cached_property
    def _texts(self) -> Sequence[str]:
        return self.read_texts()

    @cached_property
    def _reference(self) -> Reference | None:
        return self.read_reference()

    @cached_property
    def _page(self) -> PageText:
        return PageText(self._texts)

    @cached_property
    def _sizes(self) -> Ints:
        return np.array(self._page.sizes, np.int64) if self.sizes is None else self.sizes

    @cached_property
    def _wanted(self) -> Wanted:
        return Wanted(self._reference.text if self._reference else None, self._texts, self.labels)
