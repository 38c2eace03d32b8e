"""Whether a comparison is a regression, for a team's CI."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from sixway.analysis.compare.changes import (
    CHANGES,
    DAMAGED,
    LEAKED,
    LOST,
    UnitChanges,
    changed_pages,
)
from sixway.analysis.compare.differences import Difference
from sixway.analysis.compare.footing import told_other_languages
from sixway.errors import UserError
from sixway.phrases import counted, some_of
from sixway.scoring.figures import ROUNDING
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.vocabulary import FIELDS, UNSCORED

DEFAULT_DROP = 0.01
_OPTIONAL = ("damaged", *FIELDS)


@dataclass(frozen=True)
class Thresholds:
    max_drop: float = DEFAULT_DROP
    """By how much a figure may get worse."""
    metrics: tuple[str, ...] = ()
    """The figures that are held to it. By default all that a comparison shows, but for Lost and
    Leaked: a trade between those two is judged by the Score."""
    significant: bool = False
    """Let a drop pass whose interval includes zero."""
    max_lost: int | None = None
    max_leaked: int | None = None
    same_pages: bool = False
    """Fail where a page had to be left out."""
    max_damaged: int | None = None
    max_changed: int | None = None
    """On how many pages the output may differ in any way."""

    def __post_init__(self) -> None:
        if not 0 <= self.max_drop <= 1:
            raise UserError(f"The greatest drop must be from 0 to 1, not {self.max_drop}.")
        limits = self.max_lost, self.max_leaked, self.max_damaged, self.max_changed
        if any(limit is not None and limit < 0 for limit in limits):
            raise UserError("A limit on blocks or pages cannot be negative.")
        for name in self.metrics:
            if name not in METRICS:
                raise UserError(f"There is no metric {name!r}. Choose from: {', '.join(METRICS)}.")


def judged(changes: UnitChanges, thresholds: Thresholds) -> list[Difference]:
    comparison = changes.comparison
    usual = [d for d in comparison.differences if d.metric.name not in ("lost", "leaked")]
    # A side that keeps nothing has no damage, and one that has no fields never had them.
    usual = [d for d in usual if d.metric.name not in _OPTIONAL or not math.isnan(d.change)]
    return [comparison.difference(name) for name in thresholds.metrics] or usual


def regressions(store: Store, changes: UnitChanges, thresholds: Thresholds) -> list[str]:
    """One sentence for each threshold that was passed."""
    found = []
    for figure in judged(changes, thresholds):
        title, allowed = figure.metric.title, thresholds.max_drop
        excused = thresholds.significant and figure.beyond_noise is False
        if math.isnan(figure.after) and not math.isnan(figure.before):
            found.append(f"{title} was {figure.before:.3f}, and is now undefined.")
        elif -figure.gain > allowed + ROUNDING and not excused:
            found.append(f"{title} is worse by {-figure.gain:.4f}; {allowed:g} is allowed.")
    limits = thresholds.max_lost, thresholds.max_leaked, thresholds.max_damaged
    for change, limit in zip((LOST, LEAKED, DAMAGED), limits, strict=True):
        if limit is not None and (count := changes.totals[change]) > limit:
            found.append(f"Blocks {change}: {count:,}; {limit:,} allowed.")
    if (limit := thresholds.max_changed) is not None:
        names = changed_pages(store, changes.comparison)
        if len(names) > limit:
            found.append(f"Pages changed: {len(names):,}; {limit:,} allowed: {some_of(names)}.")
    if thresholds.same_pages:
        for reason, names in changes.comparison.left_out.items():
            found.append(f"Pages {reason}: {len(names):,}.")
    return found


def doubts(changes: UnitChanges, thresholds: Thresholds) -> list[str]:
    """One sentence for each gate that cannot tell whether it was passed, for want of labels."""
    found, kept, left_out = [], CHANGES[UNSCORED, True], CHANGES[UNSCORED, False]
    advice = "Label the pages, or gate on any change with --max-changed."
    for change, unscored, limit, option in (
        (LOST, left_out, thresholds.max_lost, "--max-lost"),
        (LEAKED, kept, thresholds.max_leaked, "--max-leaked"),
    ):
        sure, unsure = changes.totals[change], changes.unjudged(unscored)
        if limit is not None and sure <= limit < sure + unsure:
            what = f"{counted(unsure, 'block')} without a label, {unscored.partition(',')[0]}"
            found.append(f"{option} cannot judge {what}. {advice}")
    named = (
        thresholds.max_lost,
        thresholds.max_leaked,
        thresholds.max_damaged,
        thresholds.max_changed,
    )
    by_default = not thresholds.metrics and named == (None,) * len(named)
    unsure = changes.unjudged(kept, left_out)
    if by_default and unsure and changes.comparison.paired.lead_metric is None:
        found.append(f"{counted(unsure, 'block')} changed on pages without labels. {advice}")
    return found


def as_json(store: Store, changes: UnitChanges, thresholds: Thresholds) -> dict[str, Any]:
    comparison = changes.comparison
    figures = {d.metric.name: d for d in (*comparison.differences, *judged(changes, thresholds))}
    sides = zip((comparison.before, comparison.after), comparison.names, strict=True)
    before, after = ({"run": side.results.run.id, "contender": name} for side, name in sides)
    return {
        "before": before,
        "after": after,
        "pages": len(comparison.paired.pages),
        "only_before": comparison.only_before,
        "only_after": comparison.only_after,
        "relabelled": comparison.relabelled,
        "not_measured": comparison.not_measured,
        "rescored": comparison.rescored,
        "other_language": told_other_languages(store, comparison),
        "newly_failing": changes.newly_failing,
        "figures": {name: figure_as_json(figure) for name, figure in figures.items()},
        "unit_totals": changes.totals,
        "units": [asdict(unit) for unit in changes.units(store)],
        "regressions": regressions(store, changes, thresholds),
        "cannot_judge": doubts(changes, thresholds),
    }


def figure_as_json(figure: Difference) -> dict[str, Any]:
    numbers = {"before": figure.before, "after": figure.after, "change": figure.change}
    defined = {name: None if math.isnan(value) else value for name, value in numbers.items()}
    return {**defined, "interval": figure.interval, "pages": figure.pages}
