"""Read a finished run's counts into arrays. Every table and chart starts from these."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from sixway.errors import UserError
from sixway.progress import Progress, unwatched
from sixway.runs.results.contenders import RunContender, contenders_of
from sixway.runs.results.inspecting import inspect_stored, lacks_inspection
from sixway.runs.results.words import count_words
from sixway.runtimes import NOT_MEASURED
from sixway.scoring.fields import count_fields
from sixway.scoring.figures import Figures
from sixway.scoring.metrics import METRICS, PUBLISHED, Counts, Floats, derive, lead_metric
from sixway.store import Store
from sixway.store.results import (
    STATUS_COUNTS,
    RunPage,
    pages_of_run,
    returned_fields,
    stored_counts,
)
from sixway.store.runs import FINISHED, Run, get_run

_inspected: set[tuple[Store, str]] = set()


@dataclass(frozen=True, eq=False)
class Results:
    run: Run
    contenders: list[RunContender]
    pages: Sequence[RunPage]
    counts: Counts
    """Each in the shape (pages, contenders). All are 0 for a contender that could not run.

    On a page where one was not measured, all of its counts are 0 but for `not_measured`.
    """
    _figures: dict[str, Figures] = field(default_factory=dict, repr=False, init=False)

    @cached_property
    def totals(self) -> Counts:
        return {name: values.sum(axis=0) for name, values in self.counts.items()}

    def totals_of(self, places: Sequence[int]) -> Counts:
        return {name: values[places].sum(axis=0) for name, values in self.counts.items()}

    @property
    def able(self) -> list[int]:
        """The slots of the contenders that ran."""
        return [contender.slot for contender in self.contenders if not contender.problem]

    def has(self, metric: str) -> bool:
        """Whether any page has the labels that the metric needs."""
        return bool(self.totals[METRICS[metric].over].any())

    def value(self, metric: str) -> Floats:
        """One figure for each contender; NaN where it is undefined."""
        return METRICS[metric].of(self.totals)

    def by_page(self, metric: str) -> Floats:
        return METRICS[metric].of(self.counts)

    def figures(self, metric: str) -> Figures:
        """The figures with their ranges and ties."""
        if metric not in self._figures:
            self._figures[metric] = Figures(METRICS[metric], self.counts)
        return self._figures[metric]

    def where(self, chosen: ArrayLike) -> "Results":
        """The same run on some of its pages, chosen by a mask or by their places in `pages`."""
        places = np.arange(len(self.pages))[np.asarray(chosen)] if np.size(chosen) else []
        counts = {name: values[places] for name, values in self.counts.items()}
        return Results(self.run, self.contenders, [self.pages[i] for i in places], counts)

    @property
    def lead_metric(self) -> str | None:
        return lead_metric(self.has)

    @property
    def published_metric(self) -> str | None:
        """The F1 that others would quote: a corpus's own, or the one that covers most pages."""
        corpora = {page.corpus for page in self.pages}
        own = PUBLISHED.get(corpora.pop() or "") if len(corpora) == 1 else None
        if own and self.has(own):
            return own
        usable = [m for m in ("word_f1", "snippet_f1", "token_f1") if self.has(m)]
        return max(usable, key=lambda m: self.totals[METRICS[m].over].max(), default=None)

    @cached_property
    def statuses(self) -> np.ndarray:
        """Each extraction's status, or "" for a contender that could not run."""
        names = {**STATUS_COUNTS, NOT_MEASURED: "not_measured"}
        return np.select([self.counts[name] > 0 for name in names.values()], [*names], "")


def load_results(store: Store, run_id: str, progress: Progress = unwatched) -> Results:
    run = get_run(store, run_id)
    if run.status != FINISHED:
        raise UserError(f"Run {run.id} is {run.status}, so it has no figures yet.")
    if not is_inspected(store, run):
        inspect_stored(store, run, progress)
    return _renamed(_load(store, run_id), run.name, run.suite_name)


def is_inspected(store: Store, run: Run) -> bool:
    """If not, loading it takes about a fifteenth of the time that the run itself took."""
    if (store, run.id) not in _inspected and not lacks_inspection(store, run):
        _inspected.add((store, run.id))
    return (store, run.id) in _inspected


def field_counts(store: Store, pages: Sequence[RunPage], ids: Floats) -> dict[str, Floats]:
    with store.read() as db:
        found = returned_fields(db, ids[[bool(page.fields) for page in pages]].ravel())
    given = [[found.get(number) for number in row] for row in ids.astype(int).tolist()]
    return count_fields(
        [page.fields for page in pages], given, ids > 0, [page.language for page in pages]
    )


@lru_cache(maxsize=16)
def _renamed(loaded: Results, name: str, suite_name: str) -> Results:
    """Names are all of a finished run that can change."""
    return replace(loaded, run=replace(loaded.run, name=name, suite_name=suite_name))


@lru_cache(maxsize=16)
def _load(store: Store, run_id: str) -> Results:
    run = get_run(store, run_id)
    with store.read() as db:
        contenders, pages = contenders_of(db, run_id), pages_of_run(db, run_id)
        counts = stored_counts(db, run_id, (len(pages), len(contenders)))
    for values in counts.values():
        values[:, [c.slot for c in contenders if c.problem]] = 0
    counts["not_measured"] = (1 - counts["pages"]) * [not c.problem for c in contenders]
    counts["units"] = counts["pages"] * [[len(page.labels)] for page in pages]
    counts |= count_words(store, pages, counts["extraction_id"])
    counts |= field_counts(store, pages, counts["extraction_id"])
    return Results(run, contenders, pages, derive(counts))
