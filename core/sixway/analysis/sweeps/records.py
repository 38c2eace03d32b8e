"""What sweeps, experiments and tunings share: their pages, their run, and doing none twice.

Bisection and tuning also try many settings whose texts nobody will read. The `Bench` scores those
and keeps only their counts.
"""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any

import numpy as np

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs.sampling import sample_of
from sixway.progress import Progress, unwatched
from sixway.runs.execution import execute
from sixway.runs.failures import tally, why_not_measured
from sixway.runs.feed import Feed, Order, is_function_or_command
from sixway.runs.new_run import create_run
from sixway.runs.recording import PageInStore, count_extracted
from sixway.runtimes import (
    NOT_MEASURED,
    Extracted,
    Limits,
    Unavailable,
    WithAddOns,
    environment,
    shared_pool,
)
from sixway.runtimes.machine import describe_machine
from sixway.scoring.counts import TEXT_COUNTS, UNIT_COUNTS, WORD_COUNTS, Parts
from sixway.scoring.examination import INSPECTION_COUNTS
from sixway.scoring.metrics import METRICS, SCORER_VERSION, Counts, Floats, derive
from sixway.store import Store, digest
from sixway.store.extractions import failures_in
from sixway.store.pages import html_bytes
from sixway.store.results import RunPage
from sixway.store.runs import Settings
from sixway.store.suites import whole_suite
from sixway.store.sweeps import (
    Sweep,
    delete_sweeps,
    found_by,
    newest_with_key,
    pages_of_suite,
    unfinished_since,
)
from sixway.suites.importing import up_to_date
from sixway.vocabulary import ERROR, TIMEOUT

_FINDINGS_VERSION = 2
"""Raised whenever the same request and counts would give other findings."""
_PAGE_IN_A_KEY = attrgetter(
    "entry_id", "hash", "name", "url", "corpus", "labels", "reference_hash", "scored", "language"
)
_RESUMABLE_SECONDS = 7 * 24 * 3600
"""Work that came to no finding is kept this long, in case it is started again."""

_COUNTS = (
    *("pages", "units", "answered", "prechecked", "precheck_no", "scored", "referenced", "letters"),
    *(*UNIT_COUNTS, *TEXT_COUNTS, *WORD_COUNTS, *INSPECTION_COUNTS),
)
_PAGES_KEPT_READY = 300


def chosen_pages(
    store: Store,
    suite_id: int,
    entry_ids: Collection[int] | None = None,
    sample: int | None = None,
    seed: int = 0,
    report: Progress = unwatched,
) -> list[RunPage]:
    """Return these entries of the suite, or all; or the sample of them that `--sample` takes."""
    if entry_ids is None:
        whole_suite(store, suite_id)
    up_to_date(store, suite_id, report)
    wanted = None if entry_ids is None else set(entry_ids)
    pages = [p for p in pages_of_suite(store, suite_id) if wanted is None or p.entry_id in wanted]
    if not pages:
        raise UserError("There are no pages in this suite yet.")
    return pages if sample is None else sample_of(pages, sample, seed)


def measurable(
    pages: Sequence[RunPage], contenders: Sequence[Contender], report: Progress
) -> tuple[list[RunPage], dict[str, int]]:
    """Return the pages in languages that all contenders can be set up for.

    With them comes the entry for a request that says how many others there are, if there are any.
    """
    problems = WithAddOns(shared_pool(), report).lacking(contenders, (p.language for p in pages))
    kept = [page for page in pages if page.language not in problems]
    if not kept:
        raise UserError(f"None of these pages can be measured. {problems[pages[0].language]}")
    lacking = {"not_measured": len(pages) - len(kept)} if problems else {}
    return kept, lacking


def key_of(
    request: dict[str, Any],
    pages: Sequence[RunPage],
    contenders: Sequence[Contender],
    report: Progress,
) -> str:
    """Return a key that is equal for any two requests that must give equal findings.

    This installs a version that is not there yet.
    """
    labelled = [_PAGE_IN_A_KEY(page) for page in pages]
    who = [(contender.spec, environment(contender, report).setup) for contender in contenders]
    versions = _FINDINGS_VERSION, SCORER_VERSION, describe_machine()["sixway"]
    return digest(request, labelled, who, versions)


def done_before(
    store: Store, key: str, contenders: Sequence[Contender], settings: Settings
) -> str | None:
    """Return the id of the same work, unless any of its calls are to be made again."""
    if any(map(is_function_or_command, contenders)) and not settings.reuse:
        return None
    earlier = newest_with_key(store, key)
    if earlier is None or (settings.retry_failed and failures_behind(store, earlier)):
        return None
    return earlier.id


