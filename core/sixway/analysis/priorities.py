"""What matters to the user. The usual uses are presets of it."""

from dataclasses import dataclass
from typing import NamedTuple

from sixway.errors import UserError

LEANS = {"balanced": "score", "keep": "score_keep", "clean": "score_clean"}
"""Which of lost and leaked text is worse, and the metric that ranks by that."""
NEAR_THE_BEST = 0.9
"""Returning nothing takes no time, so the quickest must reach this share of the best score."""


@dataclass(frozen=True)
class Priorities:
    lean: str = "balanced"
    max_ms: float | None = None
    """For the median call, timed alone."""
    max_mb: float | None = None
    python_only: bool = False
    quickest: bool = False
    """Pick by time, among those that score near the best."""

    def __post_init__(self) -> None:
        if self.lean not in LEANS:
            raise UserError(f"Choose one of {', '.join(LEANS)}, not {self.lean!r}.")

    @property
    def metric(self) -> str:
        return LEANS[self.lean]


class Use(NamedTuple):
    title: str
    meaning: str
    priorities: Priorities


USES = {
    "balanced": Use("Balanced", "lost and leaked words count alike", Priorities()),
    "model": Use(
        "Feeding a model",
        "a leaked word costs four times as much as a lost one",
        Priorities("clean"),
    ),
    "archive": Use(
        "Archiving", "a lost word costs four times as much as a leaked one", Priorities("keep")
    ),
    "latency": Use(
        "Low latency",
        f"the quickest wins, among those that reach {NEAR_THE_BEST:.0%} of the best Score",
        Priorities(quickest=True),
    ),
}
