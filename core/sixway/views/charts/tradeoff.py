"""Article recall against leak rate, with intervals."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sixway.runs.results import Results
from sixway.views.charts.style import literal, new_figure

_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "star")


def tradeoff_frame(results: Results) -> pd.DataFrame:
    rows = []
    for contender in results.contenders:
        row: dict[str, object] = {"label": contender.label, "colour": contender.colour}
        for metric in ("recall", "leak_rate"):
            found = results.estimate(metric)
            value = found.values[contender.slot]
            low, high = found.interval(contender.slot) or (value, value)
            row |= {metric: value, f"{metric}_low": low, f"{metric}_high": high}
        rows.append(row)
    return pd.DataFrame(rows).dropna()


def tradeoff_chart(frame: pd.DataFrame) -> go.Figure:
    figure = new_figure("Leak rate (further left is cleaner)", "Article recall (higher loses less)")
    symbols = frame.groupby("colour").cumcount() % len(_SYMBOLS)
    for row, symbol in zip(frame.to_dict("records"), symbols, strict=True):
        figure.add_scatter(
            x=[row["leak_rate"]],
            y=[row["recall"]],
            name=literal(row["label"]),
            mode="markers",
            marker={"color": row["colour"], "size": 15, "symbol": _SYMBOLS[symbol]},
            error_x=_whiskers(row, "leak_rate"),
            error_y=_whiskers(row, "recall"),
            cliponaxis=False,
            hovertemplate="recall %{y:.3f}<br>leak rate %{x:.3f}",
        )
    right = np.max(frame["leak_rate_high"].to_numpy(), initial=0.01)
    figure.update_xaxes(range=[-0.04 * right, 1.04 * right], tickformat="~%", showgrid=True)
    figure.update_yaxes(tickformat="~%")
    return figure.update_layout(showlegend=True)


def _whiskers(row: dict, metric: str) -> dict:
    return {
        "array": [row[f"{metric}_high"] - row[metric]],
        "arrayminus": [row[metric] - row[f"{metric}_low"]],
        "color": row["colour"],
        "thickness": 1,
        "width": 0,
    }
