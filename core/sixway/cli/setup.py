"""`sixway setup`."""

import argparse

from sixway.cli.output import progress_line
from sixway.extractors import default_contenders
from sixway.runtimes import Unavailable, environment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--strict", action="store_true", help="fail unless every extractor is ready"
    )


def run(args: argparse.Namespace) -> int:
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
