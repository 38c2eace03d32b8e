"""A fresh process that is being timed, and the environment in which it is started."""

import contextlib
import platform
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from sixway.analysis.cost.plan import Selection, TimedPage
from sixway.extractors import Contender
from sixway.progress import Progress
from sixway.runtimes import Limits, Unavailable, environment, node
from sixway.runtimes.add_ons import add_on_folder, is_built_in
from sixway.runtimes.environments import make_venv, venv_python
from sixway.runtimes.installs import made_once
from sixway.runtimes.launch import Launch, for_timing
from sixway.runtimes.process import Died, Process, with_second_chance
from sixway.store import digest
from sixway.store.cost_records import BESIDE_OTHERS, IN_PLACE, WITH_EXTRAS, Sample, Subject
from sixway.vocabulary import EMPTY, ERROR, OK


class Probe:
    """It has imported the library and made its first call. Raises Died if it could not."""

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

    def time(self, page: TimedPage) -> Sample | None:
        """None if a suspension may be part of the time. Raises Died."""
        self._progress("Timing", None)
        sample, paused = self._call(page.read(), page)
        return None if paused else sample

    def close(self) -> None:
        self.process.stop()

    def _call(self, html: bytes, page: TimedPage) -> tuple[Sample, bool]:
        request = self._contender.request(page.language, page.url)
        limits = self._limits.seconds_for(len(html)), self._limits.memory_mb
        call = self.process.ask(request, html, *limits)
        self.process.observe()
        reply, error = call.reply, call.reply.get("error")
        status = ERROR if error else EMPTY if reply["empty"] else OK
        times = reply["seconds"], reply["cpu_seconds"], reply.get("dom_seconds")
        return Sample(status, *times, error), call.watch.paused


def prepare(
    subject: Subject, selection: Selection, limits: Limits, progress: Progress
) -> tuple[Subject, Launch]:
    """Install the subject and rehearse it, which writes its bytecode and fills the disk cache.

    A library imports optional packages that it finds, so beside Sixway's it would start slower.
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
            raise not_loaded(death) from None

    if own := contender.own:
        python = own.setup.get("python", platform.python_version())
        subject = replace(subject, runtime=f"Python {python}", installed=IN_PLACE)
    elif contender.extractor.runtime == "python":
        subject = replace(subject, runtime=f"Python {platform.python_version()}")
        with contextlib.suppress(Unavailable):  # No registry: Sixway's own copy will have to do.
            launch, lacking = rehearse(_python(contender, False, progress))
            if not (lacking and contender.extractor.extras):
                return subject, launch
            launch, _ = rehearse(_python(contender, True, progress))
            return replace(subject, installed=WITH_EXTRAS), launch
        subject = replace(subject, installed=BESIDE_OTHERS)
    place = environment(contender, progress=progress)
    if contender.extractor.runtime == "node":
        subject = replace(
            subject, runtime=f"Node {node.node_version(place.executable).lstrip('v')}"
        )
    return subject, rehearse(place.executable, place.folder)[0]


def not_loaded(death: Died) -> Unavailable:
    return Unavailable(f"It could not be started on a plain page: {death.message}")


def _lacks_a_package(
    contender: Contender, launch: Launch, selection: Selection, limits: Limits, progress: Progress
) -> bool:
    with contextlib.closing(Probe(contender, launch, selection.first, limits, progress)) as probe:
        errors = [probe.first.error or ""]
        for page in selection.languages:
            try:
                while (sample := probe.time(page)) is None:
                    pass
            except Died as death:
                if death.from_outside:
                    raise
                break
            errors.append(sample.error or "")
    return any(error.startswith(("ImportError", "ModuleNotFoundError")) for error in errors)


def _python(contender: Contender, with_extras: bool, progress: Progress) -> Path:
    requirements = contender.requirements(with_extras)
    name = f"alone-{contender.name}-{digest(requirements, sys.version, sys.executable)[:12]}"
    make = partial(make_venv, requirements=requirements, bytecode=False, progress=progress)
    return venv_python(made_once(name, make, progress=progress))
