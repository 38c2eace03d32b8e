"""What each extractor costs, as a document and as JSON.

The document is the same on the screen, in the terminal, in reports and in links. Its parts on speed
and size are in `cost_tables`. The part here, quality against cost, says who is cheap and who scores
well, and leaves the pick to the verdict.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from sixway.analysis.cost.footprints import MIB, latest_footprints
from sixway.analysis.cost.plan import label_of
from sixway.analysis.cost.speed import Speed, Timing, latest_timing
from sixway.analysis.cost.summary import Front, size_front, speed_front
from sixway.analysis.standing import Standing, standing_of
from sixway.extractors import Contender
from sixway.phrases import DASH, listed
from sixway.runs.results import Results
from sixway.scoring.figures import Figures
from sixway.store import Store
from sixway.store.costs import DOCUMENTED, Footprint, page_names
from sixway.views.cells import out_of, written
from sixway.views.cost_tables import (
    DOUBTS,
    charts,
    footprint_blocks,
    most,
    number,
    pages_timed,
    speed_blocks,
    speed_cautions,
    startup_blocks,
)
from sixway.views.document import TEAM, Block, Cell, Chart, Column, Grid, Reveal, Row, Table, Text

TITLE = "Quality against cost"
_JSON_FORMAT = 1

Json = dict[str, Any]


@dataclass(frozen=True)
class _Axis:
    """A kind of cost, and the words for it."""

    name: str
    title: str
    long_title: str
    cheap: str
    """The stem of its comparative and superlative."""
    unit: str
    scale: float


_SPEED = _Axis("time", "Median page", "Median page (ms)", "fast", "ms", 1)
_SIZE = _Axis("size", "Size", "Size without Python or Node (MiB)", "small", "MiB", MIB)


def cost_blocks(
    store: Store, reveal: Reveal, results: Results | None = None, suite_id: int | None = None
) -> list[Block]:
    """Build the document of costs, which is empty where nothing is measured.

    The times are from `suite_id`, or else from the run's suite, if that was timed. With a run's
    `results`, its quality is set against cost.
    """
    suite_id = suite_id or (results.run.suite_id if results else None)
    timing = latest_timing(store, suite_id)
    footprints = list(latest_footprints(store).values())
    if results and not reveal.team:
        timing, footprints = _without_private_contenders(results, timing, footprints)
    blocks: list[Block] = []
    if timing:
        is_own = timing.suite.id == (results.run.suite_id if results else suite_id)
        # A sender who reveals one run's names has not agreed to reveal any others.
        named = reveal.names and (is_own or reveal.team or timing.suite.built_in)
        names = page_names(store, timing.suite.id, timing.page_ids) if named else []
        if results and not (reveal.team or timing.suite.built_in):
            in_run = {page.name for page in results.pages}
            names = [name if name in in_run else "another page" for name in names]
        blocks += speed_blocks(timing, reveal, pages_timed(timing, named, is_own), names)
        blocks += startup_blocks(timing)
    blocks += footprint_blocks(footprints, reveal)
    standing = standing_of(store, results) if results and blocks else None
    if standing and standing.results.lead_metric:
        quality = quality_blocks(standing, standing.results.lead_metric, timing, footprints, reveal)
        if quality:
            blocks += [Text(TITLE, "heading"), *quality]
    return blocks


def quality_blocks(
    standing: Standing,
    metric: str,
    timing: Timing | None,
    footprints: Sequence[Footprint],
    reveal: Reveal,
) -> list[Block]:
    """Build the part that sets one of a run's figures against time and size.

    It is empty unless two of the run's contenders have both this figure and a cost.
    """
    results, quality = standing.results, standing.figures(metric)
    both = {
        _SPEED: speed_front(results, quality, timing),
        _SIZE: size_front(results, quality, footprints),
    }
    fronts = {axis: front for axis, front in both.items() if len(front.field) > 1}
    if not fronts:
        return []
    run = f"the run “{results.run.name}”" if reveal.names else "this run"
    source = "is from"
    if _estimated(quality):
        source = "is an estimate, since not every page is labelled, from"
    by_field: dict[tuple[int, ...], dict[_Axis, Front]] = {}
    for axis, front in fronts.items():
        by_field.setdefault(tuple(front.field), {})[axis] = front
    blocks: list[Block] = [Text(_comparison(results, alike)) for alike in by_field.values()]
    blocks.append(Grid(_table(results, quality, fronts), "figures"))
    if timing and _SPEED in fronts:
        caution = _caution(results, timing, fronts[_SPEED])
        if caution:
            blocks.append(Text(caution, "caution"))
    explained = (
        f"{quality.metric.title} {source} {run}, with its 95% range where there are enough pages. "
        "An extractor is on the Pareto front, and has a filled point, if no other here is both "
        "cheaper and better."
    )
    near = _near(results, fronts)
    row = Row([_chart(results, front, axis) for axis, front in fronts.items()])
    return [*blocks, Text(" ".join([explained, *near]), "caption"), row]


def cost_json(store: Store, suite_id: int | None = None) -> Json:
    """Return the stored costs as JSON, with every raw sample."""
    footprints = list(map(_footprint_json, latest_footprints(store).values()))
    timing = latest_timing(store, suite_id)
    return {
        "format": _JSON_FORMAT,
        "footprints": footprints,
        "timing": timing and _timing_json(store, timing),
    }


def _without_private_contenders(
    results: Results, timing: Timing | None, footprints: list[Footprint]
) -> tuple[Timing | None, list[Footprint]]:
    """Keep the run's own contenders, and built-in extractors at their usual settings.

    The name or the settings of any other come from work that is not being shared.
    """
    in_run = [each.contender for each in results.contenders if each.contender]

    def may_show(contender: Contender) -> bool:
        is_usual = not contender.is_own and contender.params == contender.extractor.preset
        return is_usual or contender in in_run

    if timing:
        speeds = [speed for speed in timing.speeds if may_show(speed.subject.contender)]
        untimed = [subject for subject in timing.untimed if may_show(subject.contender)]
        timing = replace(timing, speeds=speeds, untimed=untimed) if speeds or untimed else None
    # A footprint is that of a release, whatever the settings.
    releases = {(contender.name, contender.version) for contender in in_run}
    return timing, [
        each
        for each in footprints
        if not each.contender.is_own or (each.contender.name, each.contender.version) in releases
    ]


def _chart(results: Results, front: Front, axis: _Axis) -> Chart:
    look = (axis.long_title, axis.scale, axis is _SPEED)
    return Chart.later(lambda: charts().front_chart(results.contenders, front, *look))


def _estimated(quality: Figures) -> bool:
    """Return whether the figure rests on the model's suggestions."""
    return quality.metric.over == "scored" and bool(quality.counts["estimated"].any())


