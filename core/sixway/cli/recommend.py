"""`sixway recommend`."""

import argparse
import json
from dataclasses import asdict, replace

from sixway.analysis.estimates import LEANS, Priorities, Recommendation, recommend
from sixway.analysis.estimates.weak_spots import queue_shapes
from sixway.cli import options
from sixway.cli.output import print_blocks
from sixway.cli.progress import progress_line
from sixway.runs.execution import execute
from sixway.runs.results import load_results
from sixway.runs.results.live import with_current_labels
from sixway.store import open_store
from sixway.store.runs import progress_text
from sixway.views.estimates import candidates_table, weak_spot_tables
from sixway.views.table import Table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run(parser)
    parser.add_argument(
        "--lean",
        choices=LEANS,
        default="balanced",
        help="; ".join(f"{name}: {lean.meaning}" for name, lean in LEANS.items()),
    )
    budget = options.positive(float)
    parser.add_argument("--max-ms", type=budget, metavar="MS", help="for the median call")
    parser.add_argument("--max-mb", type=budget, metavar="MIB", help="for the installed size")
    parser.add_argument("--python-only", action="store_true", help="rule out what needs Node")
    parser.add_argument(
        "--shapes", action="store_true", help="run the shapes suite, if the pick has not been"
    )
    parser.add_argument("--json", action="store_true", help="print the recommendation as JSON")
    options.add_store(parser)


def run(args: argparse.Namespace) -> int:
    """Exits 1 where there is no pick."""
    store = open_store(args.db, create=False)
    results = with_current_labels(
        store, load_results(store, options.chosen_run(store, args.run).id)
    )
    priorities = Priorities(args.lean, args.max_ms, args.max_mb, args.python_only)
    found = recommend(store, results, priorities)
    pick = found.pick and results.contenders[found.pick.slot].contender
    if args.shapes and pick and not found.shapes_run:
        with progress_line() as show:
            shapes = queue_shapes(store, pick)
            execute(
                store, shapes, None, lambda p: show(progress_text(p.done, p.total, p.rate), None)
            )
        found = recommend(store, results, priorities)
    if args.json:
        print(json.dumps(asdict(found)))
    else:
        print_blocks([f"{results.run.name} (run {found.run})", *_blocks(found)])
        if found.code:
            print(f"\nThe call to paste:\n\n{found.code}", end="")
    return 0 if found.pick else 1


def _blocks(found: Recommendation) -> list[str | Table]:
    blocks: list[str | Table] = [found.summary, *found.cautions]
    blocks += [candidates_table(found)] if found.candidates else []
    if found.pick:
        spots = [table for table in weak_spot_tables(found) if table.rows]
        blocks += [f"Where {found.pick.label} fails:"] if spots else []
        for table in spots:  # The notes on each shape are too long for a terminal's row.
            rows = [[replace(row[0], note=""), *row[1:]] for row in table.rows]
            blocks.append(replace(table, rows=rows) if table.picks else table)
        if not found.shapes_run:
            blocks.append("Add --shapes to see on which built-in page shapes it fails.")
    return [*blocks, *found.notes]
