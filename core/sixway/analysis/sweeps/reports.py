"""A finished sweep or experiment as plain data, for screens, share links and offline reports."""

from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from sixway.analysis.sweeps.findings import Chart, Findings
from sixway.analysis.sweeps.records import Sweep, get_sweep, load_findings
from sixway.analysis.sweeps.tables import findings_table
from sixway.extractors import EXTRACTORS
from sixway.store import Store
from sixway.views.charts import sweeps as charts
from sixway.views.charts.style import COLOURS
from sixway.views.table import Table


@dataclass(frozen=True)
class SweepReport:
    """It names pages, but holds none of their text. Its strings are plain text: escape them."""

    sweep: Sweep
    title: str
    sentences: list[str]
    frames: dict[str, pd.DataFrame]
    tables: dict[str, Table]
    """The same as `frames`, ready to render."""
    figures: list[go.Figure]
    """Each has its own title."""
    findings: Findings


def sweep_report(store: Store, sweep_id: str) -> SweepReport:
    found = load_findings(store, sweep_id)
    frames = {
        name: pd.DataFrame([{k: v for k, v in row.items() if k[0] != "_"} for row in rows])
        for name, rows in found.tables.items()
    }
    return SweepReport(
        get_sweep(store, sweep_id),
        found.title,
        found.sentences,
        frames,
        {name: findings_table(rows) for name, rows in found.tables.items() if rows},
        [_figure(chart, frames[chart.table], found.extractor) for chart in found.charts],
        found,
    )


def _figure(chart: Chart, frame: pd.DataFrame, extractor: str | None) -> go.Figure:
    x, y, by, counts = chart.x, chart.figure, chart.by or "", chart.counts or ""
    colour = COLOURS.get(extractor or "", "")
    if chart.kind == "curve":
        figure = charts.curve_chart(frame, x, y, counts, colour, chart.marks)
    elif chart.kind == "bars":
        figure = charts.bars_chart(frame, x, y, counts, colour)
    elif chart.kind == "heat":
        figure = charts.heat_chart(frame, x, by, y, counts, colour)
    else:
        by_title = {each.title: each.colour for each in EXTRACTORS.values()}
        colours = pd.Series(colour, frame.index) if colour else frame["Extractor"].map(by_title)
        figure = charts.dots_chart(frame, x, by, y, colours, chart.marks)
        figure.update_layout(legend={"x": 1, "xanchor": "right", "y": 1.06})
    title = {"text": chart.title, "x": 0, "y": 1, "yanchor": "top", "pad": {"t": 8, "l": 4}}
    return figure.update_layout(
        title={**title, "font": {"size": 15}}, margin={"t": 70 if chart.kind == "dots" else 50}
    )
