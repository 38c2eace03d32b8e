"""`sixway export`: write a run as CSV, JSON or Markdown, or a suite as a zip."""

import argparse
from pathlib import Path

from sixway.cli import options
from sixway.cli.output import tell_notices
from sixway.errors import UserError
from sixway.runs.results import load_results
from sixway.store import open_store
from sixway.store.files import STDOUT, output_file
from sixway.store.runs import chosen_run
from sixway.suites.gathering import stored_pages, suite_named
from sixway.suites.importing import export_suite
from sixway.views.exports import FORMATS
from sixway.views.progress import progress_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    options.add_run(parser)
    forms = "; ".join(f"{name}: {form.title}" for name, form in FORMATS.items())
    parser.add_argument("--format", choices=FORMATS, default="csv", help=f"{forms} (default: csv)")
    parser.add_argument("--suite", metavar="NAME", help="write this suite as a zip, not a run")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: stdout")
    options.add_priorities(parser)
    options.add_store(parser)


def run(args: argparse.Namespace) -> int:
    """Write the run or the suite to a file, or to standard output."""
    store = open_store(args.db, create=False)
    if args.suite:
        if not args.output:
            raise UserError("Name the zip to write with -o.")
        suite = suite_named(store, args.suite)
        with progress_line() as progress:
            added = stored_pages(store, suite.id, progress)
        tell_notices(added)
        with output_file(args.output, store.file) as file:
            export_suite(store, suite.id, file)
    else:
        results = load_results(store, chosen_run(store, args.run).id)
        chunks = FORMATS[args.format].chunks(store, results, options.chosen_priorities(args))
        with output_file(args.output or STDOUT, store.file) as file:
            file.writelines(chunk.encode() for chunk in chunks)
    return 0
