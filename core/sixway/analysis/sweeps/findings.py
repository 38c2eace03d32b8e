"""What a sweep found, as plain data that can be stored and shared. It holds no page text."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from sixway import phrases
from sixway.errors import UserError
from sixway.store import Store
from sixway.store.sweeps import TUNING, found_by, get_sweep

Rows = list[dict[str, Any]]
"""A table. Columns whose names start with `_` are for the program: `_slot` and `_place` lead from
a row to its contender and its page in the run."""

POINTS, PAGE_CLIFFS = "Points", "Cliffs on single pages"
MISTAKES = "Pages with lost or leaked units"
"""A sweep's tables. These names, like those of their columns, are keys in the JSON."""


@dataclass(frozen=True)
class Chart:
    kind: Literal["curve", "heat", "bars", "dots"]
    title: str
    table: str
    x: str
    figure: str
    """The column that is measured."""
    by: str | None = None
    """The second dimension: a heat map's rows, a curve's series, or the height of dots."""
    counts: str | None = None
    """The column that gives the figure with its denominator."""
    marks: list[float] = field(default_factory=list)
    """Cliffs, as values of `x`."""


@dataclass
class Findings:
    title: str
    extractor: str | None
    """Whose colour the charts have. None where each row names its own."""
    sentences: list[str] = field(default_factory=list)
    """An experiment's own account, which may name pages. A sweep has none, as it is told from its
    tables and facts to suit each reader; those stored by Sixway's first release do have one."""
    tables: dict[str, Rows] = field(default_factory=dict)
    charts: list[Chart] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    """The values in the sentences, for programs."""

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Findings":
        return cls(**{**stored, "charts": [Chart(**chart) for chart in stored["charts"]]})


def load_findings(store: Store, sweep_id: str) -> Findings:
    if (sweep := get_sweep(store, sweep_id)).purpose == TUNING:
        raise UserError(f"{sweep_id} is a tuning, not a sweep.")
    return Findings.from_json(found_by(store, sweep))


def listed(items: Iterable[object]) -> str:
    return phrases.listed([str(item) for item in items])
