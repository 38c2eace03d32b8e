"""Copy a SQLite store while it is in use."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sixway.errors import UserError
from sixway.store.database import Store


def back_up(store: Store, target: Path, overwrite: bool = False) -> None:
    """One file with the store as it stood at one moment. It appears whole or not at all."""
    if not store.is_sqlite:
        raise UserError("This copies a SQLite store. For PostgreSQL, use pg_dump.")
    source = Path(store.url.database or "").resolve()
    if target.resolve() in (source, Path(f"{source}-wal"), Path(f"{source}-shm")):
        raise UserError("That is the store itself. Name another file.")
    if target.exists() and not overwrite:
        raise UserError(f"{target} exists. Name another file, or add --force.")
    if Path(f"{target}-wal").exists():
        raise UserError(f"{target} is a store in use. Name another file.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".sixway-") as folder:
            partial = Path(folder) / "backup.db"
            partial.touch(0o600)  # It holds users' pages.
            with closing(sqlite3.connect(source, timeout=120)) as live:
                live.execute("VACUUM INTO ?", [str(partial)])
            partial.replace(target)
    except (OSError, sqlite3.Error) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise UserError(f"Could not write {target}: {reason}.") from None
