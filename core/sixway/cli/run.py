"""`sixway run`: compare extractors on some pages, and print the verdict."""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path

from sixway.analysis.verdict import Verdict, decide
from sixway.cli import options
from sixway.cli.options import named_contenders
from sixway.cli.output import command_line, next_step, print_blocks, tell_notices
from sixway.errors import UserError
from sixway.inputs.predictions import predictions_in
from sixway.runs.failures import own_mistakes, reused_failures, why_not_measured
from sixway.runs.new_run import usual_repeats
from sixway.runs.requests import Labelling, Request
from sixway.runtimes import Limits
from sixway.runtimes.own.options import add_contenders
from sixway.runtimes.tasks import DEFAULT_MEMORY_MB
from sixway.store import Store, open_store
from sixway.store.runs import Settings
from sixway.views.as_json import json_chunks
from sixway.views.document import TEAM, Block
from sixway.views.headline import provenance
from sixway.views.progress import progress_line, say
from sixway.views.summary import brief_blocks, group_blocks, run_blocks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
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
    parser.add_argument(
        "--details", action="store_true", help="print every table, and not only the answer"
    )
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
        "--until-settled",
        action="store_true",
        help="take pages at random, and end the run once more would not change the pick",
    )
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
    options.add_reuse(work)
    work.add_argument("--cluster", metavar="ADDRESS", help="extract on this Dask scheduler")


def run(args: argparse.Namespace) -> int:
    """Make the run, and print it as text or as JSON."""
    contenders = []
    if args.extractor or not args.predictions:
        contenders = named_contenders(args, args.extractor or ())
    predictions = [predictions_in(path) for path in args.predictions]
    sources = options.named_sources(args)
    labelling = Labelling.of(args.article, args.boilerplate, _kind_rules(args))
    settings = Settings(
        args.repeats or usual_repeats(sources),
        Limits(args.timeout, args.memory),
        args.retry_failed,
        args.until_settled,
        args.seed,
        args.reuse,
    )
    request, store = Request(contenders, settings, predictions, args.name), open_store(args.db)
    if args.cluster:
        from sixway.runtimes.cluster import connect
    with (
        connect(args.cluster, contenders) if args.cluster else nullcontext() as executor,
        progress_line() as progress,
    ):
        results = request.run(store, sources, progress, labelling, executor, tell_notices)
    run_id = results.run.id
    if lacking := why_not_measured(store, run_id):
        say(f"Some pages were not measured. {lacking}")
    if args.json:
        for warning in filter(None, [*own_mistakes(store, run_id), reused_failures(store, run_id)]):
            say(f"Warning: {warning}")
        sys.stdout.writelines(json_chunks(store, results))
    else:
        print_blocks(_blocks(args, store, decide(store, results)))
    return 0


def _kind_rules(args: argparse.Namespace) -> dict[str, str]:
    rules = {}
    for given in args.kind or ():
        kind, equals, rule = given.partition("=")
        if not equals:
            raise UserError(f"--kind needs KIND=LABEL, such as caption=unscored, not {kind!r}.")
        rules[kind.strip()] = rule.strip()
    return rules


def _blocks(args: argparse.Namespace, store: Store, verdict: Verdict) -> list[Block]:
    """Build the answer, or with --details every table, and then the next step."""
    if args.details:
        blocks = [*run_blocks(store, verdict, TEAM), *group_blocks(verdict)]
        blocks += provenance(verdict.results)
    else:
        blocks = brief_blocks(store, verdict, TEAM)
    purpose, *words = _what_next(verdict)
    return [*blocks, *next_step(purpose, command_line(args, store, *words))]


def _what_next(verdict: Verdict) -> list[str]:
    """Return the purpose of the most useful next command, and then its words."""
    run, belief = verdict.results.run, verdict.belief
    if run.built_in:
        return ["compare them on your own pages", "run", "my-pages/"]
    if verdict.standing.is_mostly_walls:
        return ["see which pages are no article", "show", run.id]
    if verdict.pick is None or (belief and verdict.tied and not belief.settled):
        return ["label a few pages, on the dashboard's Label screen", "serve"]
    return [f"see what {verdict.pick.label} loses, leaks and damages", "show", run.id]
