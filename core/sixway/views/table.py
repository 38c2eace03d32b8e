"""A table that is ready to read, before it is rendered anywhere. Its strings are plain text."""

from dataclasses import dataclass, field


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
