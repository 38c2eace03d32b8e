"""Where a contender runs, and what its process is started with.

It runs in Sixway's own interpreter, or in an environment that is made on demand. Its process is
tuned for a run, and left at its defaults for a timing.
"""

import hashlib
import inspect
import json
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import metadata
from pathlib import Path

import psutil

from sixway.errors import UserError
from sixway.extractors import AddOn, Contender, Extractor, converters, own_version
from sixway.extractors.contender import node_pins
from sixway.extractors.registry import has_release, site_folders
from sixway.paths import cache_dir
from sixway.phrases import listed
from sixway.progress import Progress, unwatched
from sixway.runtimes import installs
from sixway.runtimes.installs import Unavailable, made_once, run_installer
from sixway.runtimes.tasks import DEFAULT_MEMORY_MB

SCRIPT = "--script"
"""As the first requirement, it says that the second is a script whose metadata lists them."""

_HERE = Path(__file__).parent
# These would change the interpreter's defaults, or keep it from writing bytecode.
_SETTINGS = re.compile("PYTHON(?!HOME$)|NODE_(OPTIONS|PATH|COMPILE_CACHE|EXTRA_CA_CERTS)")


@dataclass(frozen=True)
class Environment:
    """The place in which a contender is installed."""

    executable: Path
    """Python or Node."""
    folder: Path | None
    """Where a Node contender's packages are."""
    setup: dict[str, str]
    """Everything besides the contender that can change its text: its call, and other packages."""


def environment(contender: Contender, progress: Progress = unwatched) -> Environment:
    """Return a contender's environment, installed or repaired. Raises Unavailable on failure."""
    if contender.settings:
        refuse_unknown(contender, contender.params, progress)
    return _installed(contender, progress)


def refuse_unknown(contender: Contender, names: Iterable[str], progress: Progress) -> None:
    """Raise UserError for a parameter that this version lacks, and would ignore in silence."""
    if unknown := unknown_params(contender, progress).intersection(names):
        raise UserError(
            f"{contender.name} {contender.version} has no parameter {listed(sorted(unknown))}. "
            "Leave it out, or choose another version."
        )


def unknown_params(contender: Contender, progress: Progress = unwatched) -> frozenset[str]:
    """Return those of its extractor's parameters that this version does not have."""
    if contender.version == own_version(contender.extractor):
        return frozenset()
    place = _installed(contender, progress)
    return unknown_to(contender.extractor, place.executable, place.folder)


def call_setup(contender: Contender) -> dict[str, str]:
    """Return the parts of a contender's setup that are Sixway's: its call and its add-ons."""
    extractor = contender.extractor
    # The converters' source is part of a Python call's, but not of one in JavaScript.
    source = contender.worker_source + (inspect.getsource(converters) if extractor.html_for else "")
    setup = {"call": hashlib.sha256(source.encode()).hexdigest()[:12]}
    if extractor.add_ons:  # Installed or not, so that installing one changes no page's key.
        setup["add-ons"] = " ".join(pin for each in extractor.add_ons for pin in each.pins)
    if extractor.converter or extractor.html_for:
        setup["converter"] = " ".join(converters.CONVERTER)
    return setup


def _installed(contender: Contender, progress: Progress) -> Environment:
    """Return a contender's environment, and install it first if need be."""
    if own := contender.own:
        return Environment(own.executable, own.folder, own.setup)
    if contender.is_absent:
        raise Unavailable(contender.absence)
    extractor, setup = contender.extractor, call_setup(contender)
    if extractor.runtime == "node":
        setup |= {
            name: pin for name, pin in node_pins(extractor).items() if name != extractor.package
        }
        executable = installs.find_node(progress, extractor.title)
        return Environment(executable, installs.packages_folder(contender, progress), setup)
    if contender.version == own_version(extractor) and not extractor.pin and has_release(extractor):
        return Environment(Path(sys.executable), None, setup | _own_versions(extractor.depends_on))
    # An environment that was made without a companion must not stand in for one that has it.
    requirements = Contender(contender.name, contender.version).requirements()
    # One worker serves all its settings.
    requirements += [each for each in extractor.converter if each not in requirements]
    companions = "".join(f"-{each.replace('==', '-')}" for each in requirements[1:])
    folder = made_once(
        f"{contender.name}-{contender.version}{companions}-{sys.implementation.cache_tag}",
        lambda empty: make_venv(empty, requirements, progress=progress),
        progress,
    )
    setup |= package_versions(extractor.depends_on, [str(site_packages(folder))])
    return Environment(venv_python(folder), None, setup)


@cache
def _own_versions(packages: tuple[str, ...]) -> dict[str, str]:
    return package_versions(packages)


def package_versions(
    packages: Sequence[str], search_path: list[str] | None = None
) -> dict[str, str]:
    """Return the version of each of these packages that is installed."""
    versions: dict[str, str] = {}
    for package in packages:
        for found in metadata.distributions(name=package, path=search_path or site_folders()):
            versions.setdefault(package, found.version)
    return versions


def venv_python(folder: Path) -> Path:
    """Return the path of the interpreter in an environment's folder."""
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def site_packages(folder: Path) -> Path:
    """Return the path of the packages in an environment's folder."""
    return next(folder.glob("Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"))


