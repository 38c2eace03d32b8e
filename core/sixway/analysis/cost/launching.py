"""Choose the environment in which a contender is timed."""

import contextlib
import platform
import sys
from pathlib import Path

from sixway.analysis.cost.probe import Launch, Probe, Watch
from sixway.analysis.cost.records import ALONE, BESIDE_OTHERS, WITH_EXTRAS, Subject
from sixway.analysis.cost.sampling import Selection
from sixway.extractors import Contender
from sixway.runtimes import Limits, Unavailable, environment, node
from sixway.runtimes.environments import make_venv, venv_python
from sixway.runtimes.installs import made_once
from sixway.store import digest


def prepare(subject: Subject, selection: Selection, limits: Limits, watch: Watch) -> Launch:
    """Install the subject and rehearse it, which writes its bytecode and fills the disk cache.

    A library imports optional packages that it finds, so beside Sixway's it would start slower.
    """
    contender = subject.contender

    def lacks_a_package(launch: Launch) -> bool:
        with contextlib.closing(Probe(launch, limits, watch)) as probe:
            pages = [selection.first, *selection.languages]
            errors = [probe.time(page).error or "" for page in pages if probe.alive]
        return any(error.startswith(("ImportError", "ModuleNotFoundError")) for error in errors)

    if contender.extractor.runtime == "python":
        subject.runtime = f"Python {platform.python_version()}"
        with contextlib.suppress(Unavailable):  # No registry: Sixway's own copy will have to do.
            subject.installed = ALONE
            launch = Launch(contender, subject.route, _python(contender, with_extras=False))
            if lacks_a_package(launch) and contender.extractor.extras:
                subject.installed = WITH_EXTRAS
                launch = Launch(contender, subject.route, _python(contender, with_extras=True))
                lacks_a_package(launch)
            return launch
        subject.installed = BESIDE_OTHERS
    place = environment(contender)
    if place.folder is not None:
        subject.runtime = f"Node {node.node_version(place.executable).lstrip('v')}"
    launch = Launch(contender, subject.route, place.executable, place.folder)
    lacks_a_package(launch)
    return launch


def _python(contender: Contender, with_extras: bool) -> Path:
    requirements = contender.requirements(with_extras)
    name = f"alone-{contender.name}-{digest(requirements, sys.version, sys.executable)[:12]}"
    return venv_python(made_once(name, lambda empty: make_venv(empty, requirements, False)))
