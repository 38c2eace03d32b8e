"""The options that name contenders, which the commands and SIXWAY_CONTENDERS both take."""

import argparse

from sixway.extractors import EXTRACTORS
from sixway.extractors.own import COMMAND
from sixway.runtimes.own import MARKDOWN_COMMAND, Permissions

_DEFAULT = f"repeatable (default: {', '.join(EXTRACTORS)})"


def add_contenders(parser: argparse.ArgumentParser, then: str = _DEFAULT) -> None:
    """Add -e and the options for the user's own code. `then` ends the help of -e."""
    parser.add_argument(
        "-e",
        "--extractor",
        action="append",
        metavar="SPEC",
        help="NAME[==VERSION], ./mine.py::extract, package.module::function, 'NAME @ ./checkout' "
        "or 'NAME @ git+URL@REF', and then [:PARAM=VALUE,...], as in justext:length_high=150; "
        + then,
    )
    own = add_permissions(parser)
    for option, prefix, help in (
        ("--command", COMMAND, "a program as a contender: HTML on stdin, text on stdout"),
        ("--markdown-command", MARKDOWN_COMMAND, "likewise, for one that writes Markdown"),
    ):
        own.add_argument(
            option,
            dest="extractor",
            action="append",
            type=prefix.__add__,
            metavar="'PROGRAM ARGS'",
            help=help,
        )


def add_permissions(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    """Add the options that say where the user's own code runs, and what it may reach."""
    own = parser.add_argument_group("your own contenders")
    own.add_argument(
        "--python",
        metavar="PATH",
        help="run functions in this interpreter or environment (default: the one that a file's "
        "inline metadata describes, else Sixway's)",
    )
    own.add_argument(
        "--allow-network", action="store_true", help="let functions and commands use the network"
    )
    return own


def permissions(args: argparse.Namespace) -> Permissions:
    """Return what the options of `add_permissions` allow."""
    return Permissions(args.python, args.allow_network)
