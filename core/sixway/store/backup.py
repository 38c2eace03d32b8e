"""Copy a SQLite store while it is in use."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sixway.errors import CannotWork, UserError
from sixway.store.database import sqlite_file
from sixway.store.faults import NoStore, fault_of
from sixway.store.output_files import is_stream, output_file, refuse_stores, replacement
from sixway.store.recognition import holds_store


def back_up(location: str, target: Path, overwrite: bool = False) -> None:
    """One file with the store as it stood at one moment, in the format that it has."""
    if (source := sqlite_file(location)) is None:
        raise UserError("This copies a SQLite store. For PostgreSQL, use pg_dump.")
    if not holds_store(source):
        raise NoStore(source)
    if is_stream(target):
        with output_file(target, source) as stream, tempfile.TemporaryDirectory() as folder:
            _copy(source, copy := Path(folder) / "backup.db", target)
            with copy.open("rb") as file:
                shutil.copyfileobj(file, stream)
        return
    refuse_stores(target, source, but_backups=True)
    if target.exists() and not overwrite:
        raise UserError(f"{target} exists. Name another file, or add --force.")
    if target.exists() and _is_anothers_database(target):
        raise UserError(f"{target} is another program's database. Name another file.")
    with replacement(target, private=True) as partial:
        _copy(source, partial, target)


def _copy(source: Path, copy: Path, target: Path) -> None:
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
