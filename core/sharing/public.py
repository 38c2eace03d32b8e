"""What a host without sign-in shows to everyone: results that no person has had a hand in."""

from dataclasses import replace
from functools import lru_cache

from core.cost.report import cost_report
from core.extractors import default_contenders
from core.reports.building import Contents, build_report
from core.reports.document import Report
from core.results import load_results
from core.results.contenders import contenders_of
from core.runs.background import run_in_background
from core.runs.creating import BUILT_IN_REPEATS
from core.runs.records import FINISHED, UNDER_WAY, Run, Settings, list_runs
from core.startup import queue_built_in
from core.store import Store
from core.suites.catalog import BUILT_IN, entry_ids
from core.suites.mirroring import BUILT_IN_SUITES


def public_runs(store: Store) -> dict[str, Run]:
    """Each built-in suite's latest run with everything at the default, finished if any is."""
    found: dict[str, Run] = {}
    candidates = [r for r in list_runs(store) if r.built_in and r.status in (FINISHED, *UNDER_WAY)]
    for name in BUILT_IN_SUITES:
        for run in sorted(candidates, key=lambda run: run.status != FINISHED):
            if run.suite_origin == BUILT_IN + name and _is_untouched(store, run):
                found[name] = run
                break
    return found


def prepare_public_runs(store: Store) -> None:
    """For the server to call as it starts. A visitor never starts anything."""
    for name in BUILT_IN_SUITES:
        if name not in public_runs(store):
            run_in_background(store, queue_built_in(store, name))


@lru_cache(maxsize=4)
def public_report(store: Store, name: str, run_id: str) -> Report:
    results = load_results(store, run_id)
    costs = cost_report(store, results)
    usual = default_contenders()
    timing = costs.timing
    timed = [speed.subject for speed in timing.speeds] + timing.untimed if timing else []
    own = bool(timing and timing.suite.built_in) and all(s.contender in usual for s in timed)
    title = f"Six article extractors on the built-in {name} suite"
    report = build_report(store, results, Contents(title, cost=own), timed=own)
    return replace(report, byline="")


def _is_untouched(store: Store, run: Run) -> bool:
    with store.read() as db:
        contenders = [row.contender for row in contenders_of(db, run.id)]
    return (
        contenders == default_contenders()
        and run.options == Settings(BUILT_IN_REPEATS)
        and run.pages == len(entry_ids(store, run.suite_id))
    )
