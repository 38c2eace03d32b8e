"""`sixway run`."""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path

from sixway.analysis.verdict import decide
from sixway.cli import options
from sixway.cli.contenders import add_contenders, named_contenders
from sixway.cli.output import print_blocks
from sixway.cli.progress import progress_line, say
from sixway.content.selectors import check_selectors
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import Predictions, read_predictions
from sixway.runs.execution import execute
from sixway.runs.failures import own_mistakes, reused_failures
from sixway.runs.new_run import create_run, default_settings
from sixway.runs.results import Results, load_results
from sixway.runtimes import Limits, shared_pool
from sixway.runtimes.tasks import DEFAULT_MEMORY_MB
from sixway.store import Store, open_store
from sixway.store.runs import Settings, notices_of
from sixway.suites.added import Added
from sixway.suites.labels import check_kind_rules, set_kind_rules, set_selectors
from sixway.views.document import Block
from sixway.views.exports.as_json import json_chunks
from sixway.views.headline import provenance
from sixway.views.reveal import TEAM
from sixway.views.summary import group_blocks, run_blocks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_pages(parser)
    add_contenders(parser)
    parser.add_argument(
        "--predictions",
        action="append",
        type=Path,
        default=[],
        metavar="FILE",
        help="score ready-made output as a contender; repeatable. Given alone, no extractor runs",
    )
    options.add_store(parser)
    parser.add_argument("--json", action="store_true", help="print the whole run as JSON")
    parser.add_argument("--name", help="the run's name (default: its suite's)")

    labels = parser.add_argument_group(
        "labels, which the suite keeps for later runs",
        "Each changes only what it names. To clear one, leave it empty: --article '' or "
        "--kind caption=",
    )
    labels.add_argument("--article", metavar="CSS", help="label what this selects as article")
    labels.add_argument("--boilerplate", metavar="CSS", help="likewise; `body` means all the rest")
    labels.add_argument(
        "--kind",
        action="append",
        metavar="KIND=LABEL",
        help="count a kind of unit as article, boilerplate or unscored, such as caption=unscored",
    )

    work = parser.add_argument_group("extraction")
    work.add_argument(
        "--repeats",
        type=options.positive(int),
        metavar="N",
        help="call N times and compare the texts (default: 3 on built-in suites, else 1)",
    )
    options.add_timeout(work)
    work.add_argument(
        "--memory",
        type=options.positive(int),
        default=DEFAULT_MEMORY_MB,
        metavar="MB",
        help="for one worker (default: %(default)s)",
    )
    work.add_argument(
        "--retry-failed",
        action="store_true",
        help="try stored errors, timeouts and failed addresses again",
    )
    work.add_argument("--cluster", metavar="ADDRESS", help="extract on this Dask scheduler")


def run(args: argparse.Namespace) -> int:
    contenders = (
        named_contenders(args, args.extractor or ())
        if args.extractor or not args.predictions
        else []
    )
    predictions = [_predictions(path) for path in args.predictions]
    selectors, rules = _selectors(args), _kind_rules(args)
    store = open_store(args.db)
    cold = [] if args.cluster else list(contenders)

    def warm_up(added: Added) -> None:  # Workers start on the spare cores while pages are read.
        while cold and added.new_pages:
            shared_pool().warm(cold.pop(0))

    suite, added = options.chosen_pages(store, args, warm_up)
    if selectors:
        with progress_line() as progress:
            matches = set_selectors(store, suite.id, selectors, progress)
        say(" ".join(matches.sentences()))
    if rules:
        set_kind_rules(store, suite.id, rules)
    repeats = args.repeats or default_settings(suite).repeats
    run_id = create_run(
        store,
        suite.id,
        contenders,
        Settings(repeats, Limits(args.timeout, args.memory), args.retry_failed),
        entry_ids=added.entry_ids,
        predictions=predictions,
        name=args.name,
        notices=added.notices,
    )
    for notice in notices_of(store, run_id)[len(added.notices) :]:
        if notice["name"] in {given.name for given in predictions}:
            say(f"Warning: {notice['name']}: {notice['message']}")
    _extract(store, run_id, contenders, args.cluster)
    results = load_results(store, run_id)
    if args.json:
        for warning in filter(None, [*own_mistakes(store, run_id), reused_failures(store, run_id)]):
            say(f"Warning: {warning}")
        sys.stdout.writelines(json_chunks(store, results))
    else:
        print_blocks(_blocks(store, results))
    return 0


def _selectors(args: argparse.Namespace) -> dict[str, str]:
    given = {"article": args.article, "boilerplate": args.boilerplate}
    selectors = {label: css.strip() for label, css in given.items() if css is not None}
    check_selectors(selectors)
    return selectors


def _kind_rules(args: argparse.Namespace) -> dict[str, str]:
    rules = {}
    for given in args.kind or ():
        kind, equals, rule = given.partition("=")
        if not equals:
            raise UserError(f"--kind needs KIND=LABEL, such as caption=unscored, not {kind!r}.")
        rules[kind.strip()] = rule.strip()
    check_kind_rules(rules)
    return rules


def _predictions(path: Path) -> Predictions:
    try:
        with path.open("rb") as file:
            return read_predictions(path.name, file)
    except OSError as error:
        raise UserError(f"Could not read {path}: {error.strerror}.") from None


def _extract(store: Store, run_id: str, contenders: list[Contender], cluster: str | None) -> None:
    if cluster:
        from sixway.runtimes.cluster import connect
    with (
        connect(cluster, contenders) if cluster else nullcontext() as executor,
        progress_line() as progress,
    ):
        execute(store, run_id, executor, progress=progress)


def _blocks(store: Store, results: Results) -> list[Block]:
    verdict = decide(store, results)
    return [*run_blocks(store, verdict, TEAM), *group_blocks(verdict), *provenance(results)]
