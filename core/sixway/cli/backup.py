"""`sixway backup`: copy a SQLite store, even while it is in use."""

import argparse
import time
from pathlib import Path

from sixway.cli import options
from sixway.paths import default_store
from sixway.store.files import back_up, is_stream


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    parser.add_argument(
        "target",
        nargs="?",
        type=Path,
        default=Path(),
        metavar="FILE_OR_FOLDER",
        help="a folder gets sixway-DATE-TIME.db (default: this folder)",
    )
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    options.add_store(parser)


def run(args: argparse.Namespace) -> int:
    """Copy the store, and print where the copy is."""
    target = args.target
    if target.is_dir():
        target /= time.strftime("sixway-%Y%m%d-%H%M%S.db")
    back_up(args.db or default_store(), target, args.force)
    if not is_stream(target):
        print(target)
    return 0
