"""What the gate found, in sentences and as the JSON of `sixway diff`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sixway.analysis.compare.changes import DAMAGED, LEAKED, LOST
from sixway.analysis.compare.comparison import Difference, told_other_languages
from sixway.analysis.compare.gate import (
    BlockReason,
    FigureReason,
    Judgement,
    LeftOut,
    PageReason,
    Reason,
    Thresholds,
)
from sixway.phrases import counted, some_of
from sixway.store import Store
from sixway.views.cells import defined

ONLY_SHARED = "You can have the rest judged without them (--only-shared)."
_LABEL_THEM = "Label the pages, or gate on any change (--max-changed N)."
_OPTIONS = {LOST: "--max-lost", LEAKED: "--max-leaked", DAMAGED: "--max-damaged"}


def reason_lines(judgement: Judgement) -> list[str]:
    """Return a line for each regression, and then for each thing that cannot be judged."""
    lines = [f"Regression: {said}" for said in _sentences(judgement.regressions, judgement)]
    return lines + cannot_judge(_sentences(judgement.doubts, judgement))


def cannot_judge(sentences: Sequence[str]) -> list[str]:
    """Return these sentences, each marked as something that the gate cannot judge."""
    return [f"Cannot judge: {said}" for said in sentences]


def outcome_sentence(judgements: Sequence[Judgement], other_doubts: Sequence[str]) -> str:
    """Return the one-line answer for several comparisons, and any doubts about them as a whole."""
    of_all = f"of {counted(len(judgements), 'comparison')}"
    if failed := sum(bool(each.regressions) for each in judgements):
        return f"Regression in {failed} {of_all}."
    if unsure := sum(bool(each.doubts) for each in judgements):
        return f"Cannot judge {unsure} {of_all}."
    return "Cannot judge all that was named." if other_doubts else "No regression."


def judgement_json(store: Store, judgement: Judgement) -> dict[str, Any]:
    """Return one comparison as `sixway diff --json` gives it, with every changed block."""
    changes = judgement.changes
    comparison = changes.comparison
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
        "figures": {figure.metric.name: figure_as_json(figure) for figure in judgement.figures},
        "unit_totals": changes.totals,
        "units": [asdict(unit) for unit in changes.units(store)],
        "regressions": _sentences(judgement.regressions, judgement),
        "cannot_judge": _sentences(judgement.doubts, judgement),
    }


def figure_as_json(figure: Difference) -> dict[str, Any]:
    """Return one figure before and after as a record, with None for what is undefined."""
    return {
        "before": defined(figure.before),
        "after": defined(figure.after),
        "change": defined(figure.change),
        "interval": figure.interval,
        "pages": figure.pages,
    }


def _sentences(reasons: Sequence[Reason], judgement: Judgement) -> list[str]:
    return [_sentence(reason, judgement.thresholds) for reason in reasons]


def _sentence(reason: Reason, thresholds: Thresholds) -> str:
    match reason:
        case FigureReason():
            return _about_a_figure(reason, thresholds)
        case BlockReason():
            return _about_blocks(reason, thresholds)
        case PageReason():
            return _about_pages(reason, thresholds)
        case LeftOut(why, pages):
            if thresholds.same_pages:
                return f"Pages {why}: {len(pages):,}."
            return f"{counted(len(pages), 'page')} {why}: {some_of(pages)}. {ONLY_SHARED}"


def _about_a_figure(reason: FigureReason, thresholds: Thresholds) -> str:
    figure, title = reason.figure, reason.figure.metric.title
    match reason.kind:
        case "now_undefined":
            return f"{title} was {figure.before:.3f}, and is now undefined."
        case "worse":
            return f"{title} is worse by {-figure.gain:.4f}; {thresholds.max_drop:g} is allowed."
        case "undefined_before":
            return f"{title} is undefined on the first side, so no drop can be measured."
        case "large_but_unproven":
            return (
                f"{title} is worse by {-figure.gain:.4f}. That is too much to let pass, but "
                f"{counted(figure.pages, 'page')} cannot tell it from chance. Bring more pages."
            )


def _about_blocks(reason: BlockReason, thresholds: Thresholds) -> str:
    change, option = reason.change, _OPTIONS[reason.change]
    match reason.kind:
        case "over_limit":
            limit = thresholds.block_limits[change]
            return f"Blocks {change}: {reason.blocks:,}; {limit:,} allowed."
        case "unlabelled":
            how = "newly left out" if change == LOST else "newly kept"
            blocks = counted(reason.blocks, "block")
            return f"{option} cannot judge {blocks} without a label, {how}. {_LABEL_THEM}"
        case "unlike_pages":
            return (
                f"{option} cannot judge {counted(len(reason.pages), 'page')} with another output, "
                f"since the HTML or the labels differ too: {some_of(reason.pages)}."
            )


def _about_pages(reason: PageReason, thresholds: Thresholds) -> str:
    pages, names = counted(len(reason.pages), "page"), some_of(reason.pages)
    match reason.kind:
        case "too_many_changed":
            allowed = thresholds.max_changed
            return f"Pages changed: {len(reason.pages):,}; {allowed:,} allowed: {names}."
        case "emptied":
            return f"On {pages}, the HTML has changed and nearly all of the text is gone: {names}."
        case "all_failed":
            return "Both sides failed on every page."
        case "changed_and_relabelled":
            return (
                f"The output changed on {pages} whose labels differ between the runs: {names}. Run "
                "both sides on the same labels, or gate on any change (--max-changed N)."
            )
        case "changed_without_labels":
            return f"The output changed on {pages} without labels: {names}. {_LABEL_THEM}"
