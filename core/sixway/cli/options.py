"""Options that several commands share, and what they come to."""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from sixway.cli.progress import progress_line, tell_notices
from sixway.errors import UserError
from sixway.extractors import EXTRACTORS, Contender, default_contenders
from sixway.inputs import Item, read_paths, sample
from sixway.runtimes.tasks import DEFAULT_SECONDS
from sixway.store import Store
from sixway.store.runs import FINISHED, Run, get_run, list_runs
from sixway.store.suites import Suite, delete_suite, entry_ids, list_suites
from sixway.suites.added import Added
from sixway.suites.mirrors import (
    BUILT_IN_SUITES,
    built_in_suite,
    mirror,
    suite_for_paths,
    up_to_date,
)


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
        type=Path,
        metavar="PATH",
        help="HTML files, folders, zip, tar, WARC or JSON Lines (default: the study suite)",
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
    parser.add_argument("--seed", type=int, default=0, help="the sample's seed (default: 0)")


def add_contenders(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-e",
        "--extractor",
        action="append",
        metavar="SPEC",
        help="NAME[==VERSION][:PARAM=VALUE,...], such as justext==3.0.2:length_high=150; "
        f"repeatable (default: {', '.join(EXTRACTORS)})",
    )


def add_timeout(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--timeout",
        type=positive(float),
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help="for one call, and again for each further 2 MB of page (default: %(default)g)",
    )


def add_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", metavar="RUN", help="a run's id (default: the latest)")


def chosen_contenders(args: argparse.Namespace) -> list[Contender]:
    return [Contender.parse(spec) for spec in args.extractor or ()] or default_contenders()


def chosen_run(store: Store, run_id: str | None) -> Run:
    if run_id:
        return get_run(store, run_id)
    if finished := list_runs(store, status=FINISHED):
        return finished[0]
    raise UserError("There is no finished run yet. Make one with `sixway run`.")


def suite_named(store: Store, name: str) -> Suite:
    if name in BUILT_IN_SUITES:
        return built_in_suite(store, name)
    suites = {suite.name: suite for suite in list_suites(store)}
    if name not in suites:
        known = ", ".join(dict.fromkeys([*BUILT_IN_SUITES, *suites]))
        raise UserError(f"There is no suite {name!r}. There are: {known}.")
    return suites[name]


def stored_pages(store: Store, suite: Suite) -> Added:
    """Its pages as they are cut today. This says what came of moving them there."""
    with progress_line() as progress:
        notices = up_to_date(store, suite.id, progress)
    added = Added(dict.fromkeys(entry_ids(store, suite.id)))
    for notice in notices:
        added.tell(notice)
    tell_notices(added)
    return added


def chosen_pages(
    store: Store, args: argparse.Namespace, on_page: Callable[[Added], object] = lambda added: None
) -> tuple[Suite, Added]:
    """Read what `add_pages` names into a suite. Use the suite's entries in `Added.entry_ids`."""
    if not args.paths:
        if args.sample:
            raise UserError("--sample takes its pages from files: name a PATH.")
        if args.reference_key:
            raise UserError("--reference-key names a key in JSON Lines files: name a PATH.")
        suite = suite_named(store, args.suite or "study")
        return suite, stored_pages(store, suite)
    if args.suite:
        raise UserError("Give either paths or --suite, not both.")
    read = partial(read_paths, args.paths, args.reference_key)
    items: Iterable[Item] = read()
    if args.sample:
        items = sample(read, args.sample, args.seed)
    suite = suite_for_paths(store, args.paths, args.sample and (args.sample, args.seed))
    is_new = suite.file_settings is None and not entry_ids(store, suite.id)
    is_new = is_new and not list_runs(store, None, suite_id=suite.id)
    with progress_line() as progress:

        def report(added: Added) -> None:
            progress(f"Reading: {added.progress}", None)
            on_page(added)

        added = mirror(store, suite, items, report)
    if is_new and not added.entry_ids:
        delete_suite(store, suite.id)
    added.require_pages()
    tell_notices(added)
    return suite, added
