"""What a timing is asked to do, and the raw values that it gives."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.runtimes import Limits

MAX_PAGES, MAX_REPEATS = 2000, 30

DOCUMENTED, WORKERS_ROUTE = "documented", "workers"
"""The call that the library documents, and the faster way to the same text that runs take."""

ALONE, WITH_EXTRAS, BESIDE_OTHERS = "alone", "alone, with language extras", "beside other packages"

Report = Callable[[str, float | None], object]
"""Told what is going on, and the share that is done. It may raise to stop the work."""


@dataclass(frozen=True)
class Plan:
    pages: int = 50
    """A bigger suite is sampled."""
    repeats: int = 5
    seed: int = 0
    limits: Limits = field(default_factory=Limits)
    patience: float = 20.0
    """How many seconds in all to wait for other programs to leave the processor."""

    def __post_init__(self) -> None:
        for name, value, most in (
            ("pages", self.pages, MAX_PAGES),
            ("repeats", self.repeats, MAX_REPEATS),
        ):
            if not 1 <= value <= most:
                raise UserError(f"A timing takes from 1 to {most:,} {name}, not {value:,}.")
        if not 0 <= self.seed < 2**31:
            raise UserError(f"A seed is a whole number from 0 to {2**31 - 1:,}.")


@dataclass(frozen=True)
class Sample:
    """One call."""

    status: str
    seconds: float
    cpu_seconds: float
    dom_seconds: float | None = None
    """The part of `seconds` that went into building the DOM, where that is a step of its own."""
    error: str | None = None


@dataclass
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
    samples: dict[int, Sample] = field(default_factory=dict)
    """By the page's place in the timing."""


@dataclass(eq=False)
class Subject:
    """A contender, called in one way."""

    contender: Contender
    route: str = DOCUMENTED
    installed: str = ALONE
    runtime: str = ""
    problem: str | None = None
    """Why it could not be timed."""
    repeats: list[Repeat] = field(default_factory=list)

    @property
    def label(self) -> str:
        return label_of(self.contender) + (" via DOMParser" if self.route != DOCUMENTED else "")


def label_of(contender: Contender) -> str:
    """The extractor's title, and whatever sets this contender apart from the usual one."""
    usual = Contender.of(contender.name)
    label = contender.extractor.title
    label += f" {contender.version}" if contender.version != usual.version else ""
    own = [
        f"{key}={value}" for key, value in contender.settings if (key, value) not in usual.settings
    ]
    return label + (f" ({', '.join(own)})" if own else "")
