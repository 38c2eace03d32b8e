"""Score stored extractions into a run's results."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from sixway.runs.results.words import count_words
from sixway.runs.scorer import Scorer
from sixway.runtimes import Extracted
from sixway.store import Store
from sixway.store.extractions import (
    Attempt,
    NewExtraction,
    Result,
    as_columns,
    save_extractions,
    save_results,
    stored_outcomes,
    texts_of,
)
from sixway.store.results import RunPage, page_batches, unit_sizes

_PAGES_AT_ONCE = 100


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
