"""A finished sweep or experiment as a document, for a screen, a terminal, a report or a link.

A sweep's sentences are made here from its stored numbers, for one reader. An experiment's are in
`experiments`, and the charts of both are in `sweep_charts`.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from sixway.analysis.sweeps.curves import FIXED, FLAT_WITHIN, HOPELESS, IMPROVED, MAX_REMEDIES
from sixway.analysis.sweeps.findings import (
    MISTAKES,
    PAGE_CLIFFS,
    POINTS,
    Findings,
    Rows,
    load_findings,
)
from sixway.analysis.sweeps.plans import written
from sixway.analysis.sweeps.records import failures_behind
from sixway.extractors import Contender, Value
from sixway.phrases import DASH, counted, listed
from sixway.runs.failures import HOW_TO_RETRY, described, own_mistakes
from sixway.runs.results import Results, page_detail
from sixway.scoring.metrics import METRICS, Metric
from sixway.store import Store
from sixway.store.results import pages_of_run
from sixway.store.sweeps import EXPERIMENT, Sweep, get_sweep
from sixway.views import cells
from sixway.views.document import (
    TEAM,
    Aside,
    Block,
    Bullets,
    Cell,
    Chart,
    Column,
    Grid,
    Reveal,
    Row,
    Table,
    Text,
)
from sixway.views.experiments import in_words, listed_values, values_tried
from sixway.views.history import when
from sixway.views.page import unit_grid

if TYPE_CHECKING:
    import plotly.graph_objects as go


COLUMN_METRICS = {metric.sweep_columns[0]: metric for metric in METRICS.values()}
"""The metric in each column that holds one."""

# The stored names are keys in the JSON. In them, "Lost" and "Leaked" are numbers of blocks.
_TITLES = {
    MISTAKES: "Pages with lost or leaked blocks",
    "Recovered": "Blocks recovered",
    "Lost": "Blocks lost",
    "Leaked": "Blocks leaked",
    "Lost then": "Missed then",
    "Kept": "Blocks kept",
    "Units kept there": "Blocks kept there",
    "Units kept then": "Blocks kept then",
}

_TOLD_OF_EACH = 3
"""Of several parameters, each has its first few moving figures told, and any other's cliff."""


@dataclass(frozen=True)
class SweepParts:
    """The document in its three parts, for the screen, whose charts can be clicked."""

    findings: list[Block]
    charts: list[Chart]
    """In the order of `Findings.charts`."""
    tables: list[Block]
    across: int

    @property
    def rows_of_charts(self) -> list[list[Chart]]:
        """The charts, `across` to a row."""
        return [self.charts[n : n + self.across] for n in range(0, len(self.charts), self.across)]


@dataclass(frozen=True)
class Point:
    """A point of a chart, and the way from it to its extractions."""

    title: str
    table: str
    row: int
    slot: int | None
    """Its contender in the run. None for a point that only bisection tried."""
    place: int | None
    """Its page. None where the point stands for all pages."""


def sweep_blocks(
    store: Store,
    sweep_id: str,
    reveal: Reveal,
    run: Results | None = None,
    *,
    worst: int | None = None,
) -> list[Block]:
    """Return a sweep's document, which holds no page's text.

    `run` is the run that is being reported: only its pages are named or numbered, as they are in
    it. `worst` shortens the list of pages with mistakes.
    """
    parts = sweep_parts(store, sweep_id, reveal, run, worst)
    return [*parts.findings, *(Row([*row]) for row in parts.rows_of_charts), *parts.tables]


def sweep_parts(
    store: Store,
    sweep_id: str,
    reveal: Reveal,
    run: Results | None = None,
    worst: int | None = None,
) -> SweepParts:
    """Return the document of `sweep_blocks` in its three parts."""
    sweep = get_sweep(store, sweep_id)
    found = _as_revealed(store, sweep, reveal, run)
    findings: list[Block] = [
        Text(found.title, "heading"),
        Text(_scope(sweep, found, reveal, run), "caption"),
        *(Text(text, "caution") for text in failure_cautions(store, sweep, reveal)),
        Bullets(found.sentences),
    ]
    charts = [Chart.later(cache(partial(_figure, found, n))) for n in range(len(found.charts))]
    tables = [
        block
        for name, rows in found.tables.items()
        for block in _table(found, name, rows, reveal, worst)
    ]
    # Bars and heat maps need room for their labels.
    narrow = all(chart.kind == "curve" for chart in found.charts) and len(charts) != 4
    return SweepParts(findings, charts, tables, 3 if narrow else 2)


