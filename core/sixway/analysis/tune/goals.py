"""What a search aims at, and which pages can tell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, select

from sixway.errors import UserError
from sixway.scoring.metrics import METRICS, Counts
from sixway.store import Store
from sixway.store.schema import reference_texts
from sixway.store.suites import chunks
from sixway.vocabulary import ARTICLE, BOILERPLATE

F1_METRICS = ("word_f1", "snippet_f1", "token_f1", "shingle_f1")
"""In order of preference."""
_FROM_UNITS = ("token_f1", "recall", "leak_rate")


@dataclass(frozen=True)
class Goal:
    metric: str | None = None
    """The figure to improve. None is the F1 that most of the pages have the labels for."""
    limited: str | None = None
    """Another figure, which must be no worse than `limit`."""
    limit: float = 0.0

    def __post_init__(self) -> None:
        if self.metric not in (None, *F1_METRICS, *_FROM_UNITS):
            raise UserError(
                f"Cannot tune for {self.metric!r}. Choose from: {', '.join(F1_METRICS)}."
            )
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
    def needs_units(self) -> bool:
        return any(name in _FROM_UNITS for name in self.metrics)

    @property
    def title(self) -> str:
        if self.metric is None:
            return "best F1"
        name = METRICS[self.metric].title
        best = f"best {name[0].lower()}{name[1:]}"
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


def settle(store: Store, goal: Goal, pages: Sequence[Row[Any]]) -> tuple[Goal, list[Row[Any]]]:
    """The goal with its metric named, and the pages whose labels bear on it."""
    scorable = _scorable(store, pages)
    if goal.metric is None:
        goal = Goal(max(F1_METRICS, key=lambda name: len(scorable[name])))
    for name in goal.metrics:
        if not scorable[name]:
            raise UserError(
                f"No page has the labels that {METRICS[name].title} needs. Label some pages, or "
                "add reference texts, and then tune."
                if any(scorable.values())
                else "Tuning needs labelled pages, and these have no labels. Label some first."
            )
    useful = set().union(*(scorable[name] for name in goal.metrics))
    return goal, [page for page in pages if page.id in useful]


def _scorable(store: Store, pages: Sequence[Row[Any]]) -> dict[str, set[int]]:
    r, with_text, with_snippets = reference_texts.c, set(), set()
    with store.read() as db:
        for chunk in chunks({page.reference_id for page in pages} - {None}):
            for row in db.execute(
                select(r.id, r.has_text, r.wanted, r.unwanted).where(r.id.in_(chunk))
            ):
                with_text |= {row.id} if row.has_text else set()
                with_snippets |= {row.id} if row.wanted or row.unwanted else set()
    referenced = {page.id for page in pages if page.reference_id in with_text}
    article = {page.id for page in pages if ARTICLE in page.labels}
    boilerplate = {page.id for page in pages if BOILERPLATE in page.labels}
    return {
        "word_f1": referenced,
        "shingle_f1": referenced,
        "snippet_f1": {page.id for page in pages if page.reference_id in with_snippets},
        "token_f1": article & boilerplate,
        "recall": article,
        "leak_rate": boilerplate,
    }
