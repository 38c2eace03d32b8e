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
    noise: list[float]
    """For each weighting of lost against leaked text: how raw scores are combined, and the factor
    from a page's raw doubt to the variance of its error."""
    shares: list[float]
    """By how much raw precision and recall flatter, for each unit of the page's doubt."""
    same_site: float
    any_site: float
    """How errors correlate between pages of one site, and between any pages of one collection."""


@dataclass(frozen=True)
class Card:
    identity: str
    """Changes with the weights and the calibration, so that stored suggestions are made again."""
    six: list[str]
    """The contenders whose output the model was trained on, in order."""
    variants: dict[str, Calibration]

    def six_slots(self, rows: Iterable[Any]) -> list[int] | None:
        """Where exactly those six stand among a run's contenders, if all of them ran."""
        slots = {
            Contender(row.extractor, row.version, tuple(sorted(row.params.items()))).spec: row.slot
            for row in rows
            if not (row.predictions or row.problem)
        }
        return [slots[spec] for spec in self.six] if slots.keys() >= set(self.six) else None


@cache
def load_card() -> Card:
    found = json.loads(CARD.read_bytes())
    variants = {name: Calibration(**fields) for name, fields in found["variants"].items()}
    return Card(found["identity"], found["six"], variants)
