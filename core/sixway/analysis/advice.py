"""A few sentences, computed from the results, on which extractor suits which use."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sixway.analysis.cost import Cost, latest_costs
from sixway.extractors import Contender
from sixway.phrases import counted, figure, fraction, listed
from sixway.runs.results import Results
from sixway.scoring.bootstrap import MIN_PAGES
from sixway.store import Store

USABLE_SHARE = 0.75
"""Saying nothing leaks nothing and takes no time. So a pick must recover at least this share of
the article text that the most complete contender does."""


@dataclass(frozen=True)
class Advice:
    use: str
    pick: str
    colour: str | None
    reason: str


def advice_for(store: Store, results: Results) -> list[Advice]:
    costs = latest_costs(store, results.run.suite_id)
    timed = {
        row.slot: cost
        for row in results.contenders
        if not row.predictions
        and row.contender == Contender.of(row.extractor, row.version)
        and (cost := costs.get((row.extractor, row.version)))
    }
    return advice(results, timed)


def advice(results: Results, costs: Mapping[int, Cost]) -> list[Advice]:
    """`costs` has the slots whose cost was measured."""
    if sum(not c.problem for c in results.contenders) < 2 or not results.has("recall"):
        return []
    if not results.totals["recovered_units"].any():
        return []
    recovered = results.totals["recovered_letters"]
    usable = np.flatnonzero(recovered >= USABLE_SHARE * recovered.max()).tolist()
    found = [_overall(results), _for_a_model(results, usable), _for_archiving(results)]
    return [a for a in [*found, _for_latency(results, usable, costs)] if a]


def _overall(results: Results) -> Advice | None:
    """Only references give one figure that weighs loss against leakage on every page."""
    if results.lead_metric not in ("word_f1", "shingle_f1", "snippet_f1"):
        return None
    found = results.estimate(results.lead_metric)
    if not found.leaders:
        return None
    pick, *tied = found.leaders
    reason = f"{found.metric.title} is highest for it, at {figure(found.values[pick])}."
    if tied:
        reason += f" That is a tie with {_names(results, tied)}."
    return _advice(results, "Closest to the references", pick, reason + _caution(found.pages))


def _for_a_model(results: Results, usable: list[int]) -> Advice | None:
    if not results.has("leak_rate"):
        return None
    leak, recall = results.estimate("leak_share"), results.value("recall")
    measured = [slot for slot in usable if not np.isnan(leak.values[slot])]
    if not measured:
        return None
    pick = min(measured, key=lambda slot: (leak.values[slot], -recall[slot]))
    tied = [s for s in measured if leak.values[s] == leak.values[pick] or leak.tied(s, pick)]
    reason = (
        f"{_percent(leak.values[pick])} of its output is boilerplate, and it recovers "
        f"{_recovered(results, pick)} article units."
    )
    if others := _names(results, [slot for slot in tied if slot != pick]):
        reason += f" On leakage it is tied with {others}."
    if cleaner := np.flatnonzero(leak.values < leak.values[pick]).tolist():
        reason += (
            f" Less leaks from {_names(results, cleaner)}, at the cost of much of the article."
        )
    return _advice(results, "Feeding a model", pick, reason + _caution(leak.pages))


def _for_archiving(results: Results) -> Advice:
    recall, leak = results.estimate("recall"), np.nan_to_num(results.value("leak_rate"))
    pick = min(recall.leaders, key=lambda slot: (-recall.values[slot], leak[slot]))
    reason = f"It recovers the most article units, {_recovered(results, pick)}"
    if results.has("leak_rate"):
        total = results.totals
        leaked = fraction(total["leaked_units"][pick], total["boilerplate_units"][pick])
        reason += f", and leaks {leaked} boilerplate units"
    reason += "."
    if others := _names(results, [slot for slot in recall.leaders if slot != pick]):
        reason += f" On recall it is tied with {others}."
    return _advice(results, "Archiving", pick, reason + _caution(recall.pages))


def _for_latency(results: Results, usable: list[int], costs: Mapping[int, Cost]) -> Advice | None:
    usable = [slot for slot in usable if not results.contenders[slot].predictions]
    if len(usable) < 2:
        return None
    median_ms = {slot: cost.median_ms for slot, cost in costs.items() if cost.median_ms is not None}
    if all(slot in median_ms for slot in usable):
        pick, second = sorted(usable, key=median_ms.__getitem__)[:2]
        where = "small built-in pages" if costs[pick].tiny_pages else "these pages"
        if not costs[pick].tiny_pages and costs[pick].suite_id != results.run.suite_id:
            where = "another suite's pages"
        reason = (
            f"Its median call takes {median_ms[pick]:.3g} ms, against {median_ms[second]:.3g} ms "
            f"for {_names(results, [second])}, timed alone on {where}."
        )
        runner_up = results.contenders[second]
        if (runner_up.extractor, runner_up.version) in costs[pick].ties:
            reason += " That is too close to call."
        elif costs[pick].doubt:
            reason += f" That is a rough guide: {costs[pick].doubt}."
    else:
        pick = min(usable, key=lambda slot: np.median(results.counts["seconds"][:, slot]))
        reason = "It was the quickest in this parallel run: a rough guide, until Cost times each."
    reason += f" It recovers {_recovered(results, pick)} article units."
    return _advice(results, "Low latency", pick, reason)


def _advice(results: Results, use: str, slot: int, reason: str) -> Advice:
    return Advice(use, results.contenders[slot].label, results.contenders[slot].colour, reason)


def _caution(pages: int) -> str:
    return f" That is on only {counted(pages, 'page')}." if pages < MIN_PAGES else ""


def _names(results: Results, slots: list[int]) -> str:
    return listed([results.contenders[slot].label for slot in slots])


def _recovered(results: Results, slot: int) -> str:
    return fraction(results.totals["recovered_units"][slot], results.totals["article_units"][slot])


def _percent(share: float) -> str:
    return "None" if share == 0 else "Under 0.1%" if share < 0.001 else f"{share:.1%}"
