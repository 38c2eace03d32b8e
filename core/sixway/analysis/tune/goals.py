"""What a search aims at, and which pages can tell."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sixway.analysis.sweeps.bench import as_row, stacked
from sixway.errors import UserError
from sixway.runs.scorer import Scorer
from sixway.runtimes import Extracted
from sixway.scoring.figures import MIN_PAGES
from sixway.scoring.metrics import BETAS, METRICS, Counts
from sixway.store import Store
from sixway.store.results import RunPage, unit_sizes
from sixway.store.suites import chunks
from sixway.vocabulary import EMPTY

BALANCED = [name for name in METRICS if name in BETAS or name.endswith("_f1")]
"""The figures that weigh losses against leaks. Any other is best for no text, or for all of it."""


@dataclass(frozen=True)
class Goal:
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
        return cls("recall", "leak_rate", max_leak)

    @classmethod
    def least_leak(cls, min_recall: float) -> "Goal":
        return cls("leak_rate", "recall", min_recall)

    @property
    def metrics(self) -> list[str]:
        return [name for name in (self.metric, self.limited) if name]

    @property
    def title(self) -> str:
        name = METRICS[self.metric or "score"].title
        best = f"best {name if self.metric in (None, *BETAS) else name[0].lower() + name[1:]}"
        return f"{best} with {self.condition}" if self.limited else best

    @property
    def condition(self) -> str:
        limited = METRICS[self.limited or ""]
        bound = "at least" if limited.higher_is_better else "at most"
        return f"{limited.title.lower()} {bound} {self.limit:g}"

    def overshoot(self, value: float) -> float:
        """How far the limited figure is on the wrong side of its limit."""
        sign = -1 if METRICS[self.limited or ""].higher_is_better else 1
        return 0.0 if math.isnan(value) else max(0.0, sign * (value - self.limit))

    def score(self, totals: Counts) -> float:
        """From 0 to 1 within the limit, more being better, and below 0 beyond it."""
        if self.limited and (over := self.overshoot(float(METRICS[self.limited].of(totals)))):
            return -over
        metric = METRICS[self.metric or ""]
        value = float(metric.of(totals))
        return 0.0 if math.isnan(value) else value if metric.higher_is_better else 1 - value


def settle(
    store: Store, goal: Goal, pages: Sequence[RunPage], keep_alive: Callable[[], object]
) -> tuple[Goal, list[RunPage]]:
    """The goal with its metric named, and the pages whose labels bear on it."""
    counts = _unanswered(store, pages, keep_alive)
    covered = {name: counts[metric.over] > 0 for name, metric in METRICS.items()}
    if goal.metric is None:
        widest = max(BALANCED, key=lambda name: covered[name].sum())
        goal = Goal("score" if covered["score"].sum() >= 2 * MIN_PAGES else widest)
    for name in goal.metrics:
        if not covered[name].any():
            raise UserError(
                f"No page has the labels that {METRICS[name].title} needs. Label some pages, or "
                "add reference texts, and then tune."
                if counts["labelled"].any() or any(covered[other].any() for other in BALANCED)
                else "Tuning needs labelled pages, and these have no labels. Label some first."
            )
    return goal, [p for n, p in enumerate(pages) if any(covered[m][n] for m in goal.metrics)]


def _unanswered(store: Store, pages: Sequence[RunPage], keep_alive: Callable[[], object]) -> Counts:
    """The counts of an empty output, which say what each page's labels allow."""
    rows = []
    for chunk in chunks(pages):
        keep_alive()
        with store.read() as db:
            sizes = unit_sizes(db, [page.page_id for page in chunk])
        for page in chunk:
            scorer = Scorer.stored(store, page, sizes[page.page_id])
            rows.append(as_row(scorer.counts_of(Extracted(EMPTY), scorer.examine(""), words=False)))
    return stacked(rows)
