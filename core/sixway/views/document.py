"""The one document model. A screen, a terminal, a file and a link all show lists of blocks.

Its strings are plain text: each renderer escapes them for its own medium.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import zstandard

from sixway.views.table import Bar, Cell, Column, Table

if TYPE_CHECKING:
    import plotly.graph_objects as go

ROWS_AT_ONCE = 40
"""A longer table is paged on a screen, and folded in a file."""


@dataclass(frozen=True)
class Text:
    text: str
    role: Literal["plain", "lead", "heading", "caption", "caution", "quote", "code"] = "plain"
    """A "lead" is the answer that a document opens on. "code" is an output or a signature."""


@dataclass(frozen=True)
class Bullets:
    texts: list[str]


@dataclass(frozen=True)
class Code:
    """A program to copy. Its lines are never broken."""

    text: str
    language: str | None = None


@dataclass(frozen=True)
class Grid:
    table: Table
    style: str = ""
    """One of the layouts in templates/table.css."""


@dataclass(frozen=True)
class Chart:
    spec: "dict[str, Any] | Callable[[], go.Figure]"
    """Plotly's JSON without a theme, or the way to draw it."""

    @classmethod
    def later(cls, draw: "Callable[[], go.Figure]") -> "Chart":
        """It is drawn only where it is shown, so a terminal never imports Plotly."""
        return cls(draw)

    @classmethod
    def of(cls, figure: "go.Figure") -> "Chart":
        return cls(lambda: figure)

    def as_json(self) -> dict[str, Any]:
        if isinstance(self.spec, dict):
            return self.spec
        spec = json.loads(self.spec().to_json())
        spec["layout"].pop("template", None)
        return spec


@dataclass(frozen=True)
class Row:
    """Side by side, where there is room."""

    blocks: list["Block"]


@dataclass(frozen=True)
class Option:
    title: str
    blocks: list["Block"]


@dataclass(frozen=True)
class Choice:
    """The reader sees one option at a time, the first to begin with."""

    label: str
    options: list[Option]


@dataclass(frozen=True)
class Aside:
    """Folded away until the reader asks for it, unless it is `open`."""

    title: str
    blocks: list["Block"]
    open: bool = False


Block = Text | Bullets | Code | Grid | Chart | Row | Choice | Aside


@dataclass(frozen=True)
class Report:
    title: str
    note: str
    byline: str
    sections: list[Option]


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
    return zstandard.compress(json.dumps(report, default=_tagged).encode())


def unpack(packed: bytes) -> Report:
    return json.loads(zstandard.decompress(packed), object_hook=_untagged)


def _tagged(value: Any) -> Any:
    if type(value).__name__ not in _KINDS:
        return value.item()  # A NumPy number.
    held = {"spec": value.as_json()} if isinstance(value, Chart) else vars(value)
    return {"_kind": type(value).__name__, **held}


def _untagged(stored: dict[str, Any]) -> Any:
    return _KINDS[stored.pop("_kind")](**stored) if "_kind" in stored else stored
