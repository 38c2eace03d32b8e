"""`sixway sweep`: run a sweep or one of the study's experiments, or print stored ones."""

import argparse
import json

from sixway.analysis.sweeps import SweepPlan, run_sweep
from sixway.analysis.sweeps.experiments import EXPERIMENTS, experiment_named
from sixway.analysis.sweeps.lab import run_experiment
from sixway.cli import options
from sixway.cli.options import named_contenders
from sixway.cli.output import print_blocks
from sixway.errors import UserError
from sixway.runtimes import Limits
from sixway.runtimes.own.options import add_permissions
from sixway.store import Store, open_store
from sixway.store.sweeps import get_sweep, list_sweeps
from sixway.views.document import TEAM, Grid
from sixway.views.experiments import QUESTIONS
from sixway.views.progress import progress_line, say
from sixway.views.sweep import failure_cautions, findings_table, sweep_blocks, sweep_json

_ROWS_OF_PAGES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "-e", "--extractor", metavar="SPEC", help="the extractor and its starting settings"
    )
    what.add_argument("--preset", metavar="NAME", help="one of the study's experiments, or `all`")
    what.add_argument("--show", metavar="ID", help="print a stored sweep")
    what.add_argument("--list", action="store_true", help="list the presets and the stored sweeps")
    parser.add_argument(
        "-p",
        "--param",
        action="append",
        default=[],
        metavar="PARAM[=VALUES]",
        help="VALUES is A,B,C or FIRST:LAST:STEP (default: suggested values). Give it twice for a "
        "grid, or not at all for every parameter in turn",
    )
    options.add_pages(parser)
    options.add_timeout(parser)
    options.add_reuse(parser)
    add_permissions(parser)
    options.add_store(parser)
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def run(args: argparse.Namespace) -> int:
    """Run, list or show what was asked for, and return the exit status."""
    if not args.extractor and (args.param or options.names_pages(args) or args.sample):
        raise UserError("Parameters and pages go with -e. A preset brings its own.")
    if args.retry_failed and (args.list or args.show is not None):
        raise UserError("--retry-failed goes with -e: give the command that made the sweep.")
    plan = None
    if args.extractor:
        (base,) = named_contenders(args, [args.extractor])
        plan = SweepPlan.parse(base, args.param)
    store = open_store(args.db, create=not args.list and args.show is None)
    if args.list:
        _list(store, args.json)
        return 0
    if plan:
        ids = [_sweep(store, plan, args)]
    elif args.preset is not None:
        ids = _presets(store, args.preset)
    else:
        ids = [args.show or ""]
    if args.json:
        for sweep_id in ids:
            warn_of_failures(store, sweep_id)
        print(json.dumps({"format": 1, "sweeps": [sweep_json(store, i) for i in ids]}))
    else:
        print_blocks([b for i in ids for b in sweep_blocks(store, i, TEAM, worst=_ROWS_OF_PAGES)])
    return 0


def warn_of_failures(store: Store, sweep_id: str) -> None:
    """Print a sweep's failures on stderr, beside JSON that a person may never read."""
    for caution in failure_cautions(store, get_sweep(store, sweep_id), TEAM):
        say(f"Warning: {caution}")


def _sweep(store: Store, plan: SweepPlan, args: argparse.Namespace) -> str:
    """Run the plan on the pages that the arguments name, and return the sweep's id."""
    suite, added = options.chosen_pages(store, args)
    with progress_line() as report:
        return run_sweep(
            store,
            suite.id,
            plan,
            entry_ids=added.entry_ids,
            limits=Limits(args.timeout),
            retry_failed=args.retry_failed,
            reuse=args.reuse,
            report=report,
        )


def _presets(store: Store, name: str) -> list[str]:
    """Run one experiment or all, and return the ids of their results."""
    chosen = list(EXPERIMENTS.values()) if name == "all" else [experiment_named(name)]
    with progress_line() as report:
        return [run_experiment(store, experiment, report) for experiment in chosen]


def _list(store: Store, as_json: bool) -> None:
    """Print the presets and the stored sweeps."""
    presets = [{"preset": name, "question": QUESTIONS[name]} for name in EXPERIMENTS]
    stored = [
        {"sweep": s.id, "title": s.title, "suite": s.suite_name, "pages": s.pages}
        for s in list_sweeps(store)
    ]
    if as_json:
        print(json.dumps({"format": 1, "presets": presets, "sweeps": stored}))
    else:
        print_blocks([Grid(findings_table(rows)) for rows in (presets, stored) if rows])
