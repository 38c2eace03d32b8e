"""A run's estimated ranking, with the sentences that must stand beside it."""

import numpy as np

from sixway.analysis.estimates.shape import Estimates, Figure
from sixway.analysis.evidence import Gathered, gather
from sixway.model import MAX_UNITS, measured_mask
from sixway.model.calibration import WITH_SIX, load_card
from sixway.model.inference import MARGIN, MIN_DRAWN, Belief, infer
from sixway.phrases import counted, listed
from sixway.runs.results import Results
from sixway.store import Store


def estimates_for(store: Store, results: Results) -> Estimates | None:
    """None where every page is measured, so that there is nothing to estimate."""
    gathered = gather(store, results)
    if gathered is None:
        reason = why_none(store, results)
        return Estimates(reason=reason) if reason else None
    evidence = gathered.evidence["score"]
    alone = infer(evidence.where(~evidence.measured))
    belief = infer(evidence) if evidence.measured.any() else alone
    return Estimates(
        unlabelled=_figures(alone, gathered.slots),
        combined={} if belief is alone else _figures(belief, gathered.slots),
        unlabelled_pages=int((~evidence.measured).sum()),
        measured_pages=int(evidence.measured.sum()),
        drawn_pages=belief.drawn,
        accepted_pages=int(evidence.accepted.sum()),
        settled=belief.settled and len(gathered.slots) > 1,
        verdict=_verdict(belief, [results.contenders[slot].label for slot in gathered.slots]),
        notes=notes_on(results, gathered, belief),
    )


def notes_on(results: Results, gathered: Gathered, belief: Belief) -> tuple[str, ...]:
    evidence = gathered.evidence["score"]
    notes = [
        "These are estimates against model-labelled suggestions. The model follows the WCXB "
        "corpus's idea of main content, which may not be yours, " + _source(gathered)
    ]
    if belief.corrected:
        notes.append(
            f"The estimates are corrected by the model's errors on the {belief.drawn:,} pages "
            "labelled in the suggested order. The intervals now rest on those labels, so at first "
            "they can be wider than the model's own."
        )
    elif evidence.measured.any():
        notes.append(
            "Labelled pages count as measured, and the rest as the model sees them. Only pages "
            "labelled in the suggested order can correct the model: others are no random draw."
        )
    if accepted := evidence.accepted.sum():
        notes.append(
            f"On {counted(accepted, 'page')} the suggestions were accepted unchanged. That is "
            "weaker evidence than a correction, so it narrows the intervals less."
        )
    if len(open_sites := evidence.sites[~evidence.measured]) > 1 and np.ptp(open_sites) == 0:
        notes.append(
            "The unlabelled pages seem to be of one site. The model's errors repeat within a "
            "site, so more pages do not narrow its intervals, but labels do."
        )
    if left_out := len(results.pages) - len(gathered.places):
        notes.append(
            f"Left out: {counted(left_out, 'page')} with no text or more than {MAX_UNITS:,} units."
        )
    return tuple(notes)


def percent(chance: float) -> str:
    """No chance is ever shown as a certainty."""
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"


def _source(gathered: Gathered) -> str:
    if gathered.variant == WITH_SIX:
        own = "and it draws on the output of the six extractors that it judges."
        extra = " It saw none of the other contenders, which may put them at a disadvantage."
        return own + extra * (len(gathered.slots) > len(load_card().six))
    return (
        "and here it judges from the page alone, because this run lacks some of the six at their "
        "usual versions and settings. That makes its suggestions somewhat worse, and the intervals "
        "use the error measured for this case. Add the six to the run for better ones."
    )


def _figures(belief: Belief, slots: list[int]) -> dict[int, Figure]:
    table = np.column_stack([belief.values, belief.intervals, belief.chances])
    return {slots[n]: Figure(*table[n].tolist()) for n in np.argsort(-belief.values, stable=True)}


def _verdict(belief: Belief, names: list[str]) -> str:
    if len(names) == 1:
        return "There is only one contender, so there is nothing to choose."
    leader, chances = belief.leader, belief.chances
    if belief.settled:
        return (
            f"Settled for these pages: {names[leader]}. More labels are very unlikely to show "
            f"another to be better by {MARGIN:g} or more."
        )
    rivals = [names[n] for n in np.argsort(-chances) if n != leader and chances[n] >= 0.05]
    text = f"{names[leader]} leads, with a {percent(chances[leader])} chance of being best."
    if rivals:
        text += f" {listed(rivals)} could still overtake it."
    if (missing := MIN_DRAWN - belief.drawn) > 0 and belief.open_pages > missing:
        more = counted(missing, "more page" if belief.drawn else "page")
        return f"{text} Label {more} in the suggested order to check the model."
    return f"{text} Not settled yet: go on labelling in the suggested order."


def why_none(store: Store, results: Results) -> str | None:
    if results.run.built_in:
        return None
    measured = measured_mask(store, results.pages)
    open_pages = [results.pages[place] for place in np.flatnonzero(~np.array(measured)).tolist()]
    open_pages = [page for page in open_pages if page.reference_id is None]
    if not open_pages:
        if any(page.labels or page.reference_id for page in results.pages):
            return None
        return "These pages have no visible text, so there is nothing to estimate."
    if all(len(page.labels) > MAX_UNITS for page in open_pages):
        return f"The model passes over pages of more than {MAX_UNITS:,} units."
    return "This run was scored without suggestions. Rescore it, or run it again, to get estimates."
