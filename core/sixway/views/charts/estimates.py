"""Each contender's figure with its interval. Hollow markers stand for estimates."""

from collections.abc import Iterable

import pandas as pd
import plotly.graph_objects as go

from sixway.views.charts.style import literal, new_figure


def intervals_frame(rows: Iterable[tuple[str, str, float, float, float]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["label", "colour", "value", "low", "high"])


def intervals_chart(frame: pd.DataFrame, title: str, estimated: bool) -> go.Figure:
    figure = new_figure(literal(title), height=90 + 38 * len(frame))
    for row in frame.to_dict("records"):
        figure.add_scatter(
            x=[row["value"]],
            y=[literal(row["label"])],
            mode="markers",
            marker={
                "color": row["colour"],
                "size": 13,
                "symbol": "circle-open" if estimated else "circle",
                "line": {"width": 3 * estimated},
            },
            error_x={
                "array": [row["high"] - row["value"]],
                "arrayminus": [row["value"] - row["low"]],
                "color": row["colour"],
                "thickness": 2,
                "width": 0,
            },
            cliponaxis=False,
            hovertemplate=("estimated " * estimated) + "%{x:.3f}<extra></extra>",
        )
    figure.update_xaxes(showgrid=True)
    figure.update_yaxes(autorange="reversed", type="category", showgrid=False)
    return figure.update_layout(showlegend=False, margin={"t": 10})
