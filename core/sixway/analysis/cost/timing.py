"""How a timing is taken: in fresh processes, one at a time, with the contenders taking turns.

A `_Timer` holds one subject's repeats. Each repeat is a `_Turn`, whose processes are `Probe`s.
Before each turn, a `_Waiter` waits for the machine to be quiet.
"""

import contextlib
import platform
import random
import sys
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import psutil

from sixway.analysis.cost.plan import TimedPage, TimedPages, TimingPlan, label_of
from sixway.extractors import Contender
from sixway.progress import Progress
from sixway.runtimes import Limits, Unavailable, environment, installs, shared_pool
from sixway.runtimes.add_ons import add_on_folder, is_built_in
from sixway.runtimes.environments import Launch, for_timing, make_venv, venv_python
from sixway.runtimes.installs import made_once
from sixway.runtimes.process import Died, Process, with_second_chance
from sixway.store import digest
from sixway.store.costs import (
    BESIDE_OTHERS,
    IN_PLACE,
    WITH_EXTRAS,
    Repeat,
    TimedCall,
    TimedContender,
)
from sixway.vocabulary import EMPTY, ERROR, OK

_TRIES = 3
"""A repeat that a run spoils is taken up to this many times."""
_LOOK_SECONDS = 0.1
_RUN_PATIENCE_SECONDS = 600


def time_subjects(
    subjects: Sequence[TimedContender], selection: TimedPages, plan: TimingPlan, progress: Progress
) -> list[TimedContender]:
    """Time the subjects, and return each with its repeats, or with why it could not be timed."""
    waiter = _Waiter(plan.patience, psutil.cpu_count() or 1)
    # This draws no pages: it shuffles the turns, so that no contender or page is always first.
    lots = random.Random(plan.seed)
    timers = [_Timer(subject, selection, plan) for subject in subjects]
    steps = len(timers) * (1 + plan.repeats)
    done = 0
    for timer in timers:
        timer.prepare(step(progress, f"Preparing {timer.label}", done / steps))
        done += 1
    for number in range(1, plan.repeats + 1):
        order = lots.sample(range(len(selection.timed)), len(selection.timed))
        for timer in lots.sample(timers, len(timers)):
            doing = f"Timing {timer.label}, repeat {number} of {plan.repeats}"
            for _ in range(_TRIES if timer.launch else 0):
                waiter.wait(step(progress, None, done / steps))
                if timer.take_turn(number, order, step(progress, doing, done / steps)):
                    break
            done += 1
            progress(doing, done / steps)
    return [replace(timer.subject, repeats=list(timer.repeats.values())) for timer in timers]


def step(progress: Progress, doing: str | None, share: float) -> Progress:
    """Report one step of the work, and return a progress for its parts that stays at that step.

    Without `doing`, the parts' own words stand.
    """
    if doing:
        progress(doing, share)
    return lambda said, _: progress(doing or said, share)


def is_busy(other_cores: float, cores: int) -> bool:
    """Return whether other work matters: from half a core, or a quarter of a large machine."""
    return other_cores > max(0.5, cores / 4)


@dataclass
class _Timer:
    """The timing of one subject, from its install to its last repeat."""

    subject: TimedContender
    selection: TimedPages
    plan: TimingPlan
    launch: Launch | None = None
    repeats: dict[int, Repeat] = field(default_factory=dict)
    fatal: dict[TimedPage, TimedCall] = field(default_factory=dict)
    """Pages that ended the process. One wait for a hang is enough, so its sample is used again."""

    @property
    def label(self) -> str:
        """The subject's name, for progress."""
        return label_of(self.subject.contender, self.subject.route)

    def prepare(self, progress: Progress) -> None:
        """Install and rehearse the subject, or note why that cannot be done."""
        try:
            self.subject, self.launch = _prepare(
                self.subject, self.selection, self.plan.limits, progress
            )
        except Unavailable as problem:
            self._give_up(problem)

    def take_turn(self, number: int, order: list[int], progress: Progress) -> bool:
        """Take one repeat. Return False if a run started meanwhile, which spoils it."""
        try:
            self.repeats[number] = _Turn(self, progress).take(order)
        except Unavailable as problem:
            self._give_up(problem)
            return True
        return not self.repeats[number].during_run

    def _give_up(self, problem: Unavailable) -> None:
        self.subject = replace(self.subject, problem=str(problem))
        self.launch = None
        self.repeats = {}


