"""Score contenders on stored pages and keep only the counts.

Bisection and tuning try many settings whose texts nobody will read, so these are never stored.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache, partial

import numpy as np

from sixway.extractors import Contender
from sixway.runs.feed import Feed, Order
from sixway.runs.scorer import Scorer
from sixway.runtimes import NOT_MEASURED, Extracted, Limits, Unavailable, shared_pool
from sixway.scoring.examination import INSPECTION_COUNTS
from sixway.scoring.metrics import METRICS, STUDY, Counts, Floats, derive
from sixway.scoring.text_counts import TEXT_COUNTS
from sixway.scoring.unit_counts import UNIT_COUNTS
from sixway.scoring.word_counts import WORD_COUNTS
from sixway.store import Store
from sixway.store.pages import html_bytes
from sixway.store.results import RunPage
from sixway.vocabulary import ERROR, TIMEOUT

_COUNTS = (
    *("pages", "units", "answered", "prechecked", "precheck_no", "scored", "referenced", "letters"),
    *(*UNIT_COUNTS, *TEXT_COUNTS, *WORD_COUNTS, *INSPECTION_COUNTS),
)
_PAGES_KEPT_READY = 300


class Bench:
    def __init__(
        self,
        store: Store,
        pages: Sequence[RunPage],
        limits: Limits,
        metrics: Collection[str] = METRICS,
        keep_alive: Callable[[], object] = lambda: None,
    ) -> None:
        """Counts that these `metrics` do not need may be 0.

        `keep_alive` is called at least twice a second, and may raise to stop the work.
        """
        self.extracted = 0
        self._failures = Counter[tuple[str, str]]()
        self._store, self._pages, self._limits = store, pages, limits
        self._keep_alive = keep_alive
        self._align = any(name in (*STUDY, "score_clean") for name in metrics)
        self._words = any(METRICS[name].over == "scored" for name in metrics)
        self._rows: dict[Contender, dict[int, Floats]] = {}
        self._scorer = lru_cache(_PAGES_KEPT_READY)(lambda at: Scorer.stored(store, pages[at]))

    def counts(self, contender: Contender, places: Iterable[int]) -> Counts:
        """One number for each of the places in `pages`. No page is extracted twice."""
        places, rows = list(places), self._rows.setdefault(contender, {})
        orders = (self._order(contender, place) for place in places if place not in rows)
        Feed(shared_pool(), self._limits, self._keep_alive).fill(orders)
        return stacked([rows[place] for place in places])

    def totals(self, contender: Contender, places: Iterable[int]) -> Counts:
        return {name: values.sum() for name, values in self.counts(contender, places).items()}

    @property
    def failures(self) -> list[tuple[str, str, int]]:
        """Each extractor and status, with the number of calls that failed in that way."""
        return [(*kind, number) for kind, number in self._failures.items()]

    def _order(self, contender: Contender, place: int) -> Order:
        page = self._pages[place]
        with self._store.read() as db:
            html = html_bytes(db, page.page_id)
        count = partial(self._count, contender)
        return Order(html, page.language, {place: contender}, count, page.url)

    def _count(self, contender: Contender, place: int, answer: Extracted | Unavailable) -> None:
        if isinstance(answer, Unavailable):
            raise answer
        if answer.status == NOT_MEASURED:
            raise Unavailable(answer.error)
        scorer = self._scorer(place)
        found = scorer.examine(answer.text, answer.format) if self._align else None
        self._rows[contender][place] = as_row(scorer.counts_of(answer, found, self._words))
        self.extracted += 1
        if answer.status in (ERROR, TIMEOUT):
            self._failures[contender.name, answer.status] += 1


def as_row(counts: Mapping[str, int]) -> Floats:
    return np.array([counts.get(name, 0) for name in _COUNTS], float)


def stacked(rows: Sequence[Floats]) -> Counts:
    """From a row for each page to an array for each count, as a run's results have them."""
    table = np.array(rows).reshape(len(rows), len(_COUNTS))
    return derive(dict(zip(_COUNTS, table.T, strict=True)))
