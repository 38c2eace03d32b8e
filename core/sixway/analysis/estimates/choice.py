"""What a user asks for, and the recommendation that comes back. All of it is plain data."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Lean(NamedTuple):
    title: str
    score: str
    meaning: str


# In the order of `sixway.model.guesses.BETAS`.
LEANS = {
    "balanced": Lean("Both alike", "F1", "lost content and leaked text count alike"),
    "keep": Lean("Lost content", "F2", "a lost word costs four times as much as a leaked one"),
    "clean": Lean("Leaked text", "F0.5", "a leaked word costs four times as much as a lost one"),
}


@dataclass(frozen=True)
class Priorities:
    lean: str = "balanced"
    max_ms: float | None = None
    """For the median call, timed alone."""
    max_mb: float | None = None
    python_only: bool = False


@dataclass(frozen=True)
class Candidate:
    slot: int
    label: str
    colour: str
    version: str
    settings: str
    score: float
    interval: tuple[float, float] | None
    lost: float | None
    leaked: float | None
    """The share of the article that it loses and of its output that is not article, on average."""
    median_ms: float | None
    size_mb: float | None
    ruled_out: str | None
    """Which of the priorities it fails."""


@dataclass(frozen=True)
class WeakSpot:
    name: str
    detail: str
    pages: int
    score: float
    lost: float | None
    leaked: float | None
    better: str | None
    """A contender that does clearly better here, and its score."""
    position: int | None = None
    """In its run, where this is one page."""


@dataclass(frozen=True)
class Recommendation:
    run: str
    priorities: Priorities
    score_title: str = ""
    estimated: bool = False
    """Whether the scores rest on the model's suggestions, wholly or in part."""
    candidates: list[Candidate] = field(default_factory=list)
    """Those that meet the priorities, best first, then the others."""
    pick: Candidate | None = None
    runner_up: Candidate | None = None
    tied: bool | None = None
    """None where there is no runner-up, or too few pages to tell."""
    summary: str = ""
    """Why this pick, or why there is none."""
    cautions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    weak_groups: list[WeakSpot] = field(default_factory=list)
    weak_pages: list[WeakSpot] = field(default_factory=list)
    """From the run's own pages. Only these hold page names."""
    weak_shapes: list[WeakSpot] = field(default_factory=list)
    shapes_run: str | None = None
    """None where the pick has not been run on the shapes suite."""
    code: str = ""
    code_language: str = "python"
