"""A contender's mistakes: the units that it lost or leaked, and where it does worst.

Its weak spots are looked for among the user's pages, and among the built-in shapes.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sixway.extractors import Contender, default_contenders
from sixway.runs.new_run import create_run
from sixway.runs.results import GROUPINGS, NOT_SET, Results, contenders_of, groups, load_results
from sixway.scoring.metrics import METRICS, Floats, ratio
from sixway.store import Store
from sixway.store.pages import unit_texts
from sixway.store.results import RunPage, kept_amounts, outputs
from sixway.store.runs import FINISHED, list_runs
from sixway.store.suites import BUILT_IN_ORIGIN
from sixway.suites.importing import built_in_suite
from sixway.vocabulary import ARTICLE, BOILERPLATE, NONE, UNSCORED, WHOLE

LOST, LEAKED = "lost", "leaked"
_PAGES_TRIED = 12

POOR, BEHIND = 0.75, 0.1
"""It fails where it scores below POOR, or where another is BEHIND or more ahead of it."""
_WORST_PAGES, _WORST_GROUPS = 5, 12


@dataclass(frozen=True)
class Mistake:
    """One unit that a contender lost or leaked, in whole or in part."""

    page: RunPage
    unit: int
    kind: str
    """LOST or LEAKED."""
    whole: bool
    text: str
    without_layout: bool = False
    """Whether it was kept, but is code or a table that a model could no longer read."""


@dataclass(frozen=True)
class Clutter:
    """A text that a contender leaks, and the places of the pages on which it does."""

    text: str
    places: list[int]


def labels_in_force(page: RunPage) -> str:
    """Return a page's labels, filled in with suggestions while its labelling is not done."""
    if page.measured or not page.suggested:
        return page.labels
    pairs = zip(page.labels, page.suggested, strict=True)
    return "".join(suggested if label == UNSCORED else label for label, suggested in pairs)


def mistake_of(label: str, amount: str) -> str | None:
    """Return LOST, LEAKED or None for a unit with this label and kept amount.

    A unit that is only partly lost or leaked counts too, as its words do.
    """
    if label == ARTICLE and amount != WHOLE:
        return LOST
    return LEAKED if label == BOILERPLATE and amount != NONE else None


def mistakes_on(
    store: Store, results: Results, place: int, slot: int, for_a_model: bool = False
) -> list[Mistake]:
    """Return a contender's mistakes on the page at this place, in the page's order.

    For a model, code and tables that have lost their layout count as lost.
    """
    page, extraction = results.pages[place], int(results.counts["extraction_id"][place, slot])
    if not extraction:
        return []
    with store.read() as db:
        texts, amounts = unit_texts(db, page.page_id), kept_amounts(db, [extraction])[extraction]
        destroyed = set(
            outputs(db, [extraction])[extraction].found.destroyed if for_a_model else ()
        )
    found = []
    for unit, (label, amount) in enumerate(zip(labels_in_force(page), amounts, strict=True)):
        if label == ARTICLE and unit in destroyed:
            found.append(Mistake(page, unit, LOST, True, texts[unit], without_layout=True))
        elif kind := mistake_of(label, amount):
            found.append(Mistake(page, unit, kind, amount in (NONE, WHOLE), texts[unit]))
    return found


def recurring_clutter(store: Store, results: Results, slot: int) -> list[Clutter]:
    """Return the texts that a contender leaks, those on the most pages first, then the longest."""
    counts, places = results.counts, defaultdict[str, list[int]](list)
    for place in np.flatnonzero((counts["leaked_letters"] + counts["estimated"])[:, slot]).tolist():
        leaked = (m for m in mistakes_on(store, results, place, slot) if m.kind == LEAKED)
        for text in {str(mistake.text) for mistake in leaked if mistake.whole}:
            places[text].append(place)
    order = sorted(places, key=lambda text: (-len(places[text]), -len(text), text))
    return [Clutter(text, places[text]) for text in order]


def flaws(results: Results, metric: str) -> Floats:
    """Return how far each page's figure is from perfect, for each contender. NaN if undefined."""
    values = results.by_page(metric)
    return 1 - values if METRICS[metric].higher_is_better else values


def worst_first(results: Results, metric: str | None, slot: int | None = None) -> list[int]:
    """Return the places in `results.pages`, the worst first and undefined ones last.

    Pages go by one contender's figure, or by the mean of all. Without a figure that is better or
    worse, those on which the contenders differ most come first.
    """
    if metric in (None, "kept"):
        letters = results.counts["letters"][:, results.able]
        ran = results.counts["pages"][:, results.able] > 0
        order = letters.min(axis=1, where=ran, initial=np.inf) / np.maximum(letters.max(axis=1), 1)
    else:
        values = flaws(results, metric or "")[:, results.able if slot is None else [slot]]
        order = -ratio(np.nansum(values, axis=1), (~np.isnan(values)).sum(axis=1))
    return np.argsort(order, stable=True).tolist()


