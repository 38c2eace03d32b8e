"""What must be said beside figures that rest on the model's suggestions."""

import numpy as np

from sixway.analysis.standing import Standing
from sixway.analysis.verdict import Verdict
from sixway.model import MAX_UNITS
from sixway.model.classifier import WITH_SIX
from sixway.model.inference import (
    BARE,
    EARLIER,
    FEW_UNITS,
    HUGE,
    IN_DATA,
    LANGUAGE,
    MANY_UNITS,
    MIN_DRAWN,
    RUBY,
)
from sixway.phrases import counted, listed, some_of
from sixway.runs.results import Results
from sixway.scoring.settling import SETTLING_MARGIN
from sixway.views.cells import contender_cell
from sixway.views.document import Block, Bullets, Cell, Column, Grid, Reveal, Table

_CHANCE = (
    "The chance that labelling all of these pages would put it first. The extractors' errors go "
    "together, so their order is surer than overlapping ranges suggest."
)
_UNUSUAL = {
    IN_DATA: "with text that is only in a script's data",
    RUBY: "with ruby readings",
    BARE: f"of fewer than {FEW_UNITS} blocks",
    HUGE: f"of more than {MANY_UNITS:,} blocks",
}


def status(verdict: Verdict, reveal: Reveal) -> str:
    """Say that the figures are estimates and, to the team, what more labels would do."""
    totals = verdict.results.totals
    open_pages, pages = totals["estimated"].max(), counted(totals["scored"].max(), "page")
    some = f"{open_pages:,.0f} of " if open_pages < totals["scored"].max() else ""
    said = f"These are estimates: on {some}{pages}, a model guessed which text is the article."
    if 2 * _unproven_pages(verdict.standing) > open_pages:
        said += " It is unproven on most of these, so the ranges are wider."
    return f"{said} {next_step(verdict)}".strip() if reveal.team else said


def next_step(verdict: Verdict) -> str:
    """Say how sure the estimated pick is, and what labelling would settle it."""
    belief, pick = verdict.belief, verdict.pick
    if belief is None or pick is None or len(verdict.allowed) < 2 or verdict.priorities.quickest:
        return ""
    leader = verdict.allowed[belief.leader].label  # A tie may have been broken against it.
    if belief.settled:
        return (
            f"Settled for these pages: more labels are very unlikely to show another to be better "
            f"than {leader} by {SETTLING_MARGIN:g} or more."
        )
    said = f"The chance that labels would put {leader} first is "
    said += _chance(belief.chances[belief.leader])
    rivals = [c.label for c, p in zip(verdict.allowed, belief.chances, strict=True) if p >= 0.05]
    rivals = [label for label in rivals if label != leader]
    said += f"; {listed(rivals)} could overtake it." if rivals else "."
    if (missing := MIN_DRAWN - belief.drawn) > 0 and belief.open_pages > missing:
        more = counted(missing, "more page" if belief.drawn else "page")
        return f"{said} Label {more} in the suggested order to check the model."
    return f"{said} Go on labelling in the suggested order to settle it."


def details(verdict: Verdict) -> list[Block]:
    """Build the table of each contender's chance to be best, with the notes on the estimates."""
    standing = verdict.standing
    assert standing.gathered
    chances = verdict.belief.chances if verdict.belief else ()
    rows = [
        [contender_cell(each.contender), Cell(_chance(chance))]
        for each, chance in zip(verdict.allowed, chances, strict=True)
    ]
    columns = [Column("Extractor"), Column("Chance of being best on these pages", _CHANCE)]
    return [Grid(Table(columns, rows)), Bullets(notes(standing))]


