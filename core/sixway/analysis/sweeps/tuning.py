"""Tune an extractor: split the pages, search on one half, and run the winner on the other.

A finished tuning is read back as a `Tuned`, which has the gain on the held-out pages.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from typing import Any

from sixway.analysis.compare import Comparison, Difference, Side, compare, difference
from sixway.analysis.sweeps import records
from sixway.analysis.sweeps.plans import described
from sixway.analysis.sweeps.records import Bench
from sixway.analysis.sweeps.search import Goal, Search, settle
from sixway.errors import UserError
from sixway.extractors import Contender, Param
from sixway.inputs.sampling import in_turns, shuffled_by_name
from sixway.inputs.sites import site_of
from sixway.phrases import counted
from sixway.progress import Progress, unwatched
from sixway.runs.results import load_results
from sixway.runtimes import Limits
from sixway.runtimes.environments import refuse_unknown, unknown_params
from sixway.scoring.figures import MIN_PAGES
from sixway.scoring.metrics import MAIN, METRICS
from sixway.store import Store
from sixway.store.results import RunPage
from sixway.store.runs import Settings
from sixway.store.sweeps import TUNING, Sweep, found_by, get_sweep, save_sweep

DEFAULT_TRIALS, MAX_TRIALS = 60, 2000


@dataclass(frozen=True)
class TuningRequest:
    """What to tune, for what goal, and with how many trials."""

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
        """The parameters to search."""
        extractor = self.base.extractor
        named = [extractor.param(name) for name in dict.fromkeys(self.only)]
        return named or [param for param in extractor.params if param.tunable]


@dataclass(frozen=True)
class Split:
    """The pages that the search sees, and those that judge it."""

    search: list[RunPage]
    """One page of each site, then a second of each, and so on: any first part is a fair sample."""
    held_out: list[RunPage]
    by_site: bool


@dataclass(frozen=True, eq=False)
class Tuned:
    """A finished tuning: its best settings, and their gain on the held-out pages."""

    record: Sweep
    found: dict[str, Any]
    comparison: Comparison
    """The starting settings against the best, on the held-out pages."""

    @property
    def goal(self) -> Goal:
        """What the search aimed at."""
        return Goal(**self.record.request["goal"])

    @property
    def best(self) -> Contender:
        """The contender with the winning settings."""
        contender = self.comparison.after.contender.contender
        assert contender
        return contender

    @cached_property
    def groups(self) -> list[str] | None:
        """Each held-out page's site, where there are enough sites to resample."""
        sites = [_group_of(page) for page in self.comparison.paired.pages]
        return sites if self.found["by_site"] and len(set(sites)) >= MIN_PAGES else None

    @cached_property
    def differences(self) -> list[Difference]:
        """The change in each figure on the held-out pages, the goal's figures first."""
        paired = self.comparison.paired
        names = dict.fromkeys([*self.goal.metrics, *MAIN, "recall", "leak_rate", "answered"])
        shown = [name for name in names if name in self.goal.metrics or paired.has(name)]
        return [difference(METRICS[name], paired.counts, self.groups) for name in shown]

    @property
    def is_proven(self) -> bool:
        """Whether the held-out pages show a gain in the goal's figure beyond chance."""
        gain = self.differences[0]
        return bool(gain.beyond_noise) and gain.gain > 0

    @property
    def at_an_edge(self) -> list[str]:
        """The changed parameters whose best value might lie beyond what was searched."""
        changed = {self.best.extractor.param(k): v for k, v in self.found["changes"].items()}
        return [
            param.name
            for param, value in changed.items()
            if param.bounds and value not in param.bounds
            if value in (param.suggested[0], param.suggested[-1])
        ]


def tune(
    store: Store,
    suite_id: int,
    request: TuningRequest,
    *,
    entry_ids: Collection[int] | None = None,
    limits: Limits | None = None,
    retry_failed: bool = False,
    reuse: bool = False,
    report: Progress = unwatched,
) -> str:
    """Tune and store the result, and return its id, which is that of its held-out run.

    The same tuning of the same pages and labels is not done again.
    """
    base = request.base
    limits = limits or Limits()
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
        bench, len(halves.search), base, params, goal, request.trials, request.seed, on_stage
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


def load_tuning(store: Store, tuning_id: str) -> Tuned:
    """Return a stored tuning. A sweep is refused."""
    record = get_sweep(store, tuning_id)
    if record.purpose != TUNING:
        raise UserError(f"{tuning_id} is a sweep, not a tuning.")
    return _load(store, tuning_id, record.suite_name)


def split(pages: Sequence[RunPage], seed: int = 0) -> Split:
    """Halve the pages, with each site on one side if that leaves both sides enough pages."""
    drawn = shuffled_by_name(pages, seed)
    has_sites = any(site_of(page.url) for page in pages)
    ways = (True, False) if has_sites else (False,)
    for by_site in ways:
        groups: dict[object, list[RunPage]] = defaultdict(list)
        # The same content can be in a suite twice, even under two sites. It stays on one side.
        homes: dict[str, object] = {}
        for page in drawn:
            home = homes.setdefault(page.hash, _group_of(page) if by_site else page.page_id)
            groups[home].append(page)
        search, held_out = _halves(list(groups.values()))
        if min(len(search), len(held_out)) >= MIN_PAGES:
            return Split(search, held_out, by_site)
    raise UserError(
        f"Too few pages to tune on: {counted(len(pages), 'page')} can be scored for this goal. It "
        f"takes {2 * MIN_PAGES} to search on some and check on others, and 60 to trust a gain."
    )


@lru_cache(maxsize=16)
def _load(store: Store, tuning_id: str, _suite_name: str) -> Tuned:
    """Read a tuning. Only its suite's name can change, so that is in the cache's key."""
    record = get_sweep(store, tuning_id)
    results = load_results(store, tuning_id)
    comparison = compare(Side(results, 0), Side(results, len(results.contenders) - 1))
    return Tuned(record, found_by(store, record), comparison)


def _group_of(page: RunPage) -> str:
    """Return the page's site. A page with no URL is a group of its own."""
    return site_of(page.url) or f"page {page.page_id}"


def _halves(groups: list[list[RunPage]]) -> tuple[list[RunPage], list[RunPage]]:
    """Deal the groups into two sides: the largest first, each to the side that has less so far."""
    sides: tuple[list[int], list[int]] = ([], [])
    sizes = [0, 0]
    for number in sorted(range(len(groups)), key=lambda number: -len(groups[number])):
        side = 1 if sizes[1] < sizes[0] else 0
        sides[side].append(number)
        sizes[side] += len(groups[number])
    search, held_out = (list(in_turns(groups[number] for number in sorted(side))) for side in sides)
    return search, held_out
