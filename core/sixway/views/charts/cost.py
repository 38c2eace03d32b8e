"""Time against page size, what a cold start is made of, and quality against cost."""

import math

import pandas as pd
import plotly.graph_objects as go

from sixway.views.charts.style import MUTED, literal, new_figure
from sixway.vocabulary import ERROR, TIMEOUT

_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "star")


def size_chart(pages: pd.DataFrame) -> go.Figure:
    """From `label`, `colour`, `size`, `ms`, `status` and `name`, for each page and extractor."""
    figure = new_figure("Page size (kB)", "Time for one call (ms)", 420)
    colours: list[str] = []
    for (label, colour), rows in pages.groupby(["label", "colour"], sort=False):
        symbol = _SYMBOLS[colours.count(str(colour)) % len(_SYMBOLS)]
        colours.append(str(colour))
        failed = rows["status"].isin([ERROR, TIMEOUT])
        for shown, mark in ((rows[~failed], symbol), (rows[failed], "x")):
            if len(shown):
                figure.add_scatter(
                    x=shown["size"] / 1000,
                    y=shown["ms"],
                    text=shown["name"].map(literal),
                    name=literal(str(label)) + " (failed)" * (mark == "x"),
                    mode="markers",
                    marker={"color": colour, "size": 7, "opacity": 0.75, "symbol": mark},
                    hovertemplate="%{text}<br>%{x:,.1f} kB, %{y:,.3~r} ms",
                )
    figure.update_xaxes(_logarithmic(pages["size"] / 1000))
    return figure.update_yaxes(_logarithmic(pages["ms"])).update_layout(showlegend=True)


def cold_start_chart(speeds: pd.DataFrame) -> go.Figure:
    """From `label`, `colour`, `start_ms`, `import_ms` and `first_call_ms`."""
    parts = {"start_ms": "interpreter", "import_ms": "import", "first_call_ms": "first call"}
    speeds = speeds.assign(total=speeds[list(parts)].sum(axis=1)).sort_values("total")
    title = "ms from launch to the first text: interpreter (grey), import, first call (pale)"
    figure = new_figure(title, height=90 + 34 * len(speeds))
    for (column, name), opacity in zip(parts.items(), (1, 1, 0.45), strict=True):
        figure.add_bar(
            y=speeds["label"].map(literal),
            x=speeds[column],
            name=name,
            orientation="h",
            marker={
                "color": MUTED if column == "start_ms" else speeds["colour"],
                "opacity": opacity,
            },
            hovertemplate="%{x:,.3~r} ms",
        )
    figure.update_yaxes(autorange="reversed")
    return figure.update_layout(barmode="stack", showlegend=False, margin={"t": 10})


def front_chart(rows: pd.DataFrame, cost_title: str, quality_title: str, log: bool) -> go.Figure:
    """From `label`, `colour`, `cost`, `quality`, its `low` and `high`, and `on_front`."""
    figure = new_figure(cost_title, quality_title, 400)
    front = rows[rows["on_front"]].sort_values("cost")
    figure.add_scatter(
        x=front["cost"],
        y=front["quality"],
        name="Pareto front",
        mode="lines",
        line={"color": MUTED, "dash": "dot", "shape": "hv"},
        hoverinfo="skip",
        showlegend=len(front) > 1,
        legendrank=2000,
    )
    symbols = rows.groupby("colour").cumcount() % len(_SYMBOLS)
    for row, symbol in zip(rows.to_dict("records"), symbols, strict=True):
        figure.add_scatter(
            x=[row["cost"]],
            y=[row["quality"]],
            name=literal(row["label"]),
            mode="markers",
            marker={
                "color": row["colour"],
                "size": 15 if row["on_front"] else 11,
                "symbol": _SYMBOLS[symbol] + "-open" * (not row["on_front"]),
                "line": {"width": 2, "color": row["colour"]},
            },
            error_y={
                "array": [row["high"] - row["quality"]],
                "arrayminus": [row["quality"] - row["low"]],
                "color": row["colour"],
                "thickness": 1,
                "width": 0,
            },
            cliponaxis=False,
            hovertemplate="%{y:.3f} for %{x:,.3~r}",
        )
    figure.update_xaxes(_logarithmic(rows["cost"]) if log else {"rangemode": "tozero"})
    return figure.update_xaxes(showgrid=True).update_layout(showlegend=True)


def _logarithmic(values: pd.Series) -> dict:
    """With its ticks written out, since Plotly's bare 2 and 5 between powers are easily misread."""
    low, high = (math.log10(max(end, 1e-6)) for end in (values.min(), values.max()))
    steps = (1,) if high - low > 2.5 else (1, 2, 5) if high - low > 0.8 else (1, 1.5, 2, 3, 5, 7)
    ticks = [
        s * 10.0**power for power in range(math.floor(low), math.ceil(high) + 1) for s in steps
    ]
    return {"type": "log", "tickvals": ticks, "ticktext": [f"{tick:,.10g}" for tick in ticks]}
