"""Open a store, bring it to the current format, and run transactions on it.

A Sixway store is told from anything else before a byte of it is changed. The database's own errors
become messages that say what to do.
"""

import atexit
import hashlib
import json
import os
import sqlite3
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from importlib import import_module
from json import JSONDecodeError
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Insert,
    Table,
    create_engine,
    event,
    exc,
    inspect,
    make_url,
    select,
    text,
)
from sqlalchemy.engine import ExceptionContext
from zstandard import ZstdError

from sixway.errors import CannotWork, UserError
from sixway.paths import default_store, keep_private

SIDE_FILES = ("-wal", "-shm", "-journal")
"""The endings of the files that SQLite keeps beside a database."""

_MIGRATIONS = Path(__file__).parent / "migrations"
_MIGRATION_LOCK = 0x51C5
_opened: dict[str, "Store"] = {}
_opening = threading.Lock()

# Every format has these. A revision alone proves nothing: other programs count from 0001 too.
_OUR_TABLES = {"alembic_version", "suites", "entries", "extractions", "runs", "run_pages"}
_OLDEST_SQLITE = (3, 35)  # The first to have RETURNING.

_FULL = "The disk that holds the store {} is full. Make room and try again; finished work is kept."
_READ_ONLY = "The store {} is read-only. Allow this account to write to it, or work on a copy."
_DAMAGED = "The store {} is damaged. Put a backup in its place, or name another store."
_NO_DATABASE = "{} is not a Sixway store, or is damaged. It has been left as it is."
_FOREIGN = "{} holds another program's tables, and has been left as it is. Name another store."
_BY_SQLITE_CODE = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_READONLY: (
        "The store {} or its folder is read-only. Allow this account to write to both, "
        "or work on a copy."
    ),
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _NO_DATABASE,
    sqlite3.SQLITE_IOERR: "Could not read or write the store {}. Its disk may be full or failing.",
    sqlite3.SQLITE_CANTOPEN: (
        "Could not open the store {}. Check that this account may write to it and to its folder."
    ),
    sqlite3.SQLITE_BUSY: "Another program has kept the store {} locked. Close it and try again.",
}
_BY_SQLSTATE = {
    "53100": _FULL,
    "25006": _READ_ONLY,
    "42501": "This database account lacks a right that it needs on the store {}.",
    "42P07": _FOREIGN,  # Making one of our tables found its name taken, and is rolled back.
    "42P01": _DAMAGED,  # A table is missing.
    "XX001": _DAMAGED,
    "XX002": _DAMAGED,
}


class NoStore(UserError):
    """Nothing is stored at a place that was only to be read."""

    def __init__(self, shown: object) -> None:
        super().__init__(f"There is no store at {shown}.")


class Store:
    """An open database in today's format. Use `read` and `write` to get a connection."""

    def __init__(self, location: str, create: bool = True) -> None:
        """Open a SQLite file or a PostgreSQL URL. Without `create`, the store must exist."""
        self.url = _url(location)
        self.file = sqlite_file(location)
        self.is_sqlite = self.file is not None
        self.shown = str(self.file or self.url.set(query={}).render_as_string())
        """Its name in a message, without any password."""
        if self.file:
            _require_recent_sqlite()
            _prepare_file(self.file, create)
        try:
            self.engine = create_engine(self.url, max_overflow=40, pool_pre_ping=not self.is_sqlite)
        except ModuleNotFoundError:
            raise UserError("PostgreSQL needs an extra: pip install '.[postgres]'") from None
        if self.is_sqlite:
            event.listen(self.engine, "connect", _set_up_sqlite)
        event.listen(self.engine, "handle_error", self._explain)
        try:
            self._migrate(create)
        except BaseException as error:
            self.engine.dispose()
            if isinstance(error, exc.DBAPIError):
                raise _cannot_open(self.shown, error.orig or error) from None
            raise

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Yield a connection for queries that change nothing."""
        with decoding(self.shown), self.engine.connect() as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Yield a connection in a transaction.

        On SQLite it takes the write lock at once, so it is not refused later.
        """
        with decoding(self.shown), self.engine.begin() as db:
            if self.is_sqlite:
                db.exec_driver_sql("BEGIN IMMEDIATE")
            yield db

    def erase_deleted(self) -> None:
        """Leave no trace of deleted rows in SQLite's write-ahead log."""
        if self.is_sqlite:
            with self.read() as db:
                db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def _explain(self, context: ExceptionContext) -> CannotWork | None:
        """Return a plain error in place of the database's, if it is no fault of the statement.

        Every statement's error passes here, so no caller has to think of a full disk.
        """
        error = context.original_exception
        if context.is_pre_ping or not isinstance(context.sqlalchemy_exception, exc.DBAPIError):
            return None
        if fault := fault_of(error, self.shown):
            return fault
        if context.connection is None:
            return _cannot_open(self.shown, error)
        if context.is_disconnect and not self.is_sqlite:
            return CannotWork(f"The connection to the store {self.shown} was lost. Try again.")
        return None

    def _migrate(self, create: bool) -> None:
        """Bring the database to today's format, or refuse it if it is not ours to change."""
        known = sorted(path.name[:4] for path in (_MIGRATIONS / "versions").glob("[0-9]*.py"))
        with self.read() as db:
            tables = inspect(db).get_table_names()
            if _is_ours(tables):
                found = db.scalar(text("SELECT version_num FROM alembic_version"))
                if found == known[-1]:
                    return  # Importing Alembic would double the time of a small run.
                if found not in known:
                    raise UserError(f"The store {self.shown} was written by a newer Sixway.")
            elif "alembic_version" in tables:
                raise UserError(_FOREIGN.format(self.shown))
            elif not create:
                raise NoStore(self.shown)
        from alembic import command
        from alembic.config import Config

        with self.write() as db:
            if not self.is_sqlite:
                db.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
            config = Config(attributes={"connection": db})
            config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")


