"""The gate for a team's CI: whether a comparison is a regression, and what cannot be judged.

A comparison passes only if it has neither regressions nor doubts. Both are given as typed reasons,
which `views/gate.py` puts into words.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from sixway.analysis.compare.changes import (
    CHANGES,
    DAMAGED,
    LEAKED,
    LOST,
    UnitChanges,
    with_other_output,
)
from sixway.analysis.compare.comparison import RELABELLED, Comparison, Difference, Pair
from sixway.errors import UserError
from sixway.scoring.figures import ROUNDING
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.vocabulary import UNSCORED

DEFAULT_DROP = 0.01
_LARGE_DROP = 0.2
"""A drop of this much is never put down to chance, however few pages show it."""
_EMPTIED = 0.2
"""A page whose HTML has changed must still give this share of its text."""
_WITHOUT_A_LABEL = {LOST: CHANGES[UNSCORED, False], LEAKED: CHANGES[UNSCORED, True]}
"""What each of these changes is called on a block that has no label."""


@dataclass(frozen=True)
class Thresholds:
    """What a user counts as a regression."""

    max_drop: float = DEFAULT_DROP
    """By how much a figure may get worse."""
    metrics: tuple[str, ...] = ()
    """The figures that are held to it. By default all `gated` ones that a comparison shows. Lost
    and Leaked are not among them: a trade between those two is judged by the Score."""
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
    def block_limits(self) -> dict[str, int]:
        """The limits on blocks that are set, by the change that each counts."""
        limits = {LOST: self.max_lost, LEAKED: self.max_leaked, DAMAGED: self.max_damaged}
        return {change: most for change, most in limits.items() if most is not None}


@dataclass(frozen=True)
class FigureReason:
    """A figure that has dropped, or whose drop cannot be judged."""

    kind: Literal["now_undefined", "worse", "undefined_before", "large_but_unproven"]
    figure: Difference


@dataclass(frozen=True)
class BlockReason:
    """A limit on blocks that is passed, or that cannot judge some blocks or some pages."""

    kind: Literal["over_limit", "unlabelled", "unlike_pages"]
    change: str
    """The change that the limit counts."""
    blocks: int = 0
    pages: Sequence[str] = ()


@dataclass(frozen=True)
class PageReason:
    """Pages whose output is a regression, or cannot be judged."""

    kind: Literal[
        "too_many_changed",
        "emptied",
        "all_failed",
        "changed_and_relabelled",
        "changed_without_labels",
    ]
    pages: Sequence[str] = ()


@dataclass(frozen=True)
class LeftOut:
    """Pages that are in no figure: a regression under `same_pages`, and otherwise a doubt."""

    why: str
    """A key of `Comparison.left_out`."""
    pages: Sequence[str]


Reason = FigureReason | BlockReason | PageReason | LeftOut


@dataclass(frozen=True)
class Judgement:
    """What the gate found in one comparison."""

    changes: UnitChanges
    thresholds: Thresholds
    figures: list[Difference]
    """Those that a comparison shows, and any others that were judged."""
    regressions: list[Reason]
    """One for each threshold that was passed."""
    doubts: list[Reason]
    """One for each thing that cannot be judged."""


def judge(store: Store, changes: UnitChanges, thresholds: Thresholds) -> Judgement:
    """Hold a comparison to the thresholds."""
    comparison = changes.comparison
    gated = _gated_figures(comparison, thresholds)
    figures = {figure.metric.name: figure for figure in (*comparison.differences, *gated)}
    regressions = [*_drops(gated, thresholds), *_passed_limits(store, changes, thresholds)]
    # On these pages the output has changed, but their blocks cannot be compared.
    unlike = [pair for pair in comparison.pairs if pair.html_changed or not pair.labelled_alike]
    unlike = with_other_output(store, comparison, unlike)
    doubts = [
        *_missing_results(comparison, thresholds),
        *_doubtful_figures(gated, thresholds),
        *_doubtful_limits(changes, thresholds, unlike),
        *_unlabelled_changes(changes, thresholds, unlike),
    ]
    return Judgement(changes, thresholds, list(figures.values()), regressions, doubts)


def _gated_figures(comparison: Comparison, thresholds: Thresholds) -> list[Difference]:
    """Return the figures that are held to `max_drop`."""
    if thresholds.metrics:
        return [comparison.difference(name) for name in thresholds.metrics]
    usual = []
    for figure in comparison.differences:
        # A side that keeps nothing has no damage, and a field that was never given cannot drop.
        keeps_nothing = figure.metric.table == "damage" and math.isnan(figure.change)
        never_given = figure.metric.table == "fields" and math.isnan(figure.before)
        if figure.metric.gated and not keeps_nothing and not never_given:
            usual.append(figure)
    return usual


def _drops(figures: list[Difference], thresholds: Thresholds) -> Iterator[Reason]:
    """Yield a regression for each figure that has got worse by more than is allowed."""
    for figure in figures:
        too_much = -figure.gain > thresholds.max_drop + ROUNDING
        if math.isnan(figure.after) and not math.isnan(figure.before):
            yield FigureReason("now_undefined", figure)
        elif too_much and not _could_be_chance(figure, thresholds):
            yield FigureReason("worse", figure)


def _passed_limits(store: Store, changes: UnitChanges, thresholds: Thresholds) -> Iterator[Reason]:
    """Yield the regressions that are counted in blocks or in pages."""
    comparison = changes.comparison
    for change, limit in thresholds.block_limits.items():
        if changes.totals[change] > limit:
            yield BlockReason("over_limit", change, changes.totals[change])
    if thresholds.max_changed is not None:
        changed = with_other_output(store, comparison, comparison.pairs)
        if len(changed) > thresholds.max_changed:
            yield PageReason("too_many_changed", _names(changed))
    if thresholds.same_pages:
        for why, names in comparison.left_out.items():
            yield LeftOut(why, names)
    if emptied := [pair for pair in comparison.pairs if _is_emptied(comparison, pair)]:
        yield PageReason("emptied", _names(emptied))


def _could_be_chance(figure: Difference, thresholds: Thresholds) -> bool:
    """Say whether `significant` excuses a drop. It excuses none on too few pages to test."""
    return thresholds.significant and figure.by_chance is not None and not figure.is_real_drop


def _is_emptied(comparison: Comparison, pair: Pair) -> bool:
    """Say whether a page has become a shell or a wall, which its new labels may well call right."""
    if not pair.html_changed:
        return False
    before, after = comparison.before, comparison.after
    both_scored = before.count("scored", pair.old) and after.count("scored", pair.new)
    amount = "words_right" if both_scored else "letters"
    return after.count(amount, pair.new) < _EMPTIED * before.count(amount, pair.old)


def _missing_results(comparison: Comparison, thresholds: Thresholds) -> Iterator[Reason]:
    """Yield the doubts about pages on which a side has no result."""
    if not (thresholds.only_shared or thresholds.same_pages):
        for why, names in comparison.left_out.items():
            if why != RELABELLED:
                yield LeftOut(why, names)
    totals = comparison.paired.totals
    if (totals["errors"] + totals["timeouts"] == totals["pages"]).all():
        yield PageReason("all_failed")


def _doubtful_figures(figures: list[Difference], thresholds: Thresholds) -> Iterator[Reason]:
    """Yield the doubts about figures that have no start, or a drop too large to excuse."""
    for figure in figures:
        drop = -figure.gain
        is_large = drop > thresholds.max_drop + ROUNDING and drop > _LARGE_DROP - ROUNDING
        if math.isnan(figure.before):
            yield FigureReason("undefined_before", figure)
        elif is_large and _could_be_chance(figure, thresholds):
            yield FigureReason("large_but_unproven", figure)


def _doubtful_limits(
    changes: UnitChanges, thresholds: Thresholds, unlike: list[Pair]
) -> Iterator[Reason]:
    """Yield the doubts about limits on blocks. On `unlike` pages, blocks cannot be compared."""
    for change, limit in thresholds.block_limits.items():
        sure = changes.totals[change]
        if sure > limit:
            continue
        unsure = changes.unjudged(_WITHOUT_A_LABEL[change]) if change in _WITHOUT_A_LABEL else 0
        if sure + unsure > limit:
            yield BlockReason("unlabelled", change, unsure)
        if unlike:
            yield BlockReason("unlike_pages", change, pages=_names(unlike))


def _unlabelled_changes(
    changes: UnitChanges, thresholds: Thresholds, unlike: list[Pair]
) -> Iterator[Reason]:
    """Yield the doubts about outputs that changed where no labels say if that is for the worse.

    There are none once the user has set a limit, which then says how much may change.
    """
    if thresholds.block_limits or thresholds.max_changed is not None:
        return
    if relabelled := [pair for pair in unlike if not pair.labelled_alike]:
        yield PageReason("changed_and_relabelled", _names(relabelled))
    if thresholds.metrics and not any(METRICS[m].needs_text_labels for m in thresholds.metrics):
        return
    counts, edited = changes.comparison.paired.counts, set(unlike)
    unlabelled = []
    for place, pair in enumerate(changes.comparison.scored_pairs):
        if counts["scored"][place].all() or counts["with_snippets"][place].all():
            continue
        units = changes.by_page.get(place, {})
        blocks_changed = any(change in units for change in _WITHOUT_A_LABEL.values())
        # Text can come or go without any block being kept or left out as a whole.
        letters_before, letters_after = counts["letters"][place]
        if pair in edited or blocks_changed or (letters_before != letters_after and not units):
            unlabelled.append(pair)
    if unlabelled:
        yield PageReason("changed_without_labels", _names(unlabelled))


def _names(pairs: list[Pair]) -> list[str]:
    return [pair.name for pair in pairs]
