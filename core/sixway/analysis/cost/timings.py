"""Timings in and out of the store."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import lru_cache
from typing import Any

import psutil
from sqlalchemy import insert, select

from sixway.analysis.cost.records import DOCUMENTED, Repeat, Sample, Subject
from sixway.analysis.cost.sampling import Selection
from sixway.analysis.cost.speed import Speed
from sixway.extractors import EXTRACTORS, Contender
from sixway.runtimes.machine import describe_machine
from sixway.store import Store
from sixway.store.schema_cost import timing_repeats, timing_samples, timings
from sixway.store.suites import Suite, list_suites, suite_in

_REPEAT = [field.name for field in fields(Repeat) if field.name != "samples"]
_SAMPLE = [field.name for field in fields(Sample)]
_SUBJECT = ("route", "installed", "runtime", "problem")


@dataclass(frozen=True, eq=False)
class Timing:
    """Each contender's newest results on one sample of pages and one machine."""

    ids: tuple[int, ...]
    suite: Suite
    suite_pages: int
    seed: int
    page_ids: list[int]
    page_sizes: list[int]
    machine: dict[str, Any]
    measured: float
    speeds: list[Speed]
    untimed: list[Subject]

    @property
    def ranked(self) -> list[Speed]:
        """The documented calls that have figures, fastest first."""
        speeds = [s for s in self.speeds if s.subject.route == DOCUMENTED and s.has_figures]
        return sorted(speeds, key=lambda speed: speed.median_ms)

    def ties(self, speed: Speed) -> list[Speed]:
        rivals = [s for s in self.ranked if s.subject.contender != speed.subject.contender]
        return [rival for rival in rivals if speed.overlaps(rival)]

    def too_noisy(self, speed: Speed) -> bool:
        return any(speed.doubt or rival.doubt for rival in self.ties(speed))

    @property
    def measured_on(self) -> str:
        """May hold a user's text."""
        count, name = len(self.page_ids), self.suite.name
        pages = f"{count:,} page{'s' * (count != 1)}"
        if count < self.suite_pages:
            pages = f"{count:,} of the {self.suite_pages:,} pages"
        return (
            f"{pages} of the built-in {name} suite" if self.suite.built_in else f"{pages} of {name}"
        )


def save_timing(
    store: Store, suite_id: int, seed: int, selection: Selection, subjects: Sequence[Subject]
) -> None:
    described = [
        {
            "extractor": s.contender.name,
            "version": s.contender.version,
            "params": s.contender.params,
        }
        | {name: getattr(s, name) for name in _SUBJECT}
        for s in subjects
    ]
    adding = insert(timings).values(
        suite_id=suite_id,
        measured=time.time(),
        suite_pages=selection.suite_pages,
        seed=seed,
        machine={**describe_machine(), "all_cores": psutil.cpu_count() or 1},
        page_ids=[page.page_id for page in selection.timed],
        page_sizes=[page.size for page in selection.timed],
        subjects=described,
    )
    with store.write() as db:
        suite_in(db, suite_id, to_change=True)
        timing_id = db.execute(adding.returning(timings.c.id)).scalar_one()
        for slot, subject in enumerate(subjects):
            for number, repeat in enumerate(subject.repeats):
                key = {"timing_id": timing_id, "subject": slot, "repeat": number}
                db.execute(insert(timing_repeats), key | {n: getattr(repeat, n) for n in _REPEAT})
                rows = [{**key, "page": page, **asdict(s)} for page, s in repeat.samples.items()]
                db.execute(insert(timing_samples), rows)


def timed_suites(store: Store) -> list[Suite]:
    """Those that have a timing: users' own before the built-in ones, then the newest first."""
    with store.read() as db:
        ids = db.scalars(select(timings.c.suite_id).order_by(timings.c.id.desc())).all()
    suites = {suite.id: suite for suite in list_suites(store)}
    return sorted((suites[i] for i in dict.fromkeys(ids) if i in suites), key=lambda s: s.built_in)


def latest_timing(store: Store, suite_id: int | None = None) -> Timing | None:
    """This suite's if it has one, or else the one that says most about real pages.

    An older timing adds the contenders that newer ones lack, if its pages and machine are the same.
    """
    suites = timed_suites(store)
    if not suites:
        return None
    suite = next((suite for suite in suites if suite.id == suite_id), suites[0])
    t = timings.c
    query = select(t.id, t.measured, t.page_ids, t.machine, t.suite_pages, t.seed, t.page_sizes)
    with store.read() as db:
        rows = db.execute(query.where(t.suite_id == suite.id).order_by(t.id.desc())).all()
    newest = rows[0]
    speeds: dict[tuple[Contender, str], Speed] = {}
    untimed: dict[tuple[Contender, str], Subject] = {}
    ids = []
    for row in rows:
        if (row.page_ids, row.machine) == (newest.page_ids, newest.machine):
            for speed in _speeds(store, row.id):
                key = (speed.subject.contender, speed.subject.route)
                if key not in speeds and speed.subject.problem:
                    untimed.setdefault(key, speed.subject)
                elif key not in speeds:
                    speeds[key] = speed
                    ids.append(row.id)
    usual_order = list(EXTRACTORS)
    return Timing(
        ids=tuple(dict.fromkeys(ids)),
        suite=suite,
        suite_pages=newest.suite_pages,
        seed=newest.seed,
        page_ids=newest.page_ids,
        page_sizes=newest.page_sizes,
        machine=newest.machine,
        measured=newest.measured,
        speeds=sorted(speeds.values(), key=lambda s: usual_order.index(s.subject.contender.name)),
        untimed=list(untimed.values()),
    )


@lru_cache(maxsize=32)
def _speeds(store: Store, timing_id: int) -> list[Speed]:
    """A stored timing never changes, and its id is never used again."""
    with store.read() as db:
        timing = db.execute(select(timings).where(timings.c.id == timing_id)).one()
        repeats, samples = (
            db.execute(select(table).where(table.c.timing_id == timing_id).order_by(table.c.repeat))
            .mappings()
            .all()
            for table in (timing_repeats, timing_samples)
        )
    subjects = [
        Subject(
            Contender(s["extractor"], s["version"], tuple(sorted(s["params"].items()))),
            **{name: s[name] for name in _SUBJECT},
        )
        for s in timing.subjects
    ]
    for row in repeats:
        subjects[row["subject"]].repeats.append(Repeat(**{name: row[name] for name in _REPEAT}))
    for row in samples:
        sample = Sample(*(row[name] for name in _SAMPLE))
        subjects[row["subject"]].repeats[row["repeat"]].samples[row["page"]] = sample
    known = [subject for subject in subjects if subject.contender.name in EXTRACTORS]
    return [Speed(subject, timing.page_sizes, timing.machine, timing.measured) for subject in known]
