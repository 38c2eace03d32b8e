"""A sweep's charts. Each point carries its row's index, so that a click leads back to the row.

This file is imported only to draw, so that a terminal does without Plotly.
"""

from collections.abc import Sequence
from itertools import starmap
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from sixway.analysis.sweeps.findings import ChartPlan, Rows
from sixway.extractors import BUILT_IN, Contender
from sixway.phrases import DASH
from sixway.views.cells import written
from sixway.views.charts import MUTED, literal, new_figure
from sixway.views.sweep import COLUMN_METRICS, title_of

_METRIC_OF_TITLE = {metric.title: metric.name for metric in COLUMN_METRICS.values()}
_HEIGHT = 300
_LABELLED_CELLS = 64
"""A heat map with more cells than this has no room to write their figures."""
_NARROWEST_RANGE = 0.1
_FILLED = ("kept", "yes", "right")
"""The outcomes whose dots are filled."""


def findings_chart(chart: ChartPlan, rows: Rows, extractor: str | None) -> go.Figure:
    """Draw a chart from its table's rows, in the extractor's colour or else in each row's own."""
    frame = pd.DataFrame(rows).rename(columns=title_of)
    x, y, by, counts = (title_of(n or "") for n in (chart.x, chart.figure, chart.by, chart.counts))
    colour = Contender(extractor, "").extractor.colour if extractor else ""
    if chart.kind == "curve":
        figure = _curve(frame, x, y, counts, colour, chart.marks)
    elif chart.kind == "bars":
        figure = _bars(frame, x, y, counts, colour)
    elif chart.kind == "heat":
        figure = _heat(frame, x, by, y, counts, colour)
    else:
        by_title = {each.title: each.colour for each in BUILT_IN.values()}
        colours = pd.Series(colour, frame.index) if colour else frame["Extractor"].map(by_title)
        figure = _dots(frame, x, by, y, colours, chart.marks)
        figure.update_layout(legend={"x": 1, "xanchor": "right", "y": 1.06})
    title = {
        "text": y if chart.figure in COLUMN_METRICS else chart.title,
        "x": 0,
        "y": 1,
        "yanchor": "top",
        "pad": {"t": 8, "l": 4},
    }
    return figure.update_layout(
        title={**title, "font": {"size": 15}}, margin={"t": 70 if chart.kind == "dots" else 50}
    )


def _curve(
    frame: pd.DataFrame, x: str, y: str, counts: str, colour: str, marks: Sequence[float] = ()
) -> go.Figure:
    figure = new_figure(literal(x), height=_HEIGHT)
    figure.add_scatter(
        x=frame[x],
        y=frame[y],
        mode="lines+markers",
        line={"color": colour, "width": 2},
        marker={"size": 9},
        cliponaxis=False,
        **_pointing(frame, [x, y, counts]),
    )
    figure.update_yaxes(range=_share_range(frame[y]), tickformat=_ticks(y))
    return _marked(figure, marks)


def _bars(frame: pd.DataFrame, x: str, y: str, counts: str, colour: str) -> go.Figure:
    figure = new_figure(height=max(200, 60 + 24 * len(frame)))
    figure.add_bar(
        y=_names(frame[x]),
        x=frame[y],
        orientation="h",
        marker={"color": colour},
        text=[_share(y, value) for value in frame[y]],
        textposition="outside",
        cliponaxis=False,
        **_pointing(frame, [x, y, counts]),
    )
    figure.update_xaxes(range=[0, 1.15], tickformat=_ticks(y), tickvals=[0, 0.25, 0.5, 0.75, 1])
    title = "" if x == "Setting" else literal(x)
    return figure.update_yaxes(type="category", autorange="reversed", title_text=title, dtick=1)


