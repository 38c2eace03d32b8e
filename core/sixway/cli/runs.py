"""`sixway runs`."""

import argparse

from sixway.cli import options
from sixway.store import open_store
from sixway.store.runs import list_runs
from sixway.views.history import history_table
from sixway.views.markup import to_terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_store(parser)


def run(args: argparse.Namespace) -> int:
    runs = list_runs(open_store(args.db, create=False))
    print(to_terminal(history_table(runs), 10_000) if runs else "No runs yet. Try `sixway run`.")
    return 0
