"""A footprint: what arrives when a library is installed alone in an empty environment."""

import contextlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from sixway.extractors import Contender
from sixway.paths import cache_dir
from sixway.progress import Progress
from sixway.runtimes import Unavailable, installs
from sixway.runtimes.environments import make_venv, site_packages
from sixway.runtimes.installs import run_installer
from sixway.runtimes.machine import describe_machine
from sixway.store import Store
from sixway.store.costs import Footprint, Installed, Package, list_footprints, save_footprint

MIB = 2**20
_UNSTATED = "not stated"
_LONGEST_LICENCE_NAME = 60
_STALE_SECONDS = 3600


def measure_footprint(store: Store, contender: Contender, progress: Progress) -> None:
    """Install the contender alone, and store its footprint, or the reason that it failed."""
    count = _node_contents if contender.extractor.runtime == "node" else _python_contents
    contents, problem = None, None
    try:
        with _scratch() as folder:
            contents = count(contender, folder, progress)
    except Unavailable as error:
        problem = str(error)
    save_footprint(store, Footprint(contender, time.time(), describe_machine(), contents, problem))


def latest_footprints(store: Store) -> dict[tuple[str, str], Footprint]:
    """Return, by extractor and version, the newest install that succeeded and any problem since."""
    found: dict[tuple[str, str], Footprint] = {}
    for newer in list_footprints(store):
        release = (newer.contender.name, newer.contender.version)
        older = found.get(release)
        if older and older.contents and not newer.contents:
            found[release] = replace(older, problem=newer.problem)
        else:
            found[release] = newer
    return found


@contextlib.contextmanager
def _scratch() -> Iterator[Path]:
    """Yield an empty folder to install into, and remove it afterwards."""
    parent = cache_dir("footprints")
    for left in parent.iterdir():  # By a process that was killed.
        with contextlib.suppress(OSError):
            if time.time() - left.stat().st_mtime > _STALE_SECONDS:
                shutil.rmtree(left)
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def _python_contents(contender: Contender, folder: Path, progress: Progress) -> Installed:
    """Install a Python library into an empty environment, and count what that added."""

    def install(name: str, requirements: list[str], bytecode: bool) -> tuple[int, int]:
        """Make an environment, and return its size without bytecode and its bytecode's size."""
        make_venv(folder / name, requirements, bytecode, progress=progress)
        files = dict(_files(folder / name, progress))
        compiled = sum(size for path, size in files.items() if _is_bytecode(path))
        return sum(files.values()) - compiled, compiled

    empty, _ = install("empty", [], bytecode=False)
    size, compiled = install("alone", contender.requirements(with_extras=False), bytecode=True)
    extras = None
    if contender.extractor.extras and not contender.is_own:
        extras = install("extra", contender.requirements(), bytecode=False)[0] - size
    found = metadata.distributions(path=[str(site_packages(folder / "alone"))])
    packages = _largest_first([_python_package(each, progress) for each in found])
    allocated = _size_on_disk(folder / "alone", progress) - _size_on_disk(
        folder / "empty", progress
    )
    licence = _own_licence(contender, packages)
    return Installed(size - empty, licence, packages, allocated or None, compiled, extras)


def _python_package(distribution: metadata.Distribution, progress: Progress) -> Package:
    progress("Counting files", None)
    paths = {Path(file.locate()).resolve() for file in distribution.files or ()}
    size = sum(path.stat().st_size for path in paths if path.is_file() and not _is_bytecode(path))
    return Package(distribution.name, distribution.version, size, python_licence(distribution))


def python_licence(distribution: metadata.Distribution) -> str:
    """Return the name of the licence that a package's metadata states.

    `License` may hold a name or a licence's whole text, and only a name is of use.
    """
    fields = distribution.metadata
    for key in ("License-Expression", "License"):
        stated = " ".join((fields.get_all(key) or [""])[0].split())
        is_name = key != "License" or len(stated) <= _LONGEST_LICENCE_NAME
        if stated and stated != "UNKNOWN" and is_name:
            return stated
    classifiers = [line.split(" :: ") for line in fields.get_all("Classifier") or ()]
    return ", ".join(parts[-1] for parts in classifiers if parts[0] == "License") or _UNSTATED


def _node_contents(contender: Contender, folder: Path, progress: Progress) -> Installed:
    """Install a Node library into an empty folder, and count what that added."""
    installs.install_packages(contender, folder, progress, plain=True)
    packages = []
    for place in json.loads((folder / "package-lock.json").read_bytes())["packages"]:
        root = folder / place
        if place and root.is_dir():
            about = json.loads((root / "package.json").read_bytes())
            nested = root / "node_modules"
            files = _files(root, progress)
            size = sum(size for path, size in files if not path.is_relative_to(nested))
            licence = about["license"] if isinstance(about.get("license"), str) else _UNSTATED
            packages.append(Package(about["name"], about["version"], size, licence))
    return Installed(
        size=sum(size for _, size in _files(folder / "node_modules", progress)),
        licence=_own_licence(contender, packages),
        packages=_largest_first(packages),
        allocated_size=_size_on_disk(folder / "node_modules", progress) or None,
        runtime=f"Node {installs.node_version(installs.find_node()).lstrip('v')}",
        runtime_size=_node_size(),
    )


def _node_size() -> int:
    """Return the bytes in Node's program and in the libraries that it loads.

    Those count because some builds are a tiny program around libnode.
    """
    listing = "JSON.stringify([process.execPath, ...process.report.getReport().sharedObjects])"
    names = json.loads(
        run_installer([installs.find_node(), "-p", listing], "ask Node for its files")
    )
    return sum(path.stat().st_size for path in {Path(n).resolve() for n in names} if path.is_file())


def _files(folder: Path, progress: Progress) -> Iterator[tuple[Path, int]]:
    """Yield each file under the folder with its size, passing over links."""
    for parent, _, names in os.walk(folder):
        progress("Counting files", None)
        for path in (Path(parent, name) for name in names):
            if not path.is_symlink():
                yield path, path.stat().st_size


def _size_on_disk(folder: Path, progress: Progress) -> int:
    """Return the bytes that the folder takes on disk, less bytecode. Windows gives 0."""
    blocks = 0
    for parent, folders, names in os.walk(folder):
        progress("Counting files", None)
        folders[:] = [name for name in folders if name != "__pycache__"]
        blocks += sum(getattr(Path(parent, n).lstat(), "st_blocks", 0) for n in [*folders, *names])
    return blocks * 512


def _is_bytecode(path: Path) -> bool:
    return path.parent.name == "__pycache__"


def _largest_first(packages: list[Package]) -> list[Package]:
    return sorted(packages, key=lambda package: (-package.size, package.name))


def _own_licence(contender: Contender, packages: list[Package]) -> str:
    """Return the licence of the library itself, among the packages that came with it."""
    own = canonicalize_name(contender.extractor.package)
    return next((p.licence for p in packages if canonicalize_name(p.name) == own), _UNSTATED)
