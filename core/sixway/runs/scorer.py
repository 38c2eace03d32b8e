"""From a page and what was extracted from it to counts, whether or not they are then stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from sixway.content.inspection import Inspection, Original
from sixway.content.markup import Markup
from sixway.runs.originals import original_of
from sixway.runtimes import Extracted
from sixway.scoring.examination import INSPECTION_COUNTS, Examination, examine
from sixway.scoring.outcomes import Outcome, PageText
from sixway.scoring.text_counts import Reference
from sixway.scoring.unit_counts import UNIT_COUNTS, Ints, count_units
from sixway.scoring.word_counts import WORD_COUNTS, Wanted
from sixway.store import Store
from sixway.store.pages import reference_of, unit_texts
from sixway.store.results import STATUS_COUNTS, RunPage
from sixway.vocabulary import KIND_CODES, MARKDOWN, NONE, TEXT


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
    read_original: Callable[[Sequence[str]], Original] | None = None

    @classmethod
    def stored(cls, store: Store, page: RunPage, sizes: Ints | None = None) -> "Scorer":
        def texts() -> Sequence[str]:
            with store.read() as db:
                return unit_texts(db, page.page_id)

        def reference() -> Reference | None:
            with store.read() as db:
                return reference_of(db, page.reference_id)

        original = partial(original_of, store, page.page_id)
        return cls(page.labels, page.scored, texts, reference, sizes, original)

    def examine(
        self, output: str, format: str = TEXT, stored: Outcome | None = None
    ) -> Examination:
        if not output:
            nothing, zeros = Outcome(NONE * len(self.labels), [], 0, 0, 0), INSPECTION_COUNTS
            markdown = "" if format == MARKDOWN else None
            return Examination("", markdown, nothing, Inspection(), dict.fromkeys(zeros, 0))
        return examine(self._page, self._original, output, format, stored)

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
        self, extracted: Extracted, found: Examination | None, words: bool = True
    ) -> dict[str, int]:
        """What a run's results would hold for this extraction, for one that is not stored.

        Counts that are left out are 0. They are the units' without `found`, and WORD_COUNTS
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
        if found is None and extracted.format == MARKDOWN:
            found = self.examine(extracted.text, MARKDOWN)
        text, amounts, destroyed = extracted.text, None, list[int]()
        if found:
            text, amounts, destroyed = found.text, found.outcome.amounts, found.inspection.destroyed
            counts |= {"letters": found.outcome.letters, **found.counts}
            counts |= self.count([found.outcome], [None])[0]
        if words and self.scored:
            counts |= zip(WORD_COUNTS, self._wanted.count(text, amounts, destroyed), strict=True)
        return counts | self._compared(text)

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
    def _original(self) -> Original:
        if self.read_original is None:
            return Original(KIND_CODES["paragraph"] * len(self.labels), Markup())
        return self.read_original(self._texts)

    @cached_property
    def _sizes(self) -> Ints:
        return np.array(self._page.sizes, np.int64) if self.sizes is None else self.sizes

    @cached_property
    def _wanted(self) -> Wanted:
        return Wanted(self._reference.text if self._reference else None, self._texts, self.labels)
