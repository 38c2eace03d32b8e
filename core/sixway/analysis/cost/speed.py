"""From a subject's raw samples to its figures, and how far they can be trusted.

The stored timings of a suite, put together so that their figures can be compared.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from sixway.analysis.cost.plan import label_of
from sixway.analysis.cost.timing import is_busy
from sixway.extractors import Contender
from sixway.extractors.registry import usual_place
from sixway.phrases import counted
from sixway.scoring.figures import Figures
from sixway.scoring.metrics import Floats, Metric
from sixway.store import Store
from sixway.store.costs import (
    DOCUMENTED,
    Occasion,
    TimedContender,
    subjects_of,
    timed_suites,
    timings_of,
)
from sixway.store.suites import Suite
from sixway.vocabulary import EMPTY, ERROR, OK, TIMEOUT

STEADY_SPREAD, ENOUGH_REPEATS = 0.10, 3
DOUBT_FACTOR = 2.0
"""A result that cannot be trusted is still ranked against one that is this much further away."""
_WORST_FIRST = (TIMEOUT, ERROR, EMPTY, OK)
_MEAN_HOURS = Metric("cpu_hours", "CPU hours", "", ("hours", "pages"), "pages", is_share=False)


# A stored timing never changes, and its id is never used again.
_subjects = lru_cache(maxsize=32)(subjects_of)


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

    subject: TimedContender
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


@dataclass(frozen=True, eq=False)
class Timing:
    """Each contender's newest results on one sample of pages and one machine."""

    ids: tuple[int, ...]
    suite: Suite
    occasion: Occasion
    """Of the newest."""
    speeds: list[Speed]
    untimed: list[TimedContender]

    @cached_property
    def ranked(self) -> list[Speed]:
        """The documented calls that have figures, fastest first."""
        speeds = [s for s in self.speeds if s.subject.route == DOCUMENTED and s.has_figures]
        return sorted(speeds, key=lambda speed: speed.median_ms)

    def ties(self, speed: Speed) -> list[Speed]:
        if speed not in self.ranked:
            return []
        return [rival for rival in self.ranked if rival is not speed and speed.overlaps(rival)]

    def too_noisy(self, speed: Speed) -> bool:
        return any(speed.doubt or rival.doubt for rival in self.ties(speed))

    @property
    def page_ids(self) -> list[int]:
        return self.occasion.page_ids

    def pages_of(self, suite: str) -> str:
        """Such as "50 of the 181 pages of zyte"."""
        count, whole = len(self.page_ids), self.occasion.suite_pages
        pages = f"{count:,} of the {whole:,} pages" if count < whole else counted(count, "page")
        return f"{pages} of {suite}"

    @property
    def measured_on(self) -> str:
        """Names the suite, so it may hold a user's text."""
        name = self.suite.name
        return self.pages_of(f"the built-in {name} suite" if self.suite.built_in else name)


def latest_timing(store: Store, suite_id: int | None = None) -> Timing | None:
    """This suite's if it has one, or else the one that says most about real pages.

    An older timing adds the contenders that newer ones lack, if its pages and machine are the same.
    """
    suites = sorted(timed_suites(store), key=lambda suite: suite.id != suite_id)
    if not suites or not (stored := timings_of(store, suites[0].id)):
        return None
    newest = next(iter(stored.values()))
    speeds: dict[tuple[Contender, str], Speed] = {}
    untimed: dict[tuple[Contender, str], TimedContender] = {}
    ids = []
    for timing_id, occasion in stored.items():
        if (occasion.page_ids, occasion.machine) != (newest.page_ids, newest.machine):
            continue
        for subject in _subjects(store, timing_id):
            key = (subject.contender, subject.route)
            if key not in speeds and subject.problem:
                untimed.setdefault(key, subject)
            elif key not in speeds:
                speeds[key] = Speed(subject, newest.page_sizes, newest.machine, occasion.measured)
                ids.append(timing_id)
    ordered = sorted(speeds.values(), key=lambda s: usual_place(s.subject.contender.name))
    return Timing(tuple(dict.fromkeys(ids)), suites[0], newest, ordered, list(untimed.values()))
