"""The hashes from which an own contender's version is made."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from sixway.extractors.own import Own, stamps_of

_TOO_LARGE_TO_READ = 64 * 2**20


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
