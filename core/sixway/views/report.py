"""A run's report for people outside the team, from what its sender chose."""

import time
from dataclasses import dataclass, field, replace

from sixway.analysis.mistakes import worst_first
from sixway.analysis.priorities import Priorities
from sixway.analysis.standing import standing_of
from sixway.analysis.verdict import decide
from sixway.errors import UserError
from sixway.phrases import counted
from sixway.runs.results import Results
from sixway.store import Store
from sixway.views import report_sections as sections
from sixway.views.cost import cost_blocks
from sixway.views.document import Aside, Block, Option, Report, Text
from sixway.views.exports.formats import markdown_chunks
from sixway.views.history import when
from sixway.views.html import report_html
from sixway.views.markup import markdown_text
from sixway.views.reveal import FIGURES, TEXT, Reveal
from sixway.views.sweep import sweep_blocks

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
    priorities: Priorities = field(default_factory=Priorities)


def default_title(results: Results) -> str:
    """Not the run's name, which is that of its first file unless someone has changed it."""
    extractors = counted(len(results.contenders), "article extractor")
    return f"{extractors} on {counted(len(results.pages), 'page')}"


def build_report(store: Store, results: Results, contents: Contents) -> Report:
    reveal, verdict = Reveal.chosen(contents.reveals), decide(store, results, contents.priorities)
    parts = [
        Option("Summary", sections.summary(store, verdict, reveal, contents.cost)),
        Option("Details", sections.details(verdict, reveal)),
        Option("Breakdown", sections.breakdown(store, reveal.results(verdict.results), reveal)),
    ]
    if contents.cost:
        if not (costs := cost_blocks(store, reveal, results)):
            raise UserError(
                "No cost has been measured yet for this run's contenders. Use the Cost screen or "
                "`sixway cost`."
            )
        parts.append(Option("Cost", costs))
    if contents.sweeps:
        swept = (sweep_blocks(store, sweep, reveal, results) for sweep in contents.sweeps)
        parts.append(Option("Sweeps", [block for blocks in swept for block in blocks]))
    byline = " · ".join(filter(None, [contents.author, when(time.time()), f"run {results.run.id}"]))
    return Report(contents.title.strip() or default_title(results), contents.note, byline, parts)


def hardest_first(store: Store, results: Results) -> list[int]:
    scored = standing_of(store, results).results
    return worst_first(scored, scored.lead_metric)


def with_page_text(store: Store, results: Results, report: Report) -> Report:
    """For a file, which cannot fetch a page when the reader asks for it."""
    places = hardest_first(store, results)[:PAGES_IN_A_FILE]
    blocks: list[Block] = [
        Aside(results.pages[place].name, sections.page_text(store, results, place))
        for place in places
    ]
    if len(places) < len(results.pages):
        limit = f"The first {len(places)} pages of the breakdown, of {len(results.pages):,}."
        blocks.insert(0, Text(limit, "caption"))
    return replace(report, sections=[*report.sections, Option("Pages", blocks)])


def report_file(store: Store, results: Results, contents: Contents) -> str:
    report = build_report(store, results, contents)
    if contents.reveals == TEXT:
        report = with_page_text(store, results, report)
    return report_html(report)


def report_markdown(store: Store, results: Results, contents: Contents) -> str:
    if contents.cost or contents.sweeps or contents.reveals != FIGURES:
        raise UserError("Markdown holds the headline only. --cost, --sweep and --pages need HTML.")
    lead = [contents.title and f"### {markdown_text(contents.title)}", markdown_text(contents.note)]
    body = "".join(markdown_chunks(store, results, contents.priorities))
    return "\n\n".join([*filter(None, lead), body])
