"""`sixway diff`: compare two runs or two contenders, and exit with the gate's answer."""

import argparse
import json
from pathlib import Path

from sixway.analysis.compare import Side, unit_changes
from sixway.analysis.compare.comparison import compare_runs
from sixway.analysis.compare.gate import DEFAULT_DROP, Judgement, Thresholds, judge
from sixway.analysis.compare.sides import pair_up, run_both, sides_named, sides_of
from sixway.cli import options
from sixway.cli.options import named_contenders
from sixway.cli.output import print_blocks
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import Predictions
from sixway.inputs.predictions import predictions_in
from sixway.phrases import counted
from sixway.runs.failures import reused_failures
from sixway.runtimes.own import is_own_spec
from sixway.runtimes.own.options import add_permissions
from sixway.scoring.metrics import METRICS
from sixway.store import Store, open_store
from sixway.store.database import NoStore
from sixway.views.compare import (
    changes_sentence,
    comparison_blocks,
    units_table,
    worst_pages_table,
)
from sixway.views.document import TEAM, TEXT, Block, Bullets, Grid, Reveal, Text
from sixway.views.gate import (
    ONLY_SHARED,
    cannot_judge,
    judgement_json,
    outcome_sentence,
    reason_lines,
)
from sixway.views.markdown import as_markdown
from sixway.views.progress import progress_line, say

