"""Open a store, bring it to the current format, and run transactions on it."""

import atexit
import hashlib
import json
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module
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

from sixway.errors import CannotWork, UserError
from sixway.paths import default_store, keep_private
from sixway.store.faults import NoStore, decoding, fault_of, foreign
from sixway.store.recognition import (
    SIDE_FILES,
    cannot_open,
    holds_store,
    is_ours,
    require_recent_sqlite,
)

MIGRATIONS = Path(__file__).parent / "migrations"
_MIGRATION_LOCK = 0x51C5
_opened: dict[str, "Store"] = {}
_opening = threading.Lock()


class Store:
    def __init__(self, location: str, create: bool = True) -> None:
        """`location` is a SQLite file or a PostgreSQL URL. Without `create`, it must exist."""
        self.url = _url(location)
        self.file = sqlite_file(location)
        self.is_sqlite = self.file is not None
        self.shown = str(self.file or self.url.set(query={}).render_as_string())
        """Its name in a message, without any password."""
        if self.file:
            require_recent_sqlite()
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
                raise cannot_open(self.shown, error.orig or error) from None
            raise

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with decoding(self.shown), self.engine.connect() as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction. On SQLite it takes the write lock at once, so it is not refused later."""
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
        """Every statement's error passes here, so no caller has to think of a full disk."""
        error = context.original_exception
        if context.is_pre_ping or not isinstance(context.sqlalchemy_exception, exc.DBAPIError):
            return None
        if fault := fault_of(error, self.shown):
            return fault
        if context.connection is None:
            return cannot_open(self.shown, error)
        if context.is_disconnect and not self.is_sqlite:
            return CannotWork(f"The connection to the store {self.shown} was lost. Try again.")
        return None

    def _migrate(self, create: bool) -> None:
        known = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
        with self.read() as db:
            tables = inspect(db).get_table_names()
            if is_ours(tables):
                found = db.scalar(text("SELECT version_num FROM alembic_version"))
                if found == known[-1]:
                    return  # Importing Alembic would double the time of a small run.
                if found not in known:
                    raise UserError(f"The store {self.shown} was written by a newer Sixway.")
            elif "alembic_version" in tables:
                raise foreign(self.shown)
            elif not create:
                raise NoStore(self.shown)
        from alembic import command
        from alembic.config import Config

        with self.write() as db:
            if not self.is_sqlite:
                db.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
            config = Config(attributes={"connection": db})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")


def open_store(location: str | None = None, create: bool = True) -> Store:
    """The store at this file or URL, or the default one. Each is opened once in a process.

    What only reads passes `create=False`, so that a mistyped name is a message and not a new
    store. Sixway's own place for the store cannot be mistyped, and is always made.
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
    """The store's file, or None on PostgreSQL."""
    url = _url(location)
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def insert_new(db: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert rows, passing over those that another writer has already stored."""
    if rows:
        db.execute(_inserting_new(db.dialect.name, table), rows)


def insert_if_new(db: Connection, table: Table, row: Mapping[str, Any]) -> int | None:
    """The new row's id, or None if it was there already."""
    return db.scalar(_inserting_new(db.dialect.name, table, returning=True), row)


def id_by_hash(db: Connection, table: Table, row: Mapping[str, Any]) -> int:
    """The id of the row with this `hash`, which is inserted if it is new."""
    if new_id := insert_if_new(db, table, row):
        return new_id
    return db.execute(select(table.c.id).where(table.c.hash == row["hash"])).scalar_one()


@cache
def _inserting_new(dialect: str, table: Table, returning: bool = False) -> Insert:
    inserting = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    inserting = inserting.on_conflict_do_nothing()
    return inserting.returning(table.c.id) if returning else inserting


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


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
            raise cannot_open(file, error) from None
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
