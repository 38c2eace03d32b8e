"""The cost results as plain data, the same for the screen, the terminal, links and reports.

They hold no text of any page, and pages' names only where those are asked for.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd
import plotly.graph_objects as go

from sixway.analysis.cost import figures, sentences, tables
from sixway.analysis.cost.footprints import MIB, Footprint, latest_footprints
from sixway.analysis.cost.timings import Timing, latest_timing
from sixway.phrases import listed
from sixway.runs.results import Results
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.views.charts.cost import cold_start_chart, front_chart, size_chart
from sixway.views.table import Table

QUALITY = "Quality against cost"


@dataclass
class Section:
    """Its strings are plain text, and may hold a suite's name."""

    title: str
    sentences: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    table: Table | None = None
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)
    """The figures behind the table and the charts, unrounded."""
    draw: Callable[[], list[go.Figure]] = list
    style: str = "figures"
    """The layout in table.css that suits the table."""

    @cached_property
    def figures(self) -> list[go.Figure]:
        return self.draw()


@dataclass(frozen=True)
class CostReport:
    sections: list[Section]
    """Empty if nothing has been measured."""
    timing: Timing | None
    title: str = "What each extractor costs"


def cost_report(
    store: Store,
    results: Results | None = None,
    suite_id: int | None = None,
    name_pages: bool = False,
) -> CostReport:
    """With a run's `results`, quality is set against cost, and its suite's timing is preferred."""
    timing = latest_timing(store, suite_id or (results.run.suite_id if results else None))
    footprints = list(latest_footprints(store).values())
    sections = []
    if timing:
        numbered = [f"page {place + 1}" for place in range(len(timing.page_ids))]
        names = figures.page_names(store, timing) if name_pages else []
        sections.append(_speed(timing, names, names or numbered))
    if footprints:
        sections.append(_footprint(footprints))
    if results and results.lead_metric:
        sections += filter(None, [quality_section(store, results, results.lead_metric, timing)])
    if timing and timing.speeds:
        sections.append(_cold_start(timing))
    return CostReport(sections, timing)


def _speed(timing: Timing, names: Sequence[str], point_names: Sequence[str]) -> Section:
    said = [*sentences.speed_sentences(timing), " ".join(sentences.dom_sentences(timing))]
    section = Section("Speed", list(filter(None, said)), sentences.speed_cautions(timing))
    if rows := figures.speed_rows(timing):
        pages = pd.DataFrame(figures.page_rows(timing))
        pages["name"] = [point_names[place] for place in pages["page"]]
        section.table = tables.steady_table(rows, timing.page_sizes, names, timing.suite.built_in)
        section.frames = {"Timing": pd.DataFrame(rows), "Time for each page": pages}
        section.draw = lambda: [size_chart(pages[pages["documented"]])]
    return section


def _cold_start(timing: Timing) -> Section:
    rows = figures.speed_rows(timing)
    frame = pd.DataFrame(rows)
    said = (
        "What a new process pays before its first text, as a command or a serverless function "
        f"does. Medians, with the least and the greatest of the repeats, on "
        f"{listed(sorted(set(frame['runtime'])))}."
    )
    return Section(
        "Start-up and memory",
        [said],
        table=tables.start_table(rows),
        draw=lambda: [cold_start_chart(frame[frame["documented"]])],
    )


def _footprint(footprints: list[Footprint]) -> Section:
    return Section(
        "Footprint",
        sentences.footprint_sentences(footprints),
        sentences.footprint_cautions(footprints),
        tables.footprint_table(footprints),
        {
            "Footprint": pd.DataFrame(figures.footprint_rows(footprints)),
            "Packages": pd.DataFrame(figures.package_rows(footprints)),
        },
        style="",
    )


def quality_section(
    store: Store, results: Results, metric: str, timing: Timing | None
) -> Section | None:
    """None unless two of the run's contenders have both this figure and a cost."""
    footprints = latest_footprints(store)
    entrants = {c.contender: c.label for c in results.contenders if c.contender and not c.problem}
    times = {s.subject.contender: s.median_ms for s in timing.ranked} if timing else {}
    sizes = {
        who: found.contents.size / MIB
        for who in entrants
        if (found := footprints.get((who.name, who.version))) and found.contents
    }
    title = METRICS[metric].title
    section = Section(QUALITY)
    said, charts = [], []
    for costs, name, axis in (
        (times, "speed", "Median page (ms)"),
        (sizes, "size", "Size (MiB), without Python or Node"),
    ):
        rows = figures.front_rows(results, metric, costs)
        if len(rows) < 2:
            continue
        said.append(sentences.front_sentence(results, metric, rows, name))
        section.frames[f"Quality against {name}"] = frame = pd.DataFrame(rows)
        charts.append((frame, axis, title, name == "speed"))
        if left_out := [label for who, label in entrants.items() if who not in costs]:
            section.cautions.append(f"Left out, with no {name} measured: {listed(left_out)}.")
    if not charts:
        return None
    section.sentences = [
        " ".join(said),
        f"Quality is {title[0].lower()}{title[1:]} in the run {results.run.name}, with its 95% "
        "interval. Filled points are on the Pareto front: no other is both cheaper and better.",
    ]
    if timing and "Quality against speed" in section.frames:
        if timing.suite.id != results.run.suite_id:
            section.cautions.append(
                f"Speed is from other pages than quality: {timing.measured_on}."
            )
        if any(timing.too_noisy(speed) for speed in timing.ranked):
            section.cautions.append("Some times are too noisy to rank, so the front may shift.")
    section.draw = lambda: [front_chart(*chart) for chart in charts]
    return section
