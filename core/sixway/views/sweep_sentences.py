"""What a sweep found, in sentences. They are made from its stored numbers, for one reader."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from sixway.analysis.sweeps.findings import MISTAKES, PAGE_CLIFFS, POINTS, Findings, Rows, listed
from sixway.analysis.sweeps.measures import columns_of
from sixway.analysis.sweeps.plans import written
from sixway.analysis.sweeps.remedies import FIXED, HOPELESS, IMPROVED, MAX_ROWS
from sixway.analysis.sweeps.shapes import FLAT_WITHIN
from sixway.extractors import Value
from sixway.phrases import counted
from sixway.scoring.metrics import METRICS, Metric
from sixway.store.sweeps import Sweep
from sixway.views import cells

_TOLD_OF_EACH = 3
"""Of several parameters, each has its first few moving figures told, and any other's cliff."""


@dataclass(frozen=True)
class _Curve:
    metric: Metric
    param: str
    held: dict[str, Value]
    shape: str
    cliff: dict[str, Any] | None
    points: list[tuple[Value, float]]

    @property
    def sentence(self) -> str:
        title, name, show = self.metric.title, self.param, partial(cells.written, self.metric.name)
        low, high = (end(self.points, key=lambda point: point[1]) for end in (min, max))
        if self.shape == "flat":
            ends = show(low[1]), show(high[1])
            within = f"at {ends[0]}" if ends[0] == ends[1] else "from {} to {}".format(*ends)
            return f"{title} is flat over {name}, {within}."
        if cliff := self.cliff:
            how = "has a cliff"
            first, last = ((cliff[end], cliff[f"at_{end}"]) for end in ("low", "high"))
        else:
            how = "is a slope" if self.shape == "slope" else "changes"
            first, last = sorted((low, high), key=self.points.index)
        held = f" (with {written(self.held)})" if self.held else ""
        return (
            f"{title} {how}{held}: {show(first[1])} at {name}={first[0]}, and "
            f"{show(last[1])} at {last[0]}."
        )


def sweep_sentences(sweep: Sweep, found: Findings) -> list[str]:
    """A page is named only as `found.tables` name it."""
    axes = dict(sweep.request["axes"])
    curves = [_curve(fact, axes, found.tables[POINTS]) for fact in found.facts["curves"]]
    told = [*_shapes(curves, list(axes)), *_catches(found.tables[POINTS])]
    if cliffs := found.tables.get(PAGE_CLIFFS):
        told.append(
            "Single pages gain or lose most of their text at one value. {Page} does between "
            "{Up to} and {From} of {Parameter}.".format_map(cliffs[0])
        )
    return told + _remedies(_verdicts(found), axes)


def _curve(fact: dict[str, Any], axes: Mapping[str, list[Value]], rows: Rows) -> _Curve:
    metric, name, held = METRICS[fact["metric"]], fact["param"], fact["held"]

    def figure_at(value: Value) -> float:
        point = {**held, name: value}
        wanted = {"Setting": written(point)} if "Setting" in rows[0] else point
        return next(row for row in rows if wanted.items() <= row.items())[columns_of(metric)[0]]

    points = [(value, figure_at(value)) for value in axes[name]]
    return _Curve(metric, name, held, fact["shape"], fact["cliff"], points)


def _shapes(curves: list[_Curve], params: list[str]) -> list[str]:
    told, flat = [], dict[str, list[str]]()
    for param in params:
        along = [curve for curve in curves if curve.param == param]
        moving = [curve for curve in along if curve.shape != "flat"]
        if not moving:
            still = all(len({at for _, at in curve.points}) == 1 for curve in along)
            how = "changes" if still else f"moves by as much as {FLAT_WITHIN}"
            flat.setdefault(how, []).append(param)
        elif len(params) == 1:
            told += [curve.sentence for curve in along]
        else:
            told += [c.sentence for n, c in enumerate(moving) if n < _TOLD_OF_EACH or c.cliff]
    return told + [f"Flat over {listed(names)}: no figure {how}." for how, names in flat.items()]


def _catches(points: Rows) -> list[str]:
    """What could make a point look better or worse than it is."""
    told, (answered, of_pages) = [], columns_of(METRICS["answered"])
    leaks = [columns_of(METRICS[name])[0] for name in ("leaked", "leak_rate")]
    if leak := next((name for name in leaks if any(p.get(name) is not None for p in points)), None):
        cleanest = min(points, key=lambda point: (point[leak] or 0, -point[answered]))
        if cleanest[answered] < max(point[answered] for point in points):
            told.append(
                f"The point that leaks least answers only {cleanest[of_pages]} pages, and an "
                "empty answer leaks nothing."
            )
    if failing := [point["Errors"] for point in points if point["Errors"]]:
        told.append(
            f"At {counted(len(failing), 'point')}, up to {counted(max(failing), 'page')} ended in "
            "an error or a timeout. Their text counts as lost."
        )
    return told


def _verdicts(found: Findings) -> Counter[str]:
    if "verdicts" in found.facts:
        return Counter(found.facts["verdicts"])
    rows = found.tables.get(MISTAKES, [])  # The first release kept no count beyond its list.
    return Counter(row["Verdict"] for row in rows if len(rows) < MAX_ROWS)


def _remedies(verdicts: Counter[str], axes: Mapping[str, list[Value]]) -> list[str]:
    if not (pages := verdicts.total()):
        return []
    fixed, improved = verdicts[FIXED], verdicts[IMPROVED]
    told = [
        f"The starting settings miss or leak a block on {counted(pages, 'page')}. With the best "
        f"point for each page, {fixed:,} would be right, and {improved:,} more would improve."
    ]
    if verdicts[HOPELESS]:
        tried = "; ".join(f"{name} at {listed(values)}" for name, values in axes.items())
        hopeless = counted(verdicts[HOPELESS], "page")
        told.append(f"No setting fixes {hopeless}. Tried, one at a time: {tried}.")
    elif stuck := pages - fixed - improved:
        told.append(
            f"No point helps on {counted(stuck, 'page')} without a new loss or leak, but only "
            f"{listed(axes)} varied. Another parameter might."
        )
    return told
