"""`sixway setup`: install what the six extractors need, ahead of their first use."""

import argparse

from sixway.extractors import default_contenders
from sixway.runtimes import Unavailable, environment
from sixway.views.progress import progress_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    parser.add_argument(
        "--strict", action="store_true", help="fail unless every extractor is ready"
    )


def run(args: argparse.Namespace) -> int:
    """Set up each extractor, and say whether it is ready."""
    missing = False
    for contender in default_contenders():
        try:
            with progress_line() as progress:
                environment(contender, progress)
            print(f"{contender.extractor.title} {contender.version} is ready.")
        except Unavailable as problem:
            print(problem)
            missing = True
    return int(missing and args.strict)
