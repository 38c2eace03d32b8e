"""A database's own errors, as messages that say what to do."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from json import JSONDecodeError

from zstandard import ZstdError

from sixway.errors import CannotWork, UserError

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


@contextmanager
def decoding(shown: object) -> Iterator[None]:
    """SQLite has no checksums, so damage inside a value shows only when the value is decoded."""
    try:
        yield
    except (ZstdError, JSONDecodeError):
        raise CannotWork(_DAMAGED.format(shown)) from None


def foreign(shown: object) -> UserError:
    return UserError(_FOREIGN.format(shown))


def fault_of(error: BaseException, shown: object) -> CannotWork | None:
    """None for the errors that are about a statement, such as a broken constraint."""
    if isinstance(error, sqlite3.Error):
        message = _BY_SQLITE_CODE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if str(error).startswith(("no such table", "Could not decode to UTF-8")):
            message = _DAMAGED
    else:
        message = _BY_SQLSTATE.get(getattr(error, "sqlstate", None) or "")
    return CannotWork(message.format(shown)) if message else None
