"""What all charts share. Text and grid colours come from wherever the chart is shown."""

from html import escape

import plotly.graph_objects as go

SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "star")
"""They tell apart contenders of one colour."""
MUTED = "rgba(128,138,155,0.7)"


def literal(text: str) -> str:
    """Text that Plotly shows as it is. It would render tags and links, and fill in `%{...}`."""
    return escape(text, quote=False).replace("%{", "%\u2060{").replace("$", "$\u2060")


def new_figure(x_title: str = "", y_title: str = "", height: int = 380) -> go.Figure:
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
