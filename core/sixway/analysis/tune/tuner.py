"""Tune an extractor: split the pages, search on one half, and run the winner on the other."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass

from sixway.analysis.sweeps import records
from sixway.analysis.sweeps.bench import Bench
from sixway.analysis.sweeps.plans import described
from sixway.analysis.tune.goals import Goal, settle
from sixway.analysis.tune.split import split
from sixway.errors import UserError
from sixway.extractors import Contender, Param
from sixway.progress import Progress, unwatched
from sixway.runtimes import Limits
from sixway.runtimes.environments import refuse_unknown, unknown_params
from sixway.store import Store
from sixway.store.runs import Settings
from sixway.store.sweeps import TUNING, save_sweep

DEFAULT_TRIALS, MAX_TRIALS = 60, 2000


@dataclass(frozen=True)
class Request:
    base: Contender
    goal: Goal
    only: tuple[str, ...] = ()
    """The parameters to search. By default, all that can change the text."""
    trials: int = DEFAULT_TRIALS
    seed: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.trials <= MAX_TRIALS:
            raise UserError(f"A search has from 1 to {MAX_TRIALS:,} trials, not {self.trials:,}.")
        if not 0 <= self.seed < 2**32:
            raise UserError(f"A seed is a whole number from 0 to {2**32 - 1}, not {self.seed}.")
        if not self.params:
            raise UserError(f"{self.base.extractor.title} has no parameter with values to try.")
        for param in self.params:
            if not param.suggested:
                raise UserError(f"{param.name} takes free text, so it cannot be searched.")

    @property
    def params(self) -> Sequence[Param]:
        extractor = self.base.extractor
        named = [extractor.param(name) for name in dict.fromkeys(self.only)]
        return named or [param for param in extractor.params if param.tunable]


def tune(
    store: Store,
    suite_id: int,
    request: Request,
    *,
    entry_ids: Collection[int] | None = None,
    limits: Limits | None = None,
    retry_failed: bool = False,
    reuse: bool = False,
    report: Progress = unwatched,
) -> str:
    """The tuning's id, which is that of its run on the held-out pages."""
    from sixway.analysis.tune.search import (
        Search,  # Optuna is slow to import, and only this needs it.
    )

    base, limits = request.base, limits or Limits()
    settings = Settings(limits=limits, retry_failed=retry_failed, reuse=reuse)
    offered = records.chosen_pages(store, suite_id, entry_ids, report=report)
    offered, lacking = records.measurable(offered, [base], report)
    # Unless they were named, and are so refused, those that this version lacks are passed over.
    unknown = unknown_params(base, report)
    refuse_unknown(base, request.only, report)
    params = [param for param in request.params if param.name not in unknown]
    goal, pages = settle(store, request.goal, offered, lambda: report("Reading the labels", 0.0))
    halves = split(pages, request.seed)
    asked = {
        "contender": base.spec,
        "goal": asdict(goal),
        "params": [param.name for param in params],
        "trials": request.trials,
        "seed": request.seed,
        "limits": asdict(limits),
        **lacking,
    }
    key = records.key_of(asked, offered, [base], report)
    if earlier := records.done_before(store, key, [base], settings):
        return earlier
    stage = ("Starting the search", 0.0)

    def on_stage(doing: str, fraction: float) -> None:
        nonlocal stage
        stage = (doing, fraction)
        report(*stage)

    bench = Bench(store, halves.search, limits, goal.metrics, lambda: report(*stage))
    search = Search(
        bench,
        len(halves.search),
        base,
        params,
        goal,
        request.trials,
        request.seed,
        on_stage,
    )
    best = search.best()
    run_id = records.run_points(
        store,
        suite_id,
        TUNING,
        f"{described(base)} for {goal.title}",
        halves.held_out,
        [base, best],
        settings,
        lambda doing, fraction: report(f"Held-out pages: {doing}", fraction),
    )
    found = {
        "changes": search.changes(best),
        "by_site": halves.by_site,
        "search_pages": len(halves.search),
        "unscorable_pages": len(offered) - len(pages),
        "method": "grid" if search.is_grid else "Optuna",
        "extracted": bench.extracted,
        "unstored_failures": bench.failures,
        "start": asdict(search.tried[base]),
        "best": asdict(search.tried[best]),
        "trials": [asdict(trial) for trial in search.tried.values()],
    }
    save_sweep(store, run_id, key, asked, found)
    return run_id
