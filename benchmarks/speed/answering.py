"""The time to an answer on all of WCXB: the first ranking, and a settled pick."""

import subprocess
import sys
import time

import numpy as np

from benchmarks.speed.comparisons import plain_seconds_a_page
from benchmarks.speed.measuring import Bench, report, sixway
from sixway.inputs.sampling import fair_order
from sixway.runs.results import load_results
from sixway.scoring.counts import WORD_COUNTS
from sixway.scoring.metrics import Floats, f_scores
from sixway.scoring.settling import SETTLING_MARGIN, Settling
from sixway.store import Store
from sixway.store.runs import list_runs

_ORDERS = 200


def settling(bench: Bench) -> None:
    """Every order is played on the stored scores, and the median one is then really run."""
    corpus, whole = bench.corpora / "wcxb.zip", bench.stored or bench.scratch / "whole.db"
    if not bench.stored:
        sixway("run", corpus, "--db", whole)
    store = Store(str(whole))
    results = load_results(store, max(list_runs(store), key=lambda run: run.pages).id)
    scores = f_scores(np.array([results.counts[name] for name in WORD_COUNTS[:3]]))[0]
    scores[results.counts["scored"] == 0] = np.nan
    behind = np.nanmean(scores, axis=0).max() - np.nanmean(scores, axis=0)
    ends = [_played(scores, seed) for seed in range(_ORDERS)]
    wrong = sum(pick is not None and behind[pick] > SETTLING_MARGIN for _, pick in ends)
    low, median, high = np.percentile([pages for pages, _ in ends], [10, 50, 90])
    figure = f"{wrong / _ORDERS:.1%} (at most 5%)"
    report("Settled on a worse pick", f"{wrong}", f"{_ORDERS} orders", figure, wrong <= 10)
    report("Pages until settled", f"{median:.0f}", f"{len(scores):,}", f"{low:.0f} to {high:.0f}")

    seed = min(range(_ORDERS), key=lambda seed: abs(ends[seed][0] - median))
    db = bench.scratch / "settled.db"
    words = ["run", corpus, "--until-settled", "--seed", seed, "--db", db]
    command, started = [sys.executable, "-m", "sixway.cli", *map(str, words)], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as running:
        assert running.stderr
        ranked = [
            time.perf_counter() - started for line in running.stderr if b"Provisional" in line
        ]
    seconds, pages = time.perf_counter() - started, list_runs(Store(str(db)))[0].pages
    report("The first ranking", f"{ranked[0]:.1f} s", "", "(at most 5 s)", ranked[0] <= 5)
    plain = plain_seconds_a_page(db, bench) * len(scores)
    report(
        f"A settled pick, on {pages} pages",
        f"{seconds:.1f} s",
        f"{plain:.0f} s, plain loop",
        f"{plain / seconds:.1f}x (at least 10x)",
        plain >= 10 * seconds,
    )


def _played(scores: Floats, seed: int) -> tuple[int, int | None]:
    """The pages that one order takes, and its pick."""
    rule = Settling(scores.shape[1], len(scores))
    for done, page in enumerate(fair_order([0] * len(scores), seed), 1):
        rule.add(scores[page])
        if rule.pick is not None:
            return done, rule.pick
    return len(scores), None
