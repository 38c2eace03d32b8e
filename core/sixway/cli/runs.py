"""`sixway runs`."""

import argparse

from sixway.cli import options
from sixway.cli.output import print_blocks
from sixway.cli.progress import progress_line
from sixway.errors import UserError
from sixway.store import open_store
from sixway.store.runs import ask_to_stop, get_run, list_runs
from sixway.views.document import Grid, Text
from sixway.views.history import history_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--stop-and-keep",
        metavar="RUN",
        help="first finish this running or stopped run, as a sample: on the pages that are done",
    )
    options.add_store(parser)


def run(args: argparse.Namespace) -> int:
    store = open_store(args.db, create=False)
    if args.stop_and_keep:
        from sixway.runs.execution import execute

        if not ask_to_stop(store, get_run(store, args.stop_and_keep).id):
            raise UserError(f"Run {args.stop_and_keep} has finished already.")
        with progress_line() as progress:
            execute(store, args.stop_and_keep, progress=progress)
    runs = list_runs(store)
    print_blocks([Grid(history_table(runs)) if runs else Text("No runs yet. Try `sixway run`.")])
    return 0
