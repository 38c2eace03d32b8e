"""Run a sweep and work out what it found."""

from collections import Counter
from collections.abc import Collection
from dataclasses import asdict, replace

from sixway.analysis.sweeps import records
from sixway.analysis.sweeps.curves import MAX_REMEDIES, Curve, Reader, remedies
from sixway.analysis.sweeps.findings import (
    MISTAKES,
    PAGE_CLIFFS,
    POINTS,
    ChartPlan,
    Findings,
    drawn_metrics,
    point_row,
)
from sixway.analysis.sweeps.plans import SweepPlan, written
from sixway.analysis.sweeps.records import Bench
from sixway.errors import UserError
from sixway.progress import Progress, unwatched
from sixway.runs.results import Results, load_results
from sixway.runtimes import Limits
from sixway.runtimes.environments import unknown_params
from sixway.scoring.metrics import Metric
from sixway.store import Store
from sixway.store.runs import Settings
from sixway.store.sweeps import SWEEP, save_sweep

_MAX_EXTRACTIONS = 500_000


def run_sweep(
    store: Store,
    suite_id: int,
    plan: SweepPlan,
    *,
    entry_ids: Collection[int] | None = None,
    sample: int | None = None,
    seed: int = 0,
    limits: Limits | None = None,
    retry_failed: bool = False,
    reuse: bool = False,
    report: Progress = unwatched,
) -> str:
    """Run the sweep, and return its id.

    The same sweep of the same pages and labels is not run again, but that of a function or a
    command is, unless it is to `reuse`.
    """
    if plan.in_turn:  # Nobody named these, so those that this version lacks are passed over.
        unknown = unknown_params(plan.base, report)
        plan = replace(plan, axes=tuple(axis for axis in plan.axes if axis.name not in unknown))
    limits = limits or Limits()
    contenders = list(plan.slots)
    settings = Settings(limits=limits, retry_failed=retry_failed, reuse=reuse)
    pages = records.chosen_pages(store, suite_id, entry_ids, sample, seed, report)
    if len(pages) * len(contenders) > _MAX_EXTRACTIONS:
        raise UserError(
            f"{len(plan.points):,} points on {len(pages):,} pages are over {_MAX_EXTRACTIONS:,} "
            "extractions. Take fewer points, or a sample of the pages."
        )
    pages, lacking = records.measurable(pages, contenders, report)
    request = {
        "contender": plan.base.spec,
        "axes": [[axis.name, list(axis.values)] for axis in plan.axes],
        "in_turn": plan.in_turn,
        "limits": asdict(limits),
        **lacking,
    }
    key = records.key_of(request, pages, contenders, report)
    if earlier := records.done_before(store, key, contenders, settings):
        return earlier
    run_id = records.run_points(
        store, suite_id, SWEEP, plan.title, pages, contenders, settings, report
    )
    results = load_results(store, run_id)
    bench = Bench(store, results.pages, limits, keep_alive=lambda: report("Finding cliffs", None))
    save_sweep(store, run_id, key, request, _findings(plan, results, bench).as_json())
    return run_id


def _findings(plan: SweepPlan, results: Results, bench: Bench) -> Findings:
    """Work out the sweep's tables, charts and facts from its run."""
    metrics = drawn_metrics(results)
    reader = Reader(plan, results, bench)
    read = (reader.curve(metric, axis) for axis in plan.axes for metric in metrics)
    curves = [curve for curve in read if curve]
    points = []
    for point in plan.points:
        setting = {"Setting": written(point)} if plan.in_turn else point
        points.append({**setting, **point_row(results, metrics, plan.slot(point))})
    cliffs = [row for axis in plan.axes if axis.is_numeric for row in reader.page_cliffs(axis)]
    mistakes = remedies(plan, results)
    tables = {POINTS: points, PAGE_CLIFFS: cliffs, MISTAKES: mistakes[:MAX_REMEDIES]}
    return Findings(
        plan.title,
        plan.base.name,
        tables={name: rows for name, rows in tables.items() if rows},
        charts=_charts(plan, metrics, curves),
        facts={
            "curves": [curve.as_json() for curve in curves],
            "start": point_row(results, metrics, 0),
            "verdicts": dict(Counter(row["Verdict"] for row in mistakes)),
            "unstored_failures": bench.failures,
        },
    )


def _charts(plan: SweepPlan, metrics: list[Metric], curves: list[Curve]) -> list[ChartPlan]:
    """Plan a chart for each figure: a heat map for a grid, a curve for numbers, or else bars."""
    x = "Setting" if plan.in_turn else plan.axes[0].name
    charts = []
    for metric in metrics:
        figure, counts = metric.sweep_columns
        chart = ChartPlan("bars", metric.title, POINTS, x, figure, counts=counts)
        if not plan.in_turn and len(plan.axes) == 2:
            chart = replace(chart, kind="heat", by=plan.axes[1].name)
        elif not plan.in_turn and plan.axes[0].is_numeric:
            shapes = (curve.shape for curve in curves if curve.metric == metric)
            marks = [shape.cliff.high for shape in shapes if shape and shape.cliff]
            chart = replace(chart, kind="curve", marks=marks)
        charts.append(chart)
    return charts
