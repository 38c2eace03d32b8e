"""`sixway report`: write a run as one file for people outside the team."""

import argparse
from pathlib import Path

from sixway.cli import options
from sixway.cli.options import add_priorities, chosen_priorities
from sixway.runs.results import load_results
from sixway.store import open_store
from sixway.store.files import STDOUT, is_stream, output_file
from sixway.store.runs import chosen_run
from sixway.store.sharing import checked_note
from sixway.store.suites import checked_name
from sixway.views.document import FIGURES, REVEALS
from sixway.views.report import Contents, report_file, report_markdown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    options.add_run(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="- is stdout (default: sixway-RUN.html, and stdout for Markdown)",
    )
    parser.add_argument(
        "--format",
        choices=("html", "markdown"),
        help="markdown is the headline table, for a pull request (default: by the file's ending)",
    )
    parser.add_argument("--title", default="")
    parser.add_argument("--note", default="", help="a few words to the reader")
    parser.add_argument(
        "--pages",
        choices=REVEALS,
        default=FIGURES,
        help="what to show of your pages: figures, their names too, or their text too "
        "(default: figures)",
    )
    parser.add_argument("--cost", action="store_true", help="add the latest cost measurements")
    parser.add_argument(
        "--sweep", action="append", default=[], metavar="ID", help="add this sweep; repeatable"
    )
    add_priorities(parser)
    options.add_store(parser)


def run(args: argparse.Namespace) -> int:
    """Write the report, and print where it is."""
    store = open_store(args.db, create=False)
    results = load_results(store, chosen_run(store, args.run).id)
    title, note = args.title.strip() and checked_name(args.title), checked_note(args.note)
    is_md = args.output is not None and args.output.suffix.lower() == ".md"
    contents = Contents(
        title, note, "", args.pages, args.cost, tuple(args.sweep), chosen_priorities(args)
    )
    if args.format == "markdown" or (is_md and not args.format):
        text, target = report_markdown(store, results, contents), args.output or STDOUT
    else:
        text = report_file(store, results, contents)
        target = args.output or Path(f"sixway-{results.run.id}.html")
    with output_file(target, store.file) as file:
        file.write(text.encode())
    if not is_stream(target):
        print(target)
    return 0
