"""A tuning's goal, and its search for the settings that best meet it.

The search is cheap because it drops a poor setting after a few pages.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from sixway.analysis.sweeps.records import Bench, as_row, stacked
from sixway.errors import UserError
from sixway.extractors import Contender, Param, Value
from sixway.runs.recording import PageInStore, count_extracted
from sixway.runtimes import Extracted
from sixway.scoring.counts import Parts
from sixway.scoring.figures import MIN_PAGES
from sixway.scoring.metrics import BETAS, METRICS, Counts
from sixway.store import Store
from sixway.store.results import RunPage, unit_sizes
from sixway.store.suites import chunks
from sixway.vocabulary import EMPTY

if TYPE_CHECKING:
    import optuna

_FIRST_RUNG = 32
"""Every setting gets this many pages. The better half goes on to twice as many, and so on."""
_SAMPLE = 256
"""The doubling ends at this many pages."""
_FINALISTS, _FINAL_PAGES = 3, 1000
"""The best few then meet the starting settings on this many."""
_FRACTION_STEP = 0.01

BALANCED = [name for name, metric in METRICS.items() if metric.balanced]
"""The figures that can be a tuning's goal by themselves."""


@dataclass(frozen=True)
class Trial:
    """One setting that was tried: its changes, on how many pages, and how it did there."""

    params: dict[str, Value]
    pages: int
    score: float
    figures: dict[str, float | None]


@dataclass(frozen=True)
class Goal:
    """What a tuning aims at: the best of one figure, perhaps within a limit on another."""

    metric: str | None = None
    """The figure to improve. None is the Score, where enough pages have one."""
    limited: str | None = None
    """Another figure, which must be no worse than `limit`."""
    limit: float = 0.0

    def __post_init__(self) -> None:
        if self.metric not in (None, *(METRICS if self.limited else BALANCED)):
            raise UserError(f"Cannot tune for {self.metric!r}. Choose from: {', '.join(BALANCED)}.")
        if self.limited and not 0 <= self.limit <= 1:
            raise UserError(f"A limit is a share from 0 to 1, not {self.limit}.")

    @classmethod
    def most_recall(cls, max_leak: float) -> "Goal":
        """Return the goal of the most article recall, at a leak rate of at most `max_leak`."""
        return cls("recall", "leak_rate", max_leak)

    @classmethod
    def least_leak(cls, min_recall: float) -> "Goal":
        """Return the goal of the lowest leak rate, at a recall of at least `min_recall`."""
        return cls("leak_rate", "recall", min_recall)

    @property
    def metrics(self) -> list[str]:
        """The names of the figure to improve and of any that is limited."""
        return [name for name in (self.metric, self.limited) if name]

    @property
    def title(self) -> str:
        """The goal's part of the name under which a tuning is stored."""
        name = METRICS[self.metric or "score"].title
        best = f"best {name if self.metric in (None, *BETAS) else name[0].lower() + name[1:]}"
        return f"{best} with {self.condition}" if self.limited else best

    @property
    def condition(self) -> str:
        """The limit, as in "leak rate at most 0.05"."""
        limited = METRICS[self.limited or ""]
        bound = "at least" if limited.higher_is_better else "at most"
        return f"{limited.title.lower()} {bound} {self.limit:g}"

    def overshoot(self, value: float) -> float:
        """Return how far a value of the limited figure is on the wrong side of its limit."""
        sign = -1 if METRICS[self.limited or ""].higher_is_better else 1
        return 0.0 if math.isnan(value) else max(0.0, sign * (value - self.limit))

    def score(self, totals: Counts) -> float:
        """Rate these counts from 0 to 1, more being better, or below 0 beyond the limit."""
        if self.limited:
            overshoot = self.overshoot(float(METRICS[self.limited].of(totals)))
            if overshoot:
                return -overshoot
        metric = METRICS[self.metric or ""]
        value = float(metric.of(totals))
        if math.isnan(value):
            return 0.0
        return value if metric.higher_is_better else 1 - value


