"""`sixway run`."""

import argparse
import shutil
import sys
import textwrap
from contextlib import nullcontext
from pathlib import Path

from core.cli import options
from core.cli.progress import say, status_line
from core.errors import UserError
from core.exports.as_json import json_chunks
from core.extractors import Contender
from core.reading import Predictions, read_predictions
from core.results import Results, load_results
from core.runs.creating import create_run, default_settings
from core.runs.executing import execute
from core.runs.ownership import Stopped
from core.runs.records import Settings, notices_of, progress_text
from core.scoring.metrics import METRICS
from core.store import Store, open_store
from core.suites.importing import Added
from core.suites.labelling import set_kind_rules, set_selectors
from core.tables.breakdown import group_table, groupings_of
from core.tables.headline import headline_table, interval_note, scope, signature
from core.tables.rendering import terminal_text, to_terminal
from core.tables.summary import advice_for, cautions
from core.workers import Limits, shared_pool
from core.workers.tasks import DEFAULT_MEMORY_MB, DEFAULT_SECONDS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_pages(parser)
    options.add_contenders(parser)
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

    labels = parser.add_argument_group("labels, which the suite keeps for later runs")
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
    work.add_argument(
        "--timeout",
        type=options.positive(float),
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help="for one call, and again for each further 2 MB of page (default: %(default)g)",
    )
    work.add_argument(
        "--memory",
        type=options.positive(int),
        default=DEFAULT_MEMORY_MB,
        metavar="MB",
        help="for one worker (default: %(default)s)",
    )
    work.add_argument(
        "--retry-failed", action="store_true", help="try stored errors and timeouts again"
    )
    work.add_argument("--cluster", metavar="ADDRESS", help="extract on this Dask scheduler")


def run(args: argparse.Namespace) -> int:
    contenders = options.chosen_contenders(args) if args.extractor or not args.predictions else []
    predictions = [_predictions(path) for path in args.predictions]
    store = open_store(args.db)
    cold = [] if args.cluster else list(contenders)

    def warm_up(added: Added) -> None:  # Workers start on the spare cores while pages are read.
        while cold and added.new_pages:
            shared_pool().warm(cold.pop(0))

    suite, added = options.chosen_pages(store, args, warm_up)
    if args.article is not None or args.boilerplate is not None:
        selectors = {"article": args.article or "", "boilerplate": args.boilerplate or ""}
        set_selectors(store, suite.id, selectors)
    if args.kind:
        set_kind_rules(store, suite.id, dict(rule.partition("=")[::2] for rule in args.kind))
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
        say(f"Warning: {notice['name']}: {notice['message']}")
    _extract(store, run_id, contenders, args.cluster)
    results = load_results(store, run_id)
    if args.json:
        sys.stdout.writelines(json_chunks(store, results))
    else:
        print("\n\n".join(_paragraphs(store, results)))
    return 0


def _predictions(path: Path) -> Predictions:
    try:
        with path.open("rb") as file:
            return read_predictions(path.name, file)
    except OSError as error:
        raise UserError(f"Could not read {path}: {error.strerror}.") from None


def _extract(store: Store, run_id: str, contenders: list[Contender], cluster: str | None) -> None:
    if cluster:
        from core.cluster import connect
    with (
        connect(cluster, contenders) if cluster else nullcontext() as executor,
        status_line() as show,
    ):
        try:
            execute(store, run_id, executor, lambda p: show(progress_text(p.done, p.total, p.rate)))
        except Stopped:
            raise UserError(f"Run {run_id} was cancelled or deleted from elsewhere.") from None


def _paragraphs(store: Store, results: Results) -> list[str]:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000

    def prose(text: str) -> str:
        return textwrap.fill(terminal_text(text), min(width, 100))

    found = [prose(f"{results.run.name}: {scope(results)}")]
    found += [to_terminal(headline_table(results), width), prose(interval_note(results))]
    if metric := results.lead_metric:
        for field in sorted({"page_type", "language"} & {*groupings_of(results)}, reverse=True):
            table = to_terminal(group_table(results, field, metric), width)
            found.append(f"{METRICS[metric].title} by {field.replace('_', ' ')}\n{table}")
    found += [prose(f"{a.use}: {a.pick}. {a.reason}") for a in advice_for(store, results)]
    found += map(prose, cautions(store, results))
    found.append(f"Run {results.run.id}: {terminal_text(signature(results))}")
    return list(filter(None, found))
