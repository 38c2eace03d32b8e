"""What is said of pages on which Sixway could not run a contender."""

import numpy as np

from sixway.analysis.verdict import Candidate, Verdict
from sixway.phrases import counted, listed
from sixway.runs.results import Results
from sixway.views.cells import written


def not_measured(verdict: Verdict) -> list[str]:
    """A few sentences for each contender that lacks some pages."""
    results = verdict.results
    return [
        f"{_what(results, each)} {_consequence(verdict, each)}".strip()
        for each in verdict.candidates
        if results.totals["not_measured"][each.slot]
    ]


def _what(results: Results, candidate: Candidate) -> str:
    places = np.flatnonzero(results.counts["not_measured"][:, candidate.slot]).tolist()
    pages = counted(len(results.pages), "page")
    said = f"{candidate.label} was not measured on {len(places):,} of {pages}"
    who = candidate.contender.contender
    needed = [who and who.add_on(results.pages[place].language) for place in places]
    if all(needed):
        titles = sorted({add_on.title for add_on in needed if add_on})
        said += f", because Sixway could not set up its add-on for {listed(titles)}"
    return f"{said}. That does not count against it."


def _consequence(verdict: Verdict, candidate: Candidate) -> str:
    slot, figures = candidate.slot, verdict.figures
    rival = next((each for each in verdict.allowed if each is not candidate), None)
    if rival is None or not (pages := figures.shared_pages(slot, rival.slot)):
        return ""
    shared, metric = figures.shared(slot, rival.slot), verdict.priorities.metric
    own, theirs = (
        written(metric, shared.values[each], verdict.standing.estimated)
        for each in (slot, rival.slot)
    )
    return (
        f"It is compared with each other extractor on the pages that both have: on "
        f"{counted(pages, 'page')}, it scores {own} and {rival.label} {theirs}."
    )
