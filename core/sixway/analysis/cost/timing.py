"""The protocol: fresh processes, one at a time, with the contenders taking turns."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import psutil

from sixway.analysis.cost.launching import prepare
from sixway.analysis.cost.load import Meter, Waiter
from sixway.analysis.cost.probe import Launch, Probe, Watch, warden
from sixway.analysis.cost.records import WORKERS_ROUTE, Plan, Repeat, Sample, Subject
from sixway.analysis.cost.sampling import Selection, TimedPage
from sixway.extractors import Contender
from sixway.runtimes import Unavailable, shared_pool

_TRIES = 3

Tell = Callable[[int, str], object]
"""Told how many more steps are done, and what is going on."""


def subjects_for(contenders: Sequence[Contender]) -> list[Subject]:
    subjects = []
    for contender in dict.fromkeys(contenders):
        subjects.append(Subject(contender))
        if "jsdom" in contender.extractor.depends_on:
            subjects.append(Subject(contender, WORKERS_ROUTE))
    return subjects


def time_subjects(
    subjects: Sequence[Subject], selection: Selection, plan: Plan, tell: Tell
) -> None:
    """Fill in each subject's repeats, or its problem. Each takes 1 + `plan.repeats` steps."""
    waiter, lots = Waiter(plan.patience, psutil.cpu_count() or 1), random.Random(plan.seed)
    with warden() as watch:
        timers = [_Timer(subject, selection, plan, watch) for subject in subjects]
        for timer in timers:
            tell(0, f"Preparing {timer.subject.label}")
            timer.prepare()
            tell(1, f"Preparing {timer.subject.label}")
        for number in range(1, plan.repeats + 1):
            order = lots.sample(range(len(selection.timed)), len(selection.timed))
            for timer in lots.sample(timers, len(timers)):
                doing = f"Timing {timer.subject.label}, repeat {number} of {plan.repeats}"
                timer.take_turn(order, waiter, tell, doing)
                tell(1, doing)


@dataclass
class _Timer:
    subject: Subject
    selection: Selection
    plan: Plan
    watch: Watch
    launch: Launch | None = None
    fatal: dict[TimedPage, Sample] = field(default_factory=dict)
    """Pages that ended the process. One wait for a hang is enough, so its sample is used again."""

    def prepare(self) -> None:
        try:
            self.launch = prepare(self.subject, self.selection, self.plan.limits, self.watch)
        except Unavailable as problem:
            self.subject.problem = str(problem)

    def take_turn(self, order: list[int], waiter: Waiter, tell: Tell, doing: str) -> None:
        if self.subject.problem:
            return
        try:
            for _ in range(_TRIES):  # A run that starts meanwhile spoils the turn.
                waiter.wait(lambda why: tell(0, why))
                repeat = self._repeat(order, lambda: tell(0, doing))
                if not repeat.during_run:
                    break
            self.subject.repeats.append(repeat)
        except Unavailable as problem:
            self.subject.problem, self.subject.repeats = str(problem), []

    def _repeat(self, order: list[int], beat: Callable[[], object]) -> Repeat:
        beat()
        meter, probes = Meter(), list[Probe]()
        try:
            repeat = self._warm(probes)
            for place in order:
                beat()
                page = self.selection.timed[place]
                if page not in self.fatal and not probes[-1].alive:
                    self._warm(probes)
                repeat.samples[place] = self._time(probes[-1], page)
                repeat.during_run |= shared_pool().busy
        finally:
            for probe in probes:
                probe.close()
        repeat.peak_mb = max(probe.peak_mb for probe in probes)
        repeat.other_cores = meter.other_cores(sum(probe.cpu_seconds for probe in probes))
        return repeat

    def _warm(self, probes: list[Probe]) -> Repeat:
        """Add a process that has made its first call and is warm."""
        assert self.launch
        while True:
            probes.append(probe := Probe(self.launch, self.plan.limits, self.watch))
            first = probe.time(self.selection.first)
            if first.error:
                raise Unavailable(f"It failed on a plain page: {first.error}")
            pages = [*self.selection.languages, *self.selection.warm_up]
            taken = [
                self._time(probe, p).seconds for p in pages if probe.alive and p not in self.fatal
            ]
            if probe.alive:
                return Repeat(probe.start_seconds, probe.import_seconds, first.seconds, taken)

    def _time(self, probe: Probe, page: TimedPage) -> Sample:
        if page in self.fatal:
            return self.fatal[page]
        sample = probe.time(page)
        if not probe.alive:
            self.fatal[page] = sample
        return sample
