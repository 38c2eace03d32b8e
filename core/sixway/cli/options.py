"""Options that several commands share, and what they come to."""

import argparse
from collections.abc import Callable
from pathlib import Path

from sixway.cli.progress import progress_line, tell_notices
from sixway.errors import UserError
from sixway.inputs.limits import SITEMAP_SAMPLE
from sixway.runtimes.tasks import DEFAULT_SECONDS
from sixway.store import Store
from sixway.store.runs import FINISHED, Run, get_run, list_runs
from sixway.store.suites import Suite
from sixway.suites.added import Added
from sixway.suites.gathering import Sources, gather


def positive(kind: type) -> Callable[[str], float]:
    def convert(text: str) -> float:
        if not 0 < (number := kind(text)) < 1e12:
            raise ValueError
        return number

    convert.__name__ = "positive number"
    return convert


def add_store(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--db",
        metavar="FILE_OR_URL",
        help="the store: a SQLite file or a PostgreSQL URL (default: SIXWAY_DB, else results.db)",
    )


def add_pages(parser: argparse.ArgumentParser) -> None:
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
    parser.add_argument("run", nargs="?", metavar="RUN", help="a run's id (default: the latest)")


def chosen_run(store: Store, run_id: str | None) -> Run:
    if run_id:
        return get_run(store, run_id)
    if finished := list_runs(store, status=FINISHED):
        return finished[0]
    raise UserError("There is no finished run yet. Make one with `sixway run`.")


def named_sources(args: argparse.Namespace) -> Sources:
    """What `add_pages` names."""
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
    return bool(named_sources(args).brings_pages or args.suite or args.refresh)


def chosen_pages(
    store: Store, args: argparse.Namespace, on_page: Callable[[Added], object] = lambda added: None
) -> tuple[Suite, Added]:
    """Read what `add_pages` names into a suite. Use the suite's entries in `Added.entry_ids`."""
    with progress_line() as progress:
        suite, added = gather(store, named_sources(args), progress, on_page)
    tell_notices(added)
    return suite, added
