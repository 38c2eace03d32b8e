"""Read a finished run's counts into arrays. Every table and chart starts from these."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sqlalchemy import ColumnElement, Connection, Row, case, func, select

from sixway.errors import UserError
from sixway.runs.results.contenders import RunContender, contenders_of
from sixway.scoring.bootstrap import Estimate, estimate
from sixway.scoring.metrics import METRICS, Counts, Floats, derive
from sixway.scoring.text_counts import TEXT_COUNTS
from sixway.scoring.unit_counts import UNIT_COUNTS
from sixway.store import Store
from sixway.store.runs import FINISHED, Run, get_run
from sixway.store.schema import extractions, pages, reference_texts, results, run_pages, text_counts
from sixway.vocabulary import EMPTY, ERROR, OK, TIMEOUT

STATUS_COUNTS = {OK: "answered", EMPTY: "empty", ERROR: "errors", TIMEOUT: "timeouts"}
_CORPUS_METRICS = {"zyte": "shingle_f1", "wcxb": "word_f1", "snippets": "snippet_f1"}


def _one_if(condition: Any) -> ColumnElement[int]:
    return case((condition, 1), else_=0)


_E = extractions.c
_COUNTS: dict[str, ColumnElement[Any]] = {
    **{name: results.c[name] for name in UNIT_COUNTS},
    **{name: func.coalesce(text_counts.c[name], 0) for name in TEXT_COUNTS},
    **{name: _one_if(_E.status == status) for status, name in STATUS_COUNTS.items()},
    **{name: _E[name] for name in ("letters", "stray_letters", "repeated_letters", "seconds")},
    "referenced": _one_if(reference_texts.c.has_text),
    "repeated_calls": _one_if(_E.stable.is_not(None)),
    "stable": _one_if(_E.stable),
    "prechecked": _one_if(_E.precheck.is_not(None)),
    "precheck_no": _one_if(~_E.precheck),
    "estimated": _one_if(results.c.estimated_word_f1.is_not(None)),
    "estimated_word_f1_sum": func.coalesce(results.c.estimated_word_f1, 0.0),
    "extraction_id": results.c.extraction_id,
}


@dataclass(frozen=True, eq=False)
class Results:
    run: Run
    contenders: list[RunContender]
    pages: Sequence[Row]
    """Rows of `run_pages`, with the page's `language`, `size` and `cut_short`."""
    counts: Counts
    """Each in the shape (pages, contenders). All are 0 for a contender that could not run."""
    _estimates: dict[str, Estimate] = field(default_factory=dict, repr=False)

    @cached_property
    def totals(self) -> Counts:
        return {name: values.sum(axis=0) for name, values in self.counts.items()}

    def has(self, metric: str) -> bool:
        """Whether any page has the labels that the metric needs."""
        return bool(self.totals[METRICS[metric].over].any())

    def value(self, metric: str) -> Floats:
        """One figure for each contender; NaN where it is undefined."""
        return METRICS[metric].of(self.totals)

    def by_page(self, metric: str) -> Floats:
        return METRICS[metric].of(self.counts)

    def estimate(self, metric: str) -> Estimate:
        """The figures with their bootstrap intervals and ties."""
        if metric not in self._estimates:
            self._estimates[metric] = estimate(METRICS[metric], self.counts)
        return self._estimates[metric]

    def where(self, chosen: ArrayLike) -> "Results":
        """The same run on some of its pages, chosen by a mask or by their places in `pages`."""
        places = np.arange(len(self.pages))[np.asarray(chosen)] if np.size(chosen) else []
        counts = {name: values[places] for name, values in self.counts.items()}
        return Results(self.run, self.contenders, [self.pages[i] for i in places], counts)

    @cached_property
    def lead_metric(self) -> str | None:
        """The one figure to rank by: a corpus's own, or the best that the labels allow."""
        corpora = {page.corpus for page in self.pages}
        own = _CORPUS_METRICS.get(corpora.pop()) if len(corpora) == 1 else None
        if own and self.has(own):
            return own
        usable = [m for m in ("word_f1", "snippet_f1", "token_f1") if self.has(m)]
        most_pages = max(usable, key=lambda m: self.totals[METRICS[m].over].max(), default=None)
        return most_pages or next((m for m in ("recall", "leak_rate") if self.has(m)), None)

    @cached_property
    def statuses(self) -> np.ndarray:
        """Each extraction's status, or "" for a contender that could not run."""
        return np.select([self.counts[n] > 0 for n in STATUS_COUNTS.values()], [*STATUS_COUNTS], "")


def load_results(store: Store, run_id: str) -> Results:
    run = get_run(store, run_id)
    if run.status != FINISHED:
        raise UserError(f"Run {run.id} is {run.status}, so it has no figures yet.")
    return _renamed(_load(store, run_id), run.name, run.suite_name)


@lru_cache(maxsize=16)
def _renamed(loaded: Results, name: str, suite_name: str) -> Results:
    """Names are all of a finished run that can change."""
    return replace(loaded, run=replace(loaded.run, name=name, suite_name=suite_name))


@lru_cache(maxsize=16)
def _load(store: Store, run_id: str) -> Results:
    run = get_run(store, run_id)
    details = pages.c.language, pages.c.size, pages.c.cut_short
    query = select(run_pages, *details).join(pages).where(run_pages.c.run_id == run_id)
    with store.read() as db:
        contenders = contenders_of(db, run_id)
        page_rows = db.execute(query.order_by(run_pages.c.position)).all()
        table = _count_table(db, run_id, (len(page_rows), len(contenders)))
    table[:, :, [c.slot for c in contenders if c.problem]] = 0
    counts = dict(zip(["pages", *_COUNTS], table, strict=True))
    return Results(run, contenders, page_rows, derive(counts))


def _count_table(db: Connection, run_id: str, shape: tuple[int, int]) -> Floats:
    r, p, t = results.c, run_pages.c, text_counts.c
    joined = (
        results.join(run_pages, (p.run_id == r.run_id) & (p.position == r.position))
        .join(extractions, _E.id == r.extraction_id)
        .outerjoin(reference_texts, reference_texts.c.id == p.reference_id)
        .outerjoin(text_counts, (t.extraction_id == _E.id) & (t.reference_id == p.reference_id))
    )
    query = select(r.position, r.slot, *_COUNTS.values()).select_from(joined)
    table = np.zeros((len(_COUNTS) + 1, *shape))
    for rows in db.execute(query.where(r.run_id == run_id)).partitions(2000):
        block = np.fromiter(chain.from_iterable(rows), np.float64).reshape(len(rows), -1).T
        position, slot = block[:2].astype(np.intp)
        table[0, position, slot], table[1:, position, slot] = 1, block[2:]
    return table
