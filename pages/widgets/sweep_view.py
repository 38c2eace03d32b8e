"""Show a finished sweep or experiment, and what lies behind the point that is clicked."""

from dataclasses import replace
from functools import lru_cache, partial

import streamlit as st

from pages.widgets.address import choose, remember
from pages.widgets.comparison import show_comparison
from pages.widgets.display import one_screenful, show_chart, show_table
from sixway.analysis.compare import Side, compare
from sixway.analysis.sweeps.points import Point, page_table, points_of
from sixway.analysis.sweeps.reports import SweepReport, sweep_report
from sixway.runs.results import load_results
from sixway.store import Store
from sixway.views.markup import markdown_text

_SCREENFUL = 25
_NO_POINT = "none"

_report = lru_cache(maxsize=16)(sweep_report)


def show_sweep(store: Store, sweep_id: str) -> None:
    report = _report(store, sweep_id)
    with st.container(border=True):
        st.markdown("\n".join(f"- {markdown_text(sentence)}" for sentence in report.sentences))
    points = points_of(sweep_id, report.findings)
    _show_charts(report, points)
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
    for number, (name, table) in enumerate(report.tables.items()):
        st.subheader(markdown_text(name), anchor=False)
        rows = one_screenful(table.rows, _SCREENFUL, f"table{number}", "rows")
        show_table(replace(table, rows=list(rows)))


def _show_charts(report: SweepReport, points: dict[str, Point]) -> None:
    across = min(len(report.figures), 2)
    for number, (chart, figure) in enumerate(
        zip(report.findings.charts, report.figures, strict=True)
    ):
        if number % across == 0:
            columns = st.columns(across)
        # A new key for each choice clears the chart's own selection, so any point can be next.
        key = f"chart {report.sweep.id} {number} {st.session_state.get('clicks', 0)}"
        with columns[number % across]:
            clicked = partial(_clicked, key, chart.table, points)
            show_chart(figure, key=key, on_select=clicked, selection_mode="points")


def _clicked(chart_key: str, table: str, points: dict[str, Point]) -> None:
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
        show_table(page_table(store, results, point.place, point.slot))
