"""A report as plain data. Every figure in it is already text or a chart, so it cannot drift.

Its strings are plain text: whatever shows them escapes them.
"""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import zstandard

from sixway.analysis.advice import Advice
from sixway.views.table import Cell, Column, Table

if TYPE_CHECKING:
    import plotly.graph_objects as go

ROWS_AT_ONCE = 40
"""A longer table is paged on a screen, and folded in a file."""


@dataclass(frozen=True)
class Text:
    text: str
    role: Literal["plain", "heading", "caption", "caution", "code"] = "plain"


@dataclass(frozen=True)
class Cards:
    advice: list[Advice]


@dataclass(frozen=True)
class Grid:
    table: Table
    style: str = ""


@dataclass(frozen=True)
class Chart:
    spec: dict[str, Any]
    """Plotly's JSON, without a theme."""

    @classmethod
    def of(cls, figure: "go.Figure") -> "Chart":
        spec = json.loads(figure.to_json())
        spec["layout"].pop("template", None)
        return cls(spec)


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
    """Folded away until the reader asks for it."""

    title: str
    blocks: list["Block"]


Block = Text | Cards | Grid | Chart | Choice | Aside


@dataclass(frozen=True)
class Report:
    title: str
    note: str
    byline: str
    sections: list[Option]


# Stored links depend on these names and their fields. Add to them, but do not rename them.
_KINDS = {
    kind.__name__: kind
    for kind in (
        Report,
        Option,
        Text,
        Cards,
        Grid,
        Chart,
        Choice,
        Aside,
        Advice,
        Table,
        Column,
        Cell,
    )
}


def pack(report: Report) -> bytes:
    return zstandard.compress(json.dumps(report, default=_tagged).encode())


def unpack(packed: bytes) -> Report:
    return json.loads(zstandard.decompress(packed), object_hook=_untagged)


def _tagged(value: Any) -> Any:
    if type(value).__name__ not in _KINDS:
        return value.item()  # A NumPy number.
    return {"_kind": type(value).__name__, **vars(value)}


def _untagged(stored: dict[str, Any]) -> Any:
    return _KINDS[stored.pop("_kind")](**stored) if "_kind" in stored else stored
