"""A working copy or a git ref as files to build from. The checkout itself is only read."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit
from urllib.request import url2pathname

from sixway.errors import UserError
from sixway.paths import cache_dir
from sixway.progress import Progress
from sixway.runtimes.installs import Unavailable, run_installer
from sixway.runtimes.own.versions import version_of

_NO_SOURCE = re.compile(
    r"\.(git|hg|tox|nox|\w+_cache)|node_modules|__pycache__|.*\.(egg-info|pyc|db(-\w+)?)"
)


@dataclass(frozen=True)
class Snapshot:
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
def snapshot_of(source: str, built_too: bool, progress: Progress) -> Iterator[Snapshot]:
    """With `built_too`, a working copy includes what git ignores."""
    if source.startswith("git+"):
        with tempfile.TemporaryDirectory(dir=cache_dir("scratch")) as scratch:
            yield _from_git(source.removeprefix("git+"), Path(scratch), progress)
        return
    root = local_path(source)
    if not source or not root.exists():
        hint = " A git URL starts with git+." * ("://" in source)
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


_PROJECT_FILES = ("pyproject.toml", "setup.py", "package.json")


def files_of(root: Path, built_too: bool = False) -> list[Path]:
    """A project's source, whether or not it is committed."""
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
