"""Lost against Leaked, with their ranges."""

import math

import plotly.graph_objects as go

from sixway.analysis.verdict import Verdict
from sixway.views.charts.style import SYMBOLS, literal, new_figure


def tradeoff_chart(verdict: Verdict) -> go.Figure:
    figure = new_figure("Leaked: output that is clutter", "Lost: article that is missing")
    colours: list[str] = []
    for each in verdict.candidates:
        if math.isnan(each.lost + each.leaked):
            continue
        colour = each.contender.colour
        symbol = SYMBOLS[colours.count(colour) % len(SYMBOLS)]
        colours.append(colour)
        figure.add_scatter(
            x=[each.leaked],
            y=[each.lost],
            name=literal(each.label),
            mode="markers",
            marker={"color": colour, "size": 15, "symbol": symbol},
            error_x=_whiskers(verdict, each.slot, "leaked", colour),
            error_y=_whiskers(verdict, each.slot, "lost", colour),
            cliponaxis=False,
            hovertemplate="lost %{y:.1%}<br>leaked %{x:.1%}",
        )
    for update in (figure.update_xaxes, figure.update_yaxes):
        update(rangemode="tozero", tickformat="~%", showgrid=True)
    return figure.update_layout(showlegend=True)


def _whiskers(verdict: Verdict, slot: int, metric: str, colour: str) -> dict | None:
    """None for an estimate, since the model's error in these two is not known."""
    found = verdict.results.figures(metric)
    if verdict.standing.estimated or (interval := found.interval(slot)) is None:
        return None
    low, high = interval - found.values[slot]
    return {"array": [high], "arrayminus": [-low], "color": colour, "thickness": 1, "width": 0}
