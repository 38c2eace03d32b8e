"""Quality against cost. It says who is cheap and who scores well, and leaves the pick alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from sixway.analysis.cost.footprints import MIB
from sixway.analysis.cost.front import Front, size_front, speed_front
from sixway.analysis.cost.timings import Timing
from sixway.analysis.standing import Standing
from sixway.phrases import DASH, listed
from sixway.runs.results import Results
from sixway.scoring.figures import Figures
from sixway.store.cost_records import Footprint
from sixway.views.cells import out_of, written
from sixway.views.cost_words import charts, most, number
from sixway.views.document import Block, Chart, Grid, Row, Text
from sixway.views.reveal import Reveal
from sixway.views.table import Cell, Column, Table

TITLE = "Quality against cost"


@dataclass(frozen=True)
class _Axis:
    name: str
    title: str
    long_title: str
    cheap: str
    unit: str
    scale: float


_SPEED = _Axis("time", "Median page", "Median page (ms)", "fast", "ms", 1)
_SIZE = _Axis("size", "Size", "Size without Python or Node (MiB)", "small", "MiB", MIB)


def quality_blocks(
    standing: Standing,
    metric: str,
    timing: Timing | None,
    footprints: Sequence[Footprint],
    reveal: Reveal,
) -> list[Block]:
    """Empty unless two of the run's contenders have both this figure and a cost."""
    results, quality = standing.results, standing.figures(metric)
    both = {
        _SPEED: speed_front(results, quality, timing),
        _SIZE: size_front(results, quality, footprints),
    }
    if not (fronts := {axis: front for axis, front in both.items() if len(front.field) > 1}):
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
        blocks += [Text(text, "caution") for text in _cautions(results, timing, fronts[_SPEED])]
    explained = (
        f"{quality.metric.title} {source} {run}, with its 95% range where there are enough pages. "
        "An extractor is on the Pareto front, and has a filled point, if no other here is both "
        "cheaper and better."
    )
    near = _near(results, fronts)
    row = Row([_chart(results, front, axis) for axis, front in fronts.items()])
    return [*blocks, Text(" ".join([explained, *near]), "caption"), row]


def _chart(results: Results, front: Front, axis: _Axis) -> Chart:
    look = (axis.long_title, axis.scale, axis is _SPEED)
    return Chart.later(lambda: charts().front_chart(results.contenders, front, *look))


def _estimated(quality: Figures) -> bool:
    return quality.metric.over == "scored" and bool(quality.counts["estimated"].any())


def _title(quality: Figures) -> str:
    return "estimated " * _estimated(quality) + quality.metric.title


def _named(results: Results, slots: Sequence[int]) -> str:
    return listed([results.contenders[slot].label for slot in slots])


def _comparison(results: Results, fronts: dict[_Axis, Front]) -> str:
    """Of fronts that have the same field."""
    front = next(iter(fronts.values()))
    have, lack = listed([f"a {axis.name}" for axis in fronts]), " or ".join(a.name for a in fronts)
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
    cheap, names = most(axis.cheap, len(front.field)), _named(results, front.cheapest)
    if len(front.cheapest) == 1:
        return f"{names} is the {cheap}"
    if axis is _SPEED:
        return f"{names} are too close to tell which is the {cheap}"
    return f"{names} are the {'same size' if len(front.cheapest) == len(front.field) else cheap}"


def _lead(results: Results, front: Front) -> str:
    quality, (first, *rest) = front.quality, front.field
    best = most("high" if quality.metric.higher_is_better else "low", len(front.field))
    equal = [first, *(slot for slot in rest if front.merit(slot) == front.merit(first))]
    if len(equal) == len(front.field):
        return f"They have the same {_title(quality)}."
    verb = "share" if equal[1:] else "has"
    said = f"Among them, {_named(results, equal)} {verb} the {best} {_title(quality)}"
    if quality.tied(first, rest[-1]) is None:
        return f"{said}, on too few pages to tell whether that is chance."
    if tied := [slot for slot in rest if slot not in equal and quality.tied(first, slot)]:
        return f"{said}, but the gap to {_named(results, tied)} could be chance."
    return f"{said}."


def _near(results: Results, fronts: dict[_Axis, Front]) -> list[str]:
    axes: dict[tuple[int, ...], list[str]] = {}
    for axis, front in fronts.items():
        axes.setdefault(tuple(sorted(front.near_front)), []).append(axis.name)
    return [
        f"{_named(results, slots)} {'are' if slots[1:] else 'is'} off the front for "
        f"{listed(names)}, but tied with it in quality."
        for slots, names in axes.items()
        if slots
    ]


def _cautions(results: Results, timing: Timing, front: Front) -> list[str]:
    shown = {results.contenders[slot].contender for slot in front.field}
    found = []
    if timing.suite.id != results.run.suite_id:
        found.append("The times are from other pages than this run's.")
    if any(timing.too_noisy(s) for s in timing.ranked if s.subject.contender in shown):
        found.append("Some times are too noisy to rank, so the front may shift.")
    return [" ".join(found)] if found else []


def _table(results: Results, quality: Figures, fronts: dict[_Axis, Front]) -> Table:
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
    return Cell(cost, note="on the front" * (slot in front.on_front))
