"""The gate for a team's CI: whether a comparison is a regression, and what cannot be judged.

It passes only where both `regressions` and `doubts` are empty.
"""

import math
from dataclasses import asdict, dataclass
from typing import Any

from sixway.analysis.compare.changes import (
    CHANGES,
    DAMAGED,
    LEAKED,
    LOST,
    UnitChanges,
    with_other_output,
)
from sixway.analysis.compare.comparison import Comparison, Difference, Pair, told_other_languages
from sixway.errors import UserError
from sixway.phrases import counted, some_of
from sixway.scoring.figures import ROUNDING
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.vocabulary import FIELDS, UNSCORED

DEFAULT_DROP = 0.01
LARGE_DROP = 0.2
"""A drop of this much is never put down to chance, however few pages show it."""
_EMPTIED = 0.2
"""A page whose HTML has changed must still give this share of its text."""
_KEPT, _LEFT_OUT = CHANGES[UNSCORED, True], CHANGES[UNSCORED, False]
_LABEL_THEM = "Label the pages, or gate on any change with --max-changed."
ONLY_SHARED = "To judge the rest, add --only-shared."


@dataclass(frozen=True)
class Thresholds:
    max_drop: float = DEFAULT_DROP
    """By how much a figure may get worse."""
    metrics: tuple[str, ...] = ()
    """The figures that are held to it. By default all that a comparison shows, but for Lost and
    Leaked: a trade between those two is judged by the Score."""
    significant: bool = False
    """Let a drop pass that could be chance."""
    max_lost: int | None = None
    max_leaked: int | None = None
    same_pages: bool = False
    """Fail where a page had to be left out."""
    max_damaged: int | None = None
    max_changed: int | None = None
    """On how many pages the output may differ in any way."""
    only_shared: bool = False
    """Let pages pass that only one side has, or on which a side was not measured."""

    def __post_init__(self) -> None:
        if not 0 <= self.max_drop <= 1:
            raise UserError(f"The greatest drop must be from 0 to 1, not {self.max_drop}.")
        limits = self.max_lost, self.max_leaked, self.max_damaged, self.max_changed
        if any(limit is not None and limit < 0 for limit in limits):
            raise UserError("A limit on blocks or pages cannot be negative.")
        for name in self.metrics:
            if name not in METRICS:
                raise UserError(f"There is no metric {name!r}. Choose from: {', '.join(METRICS)}.")

    @property
    def block_limits(self) -> list[tuple[str, int, str]]:
        """Each limit on blocks that is set: the change that it counts, its value and its option."""
        limits = (
            (LOST, self.max_lost, "--max-lost"),
            (LEAKED, self.max_leaked, "--max-leaked"),
            (DAMAGED, self.max_damaged, "--max-damaged"),
        )
        return [(change, most, option) for change, most, option in limits if most is not None]


def judged(changes: UnitChanges, thresholds: Thresholds) -> list[Difference]:
    """Return the figures that are held to `max_drop`."""
    comparison = changes.comparison
    if thresholds.metrics:
        return [comparison.difference(name) for name in thresholds.metrics]
    usual = []
    for figure in comparison.differences:
        name = figure.metric.name
        # A side that keeps nothing has no damage, and a field that was never given cannot drop.
        keeps_nothing = name == "damaged" and math.isnan(figure.change)
        never_given = name in FIELDS and math.isnan(figure.before)
        if figure.metric.gated and not keeps_nothing and not never_given:
            usual.append(figure)
    return usual


def regressions(store: Store, changes: UnitChanges, thresholds: Thresholds) -> list[str]:
    """Return one sentence for each threshold that was passed."""
    comparison, found = changes.comparison, []
    for figure in judged(changes, thresholds):
        title, allowed = figure.metric.title, thresholds.max_drop
        if math.isnan(figure.after) and not math.isnan(figure.before):
            found.append(f"{title} was {figure.before:.3f}, and is now undefined.")
        elif -figure.gain > allowed + ROUNDING and not _could_be_chance(figure, thresholds):
            found.append(f"{title} is worse by {-figure.gain:.4f}; {allowed:g} is allowed.")
    for change, limit, _ in thresholds.block_limits:
        if (count := changes.totals[change]) > limit:
            found.append(f"Blocks {change}: {count:,}; {limit:,} allowed.")
    if (most := thresholds.max_changed) is not None:
        changed = with_other_output(store, comparison, comparison.pairs)
        if len(changed) > most:
            found.append(f"Pages changed: {len(changed):,}; {most:,} allowed: {_names(changed)}.")
    if thresholds.same_pages:
        for reason, names in comparison.left_out.items():
            found.append(f"Pages {reason}: {len(names):,}.")
    if emptied := [pair for pair in comparison.pairs if _is_emptied(comparison, pair)]:
        found.append(
            f"On {counted(len(emptied), 'page')}, the HTML has changed and nearly all of the text "
            f"is gone: {_names(emptied)}."
        )
    return found


def _could_be_chance(figure: Difference, thresholds: Thresholds) -> bool:
    """Whether `significant` excuses a drop. It excuses none on too few pages to test."""
    return thresholds.significant and figure.by_chance is not None and not figure.is_real_drop


def _is_emptied(comparison: Comparison, pair: Pair) -> bool:
    """Whether a page has become a shell or a wall, which its new labels may well call right."""
    if not pair.html_changed:
        return False
    before, after = comparison.before, comparison.after
    both_scored = before.count("scored", pair.old) and after.count("scored", pair.new)
    amount = "words_right" if both_scored else "letters"
    return after.count(amount, pair.new) < _EMPTIED * before.count(amount, pair.old)


