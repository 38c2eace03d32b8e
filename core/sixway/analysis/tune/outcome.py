"""A finished tuning, read back: the best settings, and their gain on the held-out pages."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from sixway.analysis.compare import Comparison, Difference, Side, compare, difference
from sixway.analysis.tune.goals import Goal
from sixway.analysis.tune.split import group_of
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.runs.results import load_results
from sixway.scoring.figures import MIN_PAGES
from sixway.scoring.metrics import MAIN, METRICS
from sixway.store import Store
from sixway.store.sweeps import TUNING, Sweep, found_by, get_sweep


@dataclass(frozen=True, eq=False)
class Tuned:
    record: Sweep
    found: dict[str, Any]
    comparison: Comparison
    """The starting settings against the best, on the held-out pages."""

    @property
    def goal(self) -> Goal:
        return Goal(**self.record.request["goal"])

    @property
    def best(self) -> Contender:
        contender = self.comparison.after.contender.contender
        assert contender
        return contender

    @cached_property
    def groups(self) -> list[str] | None:
        """Each held-out page's site, where there are enough sites to resample."""
        sites = [group_of(page) for page in self.comparison.paired.pages]
        return sites if self.found["by_site"] and len(set(sites)) >= MIN_PAGES else None

    @cached_property
    def differences(self) -> list[Difference]:
        """The goal's figure first."""
        paired = self.comparison.paired
        names = dict.fromkeys([*self.goal.metrics, *MAIN, "recall", "leak_rate", "answered"])
        shown = [name for name in names if name in self.goal.metrics or paired.has(name)]
        return [difference(METRICS[name], paired.counts, self.groups) for name in shown]

    @property
    def is_proven(self) -> bool:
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


def load_tuning(store: Store, tuning_id: str) -> Tuned:
    if (record := get_sweep(store, tuning_id)).purpose != TUNING:
        raise UserError(f"{tuning_id} is a sweep, not a tuning.")
    return _load(store, tuning_id, record.suite_name)


@lru_cache(maxsize=16)
def _load(store: Store, tuning_id: str, _suite_name: str) -> Tuned:
    """Its suite's name is all of it that can change."""
    record, results = get_sweep(store, tuning_id), load_results(store, tuning_id)
    comparison = compare(Side(results, 0), Side(results, len(results.contenders) - 1))
    return Tuned(record, found_by(store, record), comparison)
