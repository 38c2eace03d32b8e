"""`sixway runs`."""

import argparse

from sixway.cli import options
from sixway.cli.output import print_blocks
from sixway.store import open_store
from sixway.store.runs import list_runs
from sixway.views.document import Grid, Text
from sixway.views.history import history_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_store(parser)


def run(args: argparse.Namespace) -> int:
    runs = list_runs(open_store(args.db, create=False))
    print_blocks([Grid(history_table(runs)) if runs else Text("No runs yet. Try `sixway run`.")])
    return 0