def failures_behind(store: Store, sweep: Sweep) -> Counter[tuple[str, str]]:
    """Count the failed calls that a sweep rests on, by extractor and status.

    They are those of its run, and those of the calls that it only counted.
    """
    found = found_by(store, sweep)
    failures = tally(failures_in(store, sweep.id))
    facts = found.get("facts", found)  # A tuning has them at the top.
    for name, status, number in facts.get("unstored_failures", ()):
        failures[name, status] += number
    return failures


def run_points(
    store: Store,
    suite_id: int,
    purpose: str,
    title: str,
    pages: Sequence[RunPage],
    contenders: Sequence[Contender],
    settings: Settings,
    report: Progress,
) -> str:
    """Run the contenders on these pages of the suite, and return the run's id."""
    ids = [page.entry_id for page in pages]
    run_id = create_run(
        store, suite_id, contenders, settings, entry_ids=ids, name=title, purpose=purpose
    )
    # Only a person deletes a finding. These came to none, and nothing lists them.
    if given_up := unfinished_since(store, time.time() - _RESUMABLE_SECONDS):
        delete_sweeps(store, given_up)
    execute(store, run_id, progress=report)
    if lacking := why_not_measured(store, run_id):
        raise UserError(f"Some pages were not measured. {lacking}")
    return run_id


class Bench:
    """Extracts and scores stored pages with any settings, and stores nothing."""

    def __init__(
        self,
        store: Store,
        pages: Sequence[RunPage],
        limits: Limits,
        metrics: Collection[str] = METRICS,
        keep_alive: Callable[[], object] = lambda: None,
    ) -> None:
        """Set up a bench on which counts that these `metrics` do not need may be 0.

        `keep_alive` is called at least twice a second, and may raise to stop the work.
        """
        self.extracted = 0
        self._failures = Counter[tuple[str, str]]()
        self._store, self._pages, self._limits = store, pages, limits
        self._keep_alive = keep_alive
        self._parts = Parts.TEXTS
        if not all(METRICS[name].by_text_alone for name in metrics):
            self._parts |= Parts.UNITS | Parts.CONDITION
        if any(METRICS[name].over == "scored" for name in metrics):
            self._parts |= Parts.WORDS
        self._rows: dict[Contender, dict[int, Floats]] = {}
        self._page_at = lru_cache(_PAGES_KEPT_READY)(lambda place: PageInStore(store, pages[place]))

    def counts(self, contender: Contender, places: Iterable[int]) -> Counts:
        """Return the contender's counts on each page at these places. None is extracted twice."""
        places = list(places)
        rows = self._rows.setdefault(contender, {})
        orders = (self._order(contender, place) for place in places if place not in rows)
        Feed(shared_pool(), self._limits, self._keep_alive).fill(orders)
        return stacked([rows[place] for place in places])

    def totals(self, contender: Contender, places: Iterable[int]) -> Counts:
        """Return the contender's counts, summed over the pages at these places."""
        return {name: values.sum() for name, values in self.counts(contender, places).items()}

    @property
    def failures(self) -> list[tuple[str, str, int]]:
        """Each extractor and status, with the number of calls that failed in that way."""
        return [(*kind, number) for kind, number in self._failures.items()]

    def _order(self, contender: Contender, place: int) -> Order:
        """Return the order to extract one page with one setting."""
        page = self._pages[place]
        with self._store.read() as db:
            html = html_bytes(db, page.page_id)
        count = partial(self._count, contender)
        return Order(html, page.language, {place: contender}, count, page.url)

    def _count(self, contender: Contender, place: int, answer: Extracted | Unavailable) -> None:
        """Count one answer against its page's labels."""
        if isinstance(answer, Unavailable):
            raise answer
        if answer.status == NOT_MEASURED:
            raise Unavailable(answer.error)
        counted = count_extracted(self._page_at(place), answer, self._parts)
        self._rows[contender][place] = as_row(counted.counts)
        self.extracted += 1
        if answer.status in (ERROR, TIMEOUT):
            self._failures[contender.name, answer.status] += 1


def as_row(counts: Mapping[str, int]) -> Floats:
    """Return one page's counts as an array, in the order that `stacked` expects."""
    return np.array([counts.get(name, 0) for name in _COUNTS], float)


def stacked(rows: Sequence[Floats]) -> Counts:
    """Turn a row for each page into an array for each count, as a run's results have them."""
    table = np.array(rows).reshape(len(rows), len(_COUNTS))
    return derive(dict(zip(_COUNTS, table.T, strict=True)))
