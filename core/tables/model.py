"""A table that is ready to read, before it is rendered anywhere. Its strings are plain text."""

import math
from dataclasses import dataclass, field

DASH = "–"


@dataclass(frozen=True)
class Column:
    title: str
    help: str = ""
    colour: str | None = None
    """The extractor's colour, where the column is a contender."""


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    """What the figure is out of."""
    note: str = ""
    """A second line, such as an interval."""
    mark: str = ""
    """ "best" or "tie"."""
    colour: str | None = None
    """The extractor's colour, where the cell is a contender."""
    tone: str | None = None
    """ "good", "bad", "warn" or "neutral": the colour of the cell's background..."""
    strength: float = 1.0
    """...and how strong it is, from 0 to 1."""

    @property
    def inline(self) -> str:
        return f"{self.text} · {self.detail}" if self.detail else self.text


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    rows: list[list[Cell]]
    """A row may be short: its last cell then runs to the end."""
    picks: list[str] = field(default_factory=list)
    """Where rows can be clicked, what each one stands for."""


def figure(value: float, places: int = 3) -> str:
    """A ratio that is not quite 0 or 1 is never rounded to look as if it were."""
    if math.isnan(value):
        return DASH
    step = 10**-places
    if 0 < value < step / 2:
        return f"<{step:.{places}f}"
    return f"{min(value, 1 - step) if value < 1 else value:.{places}f}"


def fraction(part: float, whole: float) -> str:
    return f"{part:,.0f}/{whole:,.0f}"


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
