"""The protocol of a timing: fresh processes, one at a time, with the contenders taking turns."""

import random
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import psutil

from sixway.analysis.cost.load import Meter, Waiter
from sixway.analysis.cost.plan import Plan, Selection, TimedPage, label_of
from sixway.analysis.cost.probe import Probe, not_loaded, prepare
from sixway.progress import Progress
from sixway.runtimes import Unavailable, shared_pool
from sixway.runtimes.launch import Launch
from sixway.runtimes.process import Died, with_second_chance
from sixway.store.cost_records import Repeat, Sample, Subject

_TRIES = 3


def step(progress: Progress, doing: str | None, share: float) -> Progress:
    """Report one step of the work, whatever its parts say. Without `doing`, their words stand."""
    if doing:
        progress(doing, share)
    return lambda said, _: progress(doing or said, share)


def time_subjects(
    subjects: Sequence[Subject], selection: Selection, plan: Plan, progress: Progress
) -> list[Subject]:
    """Each with its repeats, or its problem."""
    waiter, lots = Waiter(plan.patience, psutil.cpu_count() or 1), random.Random(plan.seed)
    timers = [_Timer(subject, selection, plan) for subject in subjects]
    done, steps = 0, len(timers) * (1 + plan.repeats)
    for timer in timers:
        timer.prepare(step(progress, f"Preparing {timer.label}", done / steps))
        done += 1
    for number in range(1, plan.repeats + 1):
        order = lots.sample(range(len(selection.timed)), len(selection.timed))
        for timer in lots.sample(timers, len(timers)):
            doing = f"Timing {timer.label}, repeat {number} of {plan.repeats}"
            for _ in range(_TRIES * (timer.launch is not None)):
                waiter.wait(step(progress, None, done / steps))
                if timer.take_turn(number, order, step(progress, doing, done / steps)):
                    break
            done += 1
            progress(doing, done / steps)
    return [replace(timer.subject, repeats=list(timer.repeats.values())) for timer in timers]


@dataclass
class _Timer:
    subject: Subject
    selection: Selection
    plan: Plan
    launch: Launch | None = None
    repeats: dict[int, Repeat] = field(default_factory=dict)
    fatal: dict[TimedPage, Sample] = field(default_factory=dict)
    """Pages that ended the process. One wait for a hang is enough, so its sample is used again."""

    @property
    def label(self) -> str:
        return label_of(self.subject.contender, self.subject.route)

    def prepare(self, progress: Progress) -> None:
        try:
            prepared = prepare(self.subject, self.selection, self.plan.limits, progress)
            self.subject, self.launch = prepared
        except Unavailable as problem:
            self._give_up(problem)

    def take_turn(self, number: int, order: list[int], progress: Progress) -> bool:
        """False if a run started meanwhile, which spoils it."""
        try:
            self.repeats[number] = repeat = _Turn(self, progress).take(order)
        except Unavailable as problem:
            self._give_up(problem)
            return True
        return not repeat.during_run

    def _give_up(self, problem: Unavailable) -> None:
        self.subject, self.launch = replace(self.subject, problem=str(problem)), None
        self.repeats = {}


class _Turn:
    """One repeat. It has one process, unless a page ends that or a suspension spoils a time."""

    def __init__(self, timer: _Timer, progress: Progress) -> None:
        self._timer, self._progress = timer, progress
        self._probes: list[Probe] = []
        self._cold: Repeat | None = None
        """The figures of the first process to warm up undisturbed."""
        self._left_out: set[TimedPage] = set()

    def take(self, order: list[int]) -> Repeat:
        meter, samples, during_run = Meter(), dict[int, Sample](), False
        try:
            waiting = deque(order)
            while waiting:
                # A library may have cached a page whose time was spoiled, so that waits for a new
                # process. The rest go on in this one, which is the warmer.
                for place in [waiting.popleft() for _ in range(len(waiting))]:
                    if sample := self._sample(self._timer.selection.timed[place]):
                        samples[place] = sample
                    else:
                        waiting.append(place)
                    during_run |= shared_pool().busy
                if waiting:
                    self._probes[-1].close()
            while self._cold is None:  # Every page was fatal, or every start was disturbed.
                self._close()
                self._warm_probe()
        finally:
            self._close()
        processes = [probe.process for probe in self._probes]
        return replace(
            self._cold,
            peak_mb=max(process.peak_mb for process in processes),
            other_cores=meter.other_cores(sum(process.usage.cpu_seconds for process in processes)),
            during_run=during_run,
            samples=[samples[place] for place in sorted(samples)],
        )

    def _sample(self, page: TimedPage) -> Sample | None:
        fatal = self._timer.fatal
        if page not in fatal:
            try:
                return with_second_chance(lambda: self._warm_probe().time(page))
            except Died as death:
                fatal[page] = _sample_of(death)
        return fatal[page]

    def _warm_probe(self) -> Probe:
        while not (self._probes and self._probes[-1].process.alive):
            self._close()
            self._warm_up(self._new_probe())
        return self._probes[-1]

    def _new_probe(self) -> Probe:
        timer = self._timer
        assert timer.launch
        start = partial(Probe, timer.subject.contender, timer.launch, timer.selection.first)
        try:
            probe = with_second_chance(partial(start, timer.plan.limits, self._progress))
        except Died as death:
            raise not_loaded(death) from None
        self._probes.append(probe)
        # A user's own may be written for their sites only.
        if probe.first.error and timer.subject.contender.extractor.call:
            raise Unavailable(f"It failed on a plain page: {probe.first.error}")
        return probe

    def _warm_up(self, probe: Probe) -> None:
        selection, fatal, taken = self._timer.selection, self._timer.fatal, []
        for page in [*selection.languages, *selection.warm_up]:
            try:
                if page not in fatal and page not in self._left_out:
                    taken += [sample.seconds] if (sample := probe.time(page)) else []
            except Died as death:
                self._left_out.add(page)
                if not death.from_outside:
                    fatal[page] = _sample_of(death)
                return
        if self._cold is None and not probe.paused:
            start = probe.startup
            self._cold = Repeat(
                start.start_seconds, start.import_seconds, probe.first.seconds, taken
            )

    def _close(self) -> None:
        if self._probes:
            self._probes[-1].close()


def _sample_of(death: Died) -> Sample:
    return Sample(death.status, death.seconds, death.seconds, error=death.message)
