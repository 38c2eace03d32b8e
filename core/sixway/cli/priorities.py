"""The options that say what matters to the user."""

import argparse

from sixway.analysis.priorities import LEANS, USES, Priorities, priorities_for
from sixway.cli.options import positive
from sixway.vocabulary import FIELDS


def add_priorities(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("priorities")
    group.add_argument(
        "--use",
        choices=USES,
        default="balanced",
        help="; ".join(f"{name}: {use.meaning}" for name, use in USES.items()).replace("%", "%%"),
    )
    group.add_argument(
        "--lean", choices=LEANS, help="keep weighs words as for an archive, clean as for a model"
    )
    group.add_argument("--max-ms", type=positive(float), metavar="MS", help="for the median call")
    group.add_argument(
        "--max-mb", type=positive(float), metavar="MIB", help="for the installed size"
    )
    group.add_argument("--python-only", action="store_true", help="rule out what needs Node")
    group.add_argument(
        "--field",
        action="append",
        choices=FIELDS,
        help="rule out what gets this wrong clearly more often than the best; repeatable",
    )


def chosen_priorities(args: argparse.Namespace) -> Priorities:
    limits = {"max_ms": args.max_ms, "max_mb": args.max_mb, "python_only": args.python_only}
    fields = tuple(dict.fromkeys(args.field or ()))
    return priorities_for(args.use, args.lean, fields=fields, **limits)
