"""`sixway runs`: list the stored runs."""

import argparse

from sixway.cli import options
from sixway.cli.output import print_blocks
from sixway.errors import UserError
from sixway.store import Store, open_store
from sixway.store.runs import FINISHED, StoredRun, ask_to_stop, get_run, list_runs
from sixway.views.document import Grid, Text
from sixway.views.history import history_table
from sixway.views.progress import progress_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    parser.add_argument(
        "--stop-and-keep",
        metavar="RUN",
        help="first finish this running or stopped run, as a sample: on the pages that are done",
    )
    options.add_store(parser)


def run(args: argparse.Namespace) -> int:
    """Print the table of runs, after any --stop-and-keep."""
    store = open_store(args.db, create=False)
    if args.stop_and_keep:
        _stop_and_keep(store, get_run(store, args.stop_and_keep))
    runs = list_runs(store)
    print_blocks([Grid(history_table(runs)) if runs else Text("No runs yet. Try `sixway run`.")])
    return 0


def _stop_and_keep(store: Store, run: StoredRun) -> None:
    """End a run on the pages that it has finished."""
    from sixway.runs.execution import execute, pages_to_keep
    from sixway.runs.lease import is_abandoned

    if run.status != FINISHED and is_abandoned(run) and not pages_to_keep(store, run):
        raise UserError(f"Run {run.id} has no pages to keep yet. Repeat its command to go on.")
    if not ask_to_stop(store, run.id):
        raise UserError(f"Run {run.id} has finished already.")
    with progress_line() as progress:
        execute(store, run.id, progress=progress)