def open_store(location: str | None = None, create: bool = True) -> Store:
    """Return the store at this file or URL, or the default one, opened once in a process.

    What only reads passes `create=False`, so that a mistyped name is a message and not a new store.
    Sixway's own place for the store cannot be mistyped, and is always made.
    """
    named = location or os.environ.get("SIXWAY_DB")
    location = location or default_store()
    with _opening:
        if location not in _opened:
            _opened[location] = Store(location, create or not named)
            # Only a close moves the last writes from SQLite's log into the file that people copy.
            atexit.register(_opened[location].engine.dispose)
        return _opened[location]


def sqlite_file(location: str) -> Path | None:
    """Return the file of the store at this location, or None on PostgreSQL."""
    url = _url(location)
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def holds_store(file: Path) -> bool:
    """Return True for a Sixway store, and False for a file that is absent or empty.

    Raises UserError for anything else.
    """
    try:
        if file.exists() and not file.is_file():
            raise UserError(f"{file} is not a file. Name a store, such as results.db.")
        if not file.stat().st_size:
            return False
        with closing(_read_only(file)) as db:
            names = [name for (name,) in db.execute("SELECT name FROM sqlite_master")]
            (application,) = db.execute("PRAGMA application_id").fetchone()
            (version,) = db.execute("PRAGMA user_version").fetchone()
    except FileNotFoundError:
        return False
    except (OSError, sqlite3.Error) as error:
        raise fault_of(error, file) or _cannot_open(file, error) from None
    if _is_ours(names):
        return True
    if names or application or version:
        raise UserError(_FOREIGN.format(file))
    return False


def insert_new(db: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert rows, passing over those that another writer has already stored."""
    if rows:
        db.execute(_inserting_new(db.dialect.name, table), rows)


def insert_if_new(db: Connection, table: Table, row: Mapping[str, Any]) -> int | None:
    """Insert a row and return its id, or None if it was there already."""
    return db.scalar(_inserting_new(db.dialect.name, table, returning=True), row)


def id_by_hash(db: Connection, table: Table, row: Mapping[str, Any]) -> int:
    """Return the id of the row with this `hash`, which is inserted if it is new."""
    if new_id := insert_if_new(db, table, row):
        return new_id
    return db.execute(select(table.c.id).where(table.c.hash == row["hash"])).scalar_one()


def digest(*parts: object) -> str:
    """Return the SHA-256 of these values as JSON, in hex."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@contextmanager
def decoding(shown: object) -> Iterator[None]:
    """Report a stored value that cannot be decoded as damage to the store.

    SQLite has no checksums, so damage inside a value shows only when the value is decoded.
    """
    try:
        yield
    except (ZstdError, JSONDecodeError):
        raise CannotWork(_DAMAGED.format(shown)) from None


def fault_of(error: BaseException, shown: object) -> CannotWork | None:
    """Return a database's error as a message for the user.

    Returns None for the errors that are about a statement, such as a broken constraint.
    """
    if isinstance(error, sqlite3.Error):
        message = _BY_SQLITE_CODE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if str(error).startswith(("no such table", "Could not decode to UTF-8")):
            message = _DAMAGED
    else:
        message = _BY_SQLSTATE.get(getattr(error, "sqlstate", None) or "")
    return CannotWork(message.format(shown)) if message else None


@cache
def _inserting_new(dialect: str, table: Table, returning: bool = False) -> Insert:
    inserting = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    inserting = inserting.on_conflict_do_nothing()
    return inserting.returning(table.c.id) if returning else inserting


def _url(location: str) -> URL:
    if "://" not in location:
        return URL.create("sqlite", database=str(Path(location).expanduser().absolute()))
    try:
        url = make_url(location)
    except (exc.ArgumentError, ValueError):
        raise UserError("The store must be a SQLite file or a PostgreSQL URL.") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise UserError("The store must be a SQLite file or a PostgreSQL URL.")
    return url


def _prepare_file(file: Path, create: bool) -> None:
    """Refuse what is no store, and leave a file that only its owner can read."""
    if not holds_store(file):
        if not create:
            raise NoStore(file)
        try:
            if not file.exists():
                file.touch(0o600)  # SQLite gives its side files the same permissions.
        except OSError as error:
            raise _cannot_open(file, error) from None
    for ending in ("", *SIDE_FILES):
        keep_private(Path(f"{file.resolve()}{ending}"))


def _set_up_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # Store.write begins transactions, not the driver.
    for pragma in (
        "busy_timeout=120000",
        "journal_mode=WAL",
        "synchronous=NORMAL",
        "foreign_keys=ON",
        "secure_delete=ON",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _require_recent_sqlite() -> None:
    """Raise CannotWork if Python's SQLite is too old for the store's queries."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise CannotWork(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Sixway needs "
            f"{'.'.join(map(str, _OLDEST_SQLITE))} or later. Set SIXWAY_DB to a PostgreSQL URL, "
            "or use a Python with a later SQLite, such as one from `uv python install`."
        )


def _is_ours(tables: Collection[str]) -> bool:
    return _OUR_TABLES.issubset(tables)


def _read_only(file: Path) -> sqlite3.Connection:
    """Connect for a brief look that leaves no side files, and folds no log into the file."""
    file = file.resolve()
    how = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
    return sqlite3.connect(f"{file.as_uri()}?{how}", uri=True, timeout=120)


def _cannot_open(shown: object, error: BaseException) -> CannotWork:
    reason = " ".join(str(getattr(error, "strerror", None) or error).split())
    return CannotWork(f"Could not open the store {shown}: {reason.rstrip('.')}.")
