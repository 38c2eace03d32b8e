"""Score contenders on stored pages and keep only the counts.

Bisection and tuning try many settings whose texts nobody will read, so these are never stored.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from functools import lru_cache
from typing import Any

import numpy as np
from sqlalchemy import Row

from sixway.extractors import Contender
from sixway.runtimes import Extracted, Limits, Task, shared_pool
from sixway.scoring.metrics import Counts, Floats, derive
from sixway.scoring.outcomes import PageText
from sixway.scoring.text_counts import TEXT_COUNTS, Reference
from sixway.scoring.unit_counts import UNIT_COUNTS, count_units
from sixway.store import Store
from sixway.store.pages import html_bytes, reference_of, unit_texts
from sixway.vocabulary import OK

_COUNTS = ("pages", "answered", "precheck_no", "referenced", "letters", *UNIT_COUNTS, *TEXT_COUNTS)
_PAGES_PER_CORE, _PAGES_KEPT_READY = 8, 300


class Bench:
    def __init__(
        self,
        store: Store,
        pages: Sequence[Row[Any]],
        limits: Limits,
        align: bool = True,
        on_page: Callable[[], object] = lambda: None,
    ) -> None:
        """`pages` are a suite's entries or a run's pages. Without `align`, unit counts are 0."""
        self.extracted = 0
        self._store, self._pages, self._limits = store, pages, limits
        self._align, self._on_page = align, on_page
        self._rows: dict[Contender, dict[int, Floats]] = {}
        self._ready = lru_cache(_PAGES_KEPT_READY)(self._prepare)

    def counts(self, contender: Contender, places: Iterable[int]) -> Counts:
        """One number for each of the places in `pages`. No page is extracted twice."""
        places, rows = list(places), self._rows.setdefault(contender, {})
        self._extract(contender, [place for place in places if place not in rows])
        table = np.array([rows[place] for place in places]).reshape(len(places), len(_COUNTS))
        counts = dict(zip(_COUNTS, table.T, strict=True))
        counts["units"] = np.array([len(self._pages[place].labels) for place in places], float)
        return derive(counts)

    def totals(self, contender: Contender, places: Iterable[int]) -> Counts:
        return {name: values.sum() for name, values in self.counts(contender, places).items()}

    def _extract(self, contender: Contender, places: list[int]) -> None:
        pool, waiting = shared_pool(), deque(places)
        out: deque[tuple[int, Future[Extracted]]] = deque()
        try:
            while waiting or out:
                while waiting and len(out) < _PAGES_PER_CORE * pool.size:
                    page = self._pages[place := waiting.popleft()]
                    with self._store.read() as db:
                        html = html_bytes(db, page.page_id)
                    task = Task(contender, html, page.language, limits=self._limits)
                    out.append((place, pool.submit(task)))
                place, future = out.popleft()
                self._rows[contender][place] = self._count(place, future.result())
                self.extracted += 1
                self._on_page()
        finally:
            for _, future in out:
                future.cancel()

    def _count(self, place: int, extracted: Extracted) -> Floats:
        text, reference = self._ready(place)
        row: dict[str, float] = {
            "pages": 1,
            "answered": extracted.status == OK,
            "precheck_no": extracted.precheck is False,
        }
        if text:
            outcome = text.outcome(extracted.text)
            counted = count_units(self._pages[place].labels, np.array(text.sizes), [outcome])[0]
            row |= {"letters": outcome.letters, **dict(zip(UNIT_COUNTS, counted, strict=True))}
        if reference:
            row |= {"referenced": reference.text is not None, **reference.count(extracted.text)}
        return np.array([row.get(name, 0) for name in _COUNTS], float)

    def _prepare(self, place: int) -> tuple[PageText | None, Reference | None]:
        page = self._pages[place]
        with self._store.read() as db:
            text = PageText(unit_texts(db, page.page_id)) if self._align else None
            return text, reference_of(db, page.reference_id)
