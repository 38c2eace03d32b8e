"""From a page and what was extracted from it to counts, whether or not they are then stored.

Score stored extractions into a run's results.

The word counts of a run's pages under given labels, from the store or else made and stored.

What a stored page's markup says of its units.

Score another tool's ready-made output as one of a run's contenders.

Place stored texts on a page's units by today's rules. No extractor is needed.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from sixway.content.blocks import Unit
from sixway.content.inspection import Inspection, Original
from sixway.content.markup import Markup, links_in, markup_of
from sixway.content.units import parse, stored_units
from sixway.errors import UserError
from sixway.inputs import Notice, Predictions
from sixway.runtimes import Extracted
from sixway.scoring.counts import UNIT_COUNTS, WORD_COUNTS, Ints, Reference, Wanted, count_units
from sixway.scoring.examination import INSPECTION_COUNTS, Examination, Outcome, PageText, examine
from sixway.scoring.metrics import Floats
from sixway.store import Store
from sixway.store.extractions import (
    Attempt,
    Counted,
    Key,
    NewExtraction,
    Result,
    StoredAttempt,
    add_ready_made,
    as_columns,
    attempts_by_id,
    fitting,
    save_copies,
    save_extractions,
    save_results,
    save_word_counts,
    stored_outcomes,
    stored_word_counts,
    texts_of,
)
from sixway.store.pages import cutting_of, html_of, markup_in, reference_of, unit_texts
from sixway.store.results import STATUS_COUNTS, RunPage, outputs, page_batches, unit_sizes
from sixway.vocabulary import EMPTY, ERROR, KIND_CODES, MARKDOWN, NONE, OK, TEXT

_PAGES_AT_ONCE = 100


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


def pages_of(store: Store, run_id: str) -> Iterator[list[RunPage]]:
    """The run's pages in order, in batches of a size for `record_results`."""
    return page_batches(store, run_id, _PAGES_AT_ONCE)


def record_given(
    store: Store, slot: int, contender_id: int, given: Sequence[tuple[RunPage, Extracted]]
) -> None:
    """Store and score ready-made output. Two copies of one page may have different texts, so each
    is the attempt that has its page's position for a number."""
    made, done = [], []
    for page, extracted in given:
        attempt = (contender_id, page.position)
        found = Scorer.stored(store, page).examine(extracted.text, extracted.format)
        made.append(NewExtraction(page.page_id, attempt, extracted, as_columns(found)))
        done.append((page, {slot: attempt}))
    save_extractions(store, made)
    record_results(store, done)


def record_results(
    store: Store, done: Sequence[tuple[RunPage, Mapping[int, Attempt]]], replacing: bool = False
) -> None:
    """Score pages of one run whose extractions are stored. Each has its attempt for each slot."""
    if not (done := [(page, slots) for page, slots in done if slots]):
        return
    pages, page_ids = [page for page, _ in done], {page.page_id for page, _ in done}
    contender_ids = {attempt[0] for _, slots in done for attempt in slots.values()}
    stored = stored_outcomes(store, page_ids, contender_ids)
    with store.read() as db:
        sizes = unit_sizes(db, page_ids)
    scored: list[Result] = []
    ids = np.zeros((len(done), max(len(slots) for _, slots in done)), np.int64)
    for place, (page, slots) in enumerate(done):
        rows = [stored[page.page_id, attempt] for attempt in slots.values()]
        ids[place, : len(rows)] = mine = [row.extraction_id for row in rows]
        uncompared = [row.extraction_id for row in rows if page.reference_id not in row.references]
        texts = texts_of(store, uncompared if page.reference_id else ())
        scorer = Scorer.stored(store, page, sizes[page.page_id])
        counts = scorer.count([row.outcome for row in rows], [texts.get(i) for i in mine])
        scored += [
            Result(page.position, slot, i, page.reference_id if i in texts else None, counted)
            for slot, i, counted in zip(slots, mine, counts, strict=True)
        ]
    save_results(store, pages[0].run_id, scored, replacing)
    count_words(store, pages, ids)  # It stores them, so no screen has to wait for them.


