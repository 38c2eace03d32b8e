"""What matters to the user. The usual uses are presets of it."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sixway.errors import UserError
from sixway.vocabulary import FIELDS

LEANS = {"balanced": "score", "keep": "score_keep", "clean": "score_clean"}
"""Which of lost and leaked text is worse, and the metric that ranks by that."""
NEAR_THE_BEST = 0.9
"""Returning nothing takes no time, so the quickest must reach this share of the best score."""
AS_GOOD, CHEAPER = 0.01, 0.95
"""For a model, a tie within this much is broken by needing at most this share of the tokens."""


@dataclass(frozen=True)
class Priorities:
    lean: str = "balanced"
    max_ms: float | None = None
    """For the median call, timed alone."""
    max_mb: float | None = None
    python_only: bool = False
    quickest: bool = False
    """Pick by time, among those that score near the best."""
    fields: tuple[str, ...] = ()
    """Those of title, author and date that the pick must get right about as often as the best."""

    def __post_init__(self) -> None:
        if self.lean not in LEANS:
            raise UserError(f"Choose one of {', '.join(LEANS)}, not {self.lean!r}.")
        if unknown := [field for field in self.fields if field not in FIELDS]:
            raise UserError(f"The fields are {', '.join(FIELDS)}, and not {unknown[0]!r}.")

    @property
    def metric(self) -> str:
        return LEANS[self.lean]

    @property
    def for_a_model(self) -> bool:
        """Then layout counts, and so do tokens."""
        return self.lean == "clean"

    @property
    def lost_metric(self) -> str:
        return "lost_clean" if self.for_a_model else "lost"


def priorities_for(use: str, lean: str | None = None, **limits: Any) -> Priorities:
    if use not in USES:
        raise UserError(f"The uses are {', '.join(USES)}, and not {use!r}.")
    preset = USES[use].priorities
    return replace(preset, lean=lean or preset.lean, **limits)


class Use(NamedTuple):
    title: str
    meaning: str
    priorities: Priorities


USES = {
    "balanced": Use("Balanced", "lost and leaked words count alike", Priorities()),
    "model": Use(
        "Feeding a model",
        "a leaked word costs four times as much as a lost one, and code and tables without their "
        "layout count as lost",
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
