"""Make a run's report from what its sender chose."""

import time
from dataclasses import dataclass, replace

import numpy as np

from sixway.analysis.advice import Advice, advice, advice_for
from sixway.analysis.estimates import estimates_for, recommend
from sixway.errors import UserError
from sixway.phrases import counted, listed
from sixway.runs.results import Results
from sixway.store import Store
from sixway.views import report_sections as sections
from sixway.views.cautions import cautions
from sixway.views.document import Aside, Block, Option, Report, Text
from sixway.views.history import when
from sixway.views.html import report_html
from sixway.views.privacy import FIGURES, TEXT, as_revealed, cost_censor
from sixway.views.report_summary import summary

PAGES_IN_A_FILE = 30
"""A file holds the text of this many pages, the hardest. A link can open them all."""


@dataclass(frozen=True)
class Contents:
    title: str = ""
    note: str = ""
    author: str = ""
    reveals: str = FIGURES
    cost: bool = False
    sweeps: tuple[str, ...] = ()


def default_title(results: Results) -> str:
    """Not the run's name, which is that of its first file unless someone has changed it."""
    extractors = counted(len(results.contenders), "article extractor")
    return f"{extractors} on {counted(len(results.pages), 'page')}"


def build_report(store: Store, results: Results, contents: Contents, timed: bool = True) -> Report:
    """Without `timed`, the advice draws on nothing but the run."""
    shown, censor = as_revealed(results, contents.reveals), cost_censor(store, results)
    picks = advice_for(store, shown) if timed else advice(shown, {})
    picks = [replace(pick, reason=censor(pick.reason)) for pick in _overall(store, results) + picks]
    warnings = _cautions(store, shown)
    parts = [
        Option("Summary", summary(shown, picks, estimates_for(store, results), warnings)),
        Option("Headline", sections.headline(shown)),
        Option("Breakdown", sections.breakdown(store, shown)),
    ]
    if contents.cost:
        if not (costs := sections.cost(store, shown, censor)):
            raise UserError("No cost has been measured yet. Use the Cost screen or `sixway cost`.")
        parts.append(Option("Cost", costs))
    if contents.sweeps:
        named = contents.reveals != FIGURES
        swept = [sections.sweep(store, results, sweep, named) for sweep in contents.sweeps]
        parts.append(Option("Sweeps", [block for blocks in swept for block in blocks]))
    byline = " · ".join(filter(None, [contents.author, when(time.time()), f"run {results.run.id}"]))
    return Report(contents.title.strip() or default_title(results), contents.note, byline, parts)


def with_page_text(store: Store, results: Results, report: Report) -> Report:
    """For a file, which cannot fetch a page when the reader asks for it."""
    shown, places = as_revealed(results, TEXT), sections.worst_first(results)[:PAGES_IN_A_FILE]
    blocks: list[Block] = [
        Aside(results.pages[place].name, sections.page_text(store, shown, place))
        for place in places
    ]
    if len(places) < len(results.pages):
        limit = f"The first {len(places)} pages of the breakdown, of {len(results.pages):,}."
        blocks.insert(0, Text(limit, "caption"))
    return replace(report, sections=[*report.sections, Option("Pages", blocks)])


def _overall(store: Store, results: Results) -> list[Advice]:
    """The Recommendation screen's pick, before any priority is set."""
    found = recommend(store, results)
    if found.pick is None or len(found.candidates) < 2:
        return []
    use = "Overall, by estimate" if found.estimated else "Overall"
    return [Advice(use, found.pick.label, found.pick.colour, found.summary)]


def _cautions(store: Store, results: Results) -> list[str]:
    """The headline's, without errors' messages: those can quote a page or name a folder."""
    errors = results.totals["errors"]
    failed = [
        f"{c.label} on {counted(errors[c.slot], 'page')}"
        for c in results.contenders
        if errors[c.slot]
    ]
    counts = {**results.counts, "errors": np.zeros_like(results.counts["errors"])}
    found = cautions(store, Results(results.run, results.contenders, results.pages, counts))
    return found + [f"Failed with an error: {listed(failed)}."] * bool(failed)


def report_file(store: Store, results: Results, contents: Contents) -> str:
    report = build_report(store, results, contents)
    return report_html(
        with_page_text(store, results, report) if contents.reveals == TEXT else report
    )
