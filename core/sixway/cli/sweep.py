"""`sixway sweep`."""

import argparse
import json

from sixway.analysis.sweeps import Plan, get_sweep, list_sweeps, load_findings, run_sweep
from sixway.analysis.sweeps.tables import findings_table
from sixway.cli import options
from sixway.cli.output import print_blocks
from sixway.cli.progress import progress_line
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.phrases import counted
from sixway.runtimes import Limits
from sixway.store import Store, open_store
from sixway.views.table import Table

_ROWS_OF_PAGES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "-e", "--extractor", metavar="SPEC", help="the extractor and its starting settings"
    )
    what.add_argument("--preset", metavar="NAME", help="one of the study's experiments, or `all`")
    what.add_argument("--show", metavar="ID", help="print a stored sweep")
    what.add_argument("--list", action="store_true", help="list the presets and the stored sweeps")
    parser.add_argument(
        "-p",
        "--param",
        action="append",
        default=[],
        metavar="PARAM[=VALUES]",
        help="VALUES is A,B,C or FIRST:LAST:STEP (default: suggested values). Give it twice for a "
        "grid, or not at all for every parameter in turn",
    )
    options.add_pages(parser)
    options.add_timeout(parser)
    options.add_store(parser)
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def run(args: argparse.Namespace) -> int:
    if not args.extractor and (args.param or args.paths or args.suite or args.sample):
        raise UserError("Parameters and pages go with -e. A preset brings its own.")
    plan = Plan.parse(Contender.parse(args.extractor), args.param) if args.extractor else None
    store = open_store(args.db, create=not args.list and args.show is None)
    if args.list:
        _list(store, args.json)
        return 0
    if plan:
        sample, args.sample = (None, args.sample) if args.paths else (args.sample, None)
        suite, added = options.chosen_pages(store, args)
        with progress_line() as report:
            ids = [
                run_sweep(
                    store,
                    suite.id,
                    plan,
                    entry_ids=added.entry_ids,
                    sample=sample,
                    seed=args.seed,
                    limits=Limits(args.timeout),
                    report=report,
                )
            ]
    else:
        ids = _presets(store, args.preset) if args.preset is not None else [args.show or ""]
    if args.json:
        sweeps = [{"sweep": i, **load_findings(store, i).as_json()} for i in ids]
        print(json.dumps({"format": 1, "sweeps": sweeps}))
    else:
        print_blocks([block for sweep_id in ids for block in _blocks(store, sweep_id)])
    return 0


def _presets(store: Store, name: str) -> list[str]:
    from sixway.analysis.sweeps.experiments import EXPERIMENTS, experiment_named, run_experiment

    chosen = list(EXPERIMENTS.values()) if name == "all" else [experiment_named(name)]
    with progress_line() as report:
        return [run_experiment(store, experiment, report) for experiment in chosen]


def _blocks(store: Store, sweep_id: str) -> list[str | Table]:
    sweep, found = get_sweep(store, sweep_id), load_findings(store, sweep_id)
    blocks: list[str | Table] = [f"{found.title}, on {counted(sweep.pages, 'page')}"]
    for name, rows in found.tables.items():
        shown = rows[:_ROWS_OF_PAGES] if rows and "Verdict" in rows[0] else rows
        more = f" (the worst {len(shown)}; --json has more)" if len(shown) < len(rows) else ""
        blocks += [f"{name}{more}:", findings_table(shown)] if rows else []
    return [*blocks, *found.sentences, f"Sweep {sweep.id}"]


def _list(store: Store, as_json: bool) -> None:
    from sixway.analysis.sweeps.experiments import EXPERIMENTS

    presets = [{"preset": e.name, "question": e.question} for e in EXPERIMENTS.values()]
    stored = [
        {"sweep": s.id, "title": s.title, "suite": s.suite_name, "pages": s.pages}
        for s in list_sweeps(store)
    ]
    if as_json:
        print(json.dumps({"format": 1, "presets": presets, "sweeps": stored}))
    else:
        print_blocks([findings_table(rows) for rows in (presets, stored) if rows])