_TEXT_LENGTH = 70
_WORST_PAGES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the two sides, the pages, the form of the output and the gate's thresholds."""
    parser.epilog = "It exits with 0 if all is well, 1 on a regression, and 2 on a mistake or "
    parser.epilog += "where a gate cannot judge."
    parser.add_argument(
        "before",
        metavar="BEFORE",
        help="a run's id, RUN/SPEC or RUN/NUMBER for one of its contenders, a SPEC to run now, "
        "or a predictions file",
    )
    parser.add_argument("after", metavar="AFTER", help="the same, for the other side")
    options.add_pages(parser)
    add_permissions(parser)
    options.add_store(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--markdown", action="store_true", help="print it for a pull request")
    form.add_argument("--json", action="store_true", help="print it, with every block, as JSON")
    parser.add_argument(
        "--units", type=int, default=20, metavar="N", help="list N changed blocks (default: 20)"
    )
    parser.add_argument(
        "--retry-failed",
        action="store_true",
        help="try stored errors, timeouts and failed addresses again",
    )
    gate = parser.add_argument_group("what counts as a regression")
    gate.add_argument(
        "--max-drop",
        type=float,
        default=DEFAULT_DROP,
        metavar="AMOUNT",
        help="a figure that gets worse by more than this (default: %(default)s)",
    )
    gate.add_argument(
        "--metric",
        action="append",
        default=[],
        metavar="NAME",
        help="judge only this figure; repeatable (default: all that are shown, but for lost and "
        f"leaked). One of: {', '.join(METRICS)}",
    )
    gate.add_argument(
        "--significant", action="store_true", help="let a drop pass if it is within the noise"
    )
    gate.add_argument("--max-lost", type=int, metavar="N", help="over N article blocks newly lost")
    gate.add_argument("--max-leaked", type=int, metavar="N", help="over N blocks newly leaked")
    gate.add_argument("--max-damaged", type=int, metavar="N", help="over N blocks newly damaged")
    gate.add_argument(
        "--max-changed", type=int, metavar="N", help="over N pages whose output differs at all"
    )
    left_out = gate.add_mutually_exclusive_group()
    left_out.add_argument(
        "--same-pages", action="store_true", help="a page that is unmatched or relabelled"
    )
    left_out.add_argument(
        "--only-shared",
        action="store_true",
        help="judge only the pages and contenders that both sides have results for",
    )


def run(args: argparse.Namespace) -> int:
    """Print the comparisons. Return 1 on a regression, 2 if any cannot be judged, and else 0."""
    thresholds = Thresholds(
        max_drop=args.max_drop,
        metrics=tuple(args.metric),
        significant=args.significant,
        max_lost=args.max_lost,
        max_leaked=args.max_leaked,
        same_pages=args.same_pages,
        max_damaged=args.max_damaged,
        max_changed=args.max_changed,
        only_shared=args.only_shared,
    )
    store = _store(args)
    pairs, alone, unread = _pairs(store, args)
    with progress_line() as progress:
        changes = [unit_changes(store, compare_runs(store, *pair, progress)) for pair in pairs]
    judgements = [judge(store, each, thresholds) for each in changes]
    unpaired = [f"{side.contender.label} in run {side.results.run.id}" for side in alone]
    missed = [f"{name} has no counterpart." for name in unpaired]
    if unread:
        missed.append(f"{counted(unread, 'file')} could not be read or fetched.")
    doubted = [] if args.only_shared else [f"{each} {ONLY_SHARED}" for each in missed]
    status = _exit_status(judgements, doubted)
    if args.json:
        for run_id in dict.fromkeys(side.results.run.id for pair in pairs for side in pair):
            if reused := reused_failures(store, run_id):
                say(reused)
        found = {
            "format": 1,
            "regression": None if status == 2 else bool(status),
            "passed": not status,
            "unpaired": unpaired,
            "cannot_judge": doubted,
            "comparisons": [judgement_json(store, each) for each in judgements],
        }
        print(json.dumps(found))
        return status
    # A comment is public, and an error's message can hold a path or a secret.
    reveal = Reveal.chosen(TEXT) if args.markdown else TEAM
    blocks: list[Block] = []
    for judgement in judgements:
        reasons = reason_lines(judgement)
        details = _details(store, judgement, args.units, reveal)
        blocks += [Bullets(reasons), *details] if args.markdown else [*details, *map(Text, reasons)]
    blocks += map(Text, cannot_judge(doubted) or [f"Left out: {each}" for each in missed])
    outcome = Text(outcome_sentence(judgements, doubted), "lead")
    if args.markdown:
        print(as_markdown([outcome, *blocks]), end="")
    else:
        print_blocks([*blocks, outcome])
    return status


def _exit_status(judgements: list[Judgement], other_doubts: list[str]) -> int:
    if any(each.regressions for each in judgements):
        return 1
    return 2 if other_doubts or any(each.doubts for each in judgements) else 0


def _store(args: argparse.Namespace) -> Store:
    """Open the store. A new one is made only for two contenders that are to be run now."""
    try:
        return open_store(args.db, create=False)
    except NoStore as missing:
        try:
            _check(args.before)
            _check(args.after)
        except UserError as error:
            raise UserError(f"{missing} {error}") from None
    return open_store(args.db)


def _pairs(
    store: Store, args: argparse.Namespace
) -> tuple[list[tuple[Side, Side]], list[Side], int]:
    """Return the sides to compare, those that are left over, and the number of refused files."""
    before, after = (sides_named(store, name) for name in (args.before, args.after))
    if before and after:
        if options.names_pages(args) or args.sample:
            raise UserError("Runs bring their own pages. Name pages only with two SPECs.")
        return *pair_up(before, after), 0
    names = args.before, args.after
    for name, stored in zip(names, (before, after), strict=True):
        if not stored:
            _check(name)
    if before or after:
        raise UserError("Name two runs, or two SPECs or predictions files, and not one of each.")
    to_run = iter(named_contenders(args, [name for name in names if not _is_file(name)]))
    specs = [predictions_in(Path(name)) if _is_file(name) else next(to_run) for name in names]
    suite, added = options.chosen_pages(store, args)
    with progress_line() as report:
        sides = sides_of(
            run_both(
                store, suite.id, specs[0], specs[1], added.entry_ids, report, args.retry_failed
            )
        )
    is_swapped = isinstance(specs[0], Predictions) and isinstance(specs[1], Contender)
    pair = (sides[-1], sides[0]) if is_swapped else (sides[0], sides[-1])
    return [pair], [], added.notice_counts["refused"]


def _is_file(name: str) -> bool:
    return name.lower().endswith((".json", ".json.gz")) and Path(name).is_file()


def _check(name: str) -> None:
    """Raise a UserError unless the name is a predictions file or a contender's spec."""
    try:
        if not (_is_file(name) or is_own_spec(name)):
            Contender.parse(name)
    except UserError as error:
        raise UserError(f"{name!r} is neither a stored run nor a contender. {error}") from None


def _details(store: Store, judgement: Judgement, units: int, reveal: Reveal) -> list[Block]:
    """Build one comparison's figures, its worst pages, and up to `units` changed blocks."""
    changes = judgement.changes
    blocks = comparison_blocks(store, changes.comparison, reveal, judgement.figures)
    blocks.append(Text(changes_sentence(changes)))
    if units <= 0:
        return blocks
    pages = changes.pages()
    if len(pages) > 1:
        is_cut = len(pages) > _WORST_PAGES
        title = f"The {_WORST_PAGES} worst pages" if is_cut else "Worst page first"
        blocks += [Text(title, "heading"), Grid(worst_pages_table(pages[:_WORST_PAGES]))]
    if listed := changes.units(store, units):
        table = units_table(changes.comparison, listed, _TEXT_LENGTH)
        blocks += [Text("Changed blocks", "heading"), Grid(table)]
    return blocks
