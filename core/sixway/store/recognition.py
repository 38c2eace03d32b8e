"""Tell a Sixway store from anything else, before a byte of it is changed."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from sixway.errors import CannotWork, UserError
from sixway.store.faults import fault_of, foreign

# Every format has these. A revision alone proves nothing: other programs count from 0001 too.
_OUR_TABLES = {"alembic_version", "suites", "entries", "extractions", "runs", "run_pages"}
SIDE_FILES = ("-wal", "-shm", "-journal")
_OLDEST_SQLITE = (3, 35)  # The first to have RETURNING.


def require_recent_sqlite() -> None:
    """Raise CannotWork if Python's SQLite is too old for the store's queries."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise CannotWork(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Sixway needs "
            f"{'.'.join(map(str, _OLDEST_SQLITE))} or later. Set SIXWAY_DB to a PostgreSQL URL, "
            "or use a Python with a later SQLite, such as one from `uv python install`."
        )


def is_ours(tables: Collection[str]) -> bool:
    return _OUR_TABLES.issubset(tables)


def holds_store(file: Path) -> bool:
    """False if the file is absent or empty. Raises UserError if it is anything but a store."""
    try:
        if file.exists() and not file.is_file():
            raise UserError(f"{file} is not a file. Name a store, such as results.db.")
        if not file.stat().st_size:
            return False
        with closing(_read_only(file)) as db:
            names = [name for (name,) in db.execute("SELECT name FROM sqlite_master")]
            marks = [
                db.execute(f"PRAGMA {p}").fetchone()[0] for p in ("application_id", "user_version")
            ]
    except FileNotFoundError:
        return False
    except (OSError, sqlite3.Error) as error:
        raise fault_of(error, file) or cannot_open(file, error) from None
    if is_ours(names):
        return True
    if names or any(marks):
        raise foreign(file)
    return False


def _read_only(file: Path) -> sqlite3.Connection:
    """A brief look that leaves no side files, and folds no log into the file as it closes."""
    file = file.resolve()
    how = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
    return sqlite3.connect(f"{file.as_uri()}?{how}", uri=True, timeout=120)


def cannot_open(shown: object, error: BaseException) -> CannotWork:
    reason = " ".join(str(getattr(error, "strerror", None) or error).split())
    return CannotWork(f"Could not open the store {shown}: {reason.rstrip('.')}.")
