"""What a measurement of cost gives, as it is stored. Figures are derived from these later."""

from dataclasses import dataclass, field
from typing import Any

from sixway.extractors import Contender

DOCUMENTED, WORKERS_ROUTE = "documented", "workers"
"""The call that the library documents, and the faster way to the same text that runs take."""

ALONE, WITH_EXTRAS, BESIDE_OTHERS = "alone", "alone, with language extras", "beside other packages"
IN_PLACE = "in its own environment"


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    size: int
    licence: str


@dataclass(frozen=True)
class Contents:
    """Sizes are in bytes, and are the lengths of files, so no file system's block size counts."""

    size: int
    """All that the install added, except bytecode."""
    licence: str
    packages: list[Package]
    """Largest first."""
    allocated_size: int | None = None
    """The same in this file system's blocks, as `du` counts it."""
    bytecode_size: int | None = None
    extras_size: int | None = None
    """What the language extras that Sixway installs would add."""
    runtime: str | None = None
    """What it needs besides Python."""
    runtime_size: int | None = None


@dataclass(frozen=True)
class Footprint:
    contender: Contender
    measured: float
    machine: dict[str, Any]
    contents: Contents | None = None
    problem: str | None = None
    """Why the install failed. It can name a folder."""


@dataclass(frozen=True)
class Sample:
    """One call."""

    status: str
    seconds: float
    cpu_seconds: float
    dom_seconds: float | None = None
    """The part of `seconds` that went into building the DOM, where that is a step of its own."""
    error: str | None = None


@dataclass(frozen=True)
class Repeat:
    """One fresh process, from its start to its last page."""

    start_seconds: float
    import_seconds: float
    first_call_seconds: float
    warm_up_seconds: list[float]
    peak_mb: float = 0.0
    other_cores: float = 0.0
    """How many cores other programs kept busy meanwhile."""
    during_run: bool = False
    samples: list[Sample] = field(default_factory=list)
    """In the order of the timing's pages."""


@dataclass(frozen=True, eq=False)
class Subject:
    """A contender, called in one way."""

    contender: Contender
    route: str = DOCUMENTED
    installed: str = ALONE
    runtime: str = ""
    problem: str | None = None
    """Why it could not be timed. It can name a folder."""
    repeats: list[Repeat] = field(default_factory=list)


@dataclass(frozen=True)
class Occasion:
    """When, where and on which pages a timing was taken."""

    measured: float
    machine: dict[str, Any]
    suite_pages: int
    seed: int
    page_ids: list[int]
    page_sizes: list[int]


@dataclass(frozen=True)
class SuitePage:
    id: int
    language: str
    language_declared: bool
    size: int
    url: str | None = None
