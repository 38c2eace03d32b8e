"""The Python in which a function runs: the user's, one made from inline metadata, or Sixway's."""

import json
import os
import re
import shutil
import sys
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path

from sixway.errors import UserError
from sixway.progress import Progress
from sixway.runtimes.environments import SCRIPT, make_venv, site_packages, sync_script, venv_python
from sixway.runtimes.installs import made_once
from sixway.runtimes.own.snapshots import files_of, local_path
from sixway.runtimes.own.versions import file_hash, version_of

# Only where PEP 723's block is. What it says is for uv to read.
_METADATA = re.compile(rb"(?ms)^(\xef\xbb\xbf)?# /// script\s*$.*?(^# ///\s*$|\Z)")


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    requirements: tuple[str, ...] | None = None
    """What `make_venv` needs to make its environment again, for a footprint."""
    sources: tuple[Path, ...] = ()
    """The files of the packages that were installed into it from folders."""


def named_python(named: str | os.PathLike[str] | None) -> Interpreter:
    """Its path is not resolved, since an environment's python is a link that leads out of it."""
    if named is None:
        return Interpreter(Path(sys.executable))
    path = Path(named).expanduser()
    if found := shutil.which(venv_python(path) if path.is_dir() else os.fspath(named)):
        return Interpreter(Path(found).absolute())
    raise UserError(f"There is no Python at {named}. Name an interpreter or its environment.")


def script_python(script: Path, progress: Progress) -> Interpreter | None:
    """Have uv make the environment that a script's inline metadata asks for, if it has any."""
    if not (block := _METADATA.search(script.read_bytes())):
        return None
    lock = file_hash(script.with_name(f"{script.name}.lock"))
    key = version_of((), str(script.resolve()), block[0].hex(), lock, sys.executable, sys.version)
    make = partial(make_venv, requirements=(SCRIPT, str(script)), progress=progress)
    folder = made_once(f"script-{key}", make, progress)
    origins = _changeable_origins(folder)
    if origins:  # uv would keep a folder's last build, and a branch's last commit.
        sync_script(folder, script, [f"--reinstall-package={name}" for name in origins], progress)
    folders = [local_path(origin["url"]) for origin in origins.values() if "dir_info" in origin]
    sources = tuple(file for each in folders for file in files_of(each))
    # An editable install leaves its files where they are, so a footprint would be too small.
    is_editable = any(origin.get("dir_info", {}).get("editable") for origin in origins.values())
    return Interpreter(venv_python(folder), None if is_editable else (SCRIPT, str(script)), sources)


def _changeable_origins(environment: Path) -> dict[str, dict]:
    """Return, by name, the origin (PEP 610) of each package from a folder, a file or a git ref."""
    origins = {}
    for package in metadata.distributions(path=[str(site_packages(environment))]):
        if recorded := package.read_text("direct_url.json"):
            origin = json.loads(recorded)
            git = origin.get("vcs_info", {})
            may_move = git.get("requested_revision") != git.get("commit_id")
            if may_move or origin["url"].startswith("file:"):
                origins[package.name] = origin
    return origins
