"""A run's pages, grouped by what they have in common."""

from collections import defaultdict

from sixway.runs.results.counts import Results

GROUPINGS = {"page_type": "Page type", "family": "Family", "shape": "Shape", "language": "Language"}
NOT_SET = "(not set)"


def groups(results: Results, field: str) -> dict[str, list[int]]:
    """The places in `results.pages` for each value of the field, the largest group first."""
    found: dict[str, list[int]] = defaultdict(list)
    for place, page in enumerate(results.pages):
        found[getattr(page, field) or NOT_SET].append(place)
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def groupings_of(results: Results) -> list[str]:
    """The fields that tell some of these pages from others."""
    return [field for field in GROUPINGS if len(groups(results, field)) > 1]
