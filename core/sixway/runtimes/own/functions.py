"""A Python function as a contender: from a file, from a module, or from this very process.

It runs in the user's Python, in one that is made from its file's inline metadata, or in Sixway's.
"""

import atexit
import hashlib
import inspect
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

from sixway.errors import UserError
from sixway.extractors import BUILT_IN, Contender, Param, Params
from sixway.extractors.own import (
    ANY_NUMBER,
    TOLD,
    Own,
    OwnParam,
    file_hash,
    is_private,
    own_extractor,
    stamps_of,
    version_of,
)
from sixway.extractors.spec import format_param
from sixway.progress import Progress, unwatched
from sixway.runtimes.environments import (
    SCRIPT,
    for_job,
    make_venv,
    site_packages,
    sync_script,
    venv_python,
)
from sixway.runtimes.installs import made_once
from sixway.runtimes.own.copies import files_of, local_path
from sixway.runtimes.process import Died, Process, with_second_chance

_Python = str | os.PathLike[str] | None
_TYPES = {"bool": bool, "int": int, "float": float, "str": str}

# Only where PEP 723's block is. What it says is for uv to read.
_METADATA = re.compile(rb"(?ms)^(\xef\xbb\xbf)?# /// script\s*$.*?(^# ///\s*$|\Z)")


def from_name(
    place: str, name: str, params: Params, python: _Python, network: bool, progress: Progress
) -> Contender:
    """Return a function as a contender, by its name in `place`, which is a file or a module."""
    if not all(part.isidentifier() for part in name.split(".")):
        raise UserError(f"Name a function after the two colons, as in {place}::extract.")
    interpreter = named_python(python)
    job: dict[str, Any] = {"function": name, "network": network}
    if place.endswith(".py") or not all(part.isidentifier() for part in place.split(".")):
        if not (file := Path(place).expanduser().absolute()).is_file():
            raise UserError(f"There is no file {place}.")
        root, parts = file.parent, [file.stem]
        while (root / "__init__.py").exists() and root != root.parent:
            root, parts = root.parent, [root.name, *parts]
        job |= {"file": str(file), "module": ".".join(parts).removesuffix(".__init__")}
        job["importable"] = all(part.isidentifier() for part in parts)
        job["path"], place = [*dict.fromkeys([str(root), str(file.parent)])], file.name
        if python is None:
            interpreter = script_python(file, progress) or interpreter
    else:
        job |= {"module": place, "path": [str(Path.cwd())]}
    return _register(f"{place}::{name}", job, params, interpreter, progress)


def from_callable(
    function: Callable[..., object], params: Params, python: _Python, network: bool
) -> Contender:
    """Return a function of this process as a contender. It is pickled for the workers."""
    inner = function
    while isinstance(inner, partial):
        inner = inner.func
    name = getattr(inner, "__name__", type(inner).__name__).strip("<>")
    pickled = _pickled(function, inspect.getmodule(inner), name)
    content = hashlib.sha256(pickled).hexdigest()
    (file := _private_folder() / content).write_bytes(pickled)
    job: dict[str, Any] = {"pickle": str(file), "function": name, "network": network}
    # Its imports are looked for where this process would, unless it is to run in another.
    job["path"] = [str(Path(each).absolute()) for each in ([""] if python else sys.path)]
    if name.lower() in BUILT_IN:
        name += "()"
    return _register(name, job, params, named_python(python), unwatched)


def _pickled(function: Callable[..., object], module: Any, name: str) -> bytes:
    """Pickle a function for the workers.

    As it is in memory, where it can be. Else a worker would miss a global that was changed.
    """
    import cloudpickle

    file = getattr(module, "__file__", None) or ""
    is_installed = bool({"site-packages", "dist-packages"} & {*Path(file).parts})
    registered = cloudpickle.list_registry_pickle_by_value()
    if file and not is_installed and module.__name__ not in registered:
        with suppress(Exception):
            cloudpickle.register_pickle_by_value(module)
            try:
                return cloudpickle.dumps(function)
            finally:
                cloudpickle.unregister_pickle_by_value(module)
    try:
        return cloudpickle.dumps(function)
    except Exception as error:  # Any object's own way to be pickled may fail.
        raise UserError(
            f"{name} cannot be sent to a worker ({type(error).__name__}: {error}). Make that "
            "object inside the function, or put the function in a file and name it as FILE::NAME."
        ) from None


