"""The user's own contenders: functions, commands, working copies and git refs.

The store has only their names, versions and descriptions. What to run is known only to the process
that was told, so neither a browser nor a stored run can name code.
"""

import colorsys
import hashlib
import json
import os
import re
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sixway.extractors.spec import Extractor, Param, Value
from sixway.vocabulary import MARKDOWN, TEXT

COMMAND = "command:"
"""What a command's name starts with."""
ANY_NUMBER = (-1e15, 1e15)
_SECRET_NAME = re.compile(r"(?i)(^|_)(\w*key|token|secret|password|auth)$")
_PLACE = re.compile(r"[~.]*[/\\](?!/)|[A-Za-z]:[/\\]|\w+://")

Stamps = Mapping[Path, tuple[int, int] | None]


_TOO_LARGE_TO_READ = 64 * 2**20


@dataclass(frozen=True, eq=False)
class Own:
    """How to run one of the user's own contenders."""

    extractor: Extractor
    """For a working copy or a git ref, the built-in one whose call it takes."""
    executable: Path
    folder: Path | None
    """Where it is started."""
    setup: dict[str, str]
    """Its description in the store, which has no path and no argument."""
    job: dict[str, Any] | None = None
    """What own_worker.py is to load, unless it has a built-in call."""
    code: Mapping[Path, str] = field(default_factory=dict)
    """The file that it is named after, with its hash. It must not change during a run."""
    stamps: Stamps = field(default_factory=dict)
    """The sizes and times of the files after whose edit a server names it again."""
    requirements: tuple[str, ...] | None = None
    """What installs it alone, where that is known."""

    @property
    def may_have_changed(self) -> bool:
        """Whether any of its files has another size or time than when it was named."""
        return stamps_of(self.stamps) != self.stamps


TOLD: dict[tuple[str, str], Own] = {}
"""What this process was told about, by name and version."""


def stamps_of(paths: Iterable[Path]) -> Stamps:
    """Return each file's size and time, or None for one that is missing."""

    def stamp(path: Path) -> tuple[int, int] | None:
        try:
            found = path.stat()
        except OSError:
            return None
        return found.st_size, found.st_ctime_ns + found.st_mtime_ns

    return {path: stamp(path) for path in paths}


@dataclass(frozen=True)
class OwnParam(Param):
    """A parameter from a function's signature. It has no bounds, and `object` for no type."""

    @property
    def expects(self) -> str:
        """The kind of value that it takes, in words."""
        return {int: "a whole number", float: "a number"}.get(self.type) or super().expects

    def _convert(self, text: str) -> Value:
        return guessed(text) if self.type is object else super()._convert(text)


def is_private(name: str, value: object) -> bool:
    """Say whether a setting looks like a path or a secret, which must not be stored."""
    if not isinstance(value, str) or name == "format":
        return False
    is_path = ("/" in value or "." in value) and os.path.exists(value)  # noqa: PTH110
    return is_path or bool(_SECRET_NAME.search(name) or _PLACE.match(value))


def guessed(text: str) -> Value:
    """Read a setting that has no declared type as a boolean or a number, if it is one."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for kind in (int, float):
        try:
            return OwnParam("", kind, 0, "", ANY_NUMBER)._convert(text)
        except ValueError:
            continue
    return text


def own_extractor(
    name: str, version: str, setup: Mapping[str, str], params: Iterable[Param] = ()
) -> Extractor:
    """Describe a function or a command, or an extractor that this Sixway does not have."""
    is_command = name.startswith(COMMAND)
    hue = zlib.crc32(name.encode()) % 360 / 360
    colour = "".join(f"{round(255 * part):02X}" for part in colorsys.hls_to_rgb(hue, 0.48, 0.42))
    return Extractor(
        name=name,
        title=f"{name.removeprefix(COMMAND)} (command)" if is_command else name,
        package=name,
        module=setup.get("module", ""),
        colour=f"#{colour}",
        call=None,
        params=tuple(params),
        pin=version,
        format=MARKDOWN if setup.get("format") == MARKDOWN else TEXT,
        takes_url="url" in setup,
        fields=True,
    )


def file_hash(path: Path) -> str:
    """Return a hash of the file's content, or for a large file its size and time."""
    try:
        if (found := path.stat()).st_size > _TOO_LARGE_TO_READ:
            return f"{found.st_size} {found.st_mtime_ns}"
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return "unreadable"


def version_of(files: Iterable[Path], *more: object) -> str:
    """Return a short hash of the files' names and contents, without their folders, and `more`."""
    paths = sorted(set(files))
    contents = [(path.name, file_hash(path)) for path in paths]
    return hashlib.sha256(json.dumps([contents, *more], sort_keys=True).encode()).hexdigest()[:10]


def edited_file(own: Own) -> str | None:
    """Return the name of its file, if that is no longer what its version says."""
    for path, stamp in stamps_of(own.code).items():
        if stamp != own.stamps[path] and file_hash(path) != own.code[path]:
            return path.name
    return None
