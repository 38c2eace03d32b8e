"""The charts of the Headline and of Cost, and what all charts share.

Each is a function that returns a Plotly figure. Text and grid colours come from wherever the chart
is shown.
"""

import math
from collections.abc import Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go

from sixway.analysis.cost.speed import Speed
from sixway.analysis.cost.summary import Front
from sixway.analysis.verdict import Verdict
from sixway.runs.results import RunContender
from sixway.views.cells import written

SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "star")
"""They tell apart contenders of one colour."""
MUTED = "rgba(128,138,155,0.7)"

_STEPS = {"start": ("interpreter", 1), "import": ("import", 1), "first_call": ("first call", 0.45)}


def literal(text: str) -> str:
    """Escape text so that Plotly shows it as it is, and renders no tag, link or `%{...}`."""
    return escape(text, quote=False).replace("%{", "%\u2060{").replace("$", "$\u2060")


def new_figure(x_title: str = "", y_title: str = "", height: int = 380) -> go.Figure:
    """Return an empty figure with the layout that all charts have."""
    return go.Figure(
        layout={
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "xaxis": {"title": {"text": x_title}, "automargin": True, "zeroline": False},
            "yaxis": {"title": {"text": y_title}, "automargin": True, "zeroline": False},
            "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
            "dragmode": False,  # Or a finger that scrolls the page would zoom the chart.
        }
    )


def tradeoff_chart(verdict: Verdict) -> go.Figure:
    """Draw each contender's Lost against its Leaked, with their ranges."""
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
    """Return a figure's range as error bars. An estimate has none: its error is not known."""
    found = verdict.results.figures(metric)
    if verdict.standing.estimated or (interval := found.interval(slot)) is None:
        return None
    low, high = interval - found.values[slot]
    return {"array": [high], "arrayminus": [-low], "color": colour, "thickness": 1, "width": 0}


def size_chart(speeds: Sequence[Speed], names: Sequence[str]) -> go.Figure:
    """Draw each call's time against its page's size. `names` is empty to name no page."""
    figure = new_figure("Page size (kB)", "Time for one call (ms)", 420)
    colours = [speed.subject.contender.extractor.colour for speed in speeds]
    for speed, colour, symbol in zip(speeds, colours, _symbols(colours), strict=True):
        for failed in (False, True):
            places = [
                place for place in range(len(speed.sizes)) if speed.failed_on(place) == failed
            ]
            if not places:
                continue
            mark = "x" if failed else symbol
            figure.add_scatter(
                x=[speed.sizes[place] / 1000 for place in places],
                y=speed.page_ms[places].tolist(),
                text=[literal(names[place]) for place in places] if names else None,
                name=literal(f"{speed.label} (failed)" if failed else speed.label),
                mode="markers",
                marker={"color": colour, "size": 7, "opacity": 0.75, "symbol": mark},
                hovertemplate=("%{text}<br>" if names else "") + "%{x:,.1f} kB, %{y:,.3~r} ms",
            )
    figure.update_xaxes(_logarithmic([size / 1000 for size in speeds[0].sizes]))
    figure.update_yaxes(_logarithmic([ms for speed in speeds for ms in speed.page_ms]))
    return figure.update_layout(showlegend=True)


def cold_start_chart(speeds: Sequence[Speed]) -> go.Figure:
    """Draw what each extractor's time to its first text is made of."""
    speeds = sorted(speeds, key=lambda speed: speed.startup_ms)
    colours = [speed.subject.contender.extractor.colour for speed in speeds]
    title = "ms to the first text: interpreter (grey),<br>import, then first call (pale)"
    figure = new_figure(title, height=110 + 34 * len(speeds))
    for step, (name, opacity) in _STEPS.items():
        figure.add_bar(
            y=[literal(speed.label) for speed in speeds],
            x=[speed.startup[step].median for speed in speeds],
            name=name,
            orientation="h",
            marker={"color": MUTED if step == "start" else colours, "opacity": opacity},
            hovertemplate="%{x:,.3~r} ms",
        )
    figure.update_yaxes(autorange="reversed")
    return figure.update_layout(barmode="stack", showlegend=False, margin={"t": 10})


def front_chart(
    contenders: Sequence[RunContender], front: Front, cost_title: str, scale: float, log: bool
) -> go.Figure:
    """Draw quality against a cost, which is divided by `scale`, with the Pareto front."""
    quality, costs = front.quality, {slot: front.costs[slot] / scale for slot in front.by_cost}
    figure = new_figure(cost_title, quality.metric.title, 400)
    figure.add_scatter(
        x=[costs[slot] for slot in front.on_front],
        y=quality.values[front.on_front].tolist(),
        name="Pareto front",
        mode="lines",
        line={"color": MUTED, "dash": "dot", "shape": "hv"},
        hoverinfo="skip",
        showlegend=len(front.on_front) > 1,
        legendrank=2000,
    )
    colours = [contenders[slot].colour for slot in costs]
    for slot, colour, symbol in zip(costs, colours, _symbols(colours), strict=True):
        value, is_on = float(quality.values[slot]), slot in front.on_front
        low, high = quality.interval(slot) or (value, value)
        figure.add_scatter(
            x=[costs[slot]],
            y=[value],
            name=literal(contenders[slot].label),
            mode="markers",
            marker={
                "color": colour,
                "size": 15 if is_on else 11,
                "symbol": symbol if is_on else f"{symbol}-open",
                "line": {"width": 2, "color": colour},
            },
            error_y={
                "array": [high - value],
                "arrayminus": [value - low],
                "color": colour,
                "thickness": 1,
                "width": 0,
            },
            cliponaxis=False,
            hovertemplate=literal(written(quality.metric.name, value)) + " for %{x:,.3~r}",
        )
    figure.update_yaxes(tickformat="~%" if "%" in written(quality.metric.name, 1) else None)
    figure.update_xaxes(_logarithmic(list(costs.values())) if log else {"rangemode": "tozero"})
    return figure.update_xaxes(showgrid=True).update_layout(showlegend=True)


def _symbols(colours: Sequence[str]) -> list[str]:
    """Return a marker for each colour, so that contenders of one colour differ in shape."""
    return [SYMBOLS[colours[:n].count(own) % len(SYMBOLS)] for n, own in enumerate(colours)]


def _logarithmic(values: Sequence[float]) -> dict[str, Any]:
    """Return a log axis with its ticks written out, since Plotly's own are easily misread."""
    low, high = (math.log10(max(end, 1e-6)) for end in (min(values), max(values)))
    steps = (1,) if high - low > 2.5 else (1, 2, 5) if high - low > 0.8 else (1, 1.5, 2, 3, 5, 7)
    ticks = [
        s * 10.0**power for power in range(math.floor(low), math.ceil(high) + 1) for s in steps
    ]
    return {"type": "log", "tickvals": ticks, "ticktext": [f"{tick:,.10g}" for tick in ticks]}
