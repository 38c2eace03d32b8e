"""Find good parameters cheaply: a poor setting is dropped after a few pages."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import optuna

from sixway.analysis.sweeps.bench import Bench
from sixway.analysis.tune.goals import Goal
from sixway.extractors import Contender, Param, Value
from sixway.scoring.metrics import METRICS

FIRST_RUNG = 32
"""Every setting gets this many pages. The better half goes on to twice as many, and so on."""
SAMPLE = 256
FINALISTS, FINAL_PAGES = 3, 1000

_FRACTION_STEP = 0.01


@dataclass(frozen=True)
class Trial:
    params: dict[str, Value]
    pages: int
    score: float
    figures: dict[str, float | None]


@dataclass
class Search:
    bench: Bench
    pages: int
    base: Contender
    params: Sequence[Param]
    goal: Goal
    budget: int
    seed: int
    on_stage: Callable[[str, float], object]
    tried: dict[Contender, Trial] = field(default_factory=dict)
    """Each setting, on the most pages that it reached."""

    @property
    def is_grid(self) -> bool:
        return math.prod(len(param.suggested) for param in self.params) <= self.budget

    def best(self) -> Contender:
        """The starting settings, unless others beat them on the search's pages."""
        sample, final = min(self.pages, SAMPLE), min(self.pages, FINAL_PAGES)
        self._explore(sample)
        survivors = [c for c, trial in self.tried.items() if trial.pages == sample]
        finalists = sorted(survivors, key=lambda c: self._merit(c, sample), reverse=True)
        self.on_stage("Checking the best settings on more pages", 0.8)
        winner = max([self.base, *finalists[:FINALISTS]], key=lambda c: self._merit(c, final))
        self.on_stage("Dropping changes that do not help", 0.9)
        simpler = self._simplified(winner, sample)
        return max([winner, simpler], key=lambda c: self._merit(c, final))

    def changes(self, contender: Contender) -> dict[str, Value]:
        return {k: v for k, v in contender.params.items() if v != self._start(k)}

    def _explore(self, sample: int) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(
            direction="maximize",
            sampler=optuna.samplers.TPESampler(seed=self.seed, multivariate=True),
            pruner=optuna.pruners.SuccessiveHalvingPruner(FIRST_RUNG, reduction_factor=2),
        )
        doubling = (FIRST_RUNG * 2**n for n in itertools.count())
        rungs = [*itertools.takewhile(lambda pages: pages < sample, doubling), sample]
        grid = self._grid() if self.is_grid else []
        total = len(grid) or self.budget
        for number in range(total):
            self.on_stage(f"Trying setting {number + 1} of {total}", 0.8 * number / total)
            trial = study.ask()
            values = grid[number] if grid else {p.name: _suggest(trial, p) for p in self.params}
            contender = self._with(values)
            for pages in rungs:
                trial.report(score := self._score(contender, pages), pages)
                if pages < sample and trial.should_prune():
                    study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                    break
            else:
                study.tell(trial, score)

    def _grid(self) -> list[dict[str, Value]]:
        """Nearest to the starting settings first."""
        names = [param.name for param in self.params]
        rows = itertools.product(*(param.suggested for param in self.params))
        points = [dict(zip(names, row, strict=True)) for row in rows]
        return sorted(points, key=lambda point: len(self.changes(self._with(point))))

    def _simplified(self, contender: Contender, pages: int) -> Contender:
        for name in self.changes(contender):
            rest = {k: v for k, v in self.changes(contender).items() if k != name}
            if self._score(self._with(rest), pages) >= self._score(contender, pages):
                contender = self._with(rest)
        return contender

    def _score(self, contender: Contender, pages: int) -> float:
        totals = self.bench.totals(contender, range(pages))
        score = self.goal.score(totals)
        if contender not in self.tried or self.tried[contender].pages < pages:
            values = {name: float(METRICS[name].of(totals)) for name in self.goal.metrics}
            figures = {name: None if math.isnan(v) else v for name, v in values.items()}
            self.tried[contender] = Trial(self.changes(contender), pages, score, figures)
        return score

    def _merit(self, contender: Contender, pages: int) -> tuple[float, int]:
        """Among equals, the one with the fewest changes."""
        return round(self._score(contender, pages), 9), -len(self.changes(contender))

    def _start(self, name: str) -> Value:
        return self.base.params.get(name, self.base.extractor.param(name).default)

    def _with(self, values: dict[str, Value]) -> Contender:
        return self.base.with_params({k: v for k, v in values.items() if v != self._start(k)})


def _suggest(trial: optuna.Trial, param: Param) -> Value:
    if param.bounds is None or None in param.suggested:
        return trial.suggest_categorical(param.name, param.suggested)
    numbers: Sequence[Any] = param.suggested
    low, high = min(numbers), max(numbers)
    if param.type is int:
        return trial.suggest_int(param.name, low, high)
    return round(trial.suggest_float(param.name, low, high, step=_FRACTION_STEP), 6)
