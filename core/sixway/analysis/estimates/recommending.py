"""Choose a contender by what the user says matters."""

from collections import Counter
from dataclasses import replace

import numpy as np

from sixway.analysis.cost import Cost, latest_costs
from sixway.analysis.estimates import weak_spots
from sixway.analysis.estimates.choice import LEANS, Candidate, Priorities, Recommendation
from sixway.analysis.estimates.ranking import percent, why_none
from sixway.analysis.estimates.standing import Standing, standing_of
from sixway.errors import UserError
from sixway.extractors import EXTRACTORS, Contender
from sixway.phrases import counted, figure, listed
from sixway.runs.results import Results, RunContender
from sixway.store import Store


def recommend(
    store: Store, results: Results, priorities: Priorities | None = None
) -> Recommendation:
    priorities = priorities or Priorities()
    if priorities.lean not in LEANS:
        raise UserError(f"Choose one of {', '.join(LEANS)}, not {priorities.lean!r}.")
    found = Recommendation(results.run.id, priorities)
    if (standing := standing_of(store, results, priorities.lean)) is None:
        return replace(found, summary=why_none(store, results) or "These pages have no labels.")

    known = latest_costs(store, results.run.suite_id)
    rows = [results.contenders[slot] for slot in standing.slots]
    costs = [Cost() if c.predictions else known.get((c.extractor, c.version), Cost()) for c in rows]
    everyone = [
        _candidate(standing, column, row, cost, priorities)
        for column, (row, cost) in enumerate(zip(rows, costs, strict=True))
    ]
    order = sorted(
        range(len(rows)), key=lambda n: (bool(everyone[n].ruled_out), -everyone[n].score)
    )
    allowed = [n for n in order if not everyone[n].ruled_out]
    found = replace(
        found,
        score_title=standing.title,
        estimated=standing.belief is not None,
        candidates=[everyone[n] for n in order],
        cautions=_cautions(results, priorities, [(rows[n], costs[n]) for n in allowed]),
        notes=[*standing.notes, *_cost_notes(rows, costs)],
    )
    if not allowed:
        return replace(found, summary="No contender of this run meets all of your priorities.")
    first = allowed[0]
    if everyone[first].score == 0:
        return replace(found, summary="No contender that meets your priorities found any article.")
    found = replace(
        found,
        pick=everyone[first],
        runner_up=everyone[allowed[1]] if allowed[1:] else None,
        tied=standing.tied(first, allowed[1]) if allowed[1:] else None,
        weak_groups=weak_spots.weak_groups(results, standing, first),
        weak_pages=weak_spots.weak_pages(results, standing, first),
    )
    found = replace(found, summary=_summary(found, standing, allowed))
    pick = rows[first].contender
    return _with_call(store, results, found, pick) if pick else found


def _with_call(
    store: Store, results: Results, found: Recommendation, pick: Contender
) -> Recommendation:
    shapes_run, shapes = weak_spots.weak_shapes(store, pick, found.priorities.lean)
    languages = [code for code, _ in Counter(p.language for p in results.pages).most_common()]
    code, is_node = pick.pasteable(languages[0]), pick.extractor.runtime == "node"
    if len({pick.arguments(language)[0] for language in languages}) > 1:
        code += "# Your pages are in several languages, and each was extracted with its own.\n"
    return replace(
        found,
        shapes_run=shapes_run,
        weak_shapes=shapes,
        code=code,
        code_language="javascript" if is_node else "python",
    )


def _candidate(
    standing: Standing, column: int, row: RunContender, cost: Cost, wanted: Priorities
) -> Candidate:
    failures = []
    if row.predictions:
        failures.append("ready-made output, with no call to recommend")
    if wanted.python_only and _needs_node(row):
        failures.append("needs Node")
    if wanted.max_ms is not None and (cost.median_ms or 0) > wanted.max_ms:
        failures.append(f"slower than {wanted.max_ms:g} ms")
    if wanted.max_mb is not None and (cost.size_mb or 0) > wanted.max_mb:
        failures.append(f"larger than {wanted.max_mb:g} MiB")
    intervals = standing.intervals
    lost, leaked = standing.lost_and_leaked(column, slice(None))
    return Candidate(
        row.slot,
        row.label,
        row.colour,
        row.version,
        row.settings_note,
        float(standing.values[column]),
        None if intervals is None else tuple(intervals[column].tolist()),
        lost,
        leaked,
        cost.median_ms,
        cost.size_mb,
        ", ".join(failures) or None,
    )


def _summary(found: Recommendation, standing: Standing, allowed: list[int]) -> str:
    pick, second = found.pick, found.runner_up
    assert pick is not None
    title = standing.title[0].lower() + standing.title[1:]
    among = " among those that meet your priorities" * (len(allowed) < len(found.candidates))
    pages = counted(len(standing.places), "page")
    text = f"{pick.label} has the highest {title}{among}: {figure(pick.score)} on {pages}."
    if second is None:
        return f"{text} There is no other to compare it with."
    rival = f"{second.label}, at {figure(second.score)}"
    if found.tied is None:
        text += f" So few pages cannot tell whether it really beats {rival}."
    elif found.tied:
        text += f" It is tied with {rival}: other pages like these could reverse the order."
    else:
        text += f" It is clearly ahead of {rival}."
    if standing.belief:
        belief = standing.belief.among(np.array(allowed))
        chance = percent(belief.chances[0])
        text += (
            " For these pages your labels have settled the choice."
            if belief.settled
            else f" The chance that labels would show it best here is {chance}."
        )
    return text


def _cautions(
    results: Results, wanted: Priorities, allowed: list[tuple[RunContender, Cost]]
) -> list[str]:
    found = []
    if results.run.built_in:
        found.append("These are small built-in test pages. Try your own before you choose.")
    budgets = ("latency", wanted.max_ms, "median_ms"), ("size", wanted.max_mb, "size_mb")
    for name, budget, figure_name in budgets:
        unknown = [row.label for row, cost in allowed if getattr(cost, figure_name) is None]
        if budget is not None and unknown:
            found.append(
                f"Your {name} budget was not applied to {listed(unknown)}, whose {name} has not "
                "been measured. The Cost screen and the cost command measure it."
            )
    timed = [(row, cost) for row, cost in allowed if cost.median_ms is not None]
    if wanted.max_ms is not None and timed:
        if timed[0][1].tiny_pages:
            found.append("Latency was timed on tiny built-in pages. Real pages take far longer.")
        elif timed[0][1].suite_id != results.run.suite_id:
            found.append("Latency was timed on other pages than these.")
        if doubt := next((cost.doubt for _, cost in timed if cost.doubt), None):
            found.append(f"The latencies are a rough guide: {doubt}.")
        if own := [
            r.label for r, _ in timed if r.contender != Contender.of(r.extractor, r.version)
        ]:
            found.append(f"The latency of {listed(own)} is that of its usual settings.")
    if absent := [row.label for row in results.contenders if row.problem]:
        found.append(f"{listed(absent)} could not run, and so could not be picked.")
    return found


def _cost_notes(rows: list[RunContender], costs: list[Cost]) -> list[str]:
    notes = [f"Median calls were timed alone on {c.measured_on}." for c in costs if c.measured_on][
        :1
    ]
    for row, cost in zip(rows, costs, strict=True):
        if cost.runtime_mb:
            notes.append(f"{row.label}'s size leaves out Node's {cost.runtime_mb:.0f} MiB.")
    return notes


def _needs_node(row: RunContender) -> bool:
    return not row.predictions and EXTRACTORS[row.extractor].runtime == "node"