def _heat(frame: pd.DataFrame, x: str, by: str, y: str, counts: str, colour: str) -> go.Figure:
    columns, rows = _names(frame[x]), _names(frame[by])
    figure = new_figure(literal(x), literal(by), max(_HEIGHT, 100 + 18 * len(set(rows))))
    low, high = _share_range(frame[y])
    red, green, blue = bytes.fromhex(colour[1:])
    tints = [f"rgba({red},{green},{blue},{alpha})" for alpha in (0.06, 0.6)]
    figure.add_heatmap(
        x=columns,
        y=rows,
        z=frame[y],
        zmin=low,
        zmax=high,
        colorscale=tints,
        colorbar={"tickformat": _ticks(y), "thickness": 10, "outlinewidth": 0},
        xgap=2,
        ygap=2,
        hoverinfo="skip",
    )
    # Plotly cannot select a heat map's cells, so unseen markers take the clicks.
    figure.add_scatter(
        x=columns,
        y=rows,
        mode="markers+text" if len(frame) <= _LABELLED_CELLS else "markers",
        text=[_share(y, value) for value in frame[y]],
        marker={"symbol": "square", "size": 24, "color": "rgba(0,0,0,0)"},
        **_pointing(frame, [x, by, y, counts]),
    )
    for update, names in ((figure.update_xaxes, columns), (figure.update_yaxes, rows)):
        update(type="category", showgrid=False, range=[-0.5, len(set(names)) - 0.5])
    return figure.update_layout(showlegend=False)


def _dots(
    frame: pd.DataFrame,
    x: str,
    by: str,
    outcome: str,
    colours: pd.Series,
    marks: Sequence[float] = (),
) -> go.Figure:
    """Draw a filled or a hollow dot for each of two outcomes."""
    titles = [literal(name) if frame[name].dtype.kind in "if" else "" for name in (x, by)]
    figure = new_figure(titles[0], titles[1], height=_HEIGHT + 40)
    for word, group in frame.groupby(outcome, sort=True):
        marker = {
            "symbol": "circle" if word in _FILLED else "circle-open",
            "size": 13,
            "line": {"width": 0 if word in _FILLED else 2},
        }
        figure.add_scatter(
            x=group[x],
            y=group[by],
            mode="markers",
            marker={**marker, "color": colours[group.index].tolist()},
            showlegend=False,
            cliponaxis=False,
            **_pointing(group, [x, by, outcome]),
        )
        figure.add_scatter(
            x=[None],
            y=[None],
            name=f"{outcome}: {word}",
            mode="markers",
            marker={**marker, "color": MUTED},
        )
    for update, name, title in zip(
        (figure.update_xaxes, figure.update_yaxes), (x, by), titles, strict=True
    ):
        if not title:
            update(type="category", categoryarray=frame[name].unique().tolist())
    if not titles[1]:
        figure.update_yaxes(autorange="reversed")
    return _marked(figure, marks).update_layout(showlegend=True, legend={"itemclick": False})


def _pointing(frame: pd.DataFrame, columns: Sequence[str]) -> dict[str, object]:
    """Return what a trace needs so that its points show these columns, and can be clicked."""
    rows = frame[list(dict.fromkeys(columns))].to_dict("records")

    def line(name: str, value: Any) -> str:
        shown = _share(name, value) if name in _METRIC_OF_TITLE else _written(value)
        return literal(f"{name}: {shown}")

    return {
        "customdata": [[index] for index in frame.index.tolist()],
        "hovertext": ["<br>".join(starmap(line, row.items())) for row in rows],
        "hoverinfo": "text",
    }


def _marked(figure: go.Figure, marks: Sequence[float]) -> go.Figure:
    """Add a dotted line at each of these values of x."""
    for mark in marks:
        figure.add_vline(mark, line={"color": MUTED, "dash": "dot", "width": 1.5})
        figure.add_annotation(
            x=mark, y=1, yref="paper", yanchor="bottom", text=f"{mark:g}", showarrow=False
        )
    return figure


def _share_range(values: pd.Series) -> list[float]:
    """Return an axis's range for these shares, never so narrow that a trifle looks like a cliff."""
    low, high = (values.min(), values.max()) if values.notna().any() else (0, 1)
    if low == high:
        return [0, 1]
    margin = max(0.05 * (high - low), (_NARROWEST_RANGE - (high - low)) / 2)
    return [max(0, low - margin), min(1, high + margin)]


def _names(values: pd.Series) -> list[str]:
    return [literal(_written(value)) for value in values.tolist()]


def _written(value: object) -> str:
    """Write a parameter's value, or any other cell that is not a figure."""
    if value is None or (isinstance(value, float) and pd.isna(value)):
        return "none"
    if isinstance(value, float):
        return f"{value:g}" if value == round(value, 6) else f"{value:.4f}"
    return str(value)


def _share(title: str, value: float) -> str:
    """Write a value of the figure with this title, as the tables do."""
    return DASH if pd.isna(value) else written(_METRIC_OF_TITLE[title], value)


def _ticks(title: str) -> str:
    """Return Plotly's format for the ticks of the figure with this title."""
    return "~%" if _share(title, 1).endswith("%") else ".3~f"
