"""A run's counts, split by the kind of unit."""

import time
from functools import lru_cache

import numpy as np

from sixway.progress import Progress
from sixway.runs.jobs import start_job
from sixway.runs.results.counts import Results, load_results
from sixway.scoring.metrics import derive
from sixway.scoring.unit_counts import UNIT_COUNTS, codes, per_unit
from sixway.store import Store
from sixway.store.results import outcomes, unit_sizes
from sixway.store.suites import chunks
from sixway.vocabulary import KIND_CODES

_SENDING_SECONDS = 0.2  # Until then, the interpreter is needed to send the screen.
_CODES = codes("".join(KIND_CODES.values()))


def kinds_in(results: Results) -> list[str]:
    used = "".join(page.kinds for page in results.pages)
    return [kind for kind, code in KIND_CODES.items() if code in used]


def of_kind(store: Store, results: Results, kind: str) -> Results:
    """The results on units of this kind alone, on the pages that have any."""
    positions = [page.position for page in results.pages]
    table = _by_kind(store, results.run.id)[list(KIND_CODES).index(kind)][:, positions]
    table = table.astype(np.float64)
    counts = derive({**results.counts, **dict(zip(UNIT_COUNTS, table, strict=True))})
    counts["units"] = counts["pages"] * [
        [page.kinds.count(KIND_CODES[kind])] for page in results.pages
    ]
    # Which pages are mixed, and how long each output is, are facts about the whole page.
    for name in ("mixed", "mixed_answered", "scored_letters"):
        counts[name] = results.counts[name]
    counts["mixed_article_tokens"] = counts["mixed"] * counts["article_tokens"]
    counts["mixed_recovered_tokens"] = counts["mixed"] * counts["recovered_tokens"]
    counts["contaminating_tokens"] = counts["mixed"] * counts["leaked_tokens"]
    return Results(results.run, results.contenders, results.pages, counts)


def prepare_kinds(store: Store, results: Results) -> None:
    """Start the counting now, while the reader looks at something else."""

    def count(progress: Progress) -> None:
        time.sleep(_SENDING_SECONDS)
        _by_kind(store, results.run.id)

    if results.totals["labelled"].any():
        start_job("Counting by kind", count, f"kinds {results.run.id}")


@lru_cache(maxsize=4)
def _by_kind(store: Store, run_id: str) -> np.ndarray:
    """In the shape (kinds, UNIT_COUNTS, pages, contenders)."""
    results = load_results(store, run_id)
    ids = results.counts["extraction_id"].astype(np.int64)
    table = np.zeros((len(ids), ids.shape[1], len(UNIT_COUNTS), len(_CODES)), np.float32)
    for chunk in chunks(results.pages):
        with store.read() as db:
            wanted = ids[[page.position for page in chunk]].ravel()
            sizes, found = unit_sizes(db, [p.page_id for p in chunk]), outcomes(db, wanted)
        for page in chunk:
            ran = np.flatnonzero(ids[page.position])
            mine = [found[number] for number in ids[page.position, ran].tolist()]
            membership = (codes(page.kinds)[:, None] == _CODES).astype(np.float32)
            units = per_unit(page.labels, sizes[page.page_id], mine).astype(np.float32)
            table[page.position, ran] = (units @ membership).swapaxes(0, 1)
    return table.transpose(3, 2, 0, 1)
