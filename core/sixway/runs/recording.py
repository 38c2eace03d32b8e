"""Count a run's stored pages and extractions, and store the counts.

The counting itself is `scoring.counts.count`. This module reads its arguments from the store, and
asks it only for what the store lacks. No extractor is needed here.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike

from sixway.content.blocks import Unit
from sixway.content.markup import addresses_of, markup_of
from sixway.content.spots import Original
from sixway.content.units import parse, stored_units
from sixway.errors import UserError
from sixway.inputs import Notice, Predictions
from sixway.runtimes import Extracted
from sixway.scoring.counts import (
    WORD_COUNTS,
    Counted,
    Ints,
    LabelledPage,
    Output,
    Parts,
    Reference,
    count,
)
from sixway.scoring.metrics import Floats
from sixway.store import Store
from sixway.store.extractions import (
    Attempt,
    NewExtraction,
    Result,
    StoredAttempt,
    WordCounts,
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
from sixway.vocabulary import EMPTY, ERROR, MARKDOWN, OK, TEXT

WITHOUT_LABELS = Parts.CONDITION | Parts.TOKENS
"""The counts that are stored with an extraction, since no label changes them."""

_PAGES_AT_ONCE = 100


class PageInStore(LabelledPage):
    """A stored page, of which each part is read only once a count needs it.

    Pickling reads them all, and gives a plain LabelledPage.
    """

    def __init__(self, store: Store, page: RunPage, sizes: Ints | None = None) -> None:
        """Pass its units' `sizes` where they have been read for many pages at once."""
        self._store, self._page = store, page
        self.labels, self.kinds, self.scored = page.labels, page.kinds, page.scored
        if sizes is not None:
            self.sizes = sizes

    @cached_property
    def texts(self) -> Sequence[str]:  # type: ignore[override]
        """Its units' texts."""
        with self._store.read() as db:
            return unit_texts(db, self._page.page_id)

    @cached_property
    def reference(self) -> Reference | None:  # type: ignore[override]
        """Its reference text or snippets."""
        if self._page.reference_id is None:
            return None
        with self._store.read() as db:
            return reference_of(db, self._page.reference_id)

    @cached_property
    def original(self) -> Original:  # type: ignore[override]
        """What its markup says of its units."""
        store, page_id, texts = self._store, self._page.page_id, self.texts
        with store.read() as db:
            kinds, markup = markup_in(db, page_id)
        units = cache(lambda: units_again(store, page_id, texts))
        markup = markup or markup_of(units())
        return Original(kinds, markup, lambda: addresses_of(units()), self._page.url)

    @cached_property
    def sizes(self) -> Ints:
        """Two rows: each unit's letters, and its content tokens."""
        with self._store.read() as db:
            return unit_sizes(db, [self._page.page_id])[self._page.page_id]


def count_extracted(page: LabelledPage, extracted: Extracted, parts: Parts) -> Counted:
    """Count an extraction that is not stored, adding what a run's results know of the call."""
    [counted] = count(page, [Output(extracted.text, extracted.format)], parts)
    counted.counts |= {
        "pages": 1,
        "units": len(page.labels),
        STATUS_COUNTS[extracted.status]: 1,
        "prechecked": extracted.precheck is not None,
        "precheck_no": extracted.precheck is False,
        "scored": page.scored,
        "referenced": bool(page.reference and page.reference.text is not None),
    }
    return counted


def pages_of(store: Store, run_id: str) -> Iterator[list[RunPage]]:
    """Yield the run's pages in order, in batches of a size for `record_results`."""
    return page_batches(store, run_id, _PAGES_AT_ONCE)


def record_results(
    store: Store, done: Sequence[tuple[RunPage, Mapping[int, Attempt]]], replacing: bool = False
) -> None:
    """Count and store the results of some pages of a run. Each has its attempt for each slot."""
    done = [(page, slots) for page, slots in done if slots]
    if not done:
        return
    pages = [page for page, _ in done]
    page_ids = {page.page_id for page in pages}
    contender_ids = {attempt[0] for _, slots in done for attempt in slots.values()}
    stored = stored_outcomes(store, page_ids, contender_ids)
    with store.read() as db:
        sizes = unit_sizes(db, page_ids)
    results = []
    ids = np.zeros((len(done), max(len(slots) for _, slots in done)), np.int64)
    for place, (page, slots) in enumerate(done):
        rows = [stored[page.page_id, attempt] for attempt in slots.values()]
        ids[place, : len(rows)] = [row.extraction_id for row in rows]
        # A text is read only if it has yet to be compared with the page's reference.
        uncompared = [row.extraction_id for row in rows if page.reference_id not in row.references]
        texts = texts_of(store, uncompared if page.reference_id else ())
        given = [Output(texts.get(row.extraction_id, ""), outcome=row.outcome) for row in rows]
        parts = Parts.UNITS | Parts.TEXTS if texts else Parts.UNITS
        counted = count(PageInStore(store, page, sizes[page.page_id]), given, parts)
        for slot, row, each in zip(slots, rows, counted, strict=True):
            compared = page.reference_id if row.extraction_id in texts else None
            results.append(Result(page.position, slot, row.extraction_id, compared, each.counts))
    save_results(store, pages[0].run_id, results, replacing)
    count_words(store, pages, ids)  # It stores them, so no screen has to wait for them.


