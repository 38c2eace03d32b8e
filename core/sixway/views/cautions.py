"""The warnings beside a verdict: what could make its figures or its costs mislead."""

from collections import Counter
from typing import Any

import numpy as np

from sixway.analysis.verdict import Candidate, Verdict
from sixway.phrases import counted, listed
from sixway.runs.failures import reused_failures
from sixway.runs.left_out import wall_on
from sixway.runs.results import Results
from sixway.scoring.settling import SETTLING_MARGIN, SETTLING_RISK
from sixway.store import Store
from sixway.store.results import error_messages
from sixway.store.runs import StoredRun
from sixway.suites.given_labels import POOR_FIT
from sixway.views.cells import written
from sixway.views.document import Reveal

BUILT_IN_PAGES = "These are Sixway's small built-in test pages. Results on real pages can differ."


def cautions(store: Store, verdict: Verdict, reveal: Reveal) -> list[str]:
    """Return a warning for each thing about the pages or the contenders that could mislead."""
    results, found = verdict.results, _limit_cautions(verdict, reveal)
    if cut_short := sum(page.cut_short for page in results.pages):
        found.append(
            f"On {counted(cut_short, 'page')}, trafilatura, newspaper4k, goose3 and jusText may "
            "see only the start: their HTML parser stops at very deep nesting or one huge text."
        )
    if poor := sum(has_poor_reference(page) for page in results.pages):
        found.append(
            f"On {counted(poor, 'page')}, less than {POOR_FIT:.0%} of the text that was given as "
            "the right answer is on the page. Those reference texts may be wrong."
        )
    if unclear := int(results.counts["date_ambiguous"].any(axis=1).sum()):
        found.append(
            f"On {counted(unclear, 'page')}, a date is written like 05/01/2026, which could be in "
            "May or in January, so it is not scored. Dates like 2026-05-01 are always clear."
        )
    if reveal.team and (reused := reused_failures(store, results.run.id)):
        found.append(reused)
    if absent := [each.label for each in results.contenders if each.problem]:
        found.append(f"{listed(absent)} could not run, and so could not be picked.")
    return found + [
        _errors(store, results, slot, reveal)
        for slot in results.able
        if results.totals["errors"][slot]
    ]


def has_poor_reference(page: Any) -> bool:
    """Say whether much of a page's reference text is not on the page.

    A wall lacks that text through no fault of the reference.
    """
    poor = page.reference_fit is not None and page.reference_fit < POOR_FIT
    return poor and not wall_on(page)


def cost_note(verdict: Verdict) -> str:
    """Say where the table's times and sizes come from."""
    said, timed = [], [each for each in verdict.candidates if each.ms is not None]
    if verdict.timed_in_run:
        said.append("Times are from this run, in which calls overlap, so they are a rough guide.")
    elif timed:
        said.append("Each was timed alone, on this suite's pages.")
        if doubt := next((each.cost.doubt for each in timed if each.cost.doubt), None):
            said.append(f"They are a rough guide: {doubt}.")
        if changed := [each.label for each in timed if not each.has_own_timing]:
            said.append(f"The time of {listed(changed)} is that of its usual settings.")
    sized = [each for each in verdict.candidates if each.cost.size_mb is not None]
    if other := [e.label for e in sized if (c := e.contender.contender) and c.needs_other_packages]:
        said.append(f"The size of {listed(other)} is that of its usual settings.")
    said += [
        f"{each.label}'s size leaves out Node's {each.cost.runtime_mb:.0f} MiB."
        for each in verdict.candidates
        if each.cost.runtime_mb
    ]
    return " ".join(dict.fromkeys(said))


def _limit_cautions(verdict: Verdict, reveal: Reveal) -> list[str]:
    """Name the contenders that a limit on time or size could not be applied to."""
    wanted, found = verdict.priorities, []
    untimed = [each.label for each in verdict.allowed if each.ms is None]
    if wanted.max_ms is not None and untimed:
        found.append(f"The limit on time was not applied to {listed(untimed)}, which has no time.")
    unsized = [each.label for each in verdict.allowed if each.cost.size_mb is None]
    if wanted.max_mb is not None and unsized:
        advice = " Measure it on Cost." if reveal.team else ""
        found.append(
            f"The limit on size was not applied to {listed(unsized)}, whose size has not been "
            f"measured.{advice}"
        )
    return found


def _errors(store: Store, results: Results, slot: int, reveal: Reveal) -> str:
    """Say on how many pages a contender failed with an error."""
    ids = results.counts["extraction_id"][results.counts["errors"][:, slot] > 0, slot]
    said = f"{results.contenders[slot].label} failed with an error on {counted(len(ids), 'page')}"
    if not reveal.team:
        return f"{said}. That counts as losing all of the text."
    with store.read() as db:
        message, times = Counter(error_messages(db, ids)).most_common(1)[0]
    return f"{said}{'' if times == len(ids) else f' ({times:,} of them)'}: {message}"


def not_measured(verdict: Verdict) -> list[str]:
    """Say, for each contender that was not measured on some pages, why and with what effect."""
    results = verdict.results
    return [
        f"{_what(results, each)} {_consequence(verdict, each)}".strip()
        for each in verdict.candidates
        if results.totals["not_measured"][each.slot]
    ]


def _what(results: Results, candidate: Candidate) -> str:
    """Say on which pages a contender was not measured."""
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
    """Say what the pages that were not measured mean for the verdict."""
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


def sample_sentence(run: StoredRun, estimated: bool) -> str:
    """Say that a run ended early and is a sample, or return "" if it is not."""
    if not run.sample:
        return ""
    whole = counted(run.sample["of"], "page")
    said = f"This run is a sample: {run.pages:,} of {whole}, drawn at random."
    if not run.sample["settled"]:
        return f"{said} It was stopped by hand."
    scores = "estimated Score" if estimated else "Score"
    return (
        f"{said} It ended once the best Score was settled, with under a "
        f"{SETTLING_RISK:.0%} chance that "
        f"a rival's {scores} on all of the pages is {SETTLING_MARGIN} or more ahead."
    )
