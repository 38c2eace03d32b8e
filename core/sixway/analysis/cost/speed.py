"""From a subject's raw samples to its figures, and how far they can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sixway.analysis.cost.load import is_busy
from sixway.analysis.cost.plan import label_of
from sixway.scoring.figures import Figures
from sixway.scoring.metrics import Floats, Metric
from sixway.store.cost_records import Subject
from sixway.vocabulary import EMPTY, ERROR, OK, TIMEOUT

STEADY_SPREAD, ENOUGH_REPEATS = 0.10, 3
DOUBT_FACTOR = 2.0
"""A result that cannot be trusted is still ranked against one that is this much further away."""
_WORST_FIRST = (TIMEOUT, ERROR, EMPTY, OK)
_MEAN_HOURS = Metric("cpu_hours", "CPU hours", "", ("hours", "pages"), "pages", is_share=False)


class Span(NamedTuple):
    """A figure over the repeats."""

    low: float
    median: float
    high: float

    @classmethod
    def of(cls, values: Floats) -> "Span":
        return cls(*np.percentile(values, [0, 50, 100]).tolist())


@dataclass(frozen=True, eq=False)
class Speed:
    """Arrays have the shape (repeats, pages), and times are in milliseconds."""

    subject: Subject
    sizes: Sequence[int]
    machine: dict[str, Any]
    measured: float

    @property
    def label(self) -> str:
        return label_of(self.subject.contender, self.subject.route)

    def _of(self, name: str) -> np.ndarray:
        rows = [[getattr(sample, name) for sample in r.samples] for r in self.subject.repeats]
        return np.array(rows, object if name == "status" else float)

    @cached_property
    def _statuses(self) -> np.ndarray:
        return self._of("status")

    @cached_property
    def _failed(self) -> np.ndarray:
        return (self._statuses == ERROR) | (self._statuses == TIMEOUT)

    def _charged(self, name: str) -> Floats:
        """Failing quickly must not pay. A failed call counts as the slowest that succeeded, as
        the usual time for a page of its size, or as the time that it took, whichever is most."""
        ms, sizes = self._of(name) * 1000, np.maximum(self.sizes, 1)
        if self._failed.all():
            return ms
        good = ~self._failed
        least = np.maximum(ms[good].max(), np.median((ms / sizes)[good]) * sizes)
        return np.where(good, ms, np.maximum(ms, least))

    @cached_property
    def ms(self) -> Floats:
        return self._charged("seconds")

    @cached_property
    def page_ms(self) -> Floats:
        return np.median(self.ms, axis=0)

    @cached_property
    def page_statuses(self) -> list[str]:
        return [next(s for s in _WORST_FIRST if s in seen) for seen in self._statuses.T.tolist()]

    @property
    def failed_pages(self) -> int:
        return int(self._failed.any(axis=0).sum())

    @property
    def empty_pages(self) -> int:
        return self.page_statuses.count(EMPTY)

    @property
    def has_figures(self) -> bool:
        """With half of the pages failing, even the median would be made up."""
        return 2 * self.failed_pages < len(self.sizes)

    @property
    def median_ms(self) -> float:
        return float(np.median(self.page_ms))

    @property
    def p95_ms(self) -> float:
        return float(np.percentile(self.page_ms, 95))

    @property
    def slowest_page(self) -> int:
        """Its place in the timing."""
        return int(self.page_ms.argmax())

    def failed_on(self, place: int) -> bool:
        return bool(self._failed[:, place].any())

    @cached_property
    def _cpu_hours(self) -> Figures:
        hours = self._charged("cpu_seconds").mean(axis=0)[:, None] * 1e6 / 3.6e6
        return Figures(_MEAN_HOURS, {"hours": hours, "pages": np.ones_like(hours)})

    @property
    def cpu_hours_per_million(self) -> float:
        """From the mean, since slow pages and pauses to collect garbage must be paid for too."""
        return float(self._cpu_hours.values[0])

    @cached_property
    def cpu_hours_interval(self) -> tuple[float, float] | None:
        """How far other pages of the same kind could move it: its 95% range."""
        return self._cpu_hours.interval(0)

    @property
    def split_ms(self) -> tuple[float, float] | None:
        """The median times for building the DOM and for reading it, where they are two steps."""
        good = ~self._failed.any(axis=0)
        dom, whole = self._of("dom_seconds")[:, good], self._of("seconds")[:, good]
        if not good.any() or np.isnan(dom).any():
            return None
        first, second = (np.median(np.median(part, axis=0)) * 1000 for part in (dom, whole - dom))
        return float(first), float(second)

    def each(self, name: str) -> Floats:
        """A field of `Repeat`, for every repeat."""
        return np.array([getattr(repeat, name) for repeat in self.subject.repeats], float)

    @cached_property
    def startup(self) -> dict[str, Span]:
        """The interpreter's start, the import and the first call."""
        steps = ("start", "import", "first_call")
        return {step: Span.of(self.each(f"{step}_seconds") * 1000) for step in steps}

    @property
    def startup_ms(self) -> float:
        return sum(span.median for span in self.startup.values())

    @property
    def peak_mb(self) -> Span:
        return Span.of(self.each("peak_mb"))

    @cached_property
    def repeat_medians(self) -> Floats:
        return np.median(self.ms, axis=1)

    @property
    def spread(self) -> float | None:
        """The standard deviation of the repeats' medians, as a share of their mean."""
        medians = self.repeat_medians
        return float(medians.std(ddof=1) / medians.mean()) if len(medians) > 1 else None

    @property
    def busy(self) -> bool:
        """Medians shrug off a disturbed repeat or two, but not half of them."""
        cores = self.machine["all_cores"]
        disturbed = sum(is_busy(others, cores) for others in self.each("other_cores"))
        return bool(self.each("during_run").any()) or 2 * disturbed >= len(self.subject.repeats)

    @cached_property
    def doubt(self) -> str | None:
        """Why the figures are no more than a rough guide."""
        if self.busy:
            return "the machine was busy"
        if len(self.subject.repeats) < ENOUGH_REPEATS:
            return f"there were fewer than {ENOUGH_REPEATS} repeats"
        if (self.spread or 0) >= STEADY_SPREAD:
            return f"repeats differed by {STEADY_SPREAD:.0%} or more"
        return None

    @cached_property
    def range_ms(self) -> tuple[float, float]:
        medians = [*self.repeat_medians, self.median_ms]
        return float(min(medians)), float(max(medians))

    def overlaps(self, other: "Speed") -> bool:
        """Whether the two are too close to say which is faster."""
        (_, high), (low, _) = sorted([self.range_ms, other.range_ms])
        return low <= high * (DOUBT_FACTOR if self.doubt or other.doubt else 1)
