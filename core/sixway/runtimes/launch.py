"""What an extractor's process is started with: tuned for a run, or at its defaults for a timing."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from sixway.extractors import AddOn, Contender
from sixway.paths import cache_dir
from sixway.runtimes.environments import environment
from sixway.runtimes.tasks import DEFAULT_MEMORY_MB

_HERE = Path(__file__).parent
# These would change the interpreter's defaults, or keep it from writing bytecode.
_SETTINGS = re.compile("PYTHON(?!HOME$)|NODE_(OPTIONS|PATH|COMPILE_CACHE|EXTRA_CA_CERTS)")


@dataclass(frozen=True)
class Launch:
    command: list[str]
    folder: Path | None
    variables: dict[str, str]
    source: str
    """The call, which is sent once the library is imported."""
    has_children: bool = False
    """Whether it may start other programs, whose memory and time are then its own."""

    def with_add_ons(self, folders: Mapping[AddOn, Path]) -> "Launch":
        variables = dict(self.variables)
        for add_on, folder in folders.items():
            before = filter(None, [variables.get(add_on.variable)])
            variables[add_on.variable] = os.pathsep.join([str(folder), *before])
        return replace(self, variables=variables)


def for_run(contender: Contender, memory_mb: int) -> Launch:
    """Installs the contender if need be."""
    place = environment(Contender(contender.name, contender.version))
    if (own := contender.own) and own.job:
        return for_job(own.executable, own.folder, own.job, "run")
    flags = ["-W", "ignore"]
    if contender.extractor.runtime == "node":
        # Node's own limit must not be lower than the user's.
        heap_mb = max(DEFAULT_MEMORY_MB, min(memory_mb, psutil.virtual_memory().total // 2**20))
        # A larger young generation lets most of a page's DOM die before it is ever copied.
        flags = ["--max-semi-space-size=64", f"--max-old-space-size={heap_mb}"]
    command = [str(place.executable), *flags, *_script(contender, "run")]
    return Launch(command, place.folder, _variables(), contender.worker_source)


def for_timing(contender: Contender, route: str, executable: Path, folder: Path | None) -> Launch:
    """As a user's own program would be: with no flag, no tuning and no shortcut."""
    if (own := contender.own) and own.job:
        return for_job(own.executable, own.folder, own.job, route)
    variables = {key: value for key, value in _variables().items() if not _SETTINGS.match(key)}
    command = [str(executable), *_script(contender, route)]
    return Launch(command, folder, variables, contender.extractor.source)


def for_job(executable: Path, folder: Path | None, job: Mapping[str, object], mode: str) -> Launch:
    """A user's function or command. It has their PYTHONPATH, and leaves no bytecode behind."""
    variables = _variables() | {"SIXWAY_JOB": ascii(job), "PYTHONDONTWRITEBYTECODE": "1"}
    variables |= {name: os.environ[name] for name in ("PYTHONPATH",) if name in os.environ}
    command = [str(executable), str(_HERE / "own" / "own_worker.py"), mode]
    return Launch(command, folder, variables, "", has_children=True)


def _script(contender: Contender, mode: str) -> list[str]:
    extractor = contender.extractor
    if extractor.runtime == "node":
        packages = extractor.module, *extractor.needs(contender.params)
        return [str(_HERE / "node_worker.js"), mode, *packages]
    return ["-P", str(_HERE / "python_worker.py"), mode, extractor.module]


def _variables() -> dict[str, str]:
    """None of Sixway's secrets."""
    scratch = cache_dir("scratch")  # newspaper4k and jieba write to the temporary folder.
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("SIXWAY_")}
    folders = {"TMPDIR": str(scratch), "PYTHAINLP_DATA": str(scratch / "pythainlp")}
    inherited.pop("PYTHAINLP_DATA_DIR", None)
    inherited.pop("PYTHONPATH", None)  # A copy of the library there would pass for the release.
    return {**inherited, **folders, "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}
