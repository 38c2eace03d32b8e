"""How often ties and ranges are wrong, simulated on real per-page counts.

python -m benchmarks.ties --db corpora.db

The store holds finished runs on labelled pages, such as those of the public corpora.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sixway.runs.results import Results, load_results
from sixway.scoring.figures import Figures
from sixway.scoring.metrics import MAIN, METRICS, PUBLISHED, STUDY, Counts, Metric
from sixway.store import open_store
from sixway.store.runs import FINISHED, list_runs

SIZES = (5, 10, 20, 50)


@dataclass(frozen=True)
class Simulation:
    """Random draws from the pages of one finished run."""

    results: Results
    trials: int = 1000

    def false_winners(self, pages: int, contenders: int, name: str = "score") -> float:
        """How often any of several equal contenders is told apart from the leader.

        They are made equal by dealing each page's real results to them at random.
        """
        wrong = 0
        for random, counts in self._samples(METRICS[name], pages):
            slots = random.permutation(self.results.able)[:contenders]
            dealt = random.permuted(np.tile(slots, (pages, 1)), axis=1)
            equal = {key: np.take_along_axis(values, dealt, 1) for key, values in counts.items()}
            found = Figures(METRICS[name], equal)
            wrong += len(found.leaders) < len(found.ranking)
        return wrong / self.trials

    def coverage(self, pages: int, name: str = "score") -> float:
        """How often a range holds the figure of all pages, for the contender that fares worst."""
        truth, held = self.results.value(name), []
        for _, counts in self._samples(METRICS[name], pages):
            found = Figures(METRICS[name], counts)
            held.append([_holds(found.interval(slot), truth[slot]) for slot in self.results.able])
        return float(np.nanmean(held, axis=0).min())

    def gap_coverage(self, pages: int, name: str = "score") -> float:
        """The same for the range of the gap between two contenders drawn at random."""
        truth, held = self.results.value(name), []
        for random, counts in self._samples(METRICS[name], pages):
            two = random.permutation(self.results.able)[:2]
            found = Figures(METRICS[name], {key: values[:, two] for key, values in counts.items()})
            held.append(_holds(found.difference(0, 1), truth[two[0]] - truth[two[1]]))
        return float(np.nanmean(held))

    def power(self, pages: int, slots: list[int]) -> float:
        """How often the first two of these contenders are told apart, among all of them."""
        return (
            sum(
                not Figures(METRICS["score"], {k: v[:, slots] for k, v in counts.items()}).tied(
                    0, 1
                )
                for _, counts in self._samples(METRICS["score"], pages)
            )
            / self.trials
        )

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

    def line(title: str, values: list[float]) -> None:
        print(f"{title:<48}" + "".join(f"{value:>8.1%}" for value in values), flush=True)

    print(f"\n{results.run.name + ', on this many pages:':<48}" + "".join(f"{n:>8}" for n in SIZES))
    for size in (2, len(results.able)):
        line(f"False winners among {size}", [simulation.false_winners(n, size) for n in SIZES])
    for name in filter(results.has, (*MAIN, *STUDY, *PUBLISHED.values())):
        line(f"Coverage: {METRICS[name].title}", [simulation.coverage(n, name) for n in SIZES])
    line("Coverage: a gap in Score", [simulation.gap_coverage(n) for n in SIZES])
    slots = {contender.extractor: contender.slot for contender in results.contenders}
    if {"trafilatura", "justext"} <= slots.keys():
        two = [slots["trafilatura"], slots["justext"]]
        for field in (two, [*two, *(slot for slot in results.able if slot not in two)]):
            title = f"trafilatura beats jusText on 60, among {len(field)}"
            line(title, [simulation.power(60, field)])


if __name__ == "__main__":
    main()
