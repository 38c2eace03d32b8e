"""A run's pages, grouped by what they have in common."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from sixway.runs.results.counts import Results
from sixway.scoring.metrics import Counts

GROUPINGS = {
    "page_type": "Page type",
    "family": "Family",
    "shape": "Shape",
    "language": "Language",
    "site": "Site",
    "folder": "Folder",
}
NOT_SET = "(not set)"


@lru_cache(maxsize=64)
def groups(results: Results, field: str) -> dict[str, list[int]]:
    """The places in `results.pages` for each value of the field, the largest group first."""
    found: dict[str, list[int]] = defaultdict(list)
    for place, page in enumerate(results.pages):
        found[getattr(page, field) or NOT_SET].append(place)
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


@lru_cache(maxsize=32)
def group_totals(results: Results, field: str) -> Counts:
    """Each count in the shape (groups, contenders), in the order of `groups`."""
    found = list(groups(results, field).values())
    order, starts = np.concatenate(found), np.cumsum([0, *map(len, found)])[:-1]
    return {name: np.add.reduceat(all_[order], starts) for name, all_ in results.counts.items()}


def groupings_of(results: Results) -> list[str]:
    """The fields that tell some of these pages from others."""
    return [field for field in GROUPINGS if len(groups(results, field)) > 1]
