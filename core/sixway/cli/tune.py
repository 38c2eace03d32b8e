"""`sixway tune`."""

import argparse
import json

from sixway.analysis.tune.goals import F1_METRICS, Goal
from sixway.analysis.tune.outcome import load_tuning
from sixway.analysis.tune.tuner import DEFAULT_TRIALS, Request, tune
from sixway.cli import options
from sixway.cli.output import print_blocks
from sixway.cli.progress import progress_line
from sixway.extractors import Contender
from sixway.runtimes import Limits
from sixway.store import open_store
from sixway.views.compare import differences_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-e",
        "--extractor",
        required=True,
        metavar="SPEC",
        help="the extractor and the settings to beat",
    )
    parser.add_argument(
        "-p",
        "--param",
        action="append",
        default=[],
        help="search only this parameter; repeatable (default: all that can change the text)",
    )
    goal = parser.add_argument_group("the goal (default: the best F1 that the labels allow)")
    one = goal.add_mutually_exclusive_group()
    one.add_argument("--metric", choices=F1_METRICS, help="the best of this F1")
    one.add_argument(
        "--max-leak", type=float, metavar="RATE", help="most recall at a leak rate of at most RATE"
    )
    one.add_argument(
        "--min-recall", type=float, metavar="RATE", help="least leak at a recall of at least RATE"
    )
    parser.add_argument(
        "--trials",
        type=int,
        default=DEFAULT_TRIALS,
        metavar="N",
        help="how many settings to try (default: %(default)s)",
    )
    options.add_pages(parser)
    options.add_timeout(parser)
    options.add_store(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(args: argparse.Namespace) -> int:
    base = Contender.parse(args.extractor)
    request = Request(base, _goal(args), tuple(args.param), args.trials, args.seed)
    store = open_store(args.db)
    suite, added = options.chosen_pages(store, args)
    with progress_line() as report:
        tuned = load_tuning(
            store,
            tune(
                store,
                suite.id,
                request,
                entry_ids=added.entry_ids,
                limits=Limits(args.timeout),
                report=report,
            ),
        )
    if args.json:
        print(json.dumps(tuned.as_json()))
        return 0
    table = differences_table(tuned.comparison, tuned.differences)
    print_blocks(
        [
            tuned.record.title,
            tuned.headline,
            *tuned.cautions,
            table,
            *tuned.sentences,
            f"Tuning {tuned.record.id}. As a contender: {tuned.best.spec}",
            f"The call to paste{tuned.call_note}:",
        ]
    )
    print(f"\n{tuned.call}", end="")
    return 0


def _goal(args: argparse.Namespace) -> Goal:
    if args.max_leak is not None:
        return Goal.most_recall(args.max_leak)
    return Goal(args.metric) if args.min_recall is None else Goal.least_leak(args.min_recall)
