"""A table that is ready to read, before it is rendered anywhere. Its strings are plain text."""

from dataclasses import dataclass, field
from itertools import chain, pairwise
from urllib.parse import urlencode


@dataclass(frozen=True)
class Column:
    title: str
    help: str = ""
    colour: str | None = None
    """The extractor's colour, where the column is a contender."""


@dataclass(frozen=True)
class Bar:
    """A figure drawn to scale, with its range if it has one. Each number is from 0 to 1."""

    length: float
    colour: str
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    """What the figure is out of."""
    note: str = ""
    """A second line, such as a range."""
    mark: str = ""
    """A word that stands out, such as "pick"."""
    colour: str | None = None
    """The extractor's colour, where the cell is a contender."""
    tone: str | None = None
    """ "good", "bad", "warn" or "neutral": the colour of the cell's background..."""
    strength: float = 1.0
    """...and how strong it is, from 0 to 1."""
    bar: Bar | None = None
    link: str = ""
    """Where a click leads on the team's screens, from `address`."""
    marks: list[tuple[int, int]] = field(default_factory=list)
    """The stretches of its text that are highlighted."""
    as_written: bool = False
    """Its line breaks and spaces are shown."""

    @property
    def stretches(self) -> list[tuple[str, bool]]:
        """Its text in parts, each with whether it is highlighted."""
        edges = pairwise([0, *chain.from_iterable(self.marks), len(self.text)])
        return [(self.text[a:b], n % 2 == 1) for n, (a, b) in enumerate(edges) if a < b]

    @property
    def parts(self) -> list[str]:
        """Its text in up to two parts, for a medium that has no small print."""
        if self.colour:  # A contender: its note is its version, and then its settings.
            version, _, settings = self.note.removesuffix(" · defaults").partition(" · ")
            name = " ".join(filter(None, [self.text, version, self.mark and f"({self.mark})"]))
            return [name, settings] if settings else [name]
        first, *details = [self.text, *filter(None, self.detail.split(" · "))]
        first += f" · {details.pop(0)}" if details else ""
        aside = ", ".join(filter(None, [*details, self.note, self.mark]))
        return [first, f"({aside})"] if aside else [first]


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    rows: list[list[Cell]]
    """A row may be short: its last cell then runs to the end."""
    picks: list[str] = field(default_factory=list)
    """Where whole rows can be clicked, what each one stands for."""


def address(screen: str, **choices: object) -> str:
    """A screen, with those of the choices that are set."""
    return f"{screen}?{urlencode({k: v for k, v in choices.items() if v is not None})}"