def count_words(
    store: Store, pages: Sequence[RunPage], extraction_ids: ArrayLike
) -> dict[str, Floats]:
    """Return WORD_COUNTS and `scored`, in the shape of `extraction_ids`: (pages, contenders).

    Those that the store lacks are counted and stored. All are 0 for a page that has no Score, and
    for an id of 0.
    """
    ids = np.asarray(extraction_ids, np.int64) * np.array([[page.scored] for page in pages], bool)
    table = np.zeros((*ids.shape, len(WORD_COUNTS)))
    nothing = (0,) * len(WORD_COUNTS)
    with store.read() as db:
        known = stored_word_counts(db, ids[ids > 0].tolist())
    new: WordCounts = {}
    for place in np.flatnonzero(ids.any(axis=1)).tolist():
        page, of_page = pages[place], ids[place].tolist()
        basis = _basis(page)
        if missing := [number for number in of_page if number and (number, basis) not in known]:
            with store.read() as db:
                rows = list(outputs(db, missing).values())
            given = [Output(row.text, TEXT, row.outcome, row.found) for row in rows]
            counted = count(PageInStore(store, page), given, Parts.WORDS)
            for row, each in zip(rows, counted, strict=True):
                words = tuple(each.counts[name] for name in WORD_COUNTS)
                known[row.id, basis] = new[row.id, basis] = words
        table[place] = [known.get((number, basis), nothing) for number in of_page]
    if new:
        save_word_counts(store, new)
    by_name = zip(WORD_COUNTS, np.moveaxis(table, -1, 0), strict=True)
    return {"scored": (ids > 0) * 1.0, **dict(by_name)}


def record_predictions(store: Store, run_id: str, slot: int, given: Predictions) -> list[Notice]:
    """Store and count another tool's ready-made output in a slot, and return its warnings.

    A page that the file leaves out counts as unanswered, so leaving pages out gains nothing.
    """
    pages = [(p.name, p.url, p.page_id) for chunk in pages_of(store, run_id) for p in chunk]
    keys = given.keys_for(pages)
    if all(key is None for key in keys):
        raise UserError(
            f"{given.name} has a text for none of these pages. Its ids must be the pages' file "
            f"names or URLs: it has {next(iter(given.texts))!r}, and a page is {pages[0][0]!r}."
        )
    contender_id = add_ready_made(store, run_id, slot, given.name, given.version or "")
    for chunk in pages_of(store, run_id):
        made, done = [], []
        for page in chunk:
            # Two copies of one page may have different texts, so each has an attempt of its own.
            attempt = (contender_id, page.position)
            extracted = _as_extracted(given, keys[page.position])
            output = Output(extracted.text, extracted.format)
            [counted] = count(PageInStore(store, page), [output], WITHOUT_LABELS)
            made.append(NewExtraction(page.page_id, attempt, extracted, as_columns(counted)))
            done.append((page, {slot: attempt}))
        save_extractions(store, made)
        record_results(store, done)
    warnings = list(given.warnings)
    if missing := keys.count(None):
        warnings.append(
            f"It has no text for {missing} of {len(keys)} pages. They count as unanswered."
        )
    return [Notice(given.name, warning, "warning") for warning in warnings]


def realigned(
    store: Store, page: RunPage, stored: Mapping[int, StoredAttempt]
) -> dict[int, StoredAttempt]:
    """Return for each slot an extraction with its text, on the page's units by today's rules.

    The `stored` ones may be on any cut of the page's HTML. Those that do not fit are copied.
    """
    if all(each.fits(page.page_id) for each in stored.values()):
        return dict(stored)
    found = fitting(store, page.page_id)
    if missing := {each.id for each in stored.values() if each.call not in found}:
        with store.read() as db:
            rows = outputs(db, missing)
        given = [Output(row.returned, row.format) for row in rows.values()]
        counted = count(PageInStore(store, page), given, WITHOUT_LABELS)
        save_copies(store, page.page_id, dict(zip(rows, map(as_columns, counted), strict=True)))
        found = fitting(store, page.page_id)
    return {slot: found[each.call] for slot, each in stored.items()}


def with_attempts(
    store: Store, pages: Sequence[RunPage], ids: Mapping[int, Mapping[int, int]]
) -> list[tuple[RunPage, Mapping[int, Attempt]]]:
    """Pair each page with its slots' attempts, realigned where need be, for `record_results`.

    `ids` has an extraction's id for each entry and slot.
    """
    wanted = [ids.get(page.entry_id, {}) for page in pages]
    stored = attempts_by_id(store, [number for slots in wanted for number in slots.values()])
    done: list[tuple[RunPage, Mapping[int, Attempt]]] = []
    for page, slots in zip(pages, wanted, strict=True):
        found = realigned(store, page, {slot: stored[number] for slot, number in slots.items()})
        done.append((page, {slot: each.attempt for slot, each in found.items()}))
    return done


def units_again(store: Store, page_id: int, texts: Sequence[str] | None) -> list[Unit]:
    """Cut a stored page again: into units with these texts, or else as it would be cut today."""
    with store.read() as db:
        html, apart = html_of(db, page_id), cutting_of(db, page_id).apart
    return stored_units(parse(html), texts, apart)


def _as_extracted(given: Predictions, key: str | None) -> Extracted:
    """Return the ready-made output under this key, as if an extractor had just given it."""
    if key is None:
        return Extracted(ERROR, error="The file has no text for this page.")
    text = given.texts[key]
    format = MARKDOWN if key in given.markdown else TEXT
    status = OK if text.strip() else EMPTY
    return Extracted(status, text, format=format, fields=given.fields.get(key))


def _basis(page: RunPage) -> str:
    """Return a hash of the labels and the reference text, which say what words are wanted."""
    said = f"{page.reference_hash} {page.labels}"
    return hashlib.blake2b(said.encode(), digest_size=8).hexdigest()