def doubts(store: Store, changes: UnitChanges, thresholds: Thresholds) -> list[str]:
    """Return one sentence for each thing that the gate cannot judge."""
    comparison = changes.comparison
    unlike = [pair for pair in comparison.pairs if pair.html_changed or not pair.labelled_alike]
    unlike = with_other_output(store, comparison, unlike)
    return [
        *_missing_results(comparison, thresholds),
        *_doubtful_figures(changes, thresholds),
        *_doubtful_limits(changes, thresholds, unlike),
        *_unlabelled_changes(changes, thresholds, unlike),
    ]


def _missing_results(comparison: Comparison, thresholds: Thresholds) -> list[str]:
    found = []
    for reason, names in (
        ("only in the first run", comparison.only_before),
        ("only in the second run", comparison.only_after),
        ("not measured for one side or both", comparison.not_measured),
    ):
        if names and not (thresholds.only_shared or thresholds.same_pages):
            found.append(f"{counted(len(names), 'page')} {reason}: {some_of(names)}. {ONLY_SHARED}")
    totals = comparison.paired.totals
    if (totals["errors"] + totals["timeouts"] == totals["pages"]).all():
        found.append("Both sides failed on every page.")
    return found


def _doubtful_figures(changes: UnitChanges, thresholds: Thresholds) -> list[str]:
    found = []
    for figure in judged(changes, thresholds):
        title, drop = figure.metric.title, -figure.gain
        is_large = drop > thresholds.max_drop + ROUNDING and drop > LARGE_DROP - ROUNDING
        if math.isnan(figure.before):
            found.append(f"{title} is undefined on the first side, so no drop can be measured.")
        elif is_large and _could_be_chance(figure, thresholds):
            found.append(
                f"{title} is worse by {drop:.4f}. That is too much to let pass, but "
                f"{counted(figure.pages, 'page')} cannot tell it from chance. Bring more pages."
            )
    return found


def _doubtful_limits(changes: UnitChanges, thresholds: Thresholds, unlike: list[Pair]) -> list[str]:
    """Return the doubts about limits on blocks. On `unlike` pages, blocks cannot be compared."""
    found = []
    for change, limit, option in thresholds.block_limits:
        sure = changes.totals[change]
        if sure > limit:
            continue
        unscored = {LOST: _LEFT_OUT, LEAKED: _KEPT}.get(change)
        if unscored and sure + (unsure := changes.unjudged(unscored)) > limit:
            what = f"{counted(unsure, 'block')} without a label, {unscored.partition(',')[0]}"
            found.append(f"{option} cannot judge {what}. {_LABEL_THEM}")
        if unlike:
            found.append(
                f"{option} cannot judge {counted(len(unlike), 'page')} with another output, since "
                f"the HTML or the labels differ too: {_names(unlike)}."
            )
    return found


def _unlabelled_changes(
    changes: UnitChanges, thresholds: Thresholds, unlike: list[Pair]
) -> list[str]:
    """Return the doubts about outputs that changed where no labels say if that is for the worse.

    There are none once the user has set a limit, which then says how much may change.
    """
    if thresholds.block_limits or thresholds.max_changed is not None:
        return []
    comparison, found = changes.comparison, []
    if relabelled := [pair for pair in unlike if not pair.labelled_alike]:
        found.append(
            f"The output changed on {counted(len(relabelled), 'page')} whose labels differ between "
            f"the runs: {_names(relabelled)}. Run both sides on the same labels, or gate on any "
            "change with --max-changed."
        )
    if thresholds.metrics and not any(METRICS[m].needs_text_labels for m in thresholds.metrics):
        return found
    counts, edited, unlabelled = comparison.paired.counts, set(unlike), []
    for place, pair in enumerate(comparison.scored_pairs):
        if counts["scored"][place].all() or counts["with_snippets"][place].all():
            continue
        units, (was, now) = changes.by_page.get(place, {}), counts["letters"][place]
        # Text can come or go without any block being kept or left out as a whole.
        if pair in edited or _KEPT in units or _LEFT_OUT in units or (was != now and not units):
            unlabelled.append(pair)
    if unlabelled:
        found.append(
            f"The output changed on {counted(len(unlabelled), 'page')} without labels: "
            f"{_names(unlabelled)}. {_LABEL_THEM}"
        )
    return found


def _names(pairs: list[Pair]) -> str:
    return some_of([pair.name for pair in pairs])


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
        "html_changed": comparison.html_changed,
        "not_measured": comparison.not_measured,
        "rescored": comparison.rescored,
        "other_language": told_other_languages(store, comparison),
        "newly_failing": changes.newly_failing,
        "figures": {name: figure_as_json(figure) for name, figure in figures.items()},
        "unit_totals": changes.totals,
        "units": [asdict(unit) for unit in changes.units(store)],
        "regressions": regressions(store, changes, thresholds),
        "cannot_judge": doubts(store, changes, thresholds),
    }


def figure_as_json(figure: Difference) -> dict[str, Any]:
    numbers = {"before": figure.before, "after": figure.after, "change": figure.change}
    defined = {name: None if math.isnan(value) else value for name, value in numbers.items()}
    return {**defined, "interval": figure.interval, "pages": figure.pages}
