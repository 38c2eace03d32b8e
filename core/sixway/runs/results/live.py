"""A run's figures under today's labels. The run itself stays as it is."""

from functools import lru_cache

import numpy as np

from sixway.runs.results.counts import Results, field_counts
from sixway.runs.results.words import count_words
from sixway.scoring.metrics import derive
from sixway.scoring.unit_counts import UNIT_COUNTS, Ints, count_units
from sixway.store import Store
from sixway.store.results import RunPage, outcomes, relabelled, unit_sizes


def with_current_labels(store: Store, results: Results) -> Results:
    """`results` must cover the whole run. It is returned as it is where no label has changed."""
    changed = relabelled(store, results.pages)
    return _recounted(store, results, tuple(changed)) if changed else results


@lru_cache(maxsize=4)
def _recounted(store: Store, results: Results, changed: tuple[RunPage, ...]) -> Results:
    pages, places = list(results.pages), [page.position for page in changed]
    table = np.stack([results.counts[name] for name in UNIT_COUNTS], axis=-1)
    ids = results.counts["extraction_id"]
    for page in changed:
        pages[page.position], ran = page, ids[page.position] > 0
        theirs = ids[page.position, ran].astype(int).tolist()
        table[page.position, ran] = _count(store, page.page_id, page.labels, *theirs)
    counts = {**results.counts, **dict(zip(UNIT_COUNTS, np.moveaxis(table, -1, 0), strict=True))}
    for name, values in count_words(store, changed, ids[places]).items():
        counts[name] = counts[name].copy()
        counts[name][places] = values
    if any(page.fields != results.pages[page.position].fields for page in changed):
        counts |= field_counts(store, pages, ids)
    return Results(results.run, results.contenders, pages, derive(counts))


@lru_cache(maxsize=20_000)
def _count(store: Store, page_id: int, labels: str, *extraction_ids: int) -> Ints:
    with store.read() as db:
        sizes, found = unit_sizes(db, [page_id]), outcomes(db, extraction_ids)
    return count_units(labels, sizes[page_id], [found[number] for number in extraction_ids])
