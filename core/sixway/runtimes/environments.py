"""Where a contender runs: Sixway's own interpreter, or an environment made on demand."""

import hashlib
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from sixway.extractors import Contender, own_version
from sixway.extractors.contender import node_pins
from sixway.progress import Progress, unwatched
from sixway.runtimes import node
from sixway.runtimes.installs import made_once, run_installer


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
    contender = Contender(contender.name, contender.version)
    extractor = contender.extractor
    setup = {"call": hashlib.sha256(extractor.source.encode()).hexdigest()[:12]}
    if extractor.runtime == "node":
        setup |= {name: node_pins()[name] for name in extractor.depends_on}
        executable = node.find_node(progress)
        return Environment(executable, node.packages_folder(contender, progress), setup)
    if contender.version == own_version(extractor):
        return Environment(Path(sys.executable), None, setup | _own_versions(extractor.depends_on))
    folder = made_once(
        f"{contender.name}-{contender.version}-{sys.implementation.cache_tag}",
        lambda empty: make_venv(empty, contender.requirements(), progress=progress),
        progress,
    )
    setup |= _versions(extractor.depends_on, [str(site_packages(folder))])
    return Environment(venv_python(folder), None, setup)


@cache
def _own_versions(packages: tuple[str, ...]) -> dict[str, str]:
    return _versions(packages, sys.path)


def _versions(packages: Sequence[str], search_path: list[str]) -> dict[str, str]:
    versions: dict[str, str] = {}
    for package in packages:
        for found in metadata.distributions(name=package, path=search_path):
            versions.setdefault(package, found.version)
    return versions


def venv_python(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def site_packages(folder: Path) -> Path:
    return next(folder.glob("Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"))


def make_venv(
    folder: Path, requirements: Sequence[str], bytecode: bool = True, progress: Progress = unwatched
) -> None:
    """Make an environment in an empty folder, holding the requirements and nothing else."""
    from uv import find_uv_bin

    uv = find_uv_bin()
    making: list[str | Path] = [uv, "venv", "--python", sys.executable, folder]
    run_installer(making, "make an environment", progress=progress)
    if requirements:
        options = ["--python", str(venv_python(folder)), *["--compile-bytecode"] * bytecode]
        installing = [uv, "pip", "install", *options, *requirements]
        run_installer(installing, f"install {requirements[0]}", folder, progress=progress)