def sweep_json(store: Store, sweep_id: str) -> dict[str, Any]:
    """Return a sweep's findings as JSON, with its sentences and every page's name."""
    found = _as_revealed(store, get_sweep(store, sweep_id), TEAM, None)
    return {"sweep": sweep_id, **found.as_json()}


def failure_cautions(store: Store, sweep: Sweep, reveal: Reveal) -> list[str]:
    """Say which pages were not measured, and tell the team of any failed calls.

    The same request returns the same sweep or tuning, so its failures are stored ones too.
    """
    told = []
    if pages := sweep.request.get("not_measured"):
        told.append(
            f"Not measured, and in no figure: {counted(pages, 'page')} for whose language Sixway "
            "could not install an add-on."
        )
    failures = failures_behind(store, sweep) if reveal.team else None
    if not failures:
        return told
    told += own_mistakes(store, sweep.id)
    rests = f"This {sweep.purpose} rests on {described(failures)}"
    if sweep.purpose == EXPERIMENT:
        return [*told, f"{rests}. Run it again for a new attempt."]
    return [*told, f"{rests}. Failures are stored, and repeating it reuses them. {HOW_TO_RETRY}"]


def points_of(sweep_id: str, found: Findings) -> dict[str, Point]:
    """Return the points of a sweep's charts, by a key that can stand in an address."""
    points = {}
    one_for_each_table = {chart.table: chart for chart in found.charts}
    for number, chart in enumerate(one_for_each_table.values()):
        for index, row in enumerate(found.tables[chart.table]):
            names = [name for name in (chart.x, chart.by) if name]
            title = ", ".join(str(row[n]) if n == "Setting" else f"{n}={row[n]}" for n in names)
            point = Point(title, chart.table, index, row.get("_slot"), row.get("_place"))
            points[f"{sweep_id}-{number}-{index}"] = point
    return points


def page_blocks(store: Store, results: Results, place: int, slot: int) -> list[Block]:
    """Show what one contender did with each block of one page. This has the page's text."""
    detail = page_detail(store, results, place)
    grid = unit_grid(results, detail, range(len(detail.texts)), [slot])
    return [Text(detail.page.name, "caption"), Grid(grid, "grid")]


def findings_table(rows: Rows) -> Table:
    """Turn stored rows into a table, in which a figure shares its cell with what it is out of."""
    out_of = _out_of(rows)
    hidden = set(out_of.values())
    if not any(row.get("Errors") for row in rows):
        hidden.add("Errors")
    names = [name for name in rows[0] if not name.startswith("_") and name not in hidden]
    columns = [
        Column(title_of(n), COLUMN_METRICS[n].help if n in COLUMN_METRICS else "") for n in names
    ]
    return Table(columns, [[_cell(row, n, out_of.get(n)) for n in names] for row in rows])


def title_of(name: str) -> str:
    """Return what a reader sees for the stored name of a table or a column."""
    return COLUMN_METRICS[name].title if name in COLUMN_METRICS else _TITLES.get(name, name)


def _as_revealed(store: Store, sweep: Sweep, reveal: Reveal, run: Results | None) -> Findings:
    """Return the findings with only the names that this reader may see.

    Stored sentences may name any page, so they are written anew unless every name may be shown.
    """
    found = load_findings(store, sweep.id)
    all_names = reveal.names and run is None
    if not (all_names or sweep.built_in):
        found = replace(found, sentences=[], tables=_renamed(store, sweep, found, reveal, run))
    if found.sentences:  # An earlier Sixway stored these, and not all the facts behind them.
        return found
    if sweep.purpose == EXPERIMENT:
        return in_words(sweep.request["preset"], found)
    return replace(found, sentences=_sentences(sweep, found))


