"""Where a contender runs: Sixway's own interpreter, or an environment made on demand."""

import hashlib
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from sixway.errors import UserError
from sixway.extractors import Contender, own_version
from sixway.extractors.contender import node_pins
from sixway.extractors.releases import has_release, site_folders
from sixway.phrases import listed
from sixway.progress import Progress, unwatched
from sixway.runtimes import node
from sixway.runtimes.installs import Unavailable, made_once, run_installer
from sixway.runtimes.parameters import unknown_to

SCRIPT = "--script"
"""As the first requirement, it says that the second is a script whose metadata lists them."""


@dataclass(frozen=True)
class Environment:
    executable: Path
    """Python or Node."""
    folder: Path | None
    """Where a Node contender's packages are."""
    setup: dict[str, str]
    """Everything besides the contender that can change its text: its call, and other packages."""


def environment(contender: Contender, progress: Progress = unwatched) -> Environment:
    """Install or repair the contender if need be. Raises Unavailable when that cannot be done."""
    if contender.settings:
        refuse_unknown(contender, contender.params, progress)
    return _installed(contender, progress)


def refuse_unknown(contender: Contender, names: Iterable[str], progress: Progress) -> None:
    if unknown := unknown_params(contender, progress).intersection(names):
        raise UserError(
            f"{contender.name} {contender.version} has no parameter {listed(sorted(unknown))}. "
            "Leave it out, or choose another version."
        )


def unknown_params(contender: Contender, progress: Progress = unwatched) -> frozenset[str]:
    """Those of its extractor's parameters that this version does not have."""
    if contender.version == own_version(contender.extractor):
        return frozenset()
    place = _installed(contender, progress)
    return unknown_to(contender.extractor, place.executable, place.folder)


def call_setup(contender: Contender) -> dict[str, str]:
    extractor = contender.extractor
    setup = {"call": hashlib.sha256(contender.worker_source.encode()).hexdigest()[:12]}
    if extractor.add_ons:  # Installed or not, so that installing one changes no page's key.
        setup["add-ons"] = " ".join(pin for each in extractor.add_ons for pin in each.pins)
    if extractor.converter:
        setup["converter"] = extractor.converter
    return setup


def _installed(contender: Contender, progress: Progress) -> Environment:
    if own := contender.own:
        return Environment(own.executable, own.folder, own.setup)
    if contender.is_absent:
        raise Unavailable(contender.absence)
    extractor, setup = contender.extractor, call_setup(contender)
    if extractor.runtime == "node":
        setup |= {
            name: pin for name, pin in node_pins(extractor).items() if name != extractor.package
        }
        executable = node.find_node(progress, extractor.title)
        return Environment(executable, node.packages_folder(contender, progress), setup)
    if contender.version == own_version(extractor) and not extractor.pin and has_release(extractor):
        return Environment(Path(sys.executable), None, setup | _own_versions(extractor.depends_on))
    # An environment that was made without a companion must not stand in for one that has it.
    requirements = Contender(contender.name, contender.version).requirements()
    requirements += filter(None, [extractor.converter])  # One worker serves all its settings.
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
    versions: dict[str, str] = {}
    for package in packages:
        for found in metadata.distributions(name=package, path=search_path or site_folders()):
            versions.setdefault(package, found.version)
    return versions


def venv_python(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def site_packages(folder: Path) -> Path:
    return next(folder.glob("Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"))


def install_into(folder: Path, pins: Sequence[str], doing: str, progress: Progress) -> None:
    """Put exactly these packages in a folder, for this Python or an environment made from it."""
    from uv import find_uv_bin

    # As copies, since NLTK does not read files that are links into uv's cache.
    options = ["--python", sys.executable, "--no-deps", "--link-mode=copy", "--target", str(folder)]
    run_installer([find_uv_bin(), "pip", "install", *options, *pins], doing, folder, None, progress)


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
        options = ["--python", str(venv_python(folder)), *["--compile-bytecode"] * bytecode]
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
