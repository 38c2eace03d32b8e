"""What a host without sign-in shows to everyone: results that no person has had a hand in."""

from dataclasses import replace
from functools import lru_cache

from sixway.analysis.cost.footprints import latest_footprints
from sixway.analysis.cost.timings import latest_timing
from sixway.extractors import default_contenders
from sixway.runs.background import run_in_background
from sixway.runs.new_run import BUILT_IN_REPEATS
from sixway.runs.results import load_results
from sixway.runs.results.contenders import contenders_of
from sixway.startup import queue_built_in
from sixway.store import Store
from sixway.store.runs import FINISHED, UNDER_WAY, Run, Settings, get_run, list_runs
from sixway.store.suites import BUILT_IN_ORIGIN, entry_ids
from sixway.suites.mirrors import BUILT_IN_SUITES
from sixway.views.document import Report
from sixway.views.report import Contents, build_report


def public_runs(store: Store) -> dict[str, Run]:
    """Each built-in suite's latest run with everything at the default, finished if any is."""
    found: dict[str, Run] = {}
    candidates = [r for r in list_runs(store) if r.built_in and r.status in (FINISHED, *UNDER_WAY)]
    for name in BUILT_IN_SUITES:
        for run in sorted(candidates, key=lambda run: run.status != FINISHED):
            if run.suite_origin == BUILT_IN_ORIGIN + name and _is_untouched(store, run):
                found[name] = run
                break
    return found


def prepare_public_runs(store: Store) -> None:
    """For the server to call as it starts. A visitor never starts anything."""
    for name in BUILT_IN_SUITES:
        if name not in public_runs(store):
            run_in_background(store, queue_built_in(store, name))


def public_report(store: Store, name: str, run_id: str) -> Report:
    """With costs only where those, too, are of the default extractors on built-in pages."""
    usual, timing = default_contenders(), latest_timing(store, get_run(store, run_id).suite_id)
    own = (
        timing is not None
        and timing.suite.built_in
        and all(
            s.contender in usual for s in [*(t.subject for t in timing.speeds), *timing.untimed]
        )
        and latest_footprints(store).keys() <= {(c.name, c.version) for c in usual}
    )
    return _report(store, name, run_id, timing.ids if timing and own else ())


@lru_cache(maxsize=4)
def _report(store: Store, name: str, run_id: str, timings: tuple[int, ...]) -> Report:
    contents = Contents(f"Six article extractors on the built-in {name} suite", cost=bool(timings))
    report = build_report(store, load_results(store, run_id), contents)
    return replace(report, byline="")


def _is_untouched(store: Store, run: Run) -> bool:
    with store.read() as db:
        contenders = [row.contender for row in contenders_of(db, run.id)]
    return (
        contenders == default_contenders()
        and run.options == Settings(BUILT_IN_REPEATS)
        and run.pages == len(entry_ids(store, run.suite_id))
    )
