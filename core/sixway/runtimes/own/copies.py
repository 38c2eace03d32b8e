"""A working copy or a git ref of a built-in extractor, as a local version of it."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name, parse_wheel_filename

from sixway.errors import UserError
from sixway.extractors import Contender, Extractor, Params, extractor_named, own_version
from sixway.extractors.own import TOLD, Own, stamps_of
from sixway.paths import cache_dir
from sixway.progress import Progress
from sixway.runtimes import node
from sixway.runtimes.environments import (
    call_setup,
    make_venv,
    package_versions,
    site_packages,
    venv_python,
)
from sixway.runtimes.installs import Unavailable, made_once, run_installer
from sixway.runtimes.own.snapshots import Snapshot, snapshot_of
from sixway.runtimes.own.versions import version_of


def from_copy(
    name: str, extras: Sequence[str], source: str, params: Params, progress: Progress
) -> Contender:
    """`extras` are installed besides those that the release gets."""
    extractor = extractor_named(name)
    settings, is_node = Contender.of(name, None, params).settings, extractor.runtime == "node"
    if extras and is_node:
        raise UserError(f"{extractor.title} is a Node package, so it has no extras.")
    with snapshot_of(source, is_node, progress) as snapshot:
        stamps = stamps_of(snapshot.files)

        def make(empty: Path) -> None:
            if is_node:
                _make_node(extractor, snapshot, empty, progress)
            else:
                _make_python(extractor, extras, snapshot, empty, progress)

        call = own_version(extractor), extractor.source
        key = version_of((), snapshot.key, sorted(extras), sys.version, *call)
        folder = made_once(f"copy-{extractor.name}-{key}", make, progress)
    version, setup = (_node_version if is_node else _python_version)(extractor, folder, snapshot)
    contender = Contender(extractor.name, version, settings)
    setup |= call_setup(contender)
    if is_node:
        own = Own(extractor, node.find_node(progress, name), folder, setup, stamps=stamps)
    else:
        alone = (_requirement(extractor, extras, snapshot, folder),)
        python = venv_python(folder / "env")
        own = Own(extractor, python, None, setup, stamps=stamps, requirements=alone)
    TOLD[extractor.name, version] = own
    return contender


@contextmanager
def _written(snapshot: Snapshot) -> Iterator[Path]:
    """Yield what to build, in a scratch folder."""
    with tempfile.TemporaryDirectory(dir=cache_dir("scratch")) as scratch:
        yield snapshot.write(Path(scratch))


def _requirement(
    extractor: Extractor, extras: Sequence[str], snapshot: Snapshot, folder: Path
) -> str:
    """Return what uv installs: a git ref's commit, or the wheel that a working copy gave."""
    name = f"{extractor.package}[{','.join(extras)}]" if extras else extractor.package
    return f"{name} @ {snapshot.git_url or next(folder.glob('*.whl')).as_uri()}"


def _build_wheel(extractor: Extractor, project: Path, folder: Path, progress: Progress) -> None:
    from uv import find_uv_bin

    if project.suffix == ".whl":
        shutil.copy(project, folder)
    else:
        # A snapshot has no history to take a version from.
        variables = {"SETUPTOOLS_SCM_PRETEND_VERSION": own_version(extractor), **os.environ}
        variables.pop("PYTHONPATH", None)
        options: list[str | Path] = ["--wheel", "--python", sys.executable, "--out-dir", folder]
        building = [find_uv_bin(), "build", *options, project]
        run_installer(building, f"build {extractor.name}", None, variables, progress, own=True)
    _require_package(extractor, parse_wheel_filename(next(folder.glob("*.whl")).name)[0])


def _make_python(
    extractor: Extractor,
    extras: Sequence[str],
    snapshot: Snapshot,
    folder: Path,
    progress: Progress,
) -> None:
    if not snapshot.git_url:
        with _written(snapshot) as project:
            _build_wheel(extractor, project, folder, progress)
    needs = [_requirement(extractor, [*extractor.extras, *extras], snapshot, folder)]
    needs += filter(None, [extractor.converter])
    # As far as it allows, it gets the release's packages, so that a diff shows only its own change.
    usual = package_versions(extractor.depends_on)
    pins = [f"{package}=={version}" for package, version in usual.items()]
    pins += Contender.of(extractor.name).requirements()[1:]
    (folder / "usual.txt").write_text("\n".join(pins))
    try:
        limited = [*needs, f"--constraints={(folder / 'usual.txt').as_uri()}"]
        make_venv(folder / "env", limited, progress=progress)
    except Unavailable:
        shutil.rmtree(folder / "env", ignore_errors=True)
        make_venv(folder / "env", needs, progress=progress, own=True)
    _require_extras(extractor, extras, folder / "env")


def _require_extras(extractor: Extractor, extras: Sequence[str], environment: Path) -> None:
    """Refuse an extra that the installed copy does not have. uv only warns of it."""
    place = [str(site_packages(environment))]
    (package,) = metadata.distributions(name=extractor.package, path=place)
    offered = {*map(canonicalize_name, package.metadata.get_all("Provides-Extra") or ())}
    for extra in extras:
        if canonicalize_name(extra) not in offered:
            raise UserError(f"That copy of {extractor.name} has no extra {extra!r}.")


def _python_version(
    extractor: Extractor, folder: Path, snapshot: Snapshot
) -> tuple[str, dict[str, str]]:
    """From what was installed, so that a change to a README or a test is no new version."""
    place = [str(site_packages(folder / "env"))]
    found = {canonicalize_name(each.name): each for each in metadata.distributions(path=place)}
    package = found[canonicalize_name(extractor.package)]
    files = sorted(
        (str(file), file.hash.value)
        for file in package.files or ()
        if file.hash and file.parts[0] != ".." and not file.parts[0].endswith(".dist-info")
    )
    content = version_of((), files, {name: each.version for name, each in found.items()})
    version = f"{package.version.partition('+')[0]}+{snapshot.label}.{content}"
    return version, package_versions(extractor.depends_on, place)


def _make_node(extractor: Extractor, snapshot: Snapshot, folder: Path, progress: Progress) -> None:
    with _written(snapshot) as project:
        try:
            _require_package(extractor, json.loads((project / "package.json").read_bytes())["name"])
        except (OSError, ValueError, KeyError, TypeError):
            said = f"That copy of {extractor.name} has no package.json with a name."
            raise UserError(said) from None
        packing = ["pack", "--silent", "--ignore-scripts", f"--pack-destination={folder}"]
        node.npm(extractor, packing, f"pack {extractor.name}", project, progress)
    node.install_packages(Contender.of(extractor.name), folder, progress)
    adding = ["install", "--include=dev", f"./{next(folder.glob('*.tgz')).name}"]
    node.npm(extractor, adding, f"install {extractor.name}", folder, progress)


def _node_version(
    extractor: Extractor, folder: Path, snapshot: Snapshot
) -> tuple[str, dict[str, str]]:
    about = json.loads((folder / "node_modules" / extractor.package / "package.json").read_bytes())
    lock = json.loads((folder / "package-lock.json").read_bytes())["packages"]
    content = version_of((), {place: each.get("integrity") for place, each in lock.items()})
    return f"{about['version'].partition('+')[0]}+{snapshot.label}.{content}", {}


def _require_package(extractor: Extractor, found: str) -> None:
    if canonicalize_name(found) != canonicalize_name(extractor.package):
        raise UserError(
            f"That is a copy of {found}, not of {extractor.package}. To compare code of your own, "
            "name a function, as in ./mine.py::extract."
        )
