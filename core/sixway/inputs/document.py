"""What reading a file yields: a page with whatever came with it, or a notice about the file.

Whatever goes wrong with one file becomes a notice, so that the other files go on.
"""

import hashlib
import lzma
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeVar

from sixway.errors import TOO_BIG, UserError
from sixway.inputs import limits
from sixway.inputs.decoding import clean

_T = TypeVar("_T")

READ_ERRORS = (
    UserError,
    MemoryError,
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
)


@dataclass(frozen=True)
class DeclaredUnit:
    """One unit as a labels file describes it. It is matched to the page's units by its text."""

    text: str
    label: str | None
    kind: str | None = None
    clicked: str | None = None
    """A label set in the browser, which wins: `article`, `boilerplate` or `unscored`."""


@dataclass(frozen=True)
class Document:
    """One page, decoded and cleaned, with its labels still in the form in which they came."""

    name: str
    html: str
    """The text that every extractor gets. It holds no `data-unit` marks."""
    marked_html: str | None = None
    """The same text with its marks, where it had any."""
    declared: tuple[DeclaredUnit, ...] = ()
    reference: str | None = None
    """The wanted text. An empty string means that nothing is wanted; None, that we don't know."""
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()
    url: str | None = None
    page_type: str | None = None
    family: str | None = None
    shape: str | None = None
    note: str | None = None
    corpus: Literal["zyte", "wcxb", "snippets"] | None = None
    """The public layout that the page came in, which decides the metric that leads."""
    fields: dict[str, str | list[str]] = field(default_factory=dict, hash=False)
    """The wanted `title`, `author` and `date`, as written. Only authors may be a list."""
    own_settings: "SuiteSettings | None" = None
    """Those of the suite that it came from, where they are not to label other pages."""
    place: tuple[int, int] | None = field(default=None, compare=False)
    """Where pages are read in a random order: its place in their own, and their number."""

    @cached_property
    def hash(self) -> str:
        """The page's identity."""
        return hashlib.sha256(self.html.encode()).hexdigest()


@dataclass(frozen=True)
class Notice:
    """Something that the user should know about one file. The other files go on."""

    name: str
    message: str
    kind: Literal["refused", "duplicate", "changed", "warning"] = "refused"


@dataclass(frozen=True)
class SuiteSettings:
    """What a `sixway-suite.json` says about all the pages that come with it."""

    name: str
    selectors: dict[str, str] = field(default_factory=dict)
    """A CSS selector for `article`, for `boilerplate`, or for both."""
    kind_rules: dict[str, str] = field(default_factory=dict)
    """For a kind of unit: `article`, `boilerplate` or `unscored`."""


Item = Document | Notice | SuiteSettings


def cause(error: Exception) -> str:
    """Return why a file could not be read, as a sentence without the machine's paths."""
    if isinstance(error, UserError):
        return clean(str(error))
    if isinstance(error, MemoryError):
        return TOO_BIG
    if isinstance(error, EOFError):
        return "The file is cut short. Download or copy it again."
    if isinstance(error, OSError) and error.strerror:
        return f"The file cannot be read: {error.strerror}."
    return clean(f"The file is damaged: {str(error).rstrip('.')}.")


def guarded(name: str, items: Iterable[_T]) -> Iterator[_T | Notice]:
    """Yield the items, and end with a notice about `name` if reading them fails."""
    try:
        yield from items
    except READ_ERRORS as error:
        yield Notice(name, cause(error))


def summarised(
    name: str, items: Iterable[Document | Notice], if_nothing: str
) -> Iterator[Document | Notice]:
    """Yield the items of a file of many records, with a flood of notices reduced to a count.

    Where the file gives no item at all, `if_nothing` is the message of its one notice.
    """
    notices = 0
    is_empty = True
    failure = None
    try:
        for item in items:
            is_empty = False
            if isinstance(item, Notice):
                notices += 1
            if isinstance(item, Document) or notices <= limits.NOTICES_PER_FILE:
                yield item
    except READ_ERRORS as error:
        kept = "" if is_empty else " What came before that point was read."
        failure = Notice(name, cause(error) + kept)
    untold = notices - limits.NOTICES_PER_FILE
    if untold > 0:
        yield Notice(name, f"{untold:,} more records were refused or had warnings.")
    if failure:
        yield failure
    elif is_empty:
        yield Notice(name, if_nothing)
