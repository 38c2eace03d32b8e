"""The warnings beside a verdict: what could make its figures or its costs mislead."""

from collections import Counter
from typing import Any

import numpy as np

from sixway.analysis.verdict import Candidate, Verdict
from sixway.content.units import Cutting
from sixway.phrases import counted, listed
from sixway.runs.failures import reused_failures
from sixway.runs.results import Results
from sixway.scoring.settling import SETTLING_MARGIN, SETTLING_RISK
from sixway.store import Store
from sixway.store.results import error_messages
from sixway.store.runs import StoredRun
from sixway.suites.given_labels import POOR_FIT
from sixway.views.cells import written
from sixway.views.document import Reveal

BUILT_IN_PAGES = "These are Sixway's small built-in test pages. Results on real pages can differ."
SHELL_ADVICE = (
    "Such a page gets its text from a script, so no extractor can find it in the file. Open the "
    "page in a browser, and save it from there once the text shows."
)


def cautions(store: Store, verdict: Verdict, reveal: Reveal) -> list[str]:
    """Return a warning for each thing about the pages or the contenders that could mislead."""
    results, found = verdict.results, _limit_cautions(verdict, reveal)
    if cut_short := sum(page.cut_short for page in results.pages):
        found.append(
            f"On {counted(cut_short, 'page')}, trafilatura, newspaper4k, goose3 and jusText may "
            "see only the start: their HTML parser stops at very deep nesting or one huge text."
        )
    if shells := sum(map(is_empty_shell, results.pages)):
        are = "is an empty shell" if shells == 1 else "are empty shells"
        found.append(f"{counted(shells, 'page')} {are}. {SHELL_ADVICE}")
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

    An empty shell lacks that text through no fault of the reference.
    """
    poor = page.reference_fit is not None and page.reference_fit < POOR_FIT
    return poor and not is_empty_shell(page)


def is_empty_shell(page: Any) -> bool:
    """Say whether a page's text is left to a script. One that has its reference's text is whole."""
    return Cutting.unpacked(page.cutting).shell and (page.reference_fit or 0) < POOR_FIT


def cost_note(verdict: Verdict) -> str:
    """Say where the table's times and sizes come from."""
    said, timed = [], [each for each in verdict.candidates if each.cost.median_ms is not None]
    if verdict.timed_in_run:
        said.append("Times are from this run, in which calls overlap, so they are a rough guide.")
    elif timed:
        cost, run = timed[0].cost, verdict.results.run
        if cost.suite_id == run.suite_id:
            said.append("Each was timed alone, on this suite's pages.")
        elif cost.tiny_pages:
            said.append("Times are for tiny built-in pages. Real pages take far longer.")
        else:
            said.append("Each was timed alone, on other pages than these.")
        if doubt := next((each.cost.doubt for each in timed if each.cost.doubt), None):
            said.append(f"They are a rough guide: {doubt}.")
        if changed := [
            each.label for each in timed if not (each.contender.is_usual or each.cost.exact)
        ]:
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
    wanted, found = verdict.priorities, []
    advice = " The Cost screen and the cost command measure it." if reveal.team else ""
    for name, limit, figure in (
        ("time", wanted.max_ms, "median_ms"),
        ("size", wanted.max_mb, "size_mb"),
    ):
        unknown = [each.label for each in verdict.allowed if getattr(each.cost, figure) is None]
        if limit is not None and unknown:
            found.append(
                f"The limit on {name} was not applied to {listed(unknown)}, whose {name} has not "
                f"been measured.{advice}"
            )
    elsewhere = {each.cost.suite_id for each in verdict.candidates} - {
        None,
        verdict.results.run.suite_id,
    }
    if wanted.max_ms is not None and elsewhere:
        found.append("The limit on time was applied to times from other pages than these.")
    return found


def _errors(store: Store, results: Results, slot: int, reveal: Reveal) -> str:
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
        f"{said} It ended once the balanced pick was settled, with under a "
        f"{SETTLING_RISK:.0%} chance that "
        f"a rival's {scores} on all of the pages is {SETTLING_MARGIN} or more ahead."
    )
