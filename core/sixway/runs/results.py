"""A finished run as it is read back: its contenders, its pages, and their counts as arrays.

Every table and chart starts from `load_results`. `page_detail` gives the texts behind one page's
counts, and `groups` the pages that have something in common.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from sixway.content.text import keys_of
from sixway.errors import UserError
from sixway.extractors import Contender, Value
from sixway.progress import Progress, unwatched
from sixway.runs.recording import WITHOUT_LABELS, PageInStore, count_words, units_again
from sixway.runtimes import NOT_MEASURED
from sixway.scoring.counts import Output, count
from sixway.scoring.fields import count_fields
from sixway.scoring.figures import Figures
from sixway.scoring.metrics import METRICS, PUBLISHED, Counts, Floats, derive, lead_metric
from sixway.store import Store
from sixway.store.extractions import as_columns, save_inspections, uninspected
from sixway.store.pages import unit_texts
from sixway.store.results import (
    STATUS_COUNTS,
    Connection,
    RunPage,
    Slot,
    StoredOutput,
    outputs,
    page_batches,
    pages_of_run,
    returned_fields,
    slots_of,
    stored_counts,
)
from sixway.store.runs import FINISHED, StoredRun, get_run

PREDICTIONS_COLOUR = "#7C8696"

GROUPINGS = {
    "page_type": "Page type",
    "family": "Family",
    "shape": "Shape",
    "language": "Language",
    "site": "Site",
    "folder": "Folder",
}
NOT_SET = "(not set)"
LEFT_OUT = "left out"
ENOUGH_SITES = 10
"""On fewer sites than this, a verdict speaks of those sites alone."""

_PAGES_AT_ONCE = 25
_inspected: set[tuple[Store, str]] = set()
"""The runs that are known to lack no inspection."""


@dataclass(frozen=True)
class RunContender(Slot):
    """A run's contender, with the name and colour under which it is shown everywhere."""

    label: str
    """Its name, and whatever tells it apart. Unique in the run. May hold a user's text."""

    @property
    def contender(self) -> Contender | None:
        """The contender to run it again with, or None for ready-made output."""
        return None if self.predictions else _contender(self)

    @property
    def is_usual(self) -> bool:
        """Whether it has the settings that Sixway uses unless it is told otherwise."""
        return not self.predictions and self.params == _contender(self).extractor.preset

    @property
    def colour(self) -> str:
        """Its colour in tables and charts."""
        return PREDICTIONS_COLOUR if self.predictions else _contender(self).extractor.colour

    @property
    def settings_note(self) -> str:
        """A few words on how its settings differ from the library's defaults."""
        if self.predictions:
            return "ready-made output"
        extractor = _contender(self).extractor
        if extractor.call is None:
            return _written(self.params) or "your own"
        defaults = {param.name: param.default for param in extractor.params}
        changed = {k: v for k, v in self.params.items() if v != defaults.get(k)}
        return f"{_written(changed)} (not its default)" if changed else "defaults"


