"""A working copy or a git ref of a built-in extractor, as a local version of it.

It is built from a snapshot of its files. The checkout itself is only read.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from urllib.parse import parse_qs, urlsplit
from urllib.request import url2pathname

from packaging.utils import canonicalize_name, parse_wheel_filename

from sixway.errors import UserError
from sixway.extractors import Contender, Extractor, Params, extractor_named, own_version
from sixway.extractors.own import TOLD, Own, stamps_of, version_of
from sixway.paths import cache_dir
from sixway.progress import Progress
from sixway.runtimes import installs
from sixway.runtimes.environments import (
    call_setup,
    make_venv,
    package_versions,
    site_packages,
    venv_python,
)
from sixway.runtimes.installs import Unavailable, made_once, run_installer

_NO_SOURCE = re.compile(
    r"\.(git|hg|tox|nox|\w+_cache)|node_modules|__pycache__|.*\.(egg-info|pyc|db(-\w+)?)"
)


_PROJECT_FILES = ("pyproject.toml", "setup.py", "package.json")


def from_copy(
    name: str, extras: Sequence[str], source: str, params: Params, progress: Progress
) -> Contender:
    """Install a working copy or a git ref, and return it as a contender.

    `extras` are installed besides those that the release gets.
    """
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
        own = Own(extractor, installs.find_node(progress, name), folder, setup, stamps=stamps)
    else:
        alone = (_requirement(extractor, extras, snapshot, folder),)
        python = venv_python(folder / "env")
        own = Own(extractor, python, None, setup, stamps=stamps, requirements=alone)
    TOLD[extractor.name, version] = own
    return contender


@dataclass(frozen=True)
class Snapshot:
    """The files of a working copy or a git ref, as they were when it was named."""

    label: str
    """For the local part of a version."""
    key: str
    """Of its content."""
    write: Callable[[Path], Path]
    """Fills an empty folder, and returns what to build."""
    files: tuple[Path, ...] = ()
    """Those that may be edited."""
    git_url: str | None = None
    """For a git ref, the address of its commit, from which uv can install it."""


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
    needs += extractor.converter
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
    """Return a copy's version.

    From what was installed, so that a change to a README or a test is no new version.
    """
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
        installs.npm(extractor, packing, f"pack {extractor.name}", project, progress)
    installs.install_packages(Contender.of(extractor.name), folder, progress)
    adding = ["install", "--include=dev", f"./{next(folder.glob('*.tgz')).name}"]
    installs.npm(extractor, adding, f"install {extractor.name}", folder, progress)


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


@contextmanager
def snapshot_of(source: str, built_too: bool, progress: Progress) -> Iterator[Snapshot]:
    """Take a snapshot of a working copy or a git ref.

    With `built_too`, a working copy includes what git ignores.
    """
    if source.startswith("git+"):
        with tempfile.TemporaryDirectory(dir=cache_dir("scratch")) as scratch:
            yield _from_git(source.removeprefix("git+"), Path(scratch), progress)
        return
    root = local_path(source)
    if not source or not root.exists():
        hint = " A git URL starts with git+." if "://" in source else ""
        raise UserError(f"There is no folder {source!r}.{hint}")
    if root.is_dir() and not any((root / n).exists() for n in _PROJECT_FILES):
        raise UserError(
            f"{source} has none of {', '.join(_PROJECT_FILES)}. Name a project's folder."
        )
    files = files_of(root, built_too)
    names = [file.relative_to(root if root.is_dir() else root.parent) for file in files]

    def write(folder: Path) -> Path:
        for file, name in zip(files, names, strict=True):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, folder / name)
        return folder if root.is_dir() else folder / root.name

    yield Snapshot("local", version_of(files, [*map(str, names)]), write, tuple(files))


def files_of(root: Path, built_too: bool = False) -> list[Path]:
    """Return a project's source files, whether or not they are committed."""
    if root.is_file():
        return [root]
    found = [] if built_too else _not_ignored(root)
    if not any(root / name in found for name in _PROJECT_FILES):
        found = [root]
    files = [file for path in found for file in _walk(path, root)]
    return sorted(
        {f for f in files if not any(map(_NO_SOURCE.fullmatch, f.relative_to(root).parts))}
    )


def _not_ignored(root: Path) -> list[Path]:
    with suppress(OSError, subprocess.SubprocessError):
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        names = subprocess.check_output(listing, cwd=root, stderr=subprocess.DEVNULL)
        return [root / os.fsdecode(name) for name in names.split(b"\0") if name]
    return []


def _walk(path: Path, root: Path) -> Iterator[Path]:
    """git lists a submodule as a folder."""
    if path.is_file():
        yield path
    for parent, folders, names in os.walk(path):
        here = Path(parent)
        # setuptools would pack what an earlier build has left.
        if (here / "pyvenv.cfg").exists() or (here == root / "build" and any(here.glob("lib*"))):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not _NO_SOURCE.fullmatch(name)]
        yield from filter(Path.is_file, (here / name for name in names))


def local_path(source: str) -> Path:
    """Return the absolute path that a path or a file: URL names."""
    is_url = source.startswith("file:")
    return Path(url2pathname(urlsplit(source).path) if is_url else source).expanduser().resolve()


def _from_git(address: str, scratch: Path, progress: Progress) -> Snapshot:
    """Find the commit that a ref names now. uv takes no plain path, nor a revision like HEAD~1."""
    address, _, fragment = address.partition("#")
    inner, ref = parse_qs(fragment).get("subdirectory", [""])[0], "HEAD"
    if "@" in urlsplit(address).path:
        address, _, ref = address.rpartition("@")
    if not ref or ref.startswith("-") or address.startswith("-"):
        raise UserError(f"{ref!r} is no git ref. Write git+URL@BRANCH, @TAG or @COMMIT.")
    is_local = urlsplit(address).scheme in ("", "file")
    repository = local_path(address) if is_local else scratch

    def git(*arguments: str, within: Path = repository) -> str:
        quietly = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
        command = ["git", "-C", str(within), *arguments]
        said = run_installer(command, f"read {ref} from git", None, quietly, progress, own=True)
        return said.strip()

    wanted = ref
    if not is_local:
        git("init", "--quiet", "--bare")
        try:
            git("fetch", "--quiet", "--depth=1", address, ref)
            wanted = "FETCH_HEAD"
        except Unavailable:  # Only a name or a whole commit id can be asked for.
            git("fetch", "--quiet", "--tags", address, "+refs/heads/*:refs/heads/*")
    below_top = Path(git("rev-parse", "--show-prefix"))
    try:
        commit = git("rev-parse", "--verify", f"{wanted}^{{commit}}")
    except Unavailable:
        raise UserError(f"That repository has no branch, tag or commit {ref!r}.") from None
    top = (repository, *repository.parents)[len(below_top.parts)].as_uri()
    project = below_top / inner
    url = f"git+{top if is_local else address}@{commit}"
    if project.parts:
        url += f"#subdirectory={project.as_posix()}"

    def write(folder: Path) -> Path:
        git("init", "--quiet", within=folder)
        git("fetch", "--quiet", "--depth=1", top, commit, within=folder)
        git("checkout", "--quiet", commit, within=folder)
        return folder / project

    return Snapshot(f"git.{commit[:7]}", version_of((), url), write, git_url=url)