def _renamed(
    store: Store, sweep: Sweep, found: Findings, reveal: Reveal, run: Results | None
) -> dict[str, Rows]:
    """Return the tables with each page named as this reader knows it, or else as another page."""
    with store.read() as db:
        swept = pages_of_run(db, sweep.id)
    shown = run.pages if run else swept
    by_name = {page.name: page for page in swept}
    by_content = {page.hash: page for page in shown}
    by_entry = {(page.entry_id, page.hash): page for page in shown}

    def renamed(row: dict[str, Any]) -> dict[str, Any]:
        if "Page" not in row:
            return row
        page = swept[row["_place"]] if "_place" in row else by_name[row["Page"]]
        same = by_entry.get((page.entry_id, page.hash)) or by_content.get(page.hash)
        name = reveal.page_name(same.name, same.position) if same else "Another page"
        return row | {"Page": name}

    return {name: list(map(renamed, rows)) for name, rows in found.tables.items()}


def _scope(sweep: Sweep, found: Findings, reveal: Reveal, run: Results | None) -> str:
    """Say on which pages and with which versions the sweep was run."""
    if sweep.built_in:
        where = " built into Sixway"
    elif run:
        where = f" of {'the same' if sweep.suite_id == run.run.suite_id else 'another'} suite"
    else:
        where = f" of “{sweep.suite_name}”" if reveal.names else ""
    told = f"On {counted(sweep.pages, 'page')}{where}"
    if versions := found.facts.get("versions"):
        named = [f"{Contender(n, v).extractor.title} {v}" for n, v in versions.items()]
        told += f", with {listed(named)}"
    if reveal.team:
        told += f". Sweep {sweep.id}, {when(sweep.created)}"
    return f"{told}."


def _table(
    found: Findings, name: str, rows: Rows, reveal: Reveal, worst: int | None
) -> list[Block]:
    """Return one of the findings' tables under its title, folded away for an outsider."""
    if not rows:
        return []
    title = title_of(name)
    if name == MISTAKES:
        pages = sum(found.facts.get("verdicts", {}).values()) or len(rows)
        rows = rows[:worst]
        if len(rows) < pages:
            title += f": the worst {len(rows)} of {pages:,}"
    blocks: list[Block] = [Grid(findings_table(rows))]
    blocks += [Text(text, "caption") for text in _denominators(rows)]
    return [Text(title, "heading"), *blocks] if reveal.team else [Aside(title, blocks)]


def _denominators(rows: Rows) -> list[str]:
    """Say how many pages are behind the figures that are no plain fraction, and so show none."""
    told = []
    for name, column in _out_of(rows).items():
        if "/" not in rows[0][column]:
            sizes = sorted({row[column] for row in rows}, key=lambda n: (len(n), n))
            pages = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else sizes[0]
            told.append(f"{pages} for {title_of(name)}")
    return [f"Pages behind each figure: {listed(told)}."] if told else []


def _out_of(rows: Rows) -> dict[str, str]:
    """Return, for each column of figures, the column that holds its denominator."""
    pairs = (COLUMN_METRICS[name].sweep_columns for name in rows[0] if name in COLUMN_METRICS)
    return {name: counts for name, counts in pairs if counts in rows[0]}


def _cell(row: dict[str, Any], name: str, out_of: str | None) -> Cell:
    value = row[name]
    if value is None:
        return Cell(DASH)
    if name not in COLUMN_METRICS:
        return Cell(str(value))
    counts = row[out_of] if out_of and "/" in row[out_of] else ""
    if COLUMN_METRICS[name].name == "answered" and counts:
        return Cell(counts)
    return Cell(cells.written(COLUMN_METRICS[name].name, value), counts)


def _figure(found: Findings, number: int) -> "go.Figure":
    from sixway.views.sweep_charts import findings_chart  # A terminal does without Plotly.

    chart = found.charts[number]
    return findings_chart(chart, found.tables[chart.table], found.extractor)


