"""`sixway recommend`: pick an extractor from a stored run, by what matters to the user."""

import argparse
import json
from dataclasses import replace

from sixway.analysis.mistakes import queue_shapes
from sixway.analysis.verdict import Verdict, decide
from sixway.cli import options
from sixway.cli.options import add_priorities, chosen_priorities
from sixway.cli.output import print_blocks
from sixway.phrases import counted
from sixway.runs.execution import execute
from sixway.runs.rescoring import with_current_labels
from sixway.runs.results import load_results
from sixway.store import Store, open_store
from sixway.store.runs import chosen_run, moved_pages
from sixway.views.as_json import recommendation_json
from sixway.views.call import call_blocks
from sixway.views.document import TEAM, Block, Text
from sixway.views.progress import progress_line, say
from sixway.views.summary import answer_blocks
from sixway.views.weak_spots import WeakSpots, weak_spot_blocks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    options.add_run(parser)
    add_priorities(parser)
    parser.add_argument(
        "--shapes", action="store_true", help="run the shapes suite, if the pick has not been"
    )
    parser.add_argument("--json", action="store_true", help="print the recommendation as JSON")
    options.add_store(parser)


def run(args: argparse.Namespace) -> int:
    """Print the verdict and the advice. The exit status is 1 if there is no pick."""
    store = open_store(args.db, create=False)
    stored = load_results(store, chosen_run(store, args.run).id)
    results = with_current_labels(store, stored)
    if moved := moved_pages(store, stored.run.id):
        say(
            f"Warning: The suite now has {counted(moved, 'page')} of this run cut in another way, "
            "so labels made on them since do not count here. Run the suite again."
        )
    verdict = decide(store, results, chosen_priorities(args))
    weak, pick = WeakSpots.of(store, verdict), verdict.pick and verdict.pick.contender.contender
    if args.shapes and pick and not pick.is_absent and not weak.on_shapes:
        with progress_line() as progress:
            execute(store, queue_shapes(store, pick), progress=progress)
        weak = WeakSpots.of(store, verdict)
    if args.json:
        print(json.dumps(recommendation_json(store, verdict, weak)))
    else:
        since = ", with today's labels, which have changed since" if results is not stored else ""
        title = Text(f"{results.run.name} (run {results.run.id}{since})")
        print_blocks([title, *answer_blocks(store, verdict, TEAM), *_advice(store, verdict, weak)])
    return 0 if verdict.pick else 1


def _advice(store: Store, verdict: Verdict, weak: WeakSpots) -> list[Block]:
    """Build what is said about the pick after the verdict."""
    if (pick := verdict.pick) is None:
        return []
    # The notes on each shape are too long for a terminal's row.
    brief = replace(weak, shapes=[replace(spot, detail="") for spot in weak.shapes])
    blocks = [Text(f"Where {pick.label} fails", "heading"), *weak_spot_blocks(verdict, brief)]
    if (who := pick.contender.contender) is None:
        return blocks
    if not weak.on_shapes and who.is_absent:
        blocks.append(Text("For the built-in page shapes, name it in `sixway run --suite shapes`."))
    elif not weak.on_shapes:
        blocks.append(Text("Add --shapes to see on which built-in page shapes it fails."))
    call = call_blocks(who, verdict.results.pages, bool(verdict.priorities.fields))
    return [*blocks, Text("The call to paste", "heading"), *call]
