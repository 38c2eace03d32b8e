"""How the model's raw scores relate to measured ones, as found on sites that it had not seen."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from sixway.extractors import Contender

CARD = Path(__file__).parent / "calibration.json"

WITH_SIX, PAGE_ONLY = "with_six", "page_only"
"""The two variants of the model: one also sees what the six kept at their defaults."""


@dataclass(frozen=True)
class Calibration:
    coefficients: list[list[float]]
    """For each score, precision and recall: how the raw terms are combined into a correction."""
    noise: list[list[float]]
    """For each score: how a page's signs give the logarithm of the factor from its raw doubt to
    the variance of its error."""
    same_site: float
    any_site: float
    """How errors correlate between pages of one site, and between any pages of one collection."""
    unproven_language: float
    unproven_kind: float
    stranger: float
    """The standard deviations of the further errors on an unproven language, on an unproven kind
    of page, and for a contender which the model was not trained on."""


@dataclass(frozen=True)
class Card:
    identity: str
    """Changes with the weights and the calibration, so that stored suggestions are made again."""
    six: list[str]
    """The contenders whose output the model was trained on, in order."""
    checked: dict[str, int]
    """On how many sites the estimates were checked, for each language and unusual kind of page."""
    variants: dict[str, Calibration]

    def six_slots(self, rows: Iterable[Any]) -> list[int] | None:
        """Where exactly those six stand among a run's contenders, if all of them ran."""
        slots = {_spec(row): row.slot for row in rows if not row.problem}
        return [slots[spec] for spec in self.six] if slots.keys() >= set(self.six) else None

    def knows(self, row: Any) -> bool:
        return _spec(row) in self.six


def _spec(row: Any) -> str | None:
    if row.predictions:
        return None
    return Contender(row.extractor, row.version, tuple(sorted(row.params.items()))).spec


@cache
def load_card() -> Card:
    found = json.loads(CARD.read_bytes())
    variants = {name: Calibration(**fields) for name, fields in found["variants"].items()}
    return Card(found["identity"], found["six"], found["checked"], variants)