@dataclass(frozen=True, eq=False)
class Results:
    """A finished run's counts for each page and contender, and the figures that follow."""

    run: StoredRun
    contenders: list[RunContender]
    pages: Sequence[RunPage]
    counts: Counts
    """Each in the shape (pages, contenders). All are 0 for a contender that could not run.

    On a page where one was not measured, all of its counts are 0 but for `not_measured`.
    """
    _figures: dict[str, Figures] = field(default_factory=dict, repr=False, init=False)

    @cached_property
    def totals(self) -> Counts:
        """Each count summed over the pages, with one number for each contender."""
        return {name: values.sum(axis=0) for name, values in self.counts.items()}

    def totals_of(self, places: Sequence[int]) -> Counts:
        """Return each count summed over the pages at these places."""
        return {name: values[places].sum(axis=0) for name, values in self.counts.items()}

    @property
    def able(self) -> list[int]:
        """The slots of the contenders that ran."""
        return [contender.slot for contender in self.contenders if not contender.problem]

    def has(self, metric: str) -> bool:
        """Say whether any page has the labels that the metric needs."""
        return bool(self.totals[METRICS[metric].over].any())

    def value(self, metric: str) -> Floats:
        """Return the metric's figure for each contender, which is NaN where it is undefined."""
        return METRICS[metric].of(self.totals)

    def by_page(self, metric: str) -> Floats:
        """Return the metric's figure for each page and contender."""
        return METRICS[metric].of(self.counts)

    @cached_property
    def drawn_by_site(self) -> list[Hashable] | None:
        """Each page's site, if there are enough for a claim about other sites. Otherwise None."""
        counted = self.counts["pages"].sum(axis=1) > 0
        return sites_to_draw([page.site for page in self.pages], counted)

    def figures(self, metric: str) -> Figures:
        """Return the metric's figures with their ranges and ties."""
        if metric not in self._figures:
            self._figures[metric] = Figures(METRICS[metric], self.counts, self.drawn_by_site)
        return self._figures[metric]

    def where(self, chosen: ArrayLike) -> "Results":
        """Return the same run on some pages, chosen by a mask or by their places in `pages`."""
        places = np.arange(len(self.pages))[np.asarray(chosen)] if np.size(chosen) else []
        counts = {name: values[places] for name, values in self.counts.items()}
        return Results(self.run, self.contenders, [self.pages[i] for i in places], counts)

    def leaving_out(self, places: Sequence[int]) -> "Results":
        """Return the same run with these pages in no figure. They keep their places and texts."""
        stays = np.ones((len(self.pages), 1))
        stays[list(places)] = 0
        counts = {name: np.where(stays, values, 0) for name, values in self.counts.items()}
        counts["extraction_id"] = self.counts["extraction_id"]
        counts["left_out"] = (1 - stays) * self.counts["pages"]
        return Results(self.run, self.contenders, self.pages, counts)

    @property
    def lead_metric(self) -> str | None:
        """The metric to rank by, or None if there are no labels."""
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
        names = {**STATUS_COUNTS, NOT_MEASURED: "not_measured", LEFT_OUT: "left_out"}
        return np.select([self.counts[name] > 0 for name in names.values()], [*names], "")


@dataclass(frozen=True)
class PageDetail:
    """The texts behind one page's counts: its units, and what each contender returned."""

    page: RunPage
    texts: Sequence[str]
    extractions: list[StoredOutput | None]
    """In the order of the contenders; None for one that could not run or was not measured."""


def load_results(store: Store, run_id: str, progress: Progress = unwatched) -> Results:
    """Return a finished run's results. Raises UserError for a run that has not finished."""
    run = get_run(store, run_id)
    if run.status != FINISHED:
        raise UserError(f"Run {run.id} is {run.status}, so it has no figures yet.")
    if not is_inspected(store, run):
        _inspect_stored(store, run, progress)
    return _renamed(_load(store, run_id), run.name, run.suite_name)


def is_inspected(store: Store, run: StoredRun) -> bool:
    """Say whether all of the run's texts have their damage, structure and tokens.

    If not, loading it takes about a fifteenth of the time that the run itself took.
    """
    if (store, run.id) not in _inspected and not uninspected(store, run.id, run.compares):
        _inspected.add((store, run.id))
    return (store, run.id) in _inspected


def sites_to_draw(
    sites: Sequence[str | None], counted: Iterable[bool] | None = None
) -> list[Hashable] | None:
    """Return the keys by which pages are drawn together, or None to draw each page by itself.

    The pages of one site are alike, so whole sites are drawn where there are enough of them. A few
    big sites among many small ones count as few. A page without a site stands for one of its own.
    """
    keys: list[Hashable] = [site or place for place, site in enumerate(sites)]
    sizes = np.array([*Counter(keys if counted is None else compress(keys, counted)).values()])
    return keys if len(sizes) and sizes.sum() ** 2 >= ENOUGH_SITES * (sizes**2).sum() else None


def contenders_of(db: Connection, run_id: str) -> list[RunContender]:
    """Return a run's contenders in the order of their slots, each with a label of its own."""
    rows = slots_of(db, run_id)
    releases = {(row.extractor, row.version) for row in rows if not row.predictions}
    versions = Counter(name for name, _ in releases)
    found = []
    used = Counter[str]()
    for row in rows:
        if row.predictions:
            label = f"{row.extractor} (file)"
        else:
            extractor = _contender(row).extractor
            own = {k: v for k, v in row.params.items() if (k, v) not in extractor.preset.items()}
            # A working copy must never pass for the release, even where it is alone.
            label = extractor.title
            if versions[row.extractor] > 1 or "+" in row.version:
                label += f" {row.version}"
            if own:
                label += f" ({_written(own)})"
        used[label] += 1
        if used[label] > 1:
            label += f" {used[label]}"
        found.append(RunContender(**vars(row), label=label))
    return found


