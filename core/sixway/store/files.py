"""Write a file or a backup for the user: never over a store, and whole or not at all."""

import errno
import os
import re
import secrets
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sixway.errors import CannotWork, UserError
from sixway.paths import default_store, own_store
from sixway.store.database import SIDE_FILES, NoStore, fault_of, holds_store, sqlite_file

STDOUT = Path("-")
_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/[^/]+/fd/\d+")
_SQLITE_HEADER = b"SQLite format 3\0"
_LOG_MODE = slice(18, 19)  # In SQLite's header: 2 once Sixway has opened it, and 1 in a backup.


@contextmanager
def output_file(target: Path, store_file: Path | None) -> Iterator[BinaryIO]:
    """Yield a file to write to, which takes the target's place only if the block finishes."""
    with _explained(target):
        if target != STDOUT:
            _refuse_stores(target, store_file)
        if _is_stdout(target):
            yield sys.stdout.buffer
        elif is_stream(target):
            with suppress(BrokenPipeError), target.open("wb") as stream:
                yield stream
        else:
            with _replacement(target) as partial, partial.open("wb") as file:
                yield file


def back_up(location: str, target: Path, overwrite: bool = False) -> None:
    """Copy a SQLite store, even while it is in use, to one file.

    The copy has the store as it stood at one moment, in the format that it has.
    """
    source = sqlite_file(location)
    if source is None:
        raise UserError("This copies a SQLite store. For PostgreSQL, use pg_dump.")
    if not holds_store(source):
        raise NoStore(source)
    if is_stream(target):
        with output_file(target, source) as stream, tempfile.TemporaryDirectory() as folder:
            copy = Path(folder) / "backup.db"
            _copy(source, copy, target)
            with copy.open("rb") as file:
                shutil.copyfileobj(file, stream)
        return
    _refuse_stores(target, source, but_backups=True)
    if target.exists() and not overwrite:
        raise UserError(f"{target} exists. Name another file, or add --force.")
    if target.exists() and _is_anothers_database(target):
        raise UserError(f"{target} is another program's database. Name another file.")
    with _replacement(target, private=True) as partial:
        _copy(source, partial, target)


def is_stream(target: Path) -> bool:
    """Return whether the target is a pipe, device or descriptor, which cannot be replaced."""
    if _is_stdout(target) or _DESCRIPTOR.fullmatch(str(target)):
        return True
    return target.exists() and not target.is_file()


@contextmanager
def _replacement(target: Path, private: bool = False) -> Iterator[Path]:
    """Yield an empty file beside the target, or what it links to, that then replaces it."""
    with _explained(target):
        real = Path(os.path.realpath(target))
        if real.exists() and not os.access(real, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        partial = real.with_name(f".sixway-{secrets.token_hex(6)}.partial")
        partial.touch(0o600 if private or real.exists() else 0o666, exist_ok=False)
        try:
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            if real.exists() and not private:
                shutil.copymode(real, partial)
            partial.replace(real)
        finally:
            partial.unlink(missing_ok=True)


def _refuse_stores(target: Path, store_file: Path | None, but_backups: bool = False) -> None:
    """Raise UserError if writing here, under any of its names, would harm a database."""
    real = Path(os.path.realpath(target))
    if store_file and _belongs_to(real, store_file):
        raise UserError(f"{target} is the store itself. Name another file.")
    if any(_belongs_to(real, file) for file in (own_store(), sqlite_file(default_store())) if file):
        raise UserError(f"{target} is the default store. Name another file.")
    # Asked first, since closing a file gives up the locks that this process has on it.
    if Path(f"{real}-wal").exists():
        raise UserError(f"{target} is a store in use. Name another file.")
    main = Path(re.sub(f"({'|'.join(SIDE_FILES)})$", "", str(real)))
    if main != real and (Path(f"{main}-wal").exists() or _header(main).startswith(_SQLITE_HEADER)):
        raise UserError(f"{target} is part of the database {main.name}. Name another file.")
    header = _header(real)
    if header.startswith(_SQLITE_HEADER) and not (but_backups and header[_LOG_MODE] == b"\1"):
        raise UserError(f"{target} is a store or another database. Name another file.")


def _belongs_to(real: Path, store_file: Path) -> bool:
    """Return whether a path is the store's file or one of its side files, by any name."""
    parts = [Path(os.path.realpath(store_file) + ending) for ending in ("", *SIDE_FILES)]
    return any(
        real == part or (os.access(part, os.F_OK) and real.exists() and real.samefile(part))
        for part in parts
    )


def _header(file: Path) -> bytes:
    if not file.is_file():
        return b""
    with file.open("rb") as opened:
        return opened.read(20)


def _is_stdout(target: Path) -> bool:
    with suppress(OSError, ValueError):
        return target == STDOUT or os.path.samestat(target.stat(), os.fstat(sys.stdout.fileno()))
    return False


@contextmanager
def _explained(target: Path) -> Iterator[None]:
    """Turn an OSError into a message that names the target."""
    try:
        yield
    except OSError as error:
        raise UserError(f"Could not write {target}: {error.strerror or error}.") from None


def _copy(source: Path, copy: Path, target: Path) -> None:
    """Write the store to `copy`. Errors name `target`, for which that stands in."""
    try:
        with closing(sqlite3.connect(source, timeout=120)) as live:
            live.execute("VACUUM INTO ?", [str(copy)])
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise UserError(f"Could not write {target}. Its disk may be full.") from None
        raise fault_of(error, source) or UserError(f"Could not copy {source}: {error}.") from None


def _is_anothers_database(file: Path) -> bool:
    try:
        holds_store(file)
    except CannotWork:  # No database, or a damaged backup, which is worth replacing.
        return False
    except UserError:
        return True
    return False
