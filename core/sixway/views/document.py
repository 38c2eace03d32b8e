"""The one document model. A screen, a terminal, a file and a link all show lists of blocks.

Its strings are plain text: each renderer escapes them for its own medium. `pack` and `unpack` store
a whole report for a link. `Reveal` says what a document may give away, and every builder that could
give something away is told.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlencode

import zstandard

from sixway.runs.results import Results

if TYPE_CHECKING:
    import plotly.graph_objects as go


ROWS_AT_ONCE = 40
"""A longer table is paged on a screen, and folded in a file."""

FIGURES, NAMES, TEXT = "figures", "names", "text"
REVEALS = {
    FIGURES: "Figures only",
    NAMES: "Figures and page names",
    TEXT: "Figures, page names and page text",
}
"""What the sender of a link or a report can choose."""


@dataclass(frozen=True)
class Text:
    """A paragraph, which its role styles."""

    text: str
    role: Literal["plain", "lead", "heading", "caption", "caution", "quote", "code"] = "plain"
    """A "lead" is the answer that a document opens on. "code" is an output or a signature."""


@dataclass(frozen=True)
class Bullets:
    """A bulleted list."""

    texts: list[str]


@dataclass(frozen=True)
class Code:
    """A program to copy. Its lines are never broken."""

    text: str
    language: str | None = None


@dataclass(frozen=True)
class Column:
    """A table's column. `help` says what its figures mean."""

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
    """A table's cell, with its small print and its styling."""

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
    """The colour of the cell's background: "good", "bad", "warn" or "neutral"."""
    strength: float = 1.0
    """How strong that colour is, from 0 to 1."""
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
        if details:
            first += f" · {details.pop(0)}"
        aside = ", ".join(filter(None, [*details, self.note, self.mark]))
        return [first, f"({aside})"] if aside else [first]


@dataclass(frozen=True)
class Table:
    """A table that is ready to read, before it is rendered anywhere."""

    columns: list[Column]
    rows: list[list[Cell]]
    """A row may be short: its last cell then runs to the end."""
    picks: list[str] = field(default_factory=list)
    """Where whole rows can be clicked, what each one stands for."""


@dataclass(frozen=True)
class Grid:
    """A table as a block of a document."""

    table: Table
    style: str = ""
    """One of the layouts in templates/table.css."""


@dataclass(frozen=True)
class Chart:
    """A Plotly chart."""

    spec: "dict[str, Any] | Callable[[], go.Figure]"
    """Plotly's JSON without a theme, or the way to draw it."""

    @classmethod
    def later(cls, draw: "Callable[[], go.Figure]") -> "Chart":
        """Return a chart that is drawn only where it is shown, so a terminal needs no Plotly."""
        return cls(draw)

    def as_json(self) -> dict[str, Any]:
        """Return the chart as Plotly's JSON without a theme, drawing it if need be."""
        if isinstance(self.spec, dict):
            return self.spec
        spec = json.loads(self.spec().to_json())
        spec["layout"].pop("template", None)
        return spec


@dataclass(frozen=True)
class Row:
    """Blocks that stand side by side, where there is room."""

    blocks: list["Block"]


@dataclass(frozen=True)
class Option:
    """Blocks under a title: one option of a choice, or one section of a report."""

    title: str
    blocks: list["Block"]


@dataclass(frozen=True)
class Choice:
    """Options of which the reader sees one at a time, the first to begin with."""

    label: str
    options: list[Option]


@dataclass(frozen=True)
class Aside:
    """Blocks that are folded away until the reader asks for them, unless it is `open`."""

    title: str
    blocks: list["Block"]
    open: bool = False


Block = Text | Bullets | Code | Grid | Chart | Row | Choice | Aside


@dataclass(frozen=True)
class Report:
    """A whole document, for a file or a link."""

    title: str
    note: str
    byline: str
    sections: list[Option]


@dataclass(frozen=True)
class Reveal:
    """What a document may give away to its reader."""

    names: bool
    """The names of pages, suites and runs, which are often addresses or headlines."""
    text: bool
    """The pages' text and the extractors' output."""
    team: bool
    """Errors' messages, which can quote a page or name a folder, and advice on using Sixway."""

    @classmethod
    def chosen(cls, reveals: str) -> "Reveal":
        """Return what a reader outside the team may see, given one of REVEALS."""
        return cls(names=reveals != FIGURES, text=reveals == TEXT, team=False)

    def page_name(self, name: str, position: int, built_in: bool = False) -> str:
        """Return a page's name, or its number if names are withheld. Built-in pages are public."""
        return name if self.names or built_in else f"Page {position + 1}"

    def results(self, whole: Results) -> Results:
        """Return the results without what is withheld, so that no builder can show it."""
        contenders, pages = whole.contenders, whole.pages
        if not self.team:
            gone = "It was not available on that machine."
            contenders = [replace(c, problem=gone) if c.problem else c for c in contenders]
        if not (self.names or whole.run.built_in):
            withheld: dict[str, Any] = dict.fromkeys(("url", "note", "fields", "heading"))
            pages = [replace(p, name=self.page_name("", p.position), **withheld) for p in pages]
        return replace(whole, contenders=contenders, pages=pages)

    def table(self, table: Table) -> Table:
        """Return the table without its cells' links, unless the reader is in the team."""
        if self.team:
            return table
        return replace(table, rows=[[replace(c, link="") for c in row] for row in table.rows])


TEAM = Reveal(names=True, text=True, team=True)
"""What the team's own screens and terminal show, which is everything."""


def _advice(use: str, pick: str, colour: str | None, reason: str) -> list[Cell]:
    return [Cell(use), Cell(pick, colour=colour), Cell(reason)]


def _cards(advice: list[list[Cell]]) -> Grid:
    return Grid(Table([Column("Use"), Column("Extractor"), Column("Why")], advice))


# Stored links depend on these names and their fields. Add to them, but do not rename them.
_BLOCKS = (Text, Bullets, Code, Grid, Chart, Row, Choice, Aside)
_KINDS: dict[str, Callable[..., Any]] = {
    **{kind.__name__: kind for kind in (*_BLOCKS, Report, Option, Table, Column, Cell, Bar)},
    # Links in store format 0001 have a card for each use.
    "Advice": _advice,
    "Cards": _cards,
}


def pack(report: Report) -> bytes:
    """Return a report as the compressed JSON that a link stores."""
    return zstandard.compress(json.dumps(report, default=_tagged).encode())


def unpack(packed: bytes) -> Report:
    """Read a report that `pack` stored, in this or an earlier release."""
    return json.loads(zstandard.decompress(packed), object_hook=_untagged)


def address(screen: str, **choices: object) -> str:
    """Return the address of a screen, with those of the choices that are set."""
    return f"{screen}?{urlencode({k: v for k, v in choices.items() if v is not None})}"


def _tagged(value: Any) -> Any:
    """Return a part of a report as a dict that names its class."""
    if type(value).__name__ not in _KINDS:
        return value.item()  # A NumPy number.
    held = {"spec": value.as_json()} if isinstance(value, Chart) else vars(value)
    return {"_kind": type(value).__name__, **held}


def _untagged(stored: dict[str, Any]) -> Any:
    return _KINDS[stored.pop("_kind")](**stored) if "_kind" in stored else stored
