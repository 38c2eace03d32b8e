"""Where the pick fails: among the user's pages, and among the built-in shapes."""

from collections import defaultdict
from dataclasses import replace

from sixway.analysis.estimates.choice import WeakSpot
from sixway.analysis.estimates.standing import Standing, measured_standing
from sixway.extractors import Contender, default_contenders
from sixway.phrases import figure
from sixway.runs.new_run import create_run
from sixway.runs.results import Results, load_results
from sixway.runs.results.contenders import contenders_of
from sixway.store import Store
from sixway.store.runs import FINISHED, list_runs
from sixway.store.suites import BUILT_IN
from sixway.suites.mirrors import built_in_suite
from sixway.views.breakdown import GROUPINGS

POOR, BEHIND = 0.75, 0.1
"""The pick fails where it scores below POOR, or where another is BEHIND or more ahead of it."""

_WORST_PAGES, _WORST_GROUPS = 5, 12


def weak_groups(results: Results, standing: Standing, column: int) -> list[WeakSpot]:
    """Those that cost the most come first."""
    spots = []
    for field, title in GROUPINGS.items():
        groups = defaultdict(list)
        for row, place in enumerate(standing.places):
            groups[getattr(results.pages[place], field)].append(row)
        for name, rows in groups.items():
            # A language is detected, not given, so a page or two of one may be a slip.
            if name and len(groups) > 1 and (field != "language" or len(rows) > 2):
                spots.append(_spot(results, standing, column, rows, name, title))
    return sorted(filter(None, spots), key=lambda spot: spot.pages * (spot.score - 1))[
        :_WORST_GROUPS
    ]


def weak_pages(results: Results, standing: Standing, column: int) -> list[WeakSpot]:
    return _weak_pages(
        results, standing, column, standing.scores[:, column].argsort()[:_WORST_PAGES].tolist()
    )


def weak_shapes(store: Store, pick: Contender, lean: str) -> tuple[str | None, list[WeakSpot]]:
    """From the latest run of the shapes suite that has this very contender."""
    for run in list_runs(store, status=FINISHED):
        if run.suite_origin != f"{BUILT_IN}shapes":
            continue
        with store.read() as db:
            slots = [
                c.slot for c in contenders_of(db, run.id) if c.contender == pick and not c.problem
            ]
        if slots and (standing := measured_standing(results := load_results(store, run.id), lean)):
            column = standing.slots.index(slots[0])
            rows = standing.scores[:, column].argsort(stable=True).tolist()
            return run.id, _weak_pages(results, standing, column, rows)
    return None, []


def queue_shapes(store: Store, pick: Contender) -> str:
    return create_run(store, built_in_suite(store, "shapes").id, [*default_contenders(), pick])


def _weak_pages(
    results: Results, standing: Standing, column: int, rows: list[int]
) -> list[WeakSpot]:
    spots = []
    for row in rows:
        page = results.pages[standing.places[row]]
        name = (results.run.built_in and page.shape) or page.name
        if spot := _spot(results, standing, column, [row], name, page.note or page.page_type or ""):
            spots.append(replace(spot, position=page.position))
    return spots


def _spot(
    results: Results, standing: Standing, column: int, rows: list[int], name: str, detail: str
) -> WeakSpot | None:
    means = standing.scores[rows].mean(axis=0)
    best, better = int(means.argmax()), None
    if means[best] - means[column] >= BEHIND:
        score = "≈ " * bool(standing.belief) + figure(means[best], 2)
        better = f"{results.contenders[standing.slots[best]].label}, {score}"
    elif means[column] >= POOR:
        return None
    lost, leaked = standing.lost_and_leaked(column, rows)
    return WeakSpot(name, detail, len(rows), float(means[column]), lost, leaked, better)