def _sentences(sweep: Sweep, found: Findings) -> list[str]:
    """Say what a sweep found. A page is named only as `found.tables` name it."""
    axes = dict(sweep.request["axes"])
    curves = [_curve(fact, axes, found.tables[POINTS]) for fact in found.facts["curves"]]
    told = [*_shapes(curves, list(axes)), *_catches(found.tables[POINTS])]
    if cliffs := found.tables.get(PAGE_CLIFFS):
        told.append(
            "Single pages gain or lose most of their text at one value. {Page} does between "
            "{Up to} and {From} of {Parameter}.".format_map(cliffs[0])
        )
    return told + _remedies(_verdicts(found), axes)


@dataclass(frozen=True)
class _Curve:
    """A stored curve, with its figure at each value."""

    metric: Metric
    param: str
    held: dict[str, Value]
    shape: str
    cliff: dict[str, Any] | None
    points: list[tuple[Value, float]]

    @property
    def sentence(self) -> str:
        """Its shape in words, with the figure at both ends."""
        title, name = self.metric.title, self.param
        show = partial(cells.written, self.metric.name)
        low = min(self.points, key=lambda point: point[1])
        high = max(self.points, key=lambda point: point[1])
        if self.shape == "flat":
            least, most = show(low[1]), show(high[1])
            within = f"at {least}" if least == most else f"from {least} to {most}"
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


def _curve(fact: dict[str, Any], axes: Mapping[str, list[Value]], rows: Rows) -> _Curve:
    """Join a curve among the stored facts with its figures in the table of points."""
    metric, name, held = METRICS[fact["metric"]], fact["param"], fact["held"]

    def figure_at(value: Value) -> float:
        point = {**held, name: value}
        wanted = {"Setting": written(point)} if "Setting" in rows[0] else point
        return next(row for row in rows if wanted.items() <= row.items())[metric.sweep_columns[0]]

    points = [(value, figure_at(value)) for value in axes[name]]
    return _Curve(metric, name, held, fact["shape"], fact["cliff"], points)


def _shapes(curves: list[_Curve], params: list[str]) -> list[str]:
    """Say how the figures move with each parameter, and over which ones nothing does."""
    told = []
    flat: dict[str, list[str]] = {}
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
    return told + [
        f"Flat over {listed_values(names)}: no figure {how}." for how, names in flat.items()
    ]


def _catches(points: Rows) -> list[str]:
    """Say what could make a point look better or worse than it is."""
    told = []
    answered, of_pages = METRICS["answered"].sweep_columns
    leaks = [METRICS[name].sweep_columns[0] for name in ("leaked", "leak_rate")]
    known = [name for name in leaks if any(point.get(name) is not None for point in points)]
    if known:
        cleanest = min(points, key=lambda point: (point[known[0]] or 0, -point[answered]))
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
    """Count the pages with mistakes, by what the sweep can do for them."""
    if "verdicts" in found.facts:
        return Counter(found.facts["verdicts"])
    rows = found.tables.get(MISTAKES, [])  # The first release kept no count beyond its list.
    return Counter(row["Verdict"] for row in rows if len(rows) < MAX_REMEDIES)


def _remedies(verdicts: Counter[str], axes: Mapping[str, list[Value]]) -> list[str]:
    """Say how many pages with mistakes some point would mend, and how many none would."""
    if not (pages := verdicts.total()):
        return []
    fixed, improved = verdicts[FIXED], verdicts[IMPROVED]
    told = [
        f"The starting settings miss or leak a block on {counted(pages, 'page')}. With the best "
        f"point for each page, {fixed:,} would be right, and {improved:,} more would improve."
    ]
    if verdicts[HOPELESS]:
        hopeless = counted(verdicts[HOPELESS], "page")
        told.append(f"No setting fixes {hopeless}. Tried, one at a time: {values_tried(axes)}.")
    elif stuck := pages - fixed - improved:
        told.append(
            f"No point helps on {counted(stuck, 'page')} without a new loss or leak, but only "
            f"{listed_values(axes)} varied. Another parameter might."
        )
    return told