@cache
def _private_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="sixway-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


@dataclass(frozen=True)
class Interpreter:
    """The Python in which a function runs."""

    executable: Path
    requirements: tuple[str, ...] | None = None
    """What `make_venv` needs to make its environment again, for a footprint."""
    sources: tuple[Path, ...] = ()
    """The files of the packages that were installed into it from folders."""


def _register(
    name: str, job: dict[str, Any], given: Params, interpreter: Interpreter, progress: Progress
) -> Contender:
    """Make a user's function known to this process, and return it as a contender."""
    private = {key: value for key, value in given.items() if is_private(key, value)}
    executable, folder = interpreter.executable, Path.cwd()
    about = _inspected(name, job, executable, progress)
    params = {each["name"]: _param(each) for each in about["params"]}
    if about["takes_more"]:
        params |= {key: OwnParam(key, object, None, "") for key in given if key not in params}
    unset = [p["name"] for p in about["params"] if p["required"] and p["name"] not in given]
    if unset:
        raise UserError(f"{name} needs {unset[0]}. Give it as in {name}:{unset[0]}=VALUE.")
    if not (has_format := any(each["name"] == "format" for each in about["params"])):
        params["format"] = format_param("What the text that it returns is.")
        job["ours"] = ["format"]
    if unknown := private.keys() - params.keys():
        raise UserError(f"{name} has no parameter {min(unknown)!r}.")
    job["private"] = {key: params.pop(key).parse(value) for key, value in private.items()}
    setup = {"function": job["function"], "python": about["python"]}
    flags = {"url": about["takes_url"], "async": about["is_async"], "network": job["network"]}
    flags["own format"] = has_format
    setup |= {flag: "yes" for flag, on in flags.items() if on}
    setup |= {"module": job["module"]} if job.get("importable", "module" in job) else {}
    setup |= {"private": " ".join(sorted(private))} if private else {}
    code = [Path(about["file"])] if about["file"] else []
    # Equal files in two places may import different neighbours, so they are two contenders.
    places = [*map(os.path.realpath, code), str(executable), str(folder)]
    pickle_hash = Path(job.get("pickle", "")).name
    stamps = stamps_of([*code, *interpreter.sources])
    version = version_of(code, pickle_hash, places, setup, job["private"])
    extractor = own_extractor(name, version, setup, params.values())
    hashes = {path: file_hash(path) for path in code}
    own = Own(extractor, executable, folder, setup, job, hashes, stamps, interpreter.requirements)
    TOLD[name, version] = own
    public = {key: value for key, value in given.items() if key not in private}
    return Contender(name, version).with_params(public)


def _inspected(
    name: str, job: dict[str, Any], executable: Path, progress: Progress
) -> dict[str, Any]:
    """Return the function's signature, file and Python version. It is loaded only in a worker."""

    def attempt() -> dict[str, Any]:
        process = Process(for_job(executable, Path.cwd(), job, "inspect"), progress)
        try:
            process.load()
            return process.ask({}, b"", 180, 4096).reply
        finally:
            process.stop()

    try:
        about = with_second_chance(attempt)
        if "error" not in about:
            return about
        problem = about["error"]
    except Died as death:
        problem = death.message
    if problem.startswith("ModuleNotFoundError") and executable == Path(sys.executable):
        problem += " To run it in your own environment, add --python, or list its dependencies "
        problem += "in the file (PEP 723)."
    elif problem.startswith("Its process") and executable != Path(sys.executable):
        problem += " It needs Python 3.9 or later."
    raise UserError(f"{name} could not be loaded. {problem}")


def _param(found: dict[str, Any]) -> Param:
    """Return the parameter that a worker found in a function's signature."""
    name, default, choices = found["name"], found["default"], tuple(found["choices"])
    kind: type = _TYPES.get(found["type"], object)
    if kind not in (int, float):
        tunable = kind is bool or len(choices) > 1
        return OwnParam(name, kind, default, "", choices=choices, tunable=tunable)
    sweep = sorted({kind(default * each) for each in (0.5, 1, 2)}) if default else []
    return OwnParam(name, kind, default, "", ANY_NUMBER, (), tuple(sweep), bool(sweep))


def named_python(named: str | os.PathLike[str] | None) -> Interpreter:
    """Return the Python that the user has named.

    Its path is not resolved, since an environment's python is a link that leads out of it.
    """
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
