"""On which sites the pick is good, and who is better on the others."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sixway.analysis.verdict import Verdict
from sixway.analysis.weak_spots import BEHIND, POOR
from sixway.runs.results import Results
from sixway.runs.results.groups import NOT_SET, group_totals, groups
from sixway.scoring.metrics import METRICS


@dataclass(frozen=True)
class WeakSite:
    site: str
    pages: int
    score: float
    better: int | None
    """The slot of a contender that is clearly better here. Without one, all do poorly."""
    better_score: float | None


@dataclass(frozen=True)
class BySite:
    sites: int
    exceptions: list[WeakSite]
    """Those that cost the most come first."""
    single_pages: int
    """How many of the sites have only one page."""


@lru_cache(maxsize=8)
def _wanting_text(results: Results) -> Results:
    """On a page that wants none, whoever fails to answer is perfect, which is no advice."""
    wanting = results.counts["lost_pages"].any(axis=1)
    return results.where(wanting) if wanting.any() else results


def by_site(verdict: Verdict) -> BySite | None:
    """None without a pick, or without two sites that have a Score."""
    if (pick := verdict.pick) is None or len(groups(verdict.results, "site")) < 2:
        return None
    results = _wanting_text(verdict.results)
    names = list(groups(results, "site"))
    totals, slots = group_totals(results, "site"), [each.slot for each in verdict.allowed]
    scores = METRICS[verdict.priorities.metric].of(totals)
    rivals = np.where(totals["not_measured"] > 0, 0, np.nan_to_num(scores))[:, slots]
    sites, exceptions = 0, []
    for row, name in enumerate(names):
        if name == NOT_SET or not (pages := int(totals["scored"][row, pick.slot])):
            continue
        sites, own, best = sites + 1, float(scores[row, pick.slot]), int(rivals[row].argmax())
        if rivals[row, best] - own >= BEHIND:
            exceptions.append(WeakSite(name, pages, own, slots[best], float(rivals[row, best])))
        elif own < POOR:
            exceptions.append(WeakSite(name, pages, own, None, None))
    exceptions.sort(key=lambda s: (s.pages * (s.score - (s.better_score or s.score)), s.score))
    return (
        BySite(sites, exceptions, int((totals["scored"][:, pick.slot] == 1).sum()))
        if sites > 1
        else None
    )
