"""What a user would be told about random sets of pages, against what their labels show."""

from dataclasses import replace

import numpy as np

from sixway.model.inference import Evidence, draw_rates, infer
from sixway.scoring.metrics import Floats
from sixway.scoring.settling import SETTLING_MARGIN

SETS = 500
LABEL_COUNTS = (10, 14, 20, 28, 40, 56, 80, 112, 160, 224, 320, 450)


def unlabelled_sets(evidence: Evidence, size: int, first: int = 0) -> dict[str, float]:
    """Coverage is that of the contenders from the `first` on."""
    random, rows = np.random.default_rng(0), []
    usual = evidence.actual.mean(axis=0).argmax()
    for _ in range(SETS):
        some = evidence.where(random.choice(len(evidence.guessed), size, replace=False))
        belief, truth = infer(some), some.actual.mean(axis=0)
        intervals = belief.intervals
        rows.append(
            [
                truth.max() - truth[belief.leader],
                truth.max() - truth[usual],
                _covered(intervals[first:], truth[first:]),
                np.ptp(intervals, axis=1).mean(),
                belief.chances[belief.leader],
                belief.leader == truth.argmax(),
            ]
        )
    names = "F1 lost", "F1 lost by the corpus's winner", "coverage", "width", "chance said", "right"
    return dict(zip(names, np.mean(rows, axis=0), strict=True))


def single_sites(evidence: Evidence) -> tuple[int, float]:
    """How many sites have three pages or more, and the coverage on each one's pages alone."""
    sites = np.flatnonzero(np.bincount(evidence.sites) >= 3)
    each = [evidence.where(evidence.sites == site) for site in sites]
    covered = [_covered(infer(one).intervals, one.actual.mean(axis=0)) for one in each]
    return len(sites), float(np.mean(covered))


def labelling_curve(evidence: Evidence, trials: int = 200) -> dict[int, dict[str, float]]:
    """By pages labelled: interval widths in Sixway's order, and for a plain random sample."""
    random, pages = np.random.default_rng(0), len(evidence.guessed)
    truth = evidence.actual.mean(axis=0)
    second, first = np.argsort(truth)[-2:]
    gaps = evidence.actual[:, first] - evidence.actual[:, second]
    curve = {}
    for count in (count for count in LABEL_COUNTS if count < pages / 2):
        rows = []
        for _ in range(trials):
            belief = infer(_labelled(_shuffled(evidence, random), count))
            gap = np.quantile(belief.draws[:, first] - belief.draws[:, second], [0.025, 0.975])
            intervals = belief.intervals
            rows.append([np.ptp(intervals, axis=1).mean(), np.ptp(gap), _covered(intervals, truth)])
        # Labels alone get the benefit of the doubt: the true variance, and a normal interval.
        alone = 2 * 1.96 * np.sqrt(1 / count - 1 / pages)
        curve[count] = {
            **dict(zip(("width", "gap width", "coverage"), np.mean(rows, axis=0), strict=True)),
            "width, labels alone": alone * evidence.actual.std(axis=0, ddof=1).mean(),
            "gap width, labels alone": alone * gaps.std(ddof=1),
        }
    return curve


def pages_needed(curve: dict[int, dict[str, float]], column: str, width: float) -> float:
    """Return how many labelled pages bring a range down to this width."""
    widths = [row[column] for row in curve.values()]
    found = np.interp(-np.log(width), -np.log(widths), np.log(list(curve)), np.nan, np.nan)
    return float(np.exp(found))


def settling(evidence: Evidence, size: int, sets: int = 200) -> dict[str, float]:
    """Label random sets in order, look after every second page, and stop when it is settled."""
    random, rows = np.random.default_rng(0), []
    for _ in range(sets):
        some = evidence.where(random.choice(len(evidence.guessed), size, replace=False))
        some = _shuffled(replace(some, rates=draw_rates(some.guessed, some.errors)), random)
        for count in (*range(2, size, 2), size):
            if (belief := infer(_labelled(some, count))).settled:
                break
        truth = some.actual.mean(axis=0)
        rows.append([count, truth.max() - truth[belief.leader] > SETTLING_MARGIN])
    return {"median pages labelled": np.median(rows, axis=0)[0], "wrong": np.mean(rows, axis=0)[1]}


def _shuffled(evidence: Evidence, random: np.random.Generator) -> Evidence:
    return replace(evidence, keys=random.exponential(1 / evidence.rates))


def _labelled(evidence: Evidence, count: int) -> Evidence:
    return replace(evidence, measured=evidence.keys <= np.sort(evidence.keys)[count - 1])


def _covered(intervals: Floats, truth: Floats) -> float:
    return float(np.mean((intervals[:, 0] <= truth) & (truth <= intervals[:, 1])))