def _title(quality: Figures) -> str:
    """Return the name of the figure that cost is set against."""
    title = quality.metric.title
    return f"estimated {title}" if _estimated(quality) else title


def _named(results: Results, slots: Sequence[int]) -> str:
    return listed([results.contenders[slot].label for slot in slots])


def _comparison(results: Results, fronts: dict[_Axis, Front]) -> str:
    """Say who is cheapest, who is best and who is left out, of fronts with the same field."""
    front = next(iter(fronts.values()))
    have = listed([f"a {axis.name}" for axis in fronts])
    lack = " or ".join(axis.name for axis in fronts)
    costs = ", and ".join(_cheapest(results, each, axis) for axis, each in fronts.items())
    said = (
        f"Of the {len(front.field)} in this run that have {have}, {costs}. {_lead(results, front)}"
    )
    if front.ahead:
        better = most("high" if front.quality.metric.higher_is_better else "low", 2)
        said += (
            f" {_named(results, front.ahead)} {'have' if front.ahead[1:] else 'has'} a {better} "
            f"{_title(front.quality)} than any of them, but no measured {lack}."
        )
    if rest := [slot for slot in front.left_out if slot not in front.ahead]:
        also = "Also left" if front.ahead else "Left"
        said += f" {also} out, with no measured {lack}: {_named(results, rest)}."
    return said