def notes(standing: Standing) -> list[str]:
    """Return what the estimates rest on, and why their ranges are as wide as they are."""
    gathered, belief = standing.gathered, standing.belief()
    assert gathered
    evidence = gathered.evidence["score"]
    said = [
        "The estimates are made against model-labelled suggestions. The model follows public "
        "corpora's idea of main content, which may not be yours."
    ]
    if gathered.variant == WITH_SIX:
        said.append("It draws on the output of the six extractors that it judges.")
    else:
        said.append(
            "Here it judges from the page alone, because this run lacks some of the six at their "
            "usual versions and settings. That makes its suggestions somewhat worse, and the "
            "ranges allow for it."
        )
    said += _unproven(standing)
    if belief.corrected:
        said.append(
            f"The Score is corrected by the model's errors on the {belief.drawn:,} pages labelled "
            "in the suggested order. Its range now rests on those labels, so at first it can be "
            "wider than the model's own."
        )
    elif evidence.measured.any():
        said.append(
            "Labelled pages count as measured, and the rest as the model sees them. Only pages "
            "labelled in the suggested order can correct the model: others are no random draw."
        )
    if accepted := evidence.accepted.sum():
        said.append(
            f"On {counted(accepted, 'page')} the suggestions were accepted unchanged. That is "
            "weaker evidence than a correction, so it narrows the ranges less."
        )
    if len(open_sites := evidence.sites[~evidence.measured]) > 1 and np.ptp(open_sites) == 0:
        said.append(
            "The unlabelled pages seem to be of one site. The model's errors repeat within a "
            "site, so more pages do not narrow its ranges, but labels do."
        )
    return said


def _unproven_pages(standing: Standing) -> int:
    if (gathered := standing.gathered) is None:
        return 0
    unproven = np.any(list(gathered.unproven.groups.values()), axis=0)
    return int(np.sum(unproven & ~gathered.evidence["score"].measured))


def _unproven(standing: Standing) -> list[str]:
    """Why the model's ranges are wider than usual, if they are."""
    gathered = standing.gathered
    assert gathered
    estimated = ~gathered.evidence["score"].measured
    sizes = {name: (pages & estimated).sum() for name, pages in gathered.unproven.groups.items()}
    groups = sorted(filter(sizes.__getitem__, sizes), key=sizes.__getitem__, reverse=True)
    reasons = [f"{counted(sizes[g], 'page')} {_UNUSUAL[g]}" for g in groups if g in _UNUSUAL]
    if languages := [group for group in groups if group.startswith(LANGUAGE)]:
        pages = counted(sum(sizes[group] for group in languages), "page")
        codes = some_of([group.removeprefix(LANGUAGE) for group in languages])
        reasons.insert(0, f"{pages} in less familiar languages ({codes})")
    said = []
    if reasons:
        said.append(
            f"The model is unproven on {listed(reasons)}. It was checked on too few like them, so "
            "its ranges are wider."
        )
    if EARLIER in groups:
        said.append(
            "An earlier version of the model made these estimates, so their ranges are wider. A "
            "rescored run gets new ones."
        )
    slots = np.array(gathered.slots)[gathered.unproven.strangers]
    if names := [standing.results.contenders[slot].label for slot in slots]:
        said.append(
            f"It was not trained on the output of {some_of(names)}. Its estimates for contenders "
            "other than the six tend to be slightly low, so their ranges are wider."
        )
    return said


def why_none(results: Results, reveal: Reveal) -> str:
    """Say why the unmeasured pages have no estimate either, or return "" if there are none."""
    waiting = [p for p in results.pages if not p.measured and p.reference_id is None]
    if not any(page.labels or page.reference_id for page in results.pages):
        return "These pages have no visible text, so there is nothing to score."
    if not waiting:
        return "" if results.has("score") else "No page has a block that is labelled as article."
    if all(len(page.labels) > MAX_UNITS for page in waiting):
        return f"Pages of more than {MAX_UNITS:,} blocks get no estimate without labels."
    advice = " Rescore it, or run it again, to get estimates." if reveal.team else ""
    return f"This run has pages without labels, and no suggestions for them.{advice}"


def _chance(chance: float) -> str:
    """Write a chance as a percentage, but never as a certainty."""
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"
