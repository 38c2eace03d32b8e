"""Where a contender fails: among the user's pages, and among the built-in shapes."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from sixway.extractors import Contender, default_contenders
from sixway.runs.new_run import create_run
from sixway.runs.results import Results, load_results
from sixway.runs.results.contenders import contenders_of
from sixway.runs.results.groups import GROUPINGS, NOT_SET, groups
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.store.runs import FINISHED, list_runs
from sixway.store.suites import BUILT_IN_ORIGIN
from sixway.suites.mirrors import built_in_suite

POOR, BEHIND = 0.75, 0.1
"""It fails where it scores below POOR, or where another is BEHIND or more ahead of it."""
_WORST_PAGES, _WORST_GROUPS = 5, 12


@dataclass(frozen=True)
class WeakSpot:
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


def weak_groups(results: Results, slot: int, metric: str) -> list[WeakSpot]:
    """Those that cost the most come first."""
    spots = []
    for field, title in GROUPINGS.items():
        found = groups(results, field) if field != "site" else {}  # The verdict tells of those.
        for name, places in found.items() if len(found) > 1 else ():
            # A language is detected, not given, so a page or two of one may be a slip.
            counts = name != NOT_SET and (field not in ("language", "folder") or len(places) > 2)
            if counts and (spot := _spot(results, slot, metric, places, name, title)):
                spots.append(replace(spot, field=field))
    return sorted(spots, key=lambda spot: spot.pages * (spot.score - 1))[:_WORST_GROUPS]


def weak_pages(
    results: Results, slot: int, metric: str, most: int | None = _WORST_PAGES
) -> list[WeakSpot]:
    spots = []
    for place in results.by_page(metric)[:, slot].argsort(stable=True)[:most].tolist():
        page = results.pages[place]
        name = (results.run.built_in and page.shape) or page.name
        if spot := _spot(results, slot, metric, [place], name, page.note or page.page_type or ""):
            spots.append(replace(spot, position=page.position))
    return spots


def shapes_run(store: Store, wanted: Collection[Contender]) -> Results | None:
    """The run of the shapes suite that has all of these and the fewest others, or the latest of
    several such. So a comparison of versions never stands in for the six."""
    found = []
    for run in list_runs(store, status=FINISHED):
        if run.suite_origin == f"{BUILT_IN_ORIGIN}shapes":
            with store.read() as db:
                ran = {each.contender for each in contenders_of(db, run.id)}
            if ran >= set(wanted):
                found.append((len(ran ^ {*default_contenders(), *wanted}), run.id))
    return load_results(store, min(found, key=lambda each: each[0])[1]) if found else None


def queue_shapes(store: Store, *more: Contender) -> str:
    return create_run(store, built_in_suite(store, "shapes").id, [*default_contenders(), *more])


def _spot(
    results: Results, slot: int, metric: str, places: list[int], name: str, detail: str
) -> WeakSpot | None:
    totals = results.totals_of([place for place in places if results.counts["pages"][place, slot]])
    if not totals["scored"][slot]:
        return None
    scores, lost, leaked = (METRICS[each].of(totals) for each in (metric, "lost", "leaked"))
    rivals = [each for each in results.able if not totals["not_measured"][each]]
    best, better = max(rivals, key=scores.__getitem__), None
    if scores[best] - scores[slot] >= BEHIND:
        better = results.contenders[best].label, float(scores[best])
    elif scores[slot] >= POOR:
        return None
    figures = float(scores[slot]), float(lost[slot]), float(leaked[slot])
    pages, estimated = int(totals["scored"][slot]), bool(totals["estimated"][slot])
    return WeakSpot(name, detail, pages, *figures, better, estimated)