def field_counts(store: Store, pages: Sequence[RunPage], ids: Floats) -> dict[str, Floats]:
    """Return the FIELD_COUNTS of the extractions with these ids, as (pages, contenders)."""
    with store.read() as db:
        found = returned_fields(db, ids[[bool(page.fields) for page in pages]].ravel())
    given = [[found.get(number) for number in row] for row in ids.astype(int).tolist()]
    return count_fields(
        [page.fields for page in pages], given, ids > 0, [page.language for page in pages]
    )


def page_detail(store: Store, results: Results, place: int) -> PageDetail:
    """Read the texts of the page at this place in `results.pages`."""
    page = results.pages[place]
    ids = results.counts["extraction_id"][place].astype(int).tolist()
    with store.read() as db:
        found = outputs(db, ids)
        return PageDetail(page, unit_texts(db, page.page_id), [found.get(i) for i in ids])


@lru_cache(maxsize=64)
def groups(results: Results, field: str) -> dict[str, list[int]]:
    """Return the places in `results.pages` for each value of a field, the largest group first."""
    found: dict[str, list[int]] = defaultdict(list)
    for place, page in enumerate(results.pages):
        found[getattr(page, field) or NOT_SET].append(place)
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


@lru_cache(maxsize=32)
def group_totals(results: Results, field: str) -> Counts:
    """Return each count in the shape (groups, contenders), in the order of `groups`."""
    found = list(groups(results, field).values())
    order = np.concatenate(found)
    starts = np.cumsum([0, *map(len, found)])[:-1]
    return {name: np.add.reduceat(all_[order], starts) for name, all_ in results.counts.items()}


def groupings_of(results: Results) -> list[str]:
    """Return the fields that tell some of these pages from others."""
    return [field for field in GROUPINGS if len(groups(results, field)) > 1]


@lru_cache(maxsize=16)
def _renamed(loaded: Results, name: str, suite_name: str) -> Results:
    """Return the results under these names, which are all of a finished run that can change."""
    return replace(loaded, run=replace(loaded.run, name=name, suite_name=suite_name))


@lru_cache(maxsize=16)
def _load(store: Store, run_id: str) -> Results:
    """Read a run's results from the store."""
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


def _contender(slot: Slot) -> Contender:
    return Contender(slot.extractor, slot.version, tuple(sorted(slot.params.items())), slot.setup)


def _written(params: dict[str, Value]) -> str:
    return ", ".join(f"{name}={value}" for name, value in params.items())


def _inspect_stored(store: Store, run: StoredRun, progress: Progress) -> None:
    """Work out and store damage, structure and tokens for the run's texts that lack them.

    The first release stored none of these, and sweeps count no tokens. It takes aligning every
    text again, so it waits until the run is opened.
    """
    lacking = uninspected(store, run.id, run.compares)
    for batch in page_batches(store, run.id, _PAGES_AT_ONCE):
        progress(f"{batch[0].position:,} of {run.pages:,} pages", batch[0].position / run.pages)
        examined = {}
        for page in batch:
            if page.position not in lacking:
                continue
            with store.read() as db:
                rows = outputs(db, lacking[page.position])
            labelled = PageInStore(store, page)
            labelled.texts = _as_written_today(store, page.page_id)
            given = [Output(row.returned, row.format, row.outcome) for row in rows.values()]
            for number, counted in zip(rows, count(labelled, given, WITHOUT_LABELS), strict=True):
                examined[number] = as_columns(counted)
        save_inspections(store, examined)


def _as_written_today(store: Store, page_id: int) -> list[str]:
    """Return a page's stored texts, each as it would be written today.

    The first release wrote 10⁶ as 106 itself, and so could not show that an output does.
    """
    with store.read() as db:
        texts = unit_texts(db, page_id)
    known = set(texts)
    today = [u.text for u in units_again(store, page_id, None) if u.text not in known]
    own = [text for text in today if not any(p.unit for p in getattr(text, "pieces", ()))]
    by_key = {key: text for key, text in zip(keys_of(own), own, strict=True) if key}
    return [by_key.get(key, text) for key, text in zip(keys_of(texts), texts, strict=True)]
