"""A run's figures under today's labels, worked out without storing anything."""

from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from sixway.runs.rescore import relabelled_pages
from sixway.runs.results.counts import Results
from sixway.runs.results.details import outcomes_of
from sixway.scoring.metrics import derive
from sixway.scoring.unit_counts import UNIT_COUNTS, Ints, count_units
from sixway.store import Store


def with_current_labels(store: Store, results: Results) -> Results:
    """`results` must cover the whole run. It is returned as it is where no label has changed."""
    changes = relabelled_pages(store, results.run)
    if not changes:
        return results
    pages: list[Any] = list(results.pages)
    table = np.stack([results.counts[name] for name in UNIT_COUNTS], axis=-1)
    for position, labels in changes:
        pages[position] = SimpleNamespace(**{**pages[position]._mapping, "labels": labels})
        ids = results.counts["extraction_id"][position]
        table[position, ids > 0] = _recount(store, pages[position].page_id, labels, *ids[ids > 0])
    counts = {**results.counts, **dict(zip(UNIT_COUNTS, np.moveaxis(table, -1, 0), strict=True))}
    return Results(results.run, results.contenders, pages, derive(counts))


@lru_cache(maxsize=20_000)
def _recount(store: Store, page_id: int, labels: str, *extraction_ids: float) -> Ints:
    with store.read() as db:
        sizes, outcomes = outcomes_of(db, [page_id], extraction_ids)
    return count_units(labels, sizes[page_id], [outcomes[int(i)] for i in extraction_ids])