def count_words(
    store: Store, pages: Sequence[RunPage], extraction_ids: ArrayLike
) -> dict[str, Floats]:
    """WORD_COUNTS and `scored`, in the shape of `extraction_ids`: (pages, contenders).

    All are 0 for a page that has no Score, and for an id of 0.
    """
    ids = np.asarray(extraction_ids, np.int64) * np.array([[page.scored] for page in pages], bool)
    table = np.zeros((*ids.shape, len(WORD_COUNTS)))
    new: dict[Key, Counted] = {}
    with store.read() as db:
        known = stored_word_counts(db, ids[ids > 0].tolist())
        for place in np.flatnonzero(ids.any(axis=1)).tolist():
            page, mine = pages[place], ids[place].tolist()
            basis = _basis(page)
            if missing := [i for i in mine if i and (i, basis) not in known]:
                reference = reference_of(db, page.reference_id)
                texts = unit_texts(db, page.page_id)
                wanted = Wanted(reference.text if reference else None, texts, page.labels)
                for i, output in outputs(db, missing).items():
                    counted = wanted.count(output.text, output.amounts, output.found.destroyed)
                    known[i, basis] = new[i, basis] = counted
            table[place] = [known.get((i, basis), (0,) * len(WORD_COUNTS)) for i in mine]
    if new:
        save_word_counts(store, new)
    return {
        "scored": (ids > 0) * 1.0,
        **dict(zip(WORD_COUNTS, table.T.swapaxes(1, 2), strict=True)),
    }


def _basis(page: RunPage) -> str:
    said = f"{page.reference_hash} {page.labels}"
    return hashlib.blake2b(said.encode(), digest_size=8).hexdigest()


def original_of(store: Store, page_id: int, texts: Sequence[str]) -> Original:
    with store.read() as db:
        kinds, markup = markup_in(db, page_id)
    markup = markup or markup_of(units_again(store, page_id, texts))
    return Original(kinds, markup, lambda: links_in(units_again(store, page_id, texts)))


def units_again(store: Store, page_id: int, texts: Sequence[str] | None) -> list[Unit]:
    """Its units with these texts, or as it would be cut today."""
    with store.read() as db:
        html, apart = html_of(db, page_id), cutting_of(db, page_id).apart
    return stored_units(parse(html), texts, apart)


def record_predictions(store: Store, run_id: str, slot: int, given: Predictions) -> list[Notice]:
    """A page that the file leaves out counts as unanswered, so leaving pages out gains nothing."""
    pages = [(p.name, p.url, p.page_id) for chunk in pages_of(store, run_id) for p in chunk]
    keys = given.keys_for(pages)
    if not any(key is not None for key in keys):
        raise UserError(
            f"{given.name} has a text for none of these pages. Its ids must be the pages' file "
            f"names or URLs: it has {next(iter(given.texts))!r}, and a page is {pages[0][0]!r}."
        )

    def output(position: int) -> Extracted:
        if (key := keys[position]) is None:
            return Extracted(ERROR, error="The file has no text for this page.")
        text, format = given.texts[key], MARKDOWN if key in given.markdown else TEXT
        fields = given.fields.get(key)
        return Extracted(OK if text.strip() else EMPTY, text, format=format, fields=fields)

    contender_id = add_ready_made(store, run_id, slot, given.name, given.version or "")
    for chunk in pages_of(store, run_id):
        record_given(store, slot, contender_id, [(page, output(page.position)) for page in chunk])
    missing, total = keys.count(None), len(keys)
    message = f"It has no text for {missing} of {total} pages. They count as unanswered."
    warnings = [*given.warnings, *[message] * bool(missing)]
    return [Notice(given.name, warning, "warning") for warning in warnings]


def realigned(
    store: Store, page: RunPage, stored: Mapping[int, StoredAttempt]
) -> dict[int, StoredAttempt]:
    """For each of these extractions of the page's HTML, one with that text which fits the page."""
    if all(each.fits(page.page_id) for each in stored.values()):
        return dict(stored)
    found = fitting(store, page.page_id)
    if missing := {each.id for each in stored.values() if each.call not in found}:
        with store.read() as db:
            scorer, rows = Scorer.stored(store, page), outputs(db, missing).items()
        examined = {i: as_columns(scorer.examine(row.returned, row.format)) for i, row in rows}
        save_copies(store, page.page_id, examined)
        found = fitting(store, page.page_id)
    return {slot: found[each.call] for slot, each in stored.items()}


def with_attempts(
    store: Store, pages: Sequence[RunPage], ids: Mapping[int, Mapping[int, int]]
) -> list[tuple[RunPage, Mapping[int, Attempt]]]:
    """For `record_results`. `ids` has an extraction's id for each entry and slot."""
    wanted = [ids.get(page.entry_id, {}) for page in pages]
    stored, done = attempts_by_id(store, [i for slots in wanted for i in slots.values()]), []
    for page, slots in zip(pages, wanted, strict=True):
        found = realigned(store, page, {slot: stored[i] for slot, i in slots.items()})
        done.append((page, {slot: each.attempt for slot, each in found.items()}))
    return list(done)