def make_venv(
    folder: Path,
    requirements: Sequence[str],
    bytecode: bool = True,
    progress: Progress = unwatched,
    own: bool = False,
) -> None:
    """Make an environment in an empty folder, holding the requirements and nothing else.

    With `own` they are the user's code, so a failure is told by its last lines.
    """
    from uv import find_uv_bin

    if SCRIPT in requirements:
        sync_script(folder, Path(requirements[1]), [], progress, bytecode)
        return
    uv = find_uv_bin()
    making: list[str | Path] = [uv, "venv", "--python", sys.executable, folder]
    run_installer(making, "make an environment", progress=progress)
    if requirements:
        options = ["--python", str(venv_python(folder))]
        if bytecode:
            options.append("--compile-bytecode")
        installing = [uv, "pip", "install", *options, *requirements]
        doing = f"install {requirements[0].partition(' @')[0]}"
        run_installer(installing, doing, folder, progress=progress, own=own)


def sync_script(
    folder: Path, script: Path, options: Sequence[str], progress: Progress, bytecode: bool = True
) -> None:
    """Have uv make `folder` the environment that a script's inline metadata describes.

    A new one has Sixway's Python if the script allows that, or else another that is installed.
    """
    from uv import find_uv_bin

    variables = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}
    variables |= {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "UV_PYTHON_PREFERENCE": "system",
        "UV_PYTHON_DOWNLOADS": "never",
    }

    def uv(*arguments: str | Path) -> str:
        command = [find_uv_bin(), *arguments]
        doing = f"install from the inline metadata of {script.name}"
        return run_installer(command, doing, script.parent, variables, progress, own=True)

    if not venv_python(folder).exists():
        python = uv("python", "find", "--script", script).strip()
        uv("venv", "--no-project", "--python", python, folder)
    variables["VIRTUAL_ENV"] = str(folder)
    compiling = ["--compile-bytecode"] if bytecode else []
    uv("sync", "--script", script, "--active", *compiling, *options)


@cache
def unknown_to(extractor: Extractor, executable: Path, folder: Path | None) -> frozenset[str]:
    """Ask the version in this environment which of the extractor's parameters it lacks."""
    names = {param.name for param in extractor.params if not param.of_call}
    if folder:
        files = (folder / "node_modules" / extractor.package).rglob("*.js")
        source = "\n".join(file.read_text(encoding="utf-8") for file in files)
        return frozenset(names - {"format", *re.findall(r"\boptions\.(\w+)", source)})
    if extractor.accepted is None:
        return frozenset()
    asking = f"import json; print('\\n' + json.dumps(list({extractor.accepted.__name__}())))"
    script = inspect.getsource(extractor.accepted) + asking
    try:
        printed = run_installer([executable, "-I", "-c", script], f"load {extractor.title}")
    except Unavailable:  # Its worker will say why it does not load.
        return frozenset()
    return frozenset(names - set(json.loads(printed.splitlines()[-1])))


@dataclass(frozen=True)
class Launch:
    """How to start an extractor's process."""

    command: list[str]
    folder: Path | None
    variables: dict[str, str]
    source: str
    """The call, which is sent once the library is imported."""
    has_children: bool = False
    """Whether it may start other programs, whose memory and time are then its own."""

    def with_add_ons(self, folders: Mapping[AddOn, Path]) -> "Launch":
        """Return the same launch, with these add-ons where the library will find them."""
        variables = dict(self.variables)
        for add_on, folder in folders.items():
            before = filter(None, [variables.get(add_on.variable)])
            variables[add_on.variable] = os.pathsep.join([str(folder), *before])
        return replace(self, variables=variables)


def for_run(contender: Contender, memory_mb: int) -> Launch:
    """Return the launch of a worker for a run. This installs the contender if need be."""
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
    """Return a launch like that of a user's own program: with no flag, tuning or shortcut."""
    if (own := contender.own) and own.job:
        return for_job(own.executable, own.folder, own.job, route)
    variables = {key: value for key, value in _variables().items() if not _SETTINGS.match(key)}
    command = [str(executable), *_script(contender, route)]
    return Launch(command, folder, variables, contender.extractor.source)


def for_job(executable: Path, folder: Path | None, job: Mapping[str, object], mode: str) -> Launch:
    """Return the launch of a user's function or command, with their PYTHONPATH."""
    variables = _variables() | {"SIXWAY_JOB": ascii(job), "PYTHONDONTWRITEBYTECODE": "1"}
    variables |= {name: os.environ[name] for name in ("PYTHONPATH",) if name in os.environ}
    command = [str(executable), str(_HERE / "own" / "own_worker.py"), mode]
    return Launch(command, folder, variables, "", has_children=True)


def _script(contender: Contender, mode: str) -> list[str]:
    """Return the worker's script and its arguments."""
    extractor = contender.extractor
    if extractor.runtime == "node":
        packages = extractor.module, *extractor.needs(contender.params)
        return [str(_HERE / "node_worker.js"), mode, *packages]
    return ["-P", str(_HERE / "python_worker.py"), mode, extractor.module]


def _variables() -> dict[str, str]:
    """Return the environment of an extractor's process, which has none of Sixway's secrets."""
    scratch = cache_dir("scratch")  # newspaper4k and jieba write to the temporary folder.
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("SIXWAY_")}
    folders = {"TMPDIR": str(scratch), "PYTHAINLP_DATA": str(scratch / "pythainlp")}
    inherited.pop("PYTHAINLP_DATA_DIR", None)
    inherited.pop("PYTHONPATH", None)  # A copy of the library there would pass for the release.
    return {**inherited, **folders, "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}
