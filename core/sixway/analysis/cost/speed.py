"""The figures of a stored timing, and how far they can be trusted.

A `Speed` derives one contender's figures from its raw samples. A `Timing` puts together those of a
suite that can be compared.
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

BUSY = "the machine was busy"
FEW_REPEATS = "there were fewer than 3 repeats"
UNSTEADY = "repeats differed by 10% or more"
"""The reasons to doubt a contender's times."""

ENOUGH_REPEATS = 3
STEADY_SPREAD = 0.10
"""Repeats whose medians spread by this share or more are unsteady."""
_DOUBT_FACTOR = 2.0
"""A result that cannot be trusted is still ranked against one that is this much further away."""
_WORST_FIRST = (TIMEOUT, ERROR, EMPTY, OK)
_MEAN_HOURS = Metric("cpu_hours", "CPU hours", "", ("hours", "pages"), "pages", is_share=False)


# A stored timing never changes, and its id is never used again.
_subjects = lru_cache(maxsize=32)(subjects_of)


class Span(NamedTuple):
    """The least, the median and the greatest of a figure over the repeats."""

    low: float
    median: float
    high: float

    @classmethod
    def of(cls, values: Floats) -> "Span":
        """Return the span of these values."""
        return cls(*np.percentile(values, [0, 50, 100]).tolist())


@dataclass(frozen=True, eq=False)
class Speed:
    """The figures of one timed contender.

    Arrays have the shape (repeats, pages), and times are in milliseconds.
    """

    subject: TimedContender
    sizes: Sequence[int]
    machine: dict[str, Any]
    measured: float

    @property
    def label(self) -> str:
        """The contender's name, with its route if that is not the documented one."""
        return label_of(self.subject.contender, self.subject.route)

    def _samples(self, name: str) -> np.ndarray:
        """Return a field of `TimedCall`, for every repeat and page."""
        rows = [[getattr(sample, name) for sample in r.samples] for r in self.subject.repeats]
        return np.array(rows, object if name == "status" else float)

    @cached_property
    def _statuses(self) -> np.ndarray:
        return self._samples("status")

    @cached_property
    def _failed(self) -> np.ndarray:
        return (self._statuses == ERROR) | (self._statuses == TIMEOUT)

    def _charged(self, name: str) -> Floats:
        """Return the calls' times, with a penalty on failures, since failing quickly must not pay.

        A failed call counts as the slowest that succeeded, as the usual time for a page of its
        size, or as the time that it took, whichever is most.
        """
        ms = self._samples(name) * 1000
        sizes = np.maximum(self.sizes, 1)
        if self._failed.all():
            return ms
        good = ~self._failed
        least = np.maximum(ms[good].max(), np.median((ms / sizes)[good]) * sizes)
        return np.where(good, ms, np.maximum(ms, least))

    @cached_property
    def ms(self) -> Floats:
        """The time of every call."""
        return self._charged("seconds")

    @cached_property
    def page_ms(self) -> Floats:
        """Each page's time, which is its median over the repeats."""
        return np.median(self.ms, axis=0)

    @cached_property
    def page_statuses(self) -> list[str]:
        """Each page's worst status in any repeat."""
        return [next(s for s in _WORST_FIRST if s in seen) for seen in self._statuses.T.tolist()]

    @property
    def failed_pages(self) -> int:
        """The number of pages with an error or a timeout in any repeat."""
        return int(self._failed.any(axis=0).sum())

    @property
    def empty_pages(self) -> int:
        """The number of pages that did not fail, but gave no text in some repeat."""
        return self.page_statuses.count(EMPTY)

    @property
    def has_figures(self) -> bool:
        """Whether under half of the pages failed. Otherwise even the median would be made up."""
        return 2 * self.failed_pages < len(self.sizes)

    @property
    def median_ms(self) -> float:
        """The time of the median page."""
        return float(np.median(self.page_ms))

    @property
    def p95_ms(self) -> float:
        """The time that one page in twenty exceeds."""
        return float(np.percentile(self.page_ms, 95))

    @property
    def slowest_page(self) -> int:
        """The place in the timing of the page that took longest."""
        return int(self.page_ms.argmax())

    def failed_on(self, place: int) -> bool:
        """Return whether the page at this place failed in any repeat."""
        return bool(self._failed[:, place].any())

    @cached_property
    def _cpu_hours(self) -> Figures:
        hours = self._charged("cpu_seconds").mean(axis=0)[:, None] * 1e6 / 3.6e6
        return Figures(_MEAN_HOURS, {"hours": hours, "pages": np.ones_like(hours)})

    @property
    def cpu_hours_per_million(self) -> float:
        """The CPU hours for a million pages like these.

        It comes from the mean, since slow pages and pauses to collect garbage must be paid for too.
        """
        return float(self._cpu_hours.values[0])

    @cached_property
    def cpu_hours_interval(self) -> tuple[float, float] | None:
        """The 95% range of the CPU hours: how far other pages of the same kind could move them."""
        return self._cpu_hours.interval(0)

    @property
    def split_ms(self) -> tuple[float, float] | None:
        """The median times for building the DOM and for reading it, where they are two steps."""
        good = ~self._failed.any(axis=0)
        dom = self._samples("dom_seconds")[:, good]
        whole = self._samples("seconds")[:, good]
        if not good.any() or np.isnan(dom).any():
            return None
        first, second = (np.median(np.median(part, axis=0)) * 1000 for part in (dom, whole - dom))
        return float(first), float(second)

    def _per_repeat(self, name: str) -> Floats:
        """Return a field of `Repeat`, for every repeat."""
        return np.array([getattr(repeat, name) for repeat in self.subject.repeats], float)

    @cached_property
    def startup(self) -> dict[str, Span]:
        """The times of the interpreter's start, the import and the first call."""
        steps = ("start", "import", "first_call")
        return {step: Span.of(self._per_repeat(f"{step}_seconds") * 1000) for step in steps}

    @property
    def startup_ms(self) -> float:
        """The usual time from launch to the first text."""
        return sum(span.median for span in self.startup.values())

    @property
    def peak_mb(self) -> Span:
        """The most memory that a process held, in MiB."""
        return Span.of(self._per_repeat("peak_mb"))

    @cached_property
    def repeat_medians(self) -> Floats:
        """Each repeat's time for its median page."""
        return np.median(self.ms, axis=1)

    @property
    def spread(self) -> float | None:
        """The standard deviation of the repeats' medians, as a share of their mean."""
        medians = self.repeat_medians
        return float(medians.std(ddof=1) / medians.mean()) if len(medians) > 1 else None

    @property
    def busy(self) -> bool:
        """Whether other work disturbed it. Medians shrug off a repeat or two, but not half."""
        cores = self.machine["all_cores"]
        disturbed = sum(is_busy(others, cores) for others in self._per_repeat("other_cores"))
        return bool(self._per_repeat("during_run").any()) or 2 * disturbed >= len(
            self.subject.repeats
        )

    @cached_property
    def doubt(self) -> str | None:
        """Why the figures are no more than a rough guide: BUSY, FEW_REPEATS, UNSTEADY or None."""
        if self.busy:
            return BUSY
        if len(self.subject.repeats) < ENOUGH_REPEATS:
            return FEW_REPEATS
        if (self.spread or 0) >= STEADY_SPREAD:
            return UNSTEADY
        return None

    @cached_property
    def range_ms(self) -> tuple[float, float]:
        """The least and the greatest of the repeats' medians, and of the overall median."""
        medians = [*self.repeat_medians, self.median_ms]
        return float(min(medians)), float(max(medians))

    def overlaps(self, other: "Speed") -> bool:
        """Return whether the two are too close to say which is faster."""
        (_, high), (low, _) = sorted([self.range_ms, other.range_ms])
        if self.doubt or other.doubt:
            high *= _DOUBT_FACTOR
        return low <= high


