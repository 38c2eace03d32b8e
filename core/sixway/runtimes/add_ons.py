"""What a library needs for one language only, installed into the cache when a page needs it."""

import hashlib
import inspect
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from pathlib import Path

from sixway.extractors import AddOn, Contender
from sixway.progress import Progress, unwatched
from sixway.runtimes.environments import environment
from sixway.runtimes.installs import Unavailable, install_into, made_once, run_installer
from sixway.runtimes.tasks import NOT_MEASURED, Executor, Extracted, Task


def add_on_folder(contender: Contender, add_on: AddOn, progress: Progress = unwatched) -> Path:
    """Return the add-on's folder, installing it if need be. Raises Unavailable if that fails."""
    doing = f"install {contender.extractor.title}'s add-on for {add_on.title}"

    def install(folder: Path) -> None:
        install_into(folder, add_on.pins, doing, progress)
        if finish := add_on.finish:
            on_path = "import os, sys; sys.path.insert(0, os.getcwd())"
            script = f"{on_path}\n{inspect.getsource(finish)}\n{finish.__name__}()"
            run_installer([sys.executable, "-I", "-c", script], doing, folder, None, progress)

    pins = hashlib.sha256(" ".join(add_on.pins).encode()).hexdigest()[:8]
    return made_once(f"add-on-{pins}-{sys.implementation.cache_tag}", install, progress)


def is_built_in(contender: Contender, add_on: AddOn) -> bool:
    """Say whether the contender's environment has the add-on, as with the extra `languages`."""
    setup = environment(Contender(contender.name, contender.version)).setup
    return add_on.pins[0].partition("==")[0] in setup


class WithAddOns:
    """An executor for one piece of work, which tries once to install each add-on that it needs."""

    def __init__(self, executor: Executor, progress: Progress) -> None:
        self._executor, self._progress = executor, progress
        self._problems: dict[tuple[str, str, AddOn], str | None] = {}

    @property
    def size(self) -> int:
        """How many tasks it can work on at once."""
        return self._executor.size

    def submit(self, task: Task) -> Future[Extracted]:
        """Start a task, or answer "not measured" if its add-on cannot be installed."""
        if (problem := self._problem(task.contender, task.page_language)) is None:
            return self._executor.submit(task)
        future: Future[Extracted] = Future()
        future.set_result(Extracted(NOT_MEASURED, error=problem))
        return future

    def lacking(self, contenders: Sequence[Contender], languages: Iterable[str]) -> dict[str, str]:
        """Return the languages in which not all contenders can be measured, with the reasons."""
        return {
            language: problem
            for language in sorted(set(languages))
            for contender in contenders
            if (problem := self._problem(contender, language))
        }

    def _problem(self, contender: Contender, page_language: str) -> str | None:
        """Say why the add-on for this language cannot be had, if it is needed and cannot."""
        if (add_on := contender.add_on(page_language)) is None:
            return None
        if (key := (contender.name, contender.version, add_on)) not in self._problems:
            self._problems[key] = None
            try:
                if not is_built_in(contender, add_on):
                    add_on_folder(contender, add_on, self._progress)
            except Unavailable as problem:
                self._problems[key] = str(problem)
            self._progress("", None)
        return self._problems[key]
