"""`sixway runs`."""

import argparse

from core.cli import options
from core.runs.records import list_runs
from core.store import open_store
from core.tables.history import history_table
from core.tables.rendering import to_terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_store(parser)


def run(args: argparse.Namespace) -> int:
    runs = list_runs(open_store(args.db))
    print(to_terminal(history_table(runs), 10_000) if runs else "No runs yet. Try `sixway run`.")
    return 0
