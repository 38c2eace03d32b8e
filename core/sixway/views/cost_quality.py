"""Quality against cost. It says who is cheap and who scores well, and leaves the pick alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from sixway.analysis.cost.footprints import MIB
from sixway.analysis.cost.front import Front, size_front, speed_front
from sixway.analysis.cost.timings import Timing
from sixway.phrases import DASH, figure, listed
from sixway.runs.results import Results
from sixway.scoring.metrics import METRICS
from sixway.store.cost_records import Footprint
from sixway.views.cost_words import charts, most, number
from sixway.views.document import Block, Chart, Grid, Row, Text
from sixway.views.reveal import Reveal
from sixway.views.table import Cell, Column, Table

TITLE = "Quality against cost"


@dataclass(frozen=True)
class _Axis:
    name: str
    title: str
    cheap: str
    have: str
    unit: str
    scale: float


_SPEED = _Axis("speed", "Median page", "fast", "a time", "ms", 1)
_SIZE = _Axis("size", "Size without Python or Node", "small", "a size", "MiB", MIB)


def quality_blocks(
    results: Results,
    metric: str,
    timing: Timing | None,
    footprints: Sequence[Footprint],
    reveal: Reveal,
) -> list[Block]:
    """Empty unless two of the run's contenders have both this figure and a cost."""
    both = {
        _SPEED: speed_front(results, metric, timing),
        _SIZE: size_front(results, metric, footprints),
    }
    if not (fronts := {axis: front for axis, front in both.items() if len(front.field) > 1}):
        return []
    title, run = (
        METRICS[metric].title,
        f"the run “{results.run.name}”" if reveal.names else "this run",
    )
    blocks: list[Block] = [Text(_standing(results, front, axis)) for axis, front in fronts.items()]
    blocks.append(Grid(_table(results, metric, fronts), "figures"))
    if timing and _SPEED in fronts:
        blocks += [Text(text, "caution") for text in _cautions(results, timing, fronts[_SPEED])]
    explained = (
        f"{title} is from {run}, with its 95% range where there are enough pages. An extractor is "
        "on the Pareto front, and has a filled point, if no other here is both cheaper and better."
    )
    near = [_near(results, front, axis) for axis, front in fronts.items() if front.near_front]
    row = Row([_chart(results, front, axis) for axis, front in fronts.items()])
    return [*blocks, Text(" ".join([explained, *near]), "caption"), row]


def _chart(results: Results, front: Front, axis: _Axis) -> Chart:
    look = (f"{axis.title} ({axis.unit})", axis.scale, axis is _SPEED)
    return Chart.later(lambda: charts().front_chart(results.contenders, front, *look))


def _named(results: Results, slots: Sequence[int]) -> str:
    return listed([results.contenders[slot].label for slot in slots])


def _standing(results: Results, front: Front, axis: _Axis) -> str:
    count, cheapest, metric = len(front.field), front.cheapest, front.quality.metric
    cheap, names = most(axis.cheap, count), _named(results, cheapest)
    if len(cheapest) == 1:
        cost = f"{names} is the {cheap}"
    elif axis is _SPEED:
        cost = f"{names} are too close to tell which is the {cheap}"
    else:
        cost = (
            f"{names} are the same size" if len(cheapest) == count else f"{names} are the {cheap}"
        )
    said = f"Of the {count} in this run that have {axis.have}, {cost}. {_lead(results, front)}"
    if front.ahead:
        better = most("high" if metric.higher_is_better else "low", 2)
        verb = "have" if front.ahead[1:] else "has"
        said += (
            f" {_named(results, front.ahead)} {verb} a {better} {metric.title} than any of them, "
            f"but no measured {axis.name}."
        )
    if rest := [slot for slot in front.left_out if slot not in front.ahead]:
        also = "Also left" if front.ahead else "Left"
        said += f" {also} out, with no {axis.name} measured: {_named(results, rest)}."
    return said


def _lead(results: Results, front: Front) -> str:
    quality, (first, *rest) = front.quality, front.field
    best = most("high" if quality.metric.higher_is_better else "low", len(front.field))
    equal = [first, *(slot for slot in rest if front.merit(slot) == front.merit(first))]
    if len(equal) == len(front.field):
        return f"They have the same {quality.metric.title}."
    verb = "share" if equal[1:] else "has"
    said = f"Among them, {_named(results, equal)} {verb} the {best} {quality.metric.title}"
    if quality.tied(first, rest[-1]) is None:
        return f"{said}, on too few pages to tell whether that is chance."
    if tied := [slot for slot in rest if slot not in equal and quality.tied(first, slot)]:
        return f"{said}, but the gap to {_named(results, tied)} could be chance."
    return f"{said}."


def _near(results: Results, front: Front, axis: _Axis) -> str:
    verb = "are" if front.near_front[1:] else "is"
    return (
        f"{_named(results, front.near_front)} {verb} off the front for {axis.name}, but tied with "
        "it in quality."
    )


def _cautions(results: Results, timing: Timing, front: Front) -> list[str]:
    shown = {results.contenders[slot].contender for slot in front.field}
    found = []
    if timing.suite.id != results.run.suite_id:
        found.append("The times are from other pages than this run's.")
    if any(timing.too_noisy(s) for s in timing.ranked if s.subject.contender in shown):
        found.append("Some times are too noisy to rank, so the front may shift.")
    return [" ".join(found)] if found else []


def _table(results: Results, metric: str, fronts: dict[_Axis, Front]) -> Table:
    quality = results.figures(metric)
    columns = [Column("Extractor"), Column(quality.metric.title, quality.metric.help)]
    rows = [
        [
            Cell(results.contenders[slot].label, colour=results.contenders[slot].colour),
            Cell(
                figure(quality.values[slot]),
                note=" to ".join(map(figure, quality.interval(slot) or ())),
            ),
            *(_cost_cell(front, axis, slot) for axis, front in fronts.items()),
        ]
        for slot in quality.ranking
    ]
    return Table([*columns, *(Column(axis.title) for axis in fronts)], rows)


def _cost_cell(front: Front, axis: _Axis, slot: int) -> Cell:
    if slot not in front.field:
        return Cell(DASH)
    cost = f"{number(front.costs[slot] / axis.scale)} {axis.unit}"
    return Cell(cost, note="on the front" * (slot in front.on_front))
