"""The stored timings of a suite, put together so that their figures can be compared."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from sixway.analysis.cost.speed import Speed
from sixway.extractors import Contender
from sixway.extractors.registry import usual_place
from sixway.phrases import counted
from sixway.store import Store
from sixway.store.cost_records import DOCUMENTED, Occasion, Subject
from sixway.store.costs import subjects_of, timed_suites, timings_of
from sixway.store.suites import Suite


@dataclass(frozen=True, eq=False)
class Timing:
    """Each contender's newest results on one sample of pages and one machine."""

    ids: tuple[int, ...]
    suite: Suite
    occasion: Occasion
    """Of the newest."""
    speeds: list[Speed]
    untimed: list[Subject]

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
    untimed: dict[tuple[Contender, str], Subject] = {}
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


# A stored timing never changes, and its id is never used again.
_subjects = lru_cache(maxsize=32)(subjects_of)
