"""`sixway cost`: measure each extractor's size, time and memory, or print what is stored."""

import argparse
import json

from sixway.analysis.cost import TimingPlan, measure
from sixway.cli import options
from sixway.cli.options import named_contenders
from sixway.cli.output import print_blocks
from sixway.errors import UserError
from sixway.runs.results import load_results
from sixway.runtimes import Limits
from sixway.runtimes.own.options import add_contenders
from sixway.store import Store, open_store
from sixway.store.runs import FINISHED, list_runs
from sixway.views.cost import cost_blocks, cost_json
from sixway.views.document import TEAM, Aside, Block
from sixway.views.progress import progress_line, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    options.add_pages(parser)
    parser.add_argument("--retry-failed", action="store_true", help="ask failed addresses again")
    add_contenders(parser)
    options.add_store(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, with every raw sample")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--only", choices=("footprint", "timing"), help="measure just this")
    what.add_argument("--stored", action="store_true", help="measure nothing; print what is stored")
    timing = parser.add_argument_group("timing")
    timing.add_argument(
        "--pages",
        type=int,
        metavar="N",
        help=f"time N pages, drawn at random (default: those of --sample, else {TimingPlan.pages})",
    )
    timing.add_argument(
        "--repeats",
        type=int,
        default=TimingPlan.repeats,
        metavar="N",
        help="fresh processes for each extractor (default: %(default)s)",
    )
    options.add_timeout(timing)
    timing.add_argument(
        "--wait",
        type=options.positive(float),
        default=TimingPlan.patience,
        metavar="SECONDS",
        help="how long to wait, in all, for a busy machine (default: %(default)g)",
    )


def run(args: argparse.Namespace) -> int:
    """Measure what was asked for, print the costs, and return the exit status."""
    contenders = named_contenders(args, args.extractor or ())
    pages = args.pages if args.pages is not None else args.sample or TimingPlan.pages
    plan = TimingPlan(pages, args.repeats, args.seed, Limits(args.timeout), args.wait)
    store = open_store(args.db, create=not args.stored)
    to_time = not args.stored and args.only != "footprint"
    named = options.names_pages(args)
    suite_id = options.chosen_pages(store, args)[0].id if to_time or named else None
    if not args.stored:
        with progress_line() as progress:
            measure(
                store,
                suite_id if to_time else None,
                contenders,
                plan,
                footprint=args.only != "timing",
                progress=progress,
            )
    found = cost_json(store, suite_id)
    if not (found["footprints"] or found["timing"]):
        raise UserError("No cost is stored yet. Measure it with `sixway cost`.")
    if args.json:
        print(json.dumps(found))
    else:
        print_blocks(_blocks(store, suite_id))
    if found["timing"] is None and not any(row["packages"] for row in found["footprints"]):
        say("Nothing could be measured.")
        return 1
    return 0


def _blocks(store: Store, suite_id: int | None) -> list[Block]:
    """Return the costs, set against the latest run.

    The list of every package is left to the JSON, since a terminal cannot fold it away.
    """
    runs = [run for run in list_runs(store, status=FINISHED) if suite_id in (None, run.suite_id)]
    results = load_results(store, runs[0].id) if runs else None
    return [b for b in cost_blocks(store, TEAM, results, suite_id) if not isinstance(b, Aside)]