def _cheapest(results: Results, front: Front, axis: _Axis) -> str:
    """Say who costs least, as a clause."""
    cheap = most(axis.cheap, len(front.field))
    names = _named(results, front.cheapest)
    if len(front.cheapest) == 1:
        return f"{names} is the {cheap}"
    if axis is _SPEED:
        return f"{names} are too close to tell which is the {cheap}"
    if len(front.cheapest) == len(front.field):
        return f"{names} are the same size"
    return f"{names} are the {cheap}"


def _lead(results: Results, front: Front) -> str:
    """Say who in the field has the best figure, and whether that could be chance."""
    quality = front.quality
    first, *rest = front.field
    best = most("high" if quality.metric.higher_is_better else "low", len(front.field))
    equal = [first, *(slot for slot in rest if front.merit(slot) == front.merit(first))]
    if len(equal) == len(front.field):
        return f"They have the same {_title(quality)}."
    verb = "share" if equal[1:] else "has"
    said = f"Among them, {_named(results, equal)} {verb} the {best} {_title(quality)}"
    if quality.tied(first, rest[-1]) is None:
        return f"{said}, on too few pages to tell whether that is chance."
    if tied := [slot for slot in quality.shortlist(front.field) if slot not in equal]:
        return f"{said}, but the gap to {_named(results, tied)} could be chance."
    return f"{said}."


def _near(results: Results, fronts: dict[_Axis, Front]) -> list[str]:
    """Name those that are off a front, but tied with it in quality."""
    axes: dict[tuple[int, ...], list[str]] = {}
    for axis, front in fronts.items():
        axes.setdefault(tuple(sorted(front.near_front)), []).append(axis.name)
    return [
        f"{_named(results, slots)} {'are' if slots[1:] else 'is'} off the front for "
        f"{listed(names)}, but tied with it in quality."
        for slots, names in axes.items()
        if slots
    ]


def _caution(results: Results, timing: Timing, front: Front) -> str:
    """Say why the front for time may mislead, or return "" if nothing is amiss."""
    shown = {results.contenders[slot].contender for slot in front.field}
    found = []
    if timing.suite.id != results.run.suite_id:
        found.append("The times are from other pages than this run's.")
    if any(timing.too_noisy(s) for s in timing.ranked if s.subject.contender in shown):
        found.append("Some times are too noisy to rank, so the front may shift.")
    return " ".join(found)


def _table(results: Results, quality: Figures, fronts: dict[_Axis, Front]) -> Table:
    """Build the table of each contender's quality beside its costs."""
    columns = [Column("Extractor"), Column(quality.metric.title, quality.metric.help)]
    rows = [
        [
            Cell(results.contenders[slot].label, colour=results.contenders[slot].colour),
            _quality_cell(results, quality, slot),
            *(_cost_cell(front, axis, slot) for axis, front in fronts.items()),
        ]
        for slot in quality.ranking
    ]
    return Table([*columns, *(Column(axis.title, axis.long_title) for axis in fronts)], rows)


def _quality_cell(results: Results, quality: Figures, slot: int) -> Cell:
    metric = quality.metric.name
    return Cell(
        written(metric, quality.values[slot], _estimated(quality)),
        out_of(metric, results.totals, slot),
        "–".join(written(metric, end) for end in quality.interval(slot) or ()),
    )


def _cost_cell(front: Front, axis: _Axis, slot: int) -> Cell:
    if slot not in front.field:
        return Cell(DASH)
    cost = f"{number(front.costs[slot] / axis.scale)} {axis.unit}"
    return Cell(cost, note="on the front" if slot in front.on_front else "")


