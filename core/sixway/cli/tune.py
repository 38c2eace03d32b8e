"""`sixway tune`: search for an extractor's best settings, and check them on held-out pages."""

import argparse
import json

from sixway.analysis.sweeps.search import BALANCED, Goal
from sixway.analysis.sweeps.tuning import DEFAULT_TRIALS, TuningRequest, tune
from sixway.cli import options
from sixway.cli.options import named_contenders
from sixway.cli.output import print_blocks
from sixway.cli.sweep import warn_of_failures
from sixway.runtimes import Limits
from sixway.runtimes.own.options import add_permissions
from sixway.store import open_store
from sixway.views.document import TEAM
from sixway.views.progress import progress_line
from sixway.views.tuning import tuning_blocks, tuning_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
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
    goal = parser.add_argument_group("the goal (default: the best Score)")
    one = goal.add_mutually_exclusive_group()
    one.add_argument(
        "--metric",
        choices=BALANCED,
        metavar="NAME",
        help=f"the best of this figure: {', '.join(BALANCED)}",
    )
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
    options.add_reuse(parser)
    add_permissions(parser)
    options.add_store(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(args: argparse.Namespace) -> int:
    """Tune the extractor, print the result, and return the exit status."""
    (base,) = named_contenders(args, [args.extractor])
    request = TuningRequest(base, _goal(args), tuple(args.param), args.trials, args.seed)
    store = open_store(args.db)
    suite, added = options.chosen_pages(store, args)
    with progress_line() as report:
        tuning_id = tune(
            store,
            suite.id,
            request,
            entry_ids=added.entry_ids,
            limits=Limits(args.timeout),
            retry_failed=args.retry_failed,
            reuse=args.reuse,
            report=report,
        )
    if args.json:
        warn_of_failures(store, tuning_id)
        print(json.dumps(tuning_json(store, tuning_id)))
    else:
        print_blocks(tuning_blocks(store, tuning_id, TEAM))
    return 0


def _goal(args: argparse.Namespace) -> Goal:
    """Return what the options say that the search should aim for."""
    if args.max_leak is not None:
        return Goal.most_recall(args.max_leak)
    if args.min_recall is not None:
        return Goal.least_leak(args.min_recall)
    return Goal(args.metric)
