"""The options that several commands share, and the functions that read them.

Each `add_` function adds a group of options: the store, the pages, the contenders or the
priorities. The function after it turns the parsed options into Sixway's own types.
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

from sixway.analysis.verdict import LEANS, USES, Priorities, priorities_for
from sixway.cli.output import tell_notices
from sixway.extractors import Contender, default_contenders
from sixway.inputs.limits import SITEMAP_SAMPLE
from sixway.runtimes.own import as_contender, copies_not_run
from sixway.runtimes.own.options import permissions
from sixway.runtimes.tasks import DEFAULT_SECONDS
from sixway.store import Store
from sixway.store.suites import Suite
from sixway.suites.gathering import gather
from sixway.suites.sources import Added, Sources
from sixway.views.progress import progress_line, say
from sixway.vocabulary import FIELDS


def positive(kind: type) -> Callable[[str], float]:
    """Return an argparse type that takes only a positive number of this kind."""

    def convert(text: str) -> float:
        if not 0 < (number := kind(text)) < 1e12:
            raise ValueError
        return number

    convert.__name__ = "positive number"
    return convert


def add_store(parser: argparse.ArgumentParser) -> None:
    """Add --db."""
    parser.add_argument(
        "--db",
        metavar="FILE_OR_URL",
        help="the store: a SQLite file or a PostgreSQL URL (default: SIXWAY_DB, else results.db)",
    )


def add_pages(parser: argparse.ArgumentParser) -> None:
    """Add the arguments that name pages: paths, addresses, a suite, and a sample of them."""
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH_OR_URL",
        help="HTML files, folders, zip, tar, WARC, JSON Lines, or addresses to fetch "
        "(default: the study suite)",
    )
    parser.add_argument(
        "--urls",
        action="append",
        type=Path,
        default=[],
        metavar="FILE",
        help="fetch the addresses in this file, one a line or a CSV column; - is stdin; repeatable",
    )
    parser.add_argument(
        "--sitemap",
        action="append",
        default=[],
        metavar="URL",
        help=f"fetch {SITEMAP_SAMPLE} of this sitemap's pages, or as many as --sample says; a "
        "site's own address finds its sitemaps; repeatable",
    )
    parser.add_argument(
        "--refresh", action="store_true", help="fetch again, in place of using stored copies"
    )
    parser.add_argument(
        "--suite", metavar="NAME", help="a stored suite, or built-in: study, shapes"
    )
    parser.add_argument(
        "--reference-key",
        metavar="KEY",
        help="the key that holds the wanted text in JSON Lines, such as text (default: reference)",
    )
    parser.add_argument(
        "--sample", type=positive(int), metavar="N", help="take N of the pages, spread over sites"
    )
    parser.add_argument(
        "--seed", type=int, default=0, help="for a sample, and the pages' order (default: 0)"
    )


def add_timeout(parser: argparse._ActionsContainer) -> None:
    """Add --timeout."""
    parser.add_argument(
        "--timeout",
        type=positive(float),
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help="for one call, and again for each further 2 MB of page (default: %(default)g)",
    )


def add_reuse(parser: argparse._ActionsContainer) -> None:
    """Add the options that say which stored answers stand in for new calls."""
    parser.add_argument(
        "--reuse",
        action="store_true",
        help="take the stored output of your functions and commands; otherwise they run again",
    )
    parser.add_argument(
        "--retry-failed",
        action="store_true",
        help="try stored errors, timeouts and failed addresses again",
    )


def add_run(parser: argparse.ArgumentParser) -> None:
    """Add the optional id of a stored run."""
    parser.add_argument("run", nargs="?", metavar="RUN", help="a run's id (default: the latest)")


def named_sources(args: argparse.Namespace) -> Sources:
    """Return the sources of pages that the options of `add_pages` name."""
    return Sources.of(
        args.paths,
        url_files=args.urls,
        sitemaps=args.sitemap,
        refresh=args.refresh,
        retry_failed=args.retry_failed,
        suite=args.suite,
        sample=args.sample,
        seed=args.seed,
        reference_key=args.reference_key,
    )


def names_pages(args: argparse.Namespace) -> bool:
    """Say whether any page or suite was named."""
    return bool(named_sources(args).brings_pages or args.suite or args.refresh)


def chosen_pages(
    store: Store, args: argparse.Namespace, on_page: Callable[[Added], object] = lambda added: None
) -> tuple[Suite, Added]:
    """Read what `add_pages` names into a suite. Use the suite's entries in `Added.entry_ids`."""
    with progress_line() as progress:
        suite, added = gather(store, named_sources(args), progress, on_page)
    tell_notices(added)
    return suite, added


def named_contenders(args: argparse.Namespace, specs: Sequence[str]) -> list[Contender]:
    """Return the contenders with these specs, or the six if there are none."""
    with progress_line() as progress:
        named = [as_contender(spec, permissions(args), progress) for spec in specs]
    named = named or default_contenders()
    for warning in copies_not_run(named):
        say(f"Warning: {warning}")
    return named


def add_priorities(parser: argparse.ArgumentParser) -> None:
    """Add the options that say what matters to the user."""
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
    """Return the priorities that the options of `add_priorities` give."""
    limits = {"max_ms": args.max_ms, "max_mb": args.max_mb, "python_only": args.python_only}
    fields = tuple(dict.fromkeys(args.field or ()))
    return priorities_for(args.use, args.lean, fields=fields, **limits)