class Probe:
    """A fresh process that has imported the library and made its first call.

    Making one raises Died if it could not.
    """

    def __init__(
        self,
        contender: Contender,
        launch: Launch,
        first: TimedPage,
        limits: Limits,
        progress: Progress,
    ) -> None:
        self._contender, self._limits, self._progress = contender, limits, progress
        html = first.read()  # Now, so that no process is left behind if this fails.
        self.process = Process(launch, progress)
        self.startup = self.process.load()
        self.first, paused = self._call(html, first)
        self.paused = paused or self.startup.paused
        """Whether a suspension may be part of those times."""

    def time(self, page: TimedPage) -> TimedCall | None:
        """Time a call on the page, or return None if a suspension may be part of the time.

        Raises Died if the page ends the process.
        """
        self._progress("Timing", None)
        sample, paused = self._call(page.read(), page)
        return None if paused else sample

    def close(self) -> None:
        """End the process."""
        self.process.stop()

    def _call(self, html: bytes, page: TimedPage) -> tuple[TimedCall, bool]:
        """Return a call's times, and whether a suspension may be part of them."""
        request = self._contender.request(page.language, page.url)
        limits = self._limits.seconds_for(len(html)), self._limits.memory_mb
        call = self.process.ask(request, html, *limits)
        self.process.observe()
        reply = call.reply
        error = reply.get("error")
        if error:
            status = ERROR
        elif reply["empty"]:
            status = EMPTY
        else:
            status = OK
        times = reply["seconds"], reply["cpu_seconds"], reply.get("dom_seconds")
        return TimedCall(status, *times, error), call.watch.paused


class _Turn:
    """One repeat. It has one process, unless a page ends that or a suspension spoils a time."""

    def __init__(self, timer: _Timer, progress: Progress) -> None:
        self._timer, self._progress = timer, progress
        self._probes: list[Probe] = []
        self._cold: Repeat | None = None
        """The figures of the first process to warm up undisturbed."""
        self._left_out: set[TimedPage] = set()
        """Warm-up pages on which a process ended."""

    def take(self, order: list[int]) -> Repeat:
        """Time each page once, in this order of places, and return the repeat."""
        meter = Meter()
        samples: dict[int, TimedCall] = {}
        during_run = False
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

    def _sample(self, page: TimedPage) -> TimedCall | None:
        """Time the page in a warm process. Return None if a suspension spoiled the time."""
        fatal = self._timer.fatal
        if page not in fatal:
            try:
                return with_second_chance(lambda: self._warm_probe().time(page))
            except Died as death:
                fatal[page] = _sample_of(death)
        return fatal[page]

    def _warm_probe(self) -> Probe:
        """Return the live process, starting and warming up a new one if there is none."""
        while not (self._probes and self._probes[-1].process.alive):
            self._close()
            self._warm_up(self._new_probe())
        return self._probes[-1]

    def _new_probe(self) -> Probe:
        """Start a process. Raises Unavailable if the library cannot handle a plain page."""
        timer = self._timer
        assert timer.launch
        start = partial(Probe, timer.subject.contender, timer.launch, timer.selection.first)
        try:
            probe = with_second_chance(partial(start, timer.plan.limits, self._progress))
        except Died as death:
            raise _not_loaded(death) from None
        self._probes.append(probe)
        # A user's own may be written for their sites only.
        if probe.first.error and timer.subject.contender.extractor.call:
            raise Unavailable(f"It failed on a plain page: {probe.first.error}")
        return probe

    def _warm_up(self, probe: Probe) -> None:
        """Give the process the warm-up pages, and keep its start-up times if they are the first."""
        selection, fatal = self._timer.selection, self._timer.fatal
        taken = []
        for page in [*selection.languages, *selection.warm_up]:
            if page in fatal or page in self._left_out:
                continue
            try:
                if sample := probe.time(page):
                    taken.append(sample.seconds)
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


def _sample_of(death: Died) -> TimedCall:
    """Return the sample of a call that ended its process."""
    return TimedCall(death.status, death.seconds, death.seconds, error=death.message)


