"""What is asked of a worker, and what comes back."""

import math
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Protocol

from sixway.extractors import Contender
from sixway.vocabulary import TEXT

DEFAULT_SECONDS = 30.0
DEFAULT_MEMORY_MB = 4096
NOT_MEASURED = "not measured"
"""The status of a task that Sixway could not set up. It is no result, and is never stored."""
_BYTES_PER_ALLOWANCE = 2_000_000
_SPARE_OUTPUT_MB = 8
TOO_MUCH_OUTPUT = f"Its output was over {_SPARE_OUTPUT_MB} MB more than twice the page's size."


def output_limit(page_bytes: int) -> int:
    """Return how many bytes of UTF-8 a contender may give for a page of this size.

    It grows with the page, so that the bound on the pages in hand also bounds their texts.
    """
    return 2 * page_bytes + _SPARE_OUTPUT_MB * 2**20


@dataclass(frozen=True)
class Limits:
    """The time and memory that an extractor may take."""

    seconds: float = DEFAULT_SECONDS
    """For one call, and again for each further 2 MB of the page."""
    memory_mb: int = DEFAULT_MEMORY_MB

    def seconds_for(self, size: int) -> float:
        """Return the time that is allowed for a page of this many bytes."""
        return self.seconds * max(1, math.ceil(size / _BYTES_PER_ALLOWANCE))


@dataclass(frozen=True)
class Task:
    """One page for one contender."""

    contender: Contender
    html: bytes
    """The cleaned page as UTF-8."""
    page_language: str = "en"
    repeats: int = 1
    limits: Limits = Limits()
    fields: bool = False
    """Whether title, author and date are wanted too."""
    url: str | None = None
    """The page's. Only an extractor that takes one is told it."""


@dataclass(frozen=True)
class Extracted:
    """What one contender returned for one page, or how it failed."""

    status: str
    text: str = ""
    """As it was returned."""
    seconds: float = 0.0
    error: str | None = None
    language: str | None = None
    """What the library was told."""
    stable: bool | None = None
    """Whether repeats gave the same text; None where there was one call."""
    precheck: bool | None = None
    """Whether it expected to find an article, where the extractor has such a quick check."""
    memory_mb: int | None = None
    """The memory limit that it went over, where that is why it failed."""
    format: str = TEXT
    fields: Mapping[str, str | list[str] | None] | None = None
    """Any of FIELDS, as they were returned. None where they were not read.

    A field that the extractor never gives has no key, and one that it did not find is None.
    """
    url: str | None = None
    """What the extractor was told."""


class Executor(Protocol):
    """Local workers, or a cluster."""

    @property
    def size(self) -> int:
        """How many tasks it can work on at once."""

    def submit(self, task: Task) -> Future[Extracted]:
        """Start a task, and return the future of its result."""
