"""Where Sixway finds its own files and keeps the user's."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from sixway.errors import CannotWork

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py, pages/ and fixtures/ inside the package; a checkout has them at its top.
INSTALLED = (_PACKAGE / "_app").is_dir()
APP_ROOT = _PACKAGE / "_app" if INSTALLED else _PACKAGE.parents[1]
FIXTURES = APP_ROOT / "fixtures"


def cache_dir(inner: str = "") -> Path:
    """Return the cache's folder, or one inside it, and make it if it is missing.

    It holds what can be installed again: Node, npm packages and other versions' environments.
    """
    named = os.environ.get("SIXWAY_CACHE") or platformdirs.user_cache_path("sixway")
    # Absolute, since installers and workers start in other folders.
    folder = Path(named).expanduser().absolute()
    try:
        (folder / inner).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unusable_cache(folder, error) from None
    return folder / inner


def unusable_cache(folder: Path, error: OSError) -> CannotWork:
    """Return the error to raise when the cache's folder cannot be written to."""
    reason = "Not a directory" if isinstance(error, FileExistsError) else error.strerror or error
    return CannotWork(
        f"Could not use the cache at {folder}: {reason}. "
        "Set SIXWAY_CACHE to a folder that you can write to, on a disk with room."
    )


@contextmanager
def file_lock(path: Path, waiting: Callable[[], object]) -> Iterator[None]:
    """Hold a lock against other threads and processes, and call `waiting` until it is free."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            waiting()
        except OSError as error:
            raise unusable_cache(cache_dir(), error) from None
    try:
        yield
    finally:
        lock.release()


def own_store() -> Path:
    """Return where the store is unless --db or SIXWAY_DB names another."""
    return (platformdirs.user_data_path("sixway") if INSTALLED else APP_ROOT) / "results.db"


def default_store() -> str:
    """Return the file or URL of the store when --db names none."""
    if named := os.environ.get("SIXWAY_DB"):
        return named
    if INSTALLED:
        with suppress(OSError):  # Opening the store says what is wrong.
            own_store().parent.mkdir(0o700, parents=True, exist_ok=True)
        keep_private(own_store().parent)
    return str(own_store())


def keep_private(path: Path) -> None:
    """Take away other accounts' access to what this account owns."""
    with suppress(OSError):  # It is not there, or its file system has no permissions.
        found = path.stat()
        if os.name != "nt" and found.st_uid == os.geteuid() and found.st_mode & 0o077:
            path.chmod(found.st_mode & 0o700)
