"""Open a store, bring it to the current format, and run transactions on it."""

import hashlib
import json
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

from sixway.errors import UserError
from sixway.paths import default_store

MIGRATIONS = Path(__file__).parent / "migrations"
_MIGRATION_LOCK = 0x51C5


class Store:
    def __init__(self, location: str) -> None:
        """`location` is a SQLite file or a PostgreSQL URL."""
        self.url = _url(location)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        shown = self.url.database if self.is_sqlite else self.url.render_as_string()
        try:
            self.engine = create_engine(self.url, max_overflow=40, pool_pre_ping=not self.is_sqlite)
            if self.is_sqlite:
                event.listen(self.engine, "connect", _set_up_sqlite)
            self._migrate()
        except ModuleNotFoundError:
            raise UserError("PostgreSQL needs an extra: pip install '.[postgres]'") from None
        except exc.DBAPIError as error:
            raise UserError(f"Could not open the store {shown}: {error.orig}") from None

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.engine.connect() as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction. On SQLite it takes the write lock at once, so it is not refused later."""
        with self.engine.begin() as db:
            if self.is_sqlite:
                db.exec_driver_sql("BEGIN IMMEDIATE")
            yield db

    def erase_deleted(self) -> None:
        """Leave no trace of deleted rows in SQLite's write-ahead log."""
        if self.is_sqlite:
            with self.read() as db:
                db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def _migrate(self) -> None:
        known = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
        with self.read() as db:
            if (found := _revision(db)) == known[-1]:
                return  # Importing Alembic would double the time of a small run.
        if found is not None and found not in known:
            raise UserError("This store was written by a newer Sixway, or by another program.")
        from alembic import command
        from alembic.config import Config

        with self.write() as db:
            if not self.is_sqlite:
                db.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
            config = Config(attributes={"connection": db})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")


def open_store(location: str | None = None) -> Store:
    """The store at this file or URL, or the default one. Each is opened once in a process."""
    return _open(location or default_store())


_open = cache(Store)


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


def _revision(db: Connection) -> str | None:
    if inspect(db).has_table("alembic_version"):
        return db.scalar(text("SELECT version_num FROM alembic_version"))
    return None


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
