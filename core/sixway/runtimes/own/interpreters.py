"""The Python in which a function runs: the user's, one made from inline metadata, or Sixway's."""

import hashlib
import os
import platform
import re
import shutil
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from sixway.errors import UserError
from sixway.progress import Progress
from sixway.runtimes.environments import make_venv, venv_python
from sixway.runtimes.installs import Unavailable, made_once, run_installer
from sixway.runtimes.own.snapshots import files_of
from sixway.runtimes.own.versions import version_of

# PEP 723.
_METADATA = re.compile(r"(?m)^# /// script\s*?\n((?:^#(?: .*)?\r?\n)+?)^# ///\s*?$")


def named_python(named: str | os.PathLike[str] | None) -> Path:
    """Not resolved, since an environment's interpreter is a link that leads out of it."""
    if named is None:
        return Path(sys.executable)
    path = Path(named).expanduser()
    if found := shutil.which(venv_python(path) if path.is_dir() else os.fspath(named)):
        return Path(found).absolute()
    raise UserError(f"There is no Python at {named}. Name an interpreter or its environment.")


def script_python(script: Path, progress: Progress) -> tuple[Path, tuple[str, ...]] | None:
    """The interpreter and the requirements that a script's inline metadata asks for, if any."""
    if not (block := _METADATA.search(script.read_text(encoding="utf-8", errors="replace"))):
        return None
    try:
        metadata = tomllib.loads(re.sub(r"(?m)^# ?", "", block[1]))
        versions = SpecifierSet(metadata.get("requires-python", ""))
        if not isinstance(listed := metadata.get("dependencies", []), list):
            raise TypeError("dependencies must be a list")
        needs = [Requirement(each) for each in listed]
    except (ValueError, TypeError) as error:
        reason = str(error).splitlines()[0]
        raise UserError(f"The inline metadata of {script.name} is not valid: {reason}") from None
    python = sys.executable if platform.python_version() in versions else _find(script, versions)
    requirements, local = tuple(map(str, needs)), _local(needs)
    key = [requirements, python, sys.version, [version_of(files_of(p)) for p in local.values()]]
    # uv would take a folder's last build for as long as its pyproject.toml is the same.
    anew = [f"--refresh-package={name}" for name in local]
    folder = made_once(
        f"script-{hashlib.sha256(repr(key).encode()).hexdigest()[:12]}",
        lambda empty: make_venv(empty, [*requirements, *anew], progress=progress, python=python),
        progress,
    )
    return venv_python(folder), requirements


def _find(script: Path, versions: SpecifierSet) -> str:
    from uv import find_uv_bin

    finding = [find_uv_bin(), "python", "find", "--no-project", "--no-python-downloads"]
    try:
        return run_installer([*finding, str(versions)], "find Python").strip()
    except Unavailable:
        raise UserError(
            f"{script.name} needs Python {versions}, and none is on PATH. Install one, or name an "
            "environment that has the script's packages with --python."
        ) from None


def _local(needs: Sequence[Requirement]) -> dict[str, Path]:
    urls = {need.name: urlsplit(need.url) for need in needs if need.url}
    return {name: Path(url2pathname(u.path)) for name, u in urls.items() if u.scheme == "file"}
