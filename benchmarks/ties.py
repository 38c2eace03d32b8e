"""How often shortlists and ranges are wrong, simulated on real per-page counts.

python -m benchmarks.ties --db corpora.db

The store holds finished runs on labelled pages, such as those of the public corpora.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sixway.runs.results import Results, groups, load_results, sites_to_draw
from sixway.scoring.figures import Figures
from sixway.scoring.metrics import MAIN, METRICS, PUBLISHED, STUDY, Counts, Metric
from sixway.store import open_store
from sixway.store.runs import FINISHED, list_runs

SIZES = (5, 10, 20, 50)
FAR_BEHIND = 0.1
_PAGES_A_SITE = 5


class Shortlists(NamedTuple):
    """What the shortlists of many draws were like."""

    size: float
    holds_best: float
    """The share of them that have the contender which is best on all pages."""
    holds_far_behind: float
    """The share of the contenders that are FAR_BEHIND on all pages which were on them."""


@dataclass(frozen=True)
class Simulation:
    """Random draws from the pages of one finished run."""

    results: Results
    trials: int = 1000

    def shortlists(self, pages: int) -> Shortlists:
        """Measure the shortlists that this many pages give."""
        truth = self.results.value("score")
        far_behind = np.flatnonzero(truth <= np.nanmax(truth) - FAR_BEHIND)
        samples = self._samples(METRICS["score"], pages)
        found = [Figures(METRICS["score"], counts).shortlist() for _, counts in samples]
        kept = [slot in each for each in found for slot in far_behind]
        return Shortlists(
            float(np.mean([len(each) for each in found])),
            float(np.mean([np.nanargmax(truth) in each for each in found])),
            float(np.mean(kept)) if kept else np.nan,
        )

    def false_winners(self, pages: int, contenders: int) -> float:
        """Return how often one of several equal contenders is alone on the shortlist.

        They are made equal by dealing each page's real results to them at random.
        """
        wrong = 0
        for random, counts in self._samples(METRICS["score"], pages):
            slots = random.permutation(self.results.able)[:contenders]
            dealt = random.permuted(np.tile(slots, (pages, 1)), axis=1)
            equal = {key: np.take_along_axis(values, dealt, 1) for key, values in counts.items()}
            wrong += len(Figures(METRICS["score"], equal).shortlist()) == 1
        return wrong / self.trials

    def false_winners_by_site(self, sites: int) -> float:
        """Return the same for two contenders that are dealt whole sites, of five pages each."""
        usable = [p for p in groups(self.results, "site").values() if len(p) >= _PAGES_A_SITE]
        random, wrong = np.random.default_rng(sites), 0
        names = np.repeat(np.arange(sites).astype(str), _PAGES_A_SITE).tolist()
        for _ in range(self.trials):
            drawn = [usable[number] for number in random.integers(len(usable), size=sites)]
            places = np.concatenate([random.choice(own, _PAGES_A_SITE, False) for own in drawn])
            two = np.tile(random.permutation(self.results.able)[:2], (sites, 1))
            dealt = random.permuted(two, axis=1).repeat(_PAGES_A_SITE, axis=0)
            counts = {
                name: np.take_along_axis(self.results.counts[name][places], dealt, 1)
                for name in METRICS["score"].inputs
            }
            wrong += len(Figures(METRICS["score"], counts, sites_to_draw(names)).shortlist()) == 1
        return wrong / self.trials

    def coverage(self, pages: int, name: str = "score") -> float:
        """Return how often a range holds the figure of all pages, for the worst contender."""
        truth, held = self.results.value(name), []
        for _, counts in self._samples(METRICS[name], pages):
            found = Figures(METRICS[name], counts)
            held.append([_holds(found.interval(slot), truth[slot]) for slot in self.results.able])
        return float(np.nanmean(held, axis=0).min())

    def gap_coverage(self, pages: int, name: str = "score", drops_only: bool = False) -> float:
        """Return the same for the range of the gap between two contenders drawn at random.

        With `drops_only`, a range misses only if the second is truly worse than it allows.
        """
        truth, held = self.results.value(name), []
        for random, counts in self._samples(METRICS[name], pages):
            two = random.permutation(self.results.able)[:2]
            found = Figures(METRICS[name], {key: values[:, two] for key, values in counts.items()})
            interval = found.difference(1, 0)
            if interval and drops_only:
                low, high = interval
                interval = (low, 1) if METRICS[name].higher_is_better else (-1, high)
            held.append(_holds(interval, truth[two[1]] - truth[two[0]]))
        return float(np.nanmean(held))

    def _samples(self, metric: Metric, pages: int) -> Iterator[tuple[np.random.Generator, Counts]]:
        random, counts = np.random.default_rng(pages), self.results.counts
        usable = np.flatnonzero(counts[metric.over].any(axis=1))
        needed = {*metric.inputs, metric.over, metric.size or metric.over}
        for _ in range(self.trials):
            drawn = random.choice(usable, pages)
            yield random, {name: counts[name][drawn] for name in needed}


def _holds(interval: tuple[float, float] | None, truth: float) -> float:
    return np.nan if interval is None else interval[0] <= truth <= interval[1]


def main() -> None:
    """Print the figures for each run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", help="default: each labelled run of 100 pages or more")
    parser.add_argument("--db")
    parser.add_argument("--trials", type=int, default=Simulation.trials)
    args = parser.parse_args()
    store = open_store(args.db)
    for run_id in args.runs or [run.id for run in list_runs(store, status=FINISHED)]:
        results = load_results(store, run_id)
        if results.totals["scored"].max() >= 100:
            _report(Simulation(results, args.trials))


def _report(simulation: Simulation) -> None:
    results = simulation.results

    def line(title: str, values: list[float], form: str = ".1%") -> None:
        print(f"{title:<48}" + "".join(f"{value:>8{form}}" for value in values), flush=True)

    print(f"\n{results.run.name + ', on this many pages:':<48}" + "".join(f"{n:>8}" for n in SIZES))
    found = [simulation.shortlists(n) for n in SIZES]
    line("Contenders on the shortlist", [each.size for each in found], ".2f")
    line("The best is on it", [each.holds_best for each in found])
    line(f"One that is {FAR_BEHIND} behind is on it", [each.holds_far_behind for each in found])
    for size in (2, len(results.able)):
        line(
            f"A sole winner among {size} equals", [simulation.false_winners(n, size) for n in SIZES]
        )
    if sum(len(pages) >= _PAGES_A_SITE for pages in groups(results, "site").values()) >= 10:
        by_site = [simulation.false_winners_by_site(n) for n in SIZES]
        line("The same among 2, on this many sites", by_site)
    for name in filter(results.has, (*MAIN, "damaged", *STUDY, *PUBLISHED.values())):
        line(f"Coverage: {METRICS[name].title}", [simulation.coverage(n, name) for n in SIZES])
    for name in ("score", "damaged"):
        title = f"Coverage: a gap in {METRICS[name].title}"
        line(title, [simulation.gap_coverage(n, name) for n in SIZES])
        line(f"{title}, drops only", [simulation.gap_coverage(n, name, True) for n in SIZES])


if __name__ == "__main__":
    main()