def _prepare(
    subject: TimedContender, selection: TimedPages, limits: Limits, progress: Progress
) -> tuple[TimedContender, Launch]:
    """Install and rehearse the subject, and return it, now described, with the way to launch it.

    The rehearsal writes its bytecode and fills the disk cache. A Python library is installed alone,
    because it imports optional packages that it finds, and so would start slower beside Sixway's.
    """
    contender = subject.contender
    needed = dict.fromkeys(contender.add_on(page.language) for page in selection.languages)
    add_ons = {}
    for add_on in filter(None, needed):
        try:
            add_ons[add_on] = add_on_folder(contender, add_on, progress)
        except Unavailable:
            if not is_built_in(contender, add_on):
                raise

    def rehearse(executable: Path, folder: Path | None = None) -> tuple[Launch, bool]:
        launch = for_timing(contender, subject.route, executable, folder).with_add_ons(add_ons)
        lacking = partial(_lacks_a_package, contender, launch, selection, limits, progress)
        try:
            return launch, with_second_chance(lacking)
        except Died as death:
            raise _not_loaded(death) from None

    if own := contender.own:
        python = own.setup.get("python", platform.python_version())
        subject = replace(subject, runtime=f"Python {python}", installed=IN_PLACE)
    elif contender.extractor.runtime == "python":
        subject = replace(subject, runtime=f"Python {platform.python_version()}")
        with contextlib.suppress(Unavailable):  # No registry: Sixway's own copy will have to do.
            launch, lacking = rehearse(_python_alone(contender, progress, with_extras=False))
            if not (lacking and contender.extractor.extras):
                return subject, launch
            launch, _ = rehearse(_python_alone(contender, progress, with_extras=True))
            return replace(subject, installed=WITH_EXTRAS), launch
        subject = replace(subject, installed=BESIDE_OTHERS)
    place = environment(contender, progress=progress)
    if contender.extractor.runtime == "node":
        node = installs.node_version(place.executable).lstrip("v")
        subject = replace(subject, runtime=f"Node {node}")
    return subject, rehearse(place.executable, place.folder)[0]


def _not_loaded(death: Died) -> Unavailable:
    return Unavailable(f"It could not be started on a plain page: {death.message}")


def _lacks_a_package(
    contender: Contender, launch: Launch, selection: TimedPages, limits: Limits, progress: Progress
) -> bool:
    """Try a page in each language, and return whether the library failed to import something."""
    with contextlib.closing(Probe(contender, launch, selection.first, limits, progress)) as probe:
        errors = [probe.first.error or ""]
        for page in selection.languages:
            try:
                sample = None
                while sample is None:
                    sample = probe.time(page)
            except Died as death:
                if death.from_outside:
                    raise
                break
            errors.append(sample.error or "")
    return any(error.startswith(("ImportError", "ModuleNotFoundError")) for error in errors)


def _python_alone(contender: Contender, progress: Progress, with_extras: bool) -> Path:
    """Return the interpreter of a cached environment that holds only this library."""
    requirements = contender.requirements(with_extras)
    name = f"alone-{contender.name}-{digest(requirements, sys.version, sys.executable)[:12]}"
    make = partial(make_venv, requirements=requirements, bytecode=False, progress=progress)
    return venv_python(made_once(name, make, progress=progress))


class Meter:
    """How much processor time the machine has spent since this was made."""

    def __init__(self) -> None:
        self._since = time.monotonic()
        self._spent = _spent()

    def other_cores(self, own_seconds: float = 0.0) -> float:
        """Return how many cores other programs have kept busy, given our own CPU time."""
        others = _spent() - self._spent - own_seconds
        return max(0.0, others / max(time.monotonic() - self._since, _LOOK_SECONDS))


class _Waiter:
    """Waits for quiet. Its patience is for a whole timing, which is flagged once that runs out."""

    def __init__(self, patience: float, cores: int) -> None:
        self._cores = cores
        self._for_others = patience
        self._for_run = float(_RUN_PATIENCE_SECONDS)

    def wait(self, progress: Progress) -> None:
        """Return once runs and other programs have left the processor, or patience has run out."""
        while True:
            if self._for_run > 0 and shared_pool().busy:
                progress("Waiting for a run to finish", None)
                time.sleep(_LOOK_SECONDS)
                self._for_run -= _LOOK_SECONDS
            elif self._for_others > 0 and self._others_at_work():
                progress("Waiting for the machine to be quiet", None)
                self._for_others -= _LOOK_SECONDS
            else:
                return

    def _others_at_work(self) -> bool:
        meter = Meter()
        time.sleep(_LOOK_SECONDS)
        return is_busy(meter.other_cores(), self._cores)


def _spent() -> float:
    """Return the CPU seconds that the whole machine has used.

    Time stolen by a virtual machine's host counts. A guest's is already part of `user`.
    """
    times = psutil.cpu_times()._asdict()
    return sum(times.get(k, 0.0) for k in ("user", "nice", "system", "irq", "softirq", "steal"))