@dataclass
class Search:
    """A search of an extractor's parameters, on the bench's first `pages` pages."""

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
        """Whether the budget of trials is enough for every combination of the suggested values."""
        return math.prod(len(param.suggested) for param in self.params) <= self.budget

    def best(self) -> Contender:
        """Search, and return the best settings: the starting ones, unless others beat them."""
        sample, final = min(self.pages, _SAMPLE), min(self.pages, _FINAL_PAGES)
        self._explore(sample)
        survivors = [c for c, trial in self.tried.items() if trial.pages == sample]
        finalists = sorted(survivors, key=lambda c: self._merit(c, sample), reverse=True)
        self.on_stage("Checking the best settings on more pages", 0.8)
        winner = max([self.base, *finalists[:_FINALISTS]], key=lambda c: self._merit(c, final))
        self.on_stage("Dropping changes that do not help", 0.9)
        simpler = self._simplified(winner, sample)
        return max([winner, simpler], key=lambda c: self._merit(c, final))

    def changes(self, contender: Contender) -> dict[str, Value]:
        """Return the contender's settings that differ from the starting ones."""
        return {k: v for k, v in contender.params.items() if v != self._start(k)}

    def _explore(self, sample: int) -> None:
        """Try each setting on a few pages, and the promising ones on more, up to `sample`."""
        import optuna  # It is slow to import, and showing a tuning does without it.

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(
            direction="maximize",
            sampler=optuna.samplers.TPESampler(seed=self.seed, multivariate=True),
            pruner=optuna.pruners.SuccessiveHalvingPruner(_FIRST_RUNG, reduction_factor=2),
        )
        doubling = (_FIRST_RUNG * 2**n for n in itertools.count())
        rungs = [*itertools.takewhile(lambda pages: pages < sample, doubling), sample]
        grid = self._grid() if self.is_grid else []
        total = len(grid) or self.budget
        for number in range(total):
            self.on_stage(f"Trying setting {number + 1} of {total}", 0.8 * number / total)
            trial = study.ask()
            values = grid[number] if grid else {p.name: _suggest(trial, p) for p in self.params}
            contender = self._with(values)
            for pages in rungs:
                score = self._score(contender, pages)
                trial.report(score, pages)
                if pages < sample and trial.should_prune():
                    study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                    break
            else:
                study.tell(trial, score)

    def _grid(self) -> list[dict[str, Value]]:
        """Return every combination of the suggested values, nearest to the starting ones first."""
        names = [param.name for param in self.params]
        rows = itertools.product(*(param.suggested for param in self.params))
        points = [dict(zip(names, row, strict=True)) for row in rows]
        return sorted(points, key=lambda point: len(self.changes(self._with(point))))

    def _simplified(self, contender: Contender, pages: int) -> Contender:
        """Return the contender without those of its changes that do not help."""
        for name in self.changes(contender):
            rest = {k: v for k, v in self.changes(contender).items() if k != name}
            if self._score(self._with(rest), pages) >= self._score(contender, pages):
                contender = self._with(rest)
        return contender

    def _score(self, contender: Contender, pages: int) -> float:
        """Rate the contender on the first `pages` pages, and note the trial."""
        totals = self.bench.totals(contender, range(pages))
        score = self.goal.score(totals)
        if contender not in self.tried or self.tried[contender].pages < pages:
            values = {name: float(METRICS[name].of(totals)) for name in self.goal.metrics}
            figures = {name: None if math.isnan(v) else v for name, v in values.items()}
            self.tried[contender] = Trial(self.changes(contender), pages, score, figures)
        return score

    def _merit(self, contender: Contender, pages: int) -> tuple[float, int]:
        """Return what to rank by: the score, and among equals the fewest changes."""
        return round(self._score(contender, pages), 9), -len(self.changes(contender))

    def _start(self, name: str) -> Value:
        """Return the value that a parameter has before the search."""
        return self.base.params.get(name, self.base.extractor.param(name).default)

    def _with(self, values: dict[str, Value]) -> Contender:
        """Return the starting contender with these values in place of its own."""
        return self.base.with_params({k: v for k, v in values.items() if v != self._start(k)})


def settle(
    store: Store, goal: Goal, pages: Sequence[RunPage], keep_alive: Callable[[], object]
) -> tuple[Goal, list[RunPage]]:
    """Return the goal with its metric named, and the pages whose labels bear on it."""
    counts = _unanswered(store, pages, keep_alive)
    covered = {name: counts[metric.over] > 0 for name, metric in METRICS.items()}
    if goal.metric is None:
        widest = max(BALANCED, key=lambda name: covered[name].sum())
        goal = Goal("score" if covered["score"].sum() >= 2 * MIN_PAGES else widest)
    has_labels = counts["labelled"].any() or any(covered[name].any() for name in BALANCED)
    for name in goal.metrics:
        if not covered[name].any():
            if not has_labels:
                raise UserError(
                    "Tuning needs labelled pages, and these have no labels. Label some first."
                )
            raise UserError(
                f"No page has the labels that {METRICS[name].title} needs. Label some pages, or "
                "add reference texts, and then tune."
            )
    usable = np.any([covered[name] for name in goal.metrics], axis=0)
    return goal, list(itertools.compress(pages, usable))


def _suggest(trial: "optuna.Trial", param: Param) -> Value:
    """Ask Optuna for a value of the parameter, within its suggested ones."""
    if param.bounds is None or None in param.suggested:
        return trial.suggest_categorical(param.name, param.suggested)
    numbers: Sequence[Any] = param.suggested
    low, high = min(numbers), max(numbers)
    if param.type is int:
        return trial.suggest_int(param.name, low, high)
    return round(trial.suggest_float(param.name, low, high, step=_FRACTION_STEP), 6)


def _unanswered(store: Store, pages: Sequence[RunPage], keep_alive: Callable[[], object]) -> Counts:
    """Return the counts of an empty output, which say what each page's labels allow."""
    rows = []
    for chunk in chunks(pages):
        keep_alive()
        with store.read() as db:
            sizes = unit_sizes(db, [page.page_id for page in chunk])
        for page in chunk:
            labelled = PageInStore(store, page, sizes[page.page_id])
            counted = count_extracted(labelled, Extracted(EMPTY), Parts.UNITS | Parts.TEXTS)
            rows.append(as_row(counted.counts))
    return stacked(rows)