def example(store: Store, results: Results, slot: int, kind: str) -> Mistake | None:
    """Return the longest mistake of this kind on a page that is typical, and not the worst."""
    values = np.nan_to_num(results.by_page(kind)[:, slot])
    counts = results.counts
    missed = counts["article_units"] - counts["recovered_units"]
    wrong = (missed if kind == LOST else counts["leaked_units"])[:, slot]
    places = np.flatnonzero(wrong if wrong.any() else values * counts["estimated"][:, slot])
    if not len(places):
        return None
    typical = np.abs(values[places] - values[places].mean()).argsort(stable=True)
    for place in places[typical[:_PAGES_TRIED]].tolist():
        if found := [m for m in mistakes_on(store, results, place, slot) if m.kind == kind]:
            return max(found, key=lambda mistake: (mistake.whole, len(mistake.text)))
    return None


@dataclass(frozen=True)
class WeakSpot:
    """A page, or a group of pages, on which a contender does poorly."""

    name: str
    detail: str
    pages: int
    score: float
    lost: float
    leaked: float
    better: tuple[str, float] | None
    """A contender that does clearly better here, and its score."""
    estimated: bool
    field: str | None = None
    """What its pages have in common, where it is a group."""
    position: int | None = None
    """In its run, where it is one page."""


@lru_cache(maxsize=8)
def wants_text(results: Results) -> NDArray[np.bool_]:
    """Return whether each page has an article. On the others, to fail would be a perfect answer."""
    wanting = results.counts["lost_pages"].sum(axis=1) > 0
    return wanting if wanting.any() else ~wanting


def weak_groups(results: Results, slot: int, metric: str, rivals: Sequence[int]) -> list[WeakSpot]:
    """Return the groups of pages on which a contender does poorly, the costliest first."""
    spots = []
    for field, title in GROUPINGS.items():
        found = groups(results, field) if field != "site" else {}  # The verdict tells of those.
        for name, places in found.items() if len(found) > 1 else ():
            # A language is detected, not given, so a page or two of one may be a slip.
            counts = name != NOT_SET and (field not in ("language", "folder") or len(places) > 2)
            if counts and (spot := _spot(results, slot, metric, rivals, places, name, title)):
                spots.append(replace(spot, field=field))
    return sorted(spots, key=lambda spot: spot.pages * (spot.score - 1))[:_WORST_GROUPS]


def weak_pages(
    results: Results, slot: int, metric: str, rivals: Sequence[int], most: int | None = _WORST_PAGES
) -> list[WeakSpot]:
    """Return those of a contender's `most` worst pages on which it does poorly."""
    spots = []
    scores = np.where(wants_text(results), results.by_page(metric)[:, slot], np.nan)
    for place in scores.argsort(stable=True)[:most].tolist():
        page = results.pages[place]
        name = (results.run.built_in and page.shape) or page.name
        if spot := _spot(
            results, slot, metric, rivals, [place], name, page.note or page.page_type or ""
        ):
            spots.append(replace(spot, position=page.position))
    return spots


def shapes_run(store: Store, wanted: Collection[Contender]) -> Results | None:
    """Return the latest run of the shapes suite that has these contenders and the fewest others.

    So a comparison of versions never stands in for the six.
    """
    found = []
    for run in list_runs(store, status=FINISHED):
        if run.suite_origin == f"{BUILT_IN_ORIGIN}shapes":
            with store.read() as db:
                ran = {each.contender for each in contenders_of(db, run.id)}
            if ran >= set(wanted):
                found.append((len(ran ^ {*default_contenders(), *wanted}), run.id))
    return load_results(store, min(found, key=lambda each: each[0])[1]) if found else None


def queue_shapes(store: Store, *more: Contender) -> str:
    """Queue a run of the six, and any more, on the shapes suite, and return its id."""
    return create_run(store, built_in_suite(store, "shapes").id, [*default_contenders(), *more])


def _spot(
    results: Results,
    slot: int,
    metric: str,
    rivals: Sequence[int],
    places: list[int],
    name: str,
    detail: str,
) -> WeakSpot | None:
    """Return the weak spot that these pages are, or None if the contender does well on them."""
    judged = wants_text(results) & (results.counts["pages"][:, slot] > 0)
    totals = results.totals_of([place for place in places if judged[place]])
    if not totals["scored"][slot]:
        return None
    scores, lost, leaked = (METRICS[each].of(totals) for each in (metric, "lost", "leaked"))
    rivals = [each for each in (slot, *rivals) if not totals["not_measured"][each]]
    best, better = max(rivals, key=scores.__getitem__), None
    if scores[best] - scores[slot] >= BEHIND:
        better = results.contenders[best].label, float(scores[best])
    elif scores[slot] >= POOR:
        return None
    figures = float(scores[slot]), float(lost[slot]), float(leaked[slot])
    pages, estimated = int(totals["scored"][slot]), bool(totals["estimated"][slot])
    return WeakSpot(name, detail, pages, *figures, better, estimated)
