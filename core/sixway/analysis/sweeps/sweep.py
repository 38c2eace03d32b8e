"""Run a sweep and work out what it found."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import Row

from sixway.analysis.sweeps import records, remedies
from sixway.analysis.sweeps.bench import Bench
from sixway.analysis.sweeps.curves import Curve, Reader
from sixway.analysis.sweeps.findings import Chart, Findings, Rows, listed
from sixway.analysis.sweeps.measures import Measured, counts_column
from sixway.analysis.sweeps.plans import Plan, written
from sixway.analysis.sweeps.shapes import FLAT_WITHIN
from sixway.errors import UserError
from sixway.phrases import counted
from sixway.progress import Progress, unwatched
from sixway.runs.results import Results, load_results
from sixway.runtimes import Limits
from sixway.scoring.metrics import METRICS
from sixway.store import Store, digest
from sixway.store.suites import suite_entries

MAX_EXTRACTIONS = 500_000
POINTS, PAGE_CLIFFS = "Points", "Cliffs on single pages"


def run_sweep(
    store: Store,
    suite_id: int,
    plan: Plan,
    *,
    entry_ids: Collection[int] | None = None,
    sample: int | None = None,
    seed: int = 0,
    limits: Limits | None = None,
    report: Progress = unwatched,
) -> str:
    """The sweep's id. The same sweep of the same pages and labels is not run again."""
    limits, contenders = limits or Limits(), list(plan.slots)
    pages = chosen_pages(store, suite_id, entry_ids, sample, seed)
    if len(pages) * len(contenders) > MAX_EXTRACTIONS:
        raise UserError(
            f"{len(plan.points):,} points on {len(pages):,} pages are over {MAX_EXTRACTIONS:,} "
            "extractions. Take fewer points, or a sample of the pages."
        )
    request = {
        "contender": plan.base.spec,
        "axes": [[axis.name, list(axis.values)] for axis in plan.axes],
        "in_turn": plan.in_turn,
        "limits": asdict(limits),
    }
    report(f"Preparing {plan.base.extractor.title} {plan.base.version}", None)
    key = records.key_of(request, pages, contenders)
    if earlier := records.done_before(store, key):
        return earlier
    run_id = records.run_points(store, records.SWEEP, plan.title, pages, contenders, limits, report)
    results = load_results(store, run_id)
    bench = Bench(store, results.pages, limits, on_page=lambda: report("Finding cliffs", None))
    records.save(store, run_id, key, request, _findings(plan, results, bench).as_json())
    return run_id


def chosen_pages(
    store: Store,
    suite_id: int,
    entry_ids: Collection[int] | None,
    sample: int | None = None,
    seed: int = 0,
) -> Sequence[Row[Any]]:
    """A sample is drawn by lot, the same each time, and a larger one includes a smaller."""
    wanted = None if entry_ids is None else set(entry_ids)
    pages = [p for p in suite_entries(store, suite_id) if wanted is None or p.id in wanted]
    if sample is not None and sample < 1:
        raise UserError("A sample needs at least one page.")
    if not pages:
        raise UserError("There are no pages in this suite yet.")
    if sample is None or sample >= len(pages):
        return pages
    return sorted(
        sorted(pages, key=lambda page: digest(seed, page.name))[:sample], key=lambda p: p.id
    )


def _findings(plan: Plan, results: Results, bench: Bench) -> Findings:
    measured = Measured.of(results)
    reader = Reader(plan, results, measured, bench)
    read = (reader.curve(metric, axis) for axis in plan.axes for metric in measured.metrics)
    curves = [curve for curve in read if curve]
    points = [
        {
            **({"Setting": written(point)} if plan.in_turn else point),
            **measured.row(plan.slot(point)),
        }
        for point in plan.points
    ]
    found = Findings(plan.title, plan.base.name, _sentences(plan, curves, points), {POINTS: points})
    found.facts = {"curves": [curve.as_json() for curve in curves], "start": measured.row(0)}
    if cliffs := [row for axis in plan.axes if axis.is_numeric for row in reader.page_cliffs(axis)]:
        found.tables[PAGE_CLIFFS] = cliffs
        found.sentences.append(
            "Single pages gain or lose most of their text at one value, such as {Page} between "
            "{Up to} and {From} of {Parameter}.".format_map(cliffs[0])
        )
    rows, sentences = remedies.remedies(plan, results)
    if rows:
        found.tables[remedies.TABLE] = rows
    found.sentences += sentences
    found.charts = _charts(plan, measured, curves)
    return found


def _sentences(plan: Plan, curves: list[Curve], points: Rows) -> list[str]:
    sentences, flat = [], dict[str, list[str]]()
    for axis in plan.axes:
        along = [curve for curve in curves if curve.axis == axis]
        moving = [curve for curve in along if not (curve.shape and curve.shape.name == "flat")]
        if moving:
            sentences += [curve.sentence for curve in (moving if len(plan.axes) > 1 else along)]
        else:
            still = all(min(curve.figures) == max(curve.figures) for curve in along)
            how = "changes" if still else f"moves by as much as {FLAT_WITHIN}"
            flat.setdefault(how, []).append(axis.name)
    sentences += [f"Flat over {listed(names)}: no figure {how}." for how, names in flat.items()]
    leak, answered = METRICS["leak_rate"], METRICS["answered"]
    if points[0].get(leak.title) is not None:
        cleanest = min(points, key=lambda point: (point[leak.title], -point[answered.title]))
        if cleanest[answered.title] < max(point[answered.title] for point in points):
            sentences.append(
                f"The point that leaks least answers only {cleanest[counts_column(answered)]} "
                "pages, and an empty answer leaks nothing."
            )
    if failing := [point["Errors"] for point in points if point["Errors"]]:
        sentences.append(
            f"At {counted(len(failing), 'point')}, up to {counted(max(failing), 'page')} ended in "
            "an error or a timeout. Their units count as lost."
        )
    return sentences


def _charts(plan: Plan, measured: Measured, curves: list[Curve]) -> list[Chart]:
    first, charts = plan.axes[0], []
    for metric in measured.metrics:
        title, counts = metric.title, counts_column(metric)
        if plan.in_turn:
            charts.append(Chart("bars", title, POINTS, "Setting", title, counts=counts))
        elif len(plan.axes) == 2:
            charts.append(
                Chart("heat", title, POINTS, first.name, title, plan.axes[1].name, counts)
            )
        elif first.is_numeric:
            shapes = (curve.shape for curve in curves if curve.metric == metric)
            marks = [shape.cliff.high for shape in shapes if shape and shape.cliff]
            charts.append(Chart("curve", title, POINTS, first.name, title, None, counts, marks))
        else:
            charts.append(Chart("bars", title, POINTS, first.name, title, counts=counts))
    return charts