def _who_json(contender: Contender, label: str) -> Json:
    return {
        "label": label,
        "extractor": contender.name,
        "version": contender.version,
        "colour": contender.extractor.colour,
    }


def _footprint_json(footprint: Footprint) -> Json:
    label = label_of(footprint.contender)
    found = footprint.contents
    row = _who_json(footprint.contender, label) | {"problem": footprint.problem}
    if found is None:
        return row | {"size_mb": None, "packages": None, "machine": None, "contents": []}
    sizes = {
        "size_mb": found.size,
        "allocated_mb": found.allocated_size,
        "bytecode_mb": found.bytecode_size,
        "extras_mb": found.extras_size,
        "runtime_mb": found.runtime_size,
    }
    return row | {
        **{key: None if size is None else size / MIB for key, size in sizes.items()},
        "packages": len(found.packages),
        "runtime": found.runtime,
        "licence": found.licence,
        "measured": footprint.measured,
        "machine": footprint.machine,
        "contents": [
            {"label": label, "package": p.name, "version": p.version}
            | {"size_mb": p.size / MIB, "licence": p.licence}
            for p in found.packages
        ],
    }


def _timing_json(store: Store, timing: Timing) -> Json:
    occasion = timing.occasion
    names = page_names(store, timing.suite.id, occasion.page_ids)
    return {
        "suite": timing.suite.name,
        "suite_pages": occasion.suite_pages,
        "seed": occasion.seed,
        "machine": occasion.machine,
        "cautions": speed_cautions(timing, TEAM),
        "pages": [{"name": n, "size": s} for n, s in zip(names, occasion.page_sizes, strict=True)],
        "contenders": [_speed_json(timing, speed) for speed in timing.speeds],
    }


def _speed_json(timing: Timing, speed: Speed) -> Json:
    subject = speed.subject
    steady = _steady_json(speed)
    row = _who_json(subject.contender, speed.label) | {
        "params": subject.contender.params,
        "documented": subject.route == DOCUMENTED,
        "installed": subject.installed,
        "runtime": subject.runtime,
        "measured": speed.measured,
        "repeats": len(subject.repeats),
        "pages": len(speed.sizes),
        "failed_pages": speed.failed_pages,
        "empty_pages": speed.empty_pages,
        **(steady if speed.has_figures else dict.fromkeys(steady)),
        "doubt": DOUBTS[speed.doubt] if speed.doubt else None,
        "ties": [rival.label for rival in timing.ties(speed)],
        "too_noisy_to_rank": timing.too_noisy(speed),
    }
    spans = {(name, "ms"): span for name, span in speed.startup.items()}
    spans["peak", "mb"] = speed.peak_mb
    for (name, unit), (low, median, high) in spans.items():
        row |= {f"{name}_{unit}": median, f"{name}_low_{unit}": low, f"{name}_high_{unit}": high}
    return row | {"raw": list(map(asdict, subject.repeats))}


def _steady_json(speed: Speed) -> Json:
    """Return the figures after warm-up, for JSON."""
    dom_ms, parse_ms = speed.split_ms or (None, None)
    least_hours, most_hours = speed.cpu_hours_interval or (None, None)
    return {
        "median_ms": speed.median_ms,
        "median_low_ms": speed.range_ms[0],
        "median_high_ms": speed.range_ms[1],
        "spread": speed.spread,
        "p95_ms": speed.p95_ms,
        "slowest_ms": float(speed.page_ms[speed.slowest_page]),
        "slowest_page": speed.slowest_page,
        "dom_ms": dom_ms,
        "parse_ms": parse_ms,
        "slowest_failed": speed.failed_on(speed.slowest_page),
        "cpu_hours_per_million": speed.cpu_hours_per_million,
        "cpu_hours_low": least_hours,
        "cpu_hours_high": most_hours,
    }
