"""The options that name contenders, for the commands and for SIXWAY_CONTENDERS."""

import argparse
from collections.abc import Sequence

from sixway.cli.progress import progress_line, say
from sixway.extractors import EXTRACTORS, Contender, default_contenders
from sixway.extractors.own import COMMAND
from sixway.runtimes.own import Permissions, as_contender, copies_not_run
from sixway.runtimes.own.naming import MARKDOWN_COMMAND

_DEFAULT = f"repeatable (default: {', '.join(EXTRACTORS)})"


def add_contenders(parser: argparse.ArgumentParser, then: str = _DEFAULT) -> None:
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
    return Permissions(args.python, args.allow_network)


def named_contenders(args: argparse.Namespace, specs: Sequence[str]) -> list[Contender]:
    """The six, if none is named."""
    with progress_line() as progress:
        named = [as_contender(spec, permissions(args), progress) for spec in specs]
    named = named or default_contenders()
    for warning in copies_not_run(named):
        say(f"Warning: {warning}")
    return named
