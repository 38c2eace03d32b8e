"""Turning whatever goes wrong with one file into a notice, so that the other files go on."""

import lzma
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import TypeVar

from sixway.errors import TOO_BIG, UserError
from sixway.inputs import limits
from sixway.inputs.document import Document, Notice
from sixway.inputs.text import clean

T = TypeVar("T")

READ_ERRORS = (
    UserError,
    MemoryError,
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
)


def cause(error: Exception) -> str:
    """Why a file could not be read, without the machine's paths."""
    if isinstance(error, UserError):
        return clean(str(error))
    if isinstance(error, MemoryError):
        return TOO_BIG
    if isinstance(error, EOFError):
        return "The file is cut short. Download or copy it again."
    if isinstance(error, OSError) and error.strerror:
        return f"The file cannot be read: {error.strerror}."
    return clean(f"The file is damaged: {str(error).rstrip('.')}.")


def guarded(name: str, items: Iterable[T]) -> Iterator[T | Notice]:
    """The items, ended by a notice where reading them fails."""
    try:
        yield from items
    except READ_ERRORS as error:
        yield Notice(name, cause(error))


def summarised(
    name: str, items: Iterable[Document | Notice], if_nothing: str
) -> Iterator[Document | Notice]:
    """The items of a file of many records, with a flood of notices reduced to a count."""
    notices, nothing = 0, True
    failure = []
    try:
        for item in items:
            nothing = False
            notices += isinstance(item, Notice)
            if isinstance(item, Document) or notices <= limits.NOTICES_PER_FILE:
                yield item
    except READ_ERRORS as error:
        kept = "" if nothing else " What came before that point was read."
        failure.append(Notice(name, cause(error) + kept))
    if (more := notices - limits.NOTICES_PER_FILE) > 0:
        yield Notice(name, f"{more:,} more records were refused or had warnings.")
    yield from failure
    if nothing and not failure:
        yield Notice(name, if_nothing)
