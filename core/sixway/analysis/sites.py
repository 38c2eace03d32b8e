"""On which sites the pick is good, and whether two extractors would do better than one.

Two ways to combine them are tried on the stored results: a fallback for when the first returns next
to nothing, and a choice for each site. Every page is scored under a rule chosen without it.
"""

import zlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sixway.analysis.compare.comparison import Difference, difference
from sixway.analysis.mistakes import BEHIND, POOR, wants_text
from sixway.analysis.verdict import Verdict
from sixway.runs.results import NOT_SET, Results, group_totals, groups, sites_to_draw
from sixway.scoring.metrics import METRICS, Floats
from sixway.store.results import RunPage

NEXT_TO_NOTHING = 200
"""Letters and digits."""
WORTHWHILE = 0.005
"""A smaller gain in the Score does not pay for a second library."""
_FOLDS = 10
_SITE_MARGIN, _SITE_PAGES = 0.02, 2
"""A site gets its own extractor if that is this far ahead, on at least this many pages."""


@dataclass(frozen=True)
class WeakSite:
    """A site on which the pick does poorly, or another contender does clearly better."""

    site: str
    pages: int
    score: float
    better: int | None
    """The slot of a contender that is clearly better here. Without one, all do poorly."""
    better_score: float | None


@dataclass(frozen=True)
class BySite:
    """How the pick does across a run's sites."""

    sites: int
    exceptions: list[WeakSite]
    """Those that cost the most come first."""
    single_pages: int
    """How many of the sites have only one page."""


@lru_cache(maxsize=8)
def _wanting_text(results: Results) -> Results:
    """Leave out the pages that want no text, on which failing to answer would be perfect."""
    return results.where(wants_text(results))


def by_site(verdict: Verdict) -> BySite | None:
    """Find the pick's weak sites. Return None without a pick, or with fewer than two sites."""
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


@dataclass(frozen=True)
class Routing:
    """A rule that combines extractors, by a fallback or by site, and what it gains."""

    first: int
    gain: Difference
    """Over the pick alone, on pages that were not used to choose."""
    fallback: int | None = None
    by_site: dict[str, int] = field(default_factory=dict)

    @property
    def holds(self) -> bool:
        """Whether the gain is large enough to pay for a second library, and is not chance."""
        return self.gain.gain >= WORTHWHILE and bool(self.gain.beyond_noise)


def routes(verdict: Verdict) -> tuple[Routing, ...]:
    """Return the routings that could be tried, the best first. Only one that `holds` is advice."""
    pick, lacking = verdict.pick, verdict.results.totals["not_measured"]
    if pick is None or verdict.priorities.quickest or not (own := pick.contender.contender):
        return ()
    too_damaging = {other.slot for reason, other in verdict.tie_breaks if reason == "damage"}
    slots = []
    for each in verdict.allowed:
        who = each.contender.contender
        fits = who is not None and who.format == own.format
        if fits and not lacking[each.slot] and each.slot not in too_damaging:
            slots.append(each.slot)
    if len(slots) < 2 or slots[0] != pick.slot:
        return ()
    return _routes(verdict.results, verdict.priorities.metric, tuple(slots))


@lru_cache(maxsize=16)
def _routes(results: Results, metric: str, slots: tuple[int, ...]) -> tuple[Routing, ...]:
    """Try both ways of combining these contenders, of which the first is the pick."""
    places = np.flatnonzero(results.counts["scored"][:, slots].all(axis=1))
    scores = results.by_page(metric)[places][:, slots]
    pages = [results.pages[place] for place in places.tolist()]

    def gain(held_out: Floats, sites: Sequence[Hashable] | None = None) -> Difference:
        both = np.column_stack([scores[:, 0], held_out])
        counts = {f"{metric}_sum": both, "scored": np.ones_like(both)}
        return difference(METRICS[metric], counts, sites)

    found = []
    silent = results.counts["letters"][places][:, slots] < NEXT_TO_NOTHING
    first, second, held_out = _fallback(scores, silent, pages)
    if first != second:
        # A fallback is advice for other sites too. A choice by site is about these alone.
        sites = sites_to_draw([page.site for page in pages])
        found.append(Routing(slots[first], gain(held_out, sites), slots[second]))
    chosen, held_out = _by_site(scores, pages)
    if chosen:
        found.append(
            Routing(slots[0], gain(held_out), None, {s: slots[n] for s, n in chosen.items()})
        )
    return tuple(sorted(found, key=lambda route: (not route.holds, -route.gain.gain)))


def _fallback(
    scores: Floats, silent: NDArray[np.bool_], pages: Sequence[RunPage]
) -> tuple[int, int, Floats]:
    """Return the best pair, and each page's score under the pair that the other folds choose."""
    count = scores.shape[1]
    pairs = np.where(silent[:, :, None], scores[:, None, :], scores[:, :, None])
    # Of equal pairs the first wins, and that is the pick alone. Others alone are no fallback.
    useless = np.array((pairs <= scores[:, :, None]).all(axis=0))
    useless[0, 0] = False
    pairs = (pairs * ~useless).reshape(len(scores), count * count)
    folds = np.array([zlib.crc32(page.hash.encode()) % _FOLDS for page in pages], int)
    held_out = np.zeros(len(scores))
    for fold in range(_FOLDS):
        held_out[folds == fold] = pairs[folds == fold, pairs[folds != fold].sum(axis=0).argmax()]
    first, second = divmod(int(pairs.sum(axis=0).argmax()), count)
    return first, second, held_out


def _by_site(scores: Floats, pages: Sequence[RunPage]) -> tuple[dict[str, int], Floats]:
    """Return each site's choice, and each page's score under that of its site's other pages."""
    rows: dict[str, list[int]] = {}
    for row, page in enumerate(pages):
        if page.site:
            rows.setdefault(page.site, []).append(row)
    chosen, held_out = {}, scores[:, 0].copy()
    for site, own in rows.items():
        if len(own) < _SITE_PAGES:
            continue
        gaps = scores[own] - scores[own, :1]
        if best := int(_choice(gaps.mean(axis=0))):
            chosen[site] = best
        held_out[own] = scores[own, _choice((gaps.sum(axis=0) - gaps) / (len(own) - 1))]
    return chosen, held_out


def _choice(gaps: Floats) -> NDArray[np.intp]:
    """Return the column that is far enough ahead of the pick's, or else 0, the pick's own."""
    return np.where(gaps.max(axis=-1) >= _SITE_MARGIN, gaps.argmax(axis=-1), 0)