@dataclass(frozen=True, eq=False)
class Timing:
    """Each contender's newest results on one sample of pages and one machine."""

    ids: tuple[int, ...]
    suite: Suite
    occasion: Occasion
    """That of the newest of the stored timings in `ids`."""
    speeds: list[Speed]
    untimed: list[TimedContender]

    @cached_property
    def ranked(self) -> list[Speed]:
        """The documented calls that have figures, fastest first."""
        speeds = [s for s in self.speeds if s.subject.route == DOCUMENTED and s.has_figures]
        return sorted(speeds, key=lambda speed: speed.median_ms)

    def ties(self, speed: Speed) -> list[Speed]:
        """Return the ranked rivals that are too close to this one to say which is faster."""
        if speed not in self.ranked:
            return []
        return [rival for rival in self.ranked if rival is not speed and speed.overlaps(rival)]

    def too_noisy(self, speed: Speed) -> bool:
        """Return whether this one has ties that a steadier timing might settle."""
        return any(speed.doubt or rival.doubt for rival in self.ties(speed))

    @property
    def page_ids(self) -> list[int]:
        """The timed pages, in the order of their places."""
        return self.occasion.page_ids

    def pages_of(self, suite: str) -> str:
        """Say which pages were timed, as in "50 of the 181 pages of zyte"."""
        count, whole = len(self.page_ids), self.occasion.suite_pages
        pages = f"{count:,} of the {whole:,} pages" if count < whole else counted(count, "page")
        return f"{pages} of {suite}"

    @property
    def measured_on(self) -> str:
        """Names the suite, so it may hold a user's text."""
        name = self.suite.name
        return self.pages_of(f"the built-in {name} suite" if self.suite.built_in else name)


def latest_timing(store: Store, suite_id: int | None = None) -> Timing | None:
    """Return this suite's timing if it has one, or else the one that says most about real pages.

    An older timing adds the contenders that newer ones lack, if its pages and machine are the same.
    """
    suites = sorted(timed_suites(store), key=lambda suite: suite.id != suite_id)
    stored = timings_of(store, suites[0].id) if suites else {}
    if not stored:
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
            if key in speeds:
                continue
            if subject.problem:
                untimed.setdefault(key, subject)
            else:
                speeds[key] = Speed(subject, newest.page_sizes, newest.machine, occasion.measured)
                ids.append(timing_id)
    ordered = sorted(speeds.values(), key=lambda s: usual_place(s.subject.contender.name))
    return Timing(tuple(dict.fromkeys(ids)), suites[0], newest, ordered, list(untimed.values()))
