"""Show a finished sweep or experiment, and what lies behind the point that is clicked."""

from functools import lru_cache, partial

import streamlit as st

from pages.widgets.address import choose, remember
from pages.widgets.comparison import show_comparison
from pages.widgets.display import show_blocks, show_chart_block
from sixway.analysis.compare import Side, compare
from sixway.analysis.sweeps.findings import Findings, load_findings
from sixway.runs.results import load_results
from sixway.store import Store
from sixway.store.sweeps import get_sweep
from sixway.views.document import TEAM
from sixway.views.markdown import markdown_text
from sixway.views.sweep import Point, SweepParts, page_blocks, points_of, sweep_parts

_NO_POINT = "none"


@lru_cache(maxsize=16)
def _built(store: Store, sweep_id: str, _suite_name: str) -> tuple[SweepParts, Findings]:
    """Build a sweep's document once. Its suite's name is all of it that can change."""
    return sweep_parts(store, sweep_id, TEAM), load_findings(store, sweep_id)


def show_sweep(store: Store, sweep_id: str) -> None:
    """Show a sweep's findings and charts, and what lies behind the chosen point."""
    parts, found = _built(store, sweep_id, get_sweep(store, sweep_id).suite_name)
    show_blocks(parts.findings, "found")
    points = points_of(sweep_id, found)
    _show_charts(sweep_id, parts, found, points)
    st.subheader("Behind a point", anchor=False)
    left, right = st.columns([3, 2], vertical_alignment="bottom")
    with left:
        chosen = choose(
            "Click a point in a chart, or choose it here",
            [_NO_POINT, *points],
            "point",
            lambda key: points[key].title if key in points else "No point chosen",
        )
    if point := points.get(chosen):
        with right:
            other = _against(point, points)
        _show_point(store, sweep_id, point, other)
    show_blocks(parts.tables, "table")


def _show_charts(
    sweep_id: str, parts: SweepParts, found: Findings, points: dict[str, Point]
) -> None:
    rows = parts.rows_of_charts
    columns = [column for _ in rows for column in st.columns(len(rows[0]))]
    for number, (column, chart) in enumerate(zip(columns, parts.charts, strict=False)):
        # A new key for each choice clears the chart's own selection, so any point can be next.
        key = f"chart {sweep_id} {number} {st.session_state.get('clicks', 0)}"
        clicked = partial(_clicked, key, found.charts[number].table, points)
        with column:
            show_chart_block(chart, key, on_select=clicked, selection_mode="points")


def _clicked(chart_key: str, table: str, points: dict[str, Point]) -> None:
    """Choose the point of a sweep that was clicked in a chart."""
    st.session_state["clicks"] = st.session_state.get("clicks", 0) + 1
    for selected in st.session_state[chart_key].selection.points:
        for key, point in points.items():
            if (point.table, [point.row]) == (table, selected.get("customdata")):
                remember("point", key)
                st.toast(markdown_text(f"Shown under the charts: {point.title}"))


def _against(point: Point, points: dict[str, Point]) -> int:
    """The slot to compare a point with."""
    if point.place is not None or point.slot is None:
        return 0
    titles = {"start": "The starting settings"} | {key: each.title for key, each in points.items()}
    other = points.get(choose("Compared with", list(titles), "against", titles.__getitem__))
    return (other.slot or 0) if other else 0


def _show_point(store: Store, sweep_id: str, point: Point, other: int) -> None:
    if point.slot is None:
        st.info("Bisection found this point, and its text was not stored.")
        return
    results = load_results(store, sweep_id)
    if point.place is None:
        show_comparison(store, compare(Side(results, other), Side(results, point.slot)), "flips")
    else:
        show_blocks(page_blocks(store, results, point.place, point.slot), "blocks")
