"""Build a run's report for people outside the team, from what its sender chose.

Its sections come from the same builders as the dashboard's screens.
"""

import time
from dataclasses import dataclass, field, replace

from sixway.analysis.mistakes import worst_first
from sixway.analysis.standing import standing_of
from sixway.analysis.verdict import Priorities, Verdict, decide
from sixway.errors import UserError
from sixway.phrases import counted
from sixway.runs.results import Results, groupings_of, page_detail
from sixway.scoring.metrics import METRICS, STUDY
from sixway.store import Store
from sixway.views import estimates, headline
from sixway.views.breakdown import (
    example_blocks,
    group_table,
    kind_table,
    largest_groups,
    page_table,
)
from sixway.views.cautions import BUILT_IN_PAGES, cautions, cost_note
from sixway.views.cost import cost_blocks
from sixway.views.document import (
    FIGURES,
    TEXT,
    Aside,
    Block,
    Choice,
    Grid,
    Option,
    Report,
    Reveal,
    Text,
)
from sixway.views.exports import markdown_chunks
from sixway.views.failures import failure_counts
from sixway.views.headline import condition_blocks, condition_title
from sixway.views.history import when
from sixway.views.html import report_html
from sixway.views.markdown import markdown_text
from sixway.views.page import unit_grid
from sixway.views.sweep import sweep_blocks
from sixway.views.verdict import priorities_sentence, ranking, verdict_blocks
from sixway.views.weak_spots import site_blocks

PAGES_IN_A_FILE = 30
"""A file holds the text of this many pages, the hardest. A link can open them all."""

_MOST_LISTED_PAGES, _LARGEST_GROUPS = 2000, 25


@dataclass(frozen=True)
class Contents:
    """What the sender chose to put in a report."""

    title: str = ""
    note: str = ""
    author: str = ""
    reveals: str = FIGURES
    cost: bool = False
    sweeps: tuple[str, ...] = ()
    priorities: Priorities = field(default_factory=Priorities)


def default_title(results: Results) -> str:
    """Return a title that counts the extractors and the pages.

    The run's name is not used, since it is that of its first file unless someone has changed it.
    """
    extractors = counted(len(results.contenders), "article extractor")
    return f"{extractors} on {counted(len(results.pages), 'page')}"


def build_report(store: Store, results: Results, contents: Contents) -> Report:
    """Build a run's report, without the text of its pages.

    Raises UserError if it should have costs and none were measured.
    """
    reveal = Reveal.chosen(contents.reveals)
    verdict = decide(store, results, contents.priorities)
    parts = [
        Option("Summary", _summary(store, verdict, reveal, contents.cost)),
        Option("Details", _details(verdict, reveal)),
        Option("Breakdown", _breakdown(store, reveal.results(verdict.results), reveal)),
    ]
    if contents.cost:
        costs = cost_blocks(store, reveal, results)
        if not costs:
            raise UserError(
                "No cost has been measured yet for this run's contenders. Measure it on Cost."
            )
        parts.append(Option("Cost", costs))
    if contents.sweeps:
        swept = (sweep_blocks(store, sweep, reveal, results) for sweep in contents.sweeps)
        parts.append(Option("Sweeps", [block for blocks in swept for block in blocks]))
    byline = " · ".join(filter(None, [contents.author, when(time.time()), f"run {results.run.id}"]))
    return Report(contents.title.strip() or default_title(results), contents.note, byline, parts)


def hardest_first(store: Store, results: Results) -> list[int]:
    """Return the places of a run's pages, those with the worst figures first."""
    scored = standing_of(store, results).results
    return worst_first(scored, scored.lead_metric)


def with_page_text(store: Store, results: Results, report: Report) -> Report:
    """Return the report with the hardest pages' text, for a file, which cannot fetch a page."""
    places = hardest_first(store, results)[:PAGES_IN_A_FILE]
    blocks: list[Block] = [
        Aside(results.pages[place].shown_name, page_text(store, results, place)) for place in places
    ]
    if len(places) < len(results.pages):
        limit = f"The first {len(places)} pages of the breakdown, of {len(results.pages):,}."
        blocks.insert(0, Text(limit, "caption"))
    return replace(report, sections=[*report.sections, Option("Pages", blocks)])


def report_file(store: Store, results: Results, contents: Contents) -> str:
    """Return a run's report as one HTML file."""
    report = build_report(store, results, contents)
    if contents.reveals == TEXT:
        report = with_page_text(store, results, report)
    return report_html(report)


def report_markdown(store: Store, results: Results, contents: Contents) -> str:
    """Return a run's headline as Markdown. Raises UserError if more than that was chosen."""
    if contents.cost or contents.sweeps or contents.reveals != FIGURES:
        raise UserError("Markdown holds the headline only. --cost, --sweep and --pages need HTML.")
    lead = [contents.title and f"### {markdown_text(contents.title)}", markdown_text(contents.note)]
    body = "".join(markdown_chunks(store, results, contents.priorities))
    return "\n\n".join([*filter(None, lead), body])


def page_text(store: Store, results: Results, place: int) -> list[Block]:
    """Return what each contender did with one page, for a reader who may see its text."""
    detail = page_detail(store, results, place)
    shown = Reveal.chosen(TEXT).results(results)
    blocks: list[Block] = [
        Grid(unit_grid(shown, detail, range(len(detail.texts)), results.able), "grid")
    ]
    for slot in results.able:
        if row := detail.extractions[slot]:
            output = Text(row.returned or f"No text ({row.status}).", "code")
            blocks.append(Aside(f"Output of {results.contenders[slot].label}", [output]))
    return blocks


def _summary(store: Store, verdict: Verdict, reveal: Reveal, with_cost: bool) -> list[Block]:
    """Return the Summary section: one page, for a reader who has not met the subject."""
    results = verdict.results
    table = ranking(verdict, reveal, with_cost)
    subject = (
        "An extractor is a program that picks the article out of a web page, and leaves the "
        "clutter: menus, adverts and the like. Each one here was given the same "
        f"{counted(len(results.pages), 'page')}."
    )
    if results.run.built_in:
        subject += f" {BUILT_IN_PAGES}"
    notes = [priorities_sentence(verdict.priorities), headline.scope(results)]
    if with_cost or verdict.priorities.quickest:
        notes.append(cost_note(verdict))
    return [
        *verdict_blocks(verdict, reveal),
        Text(subject),
        *(example_blocks(store, verdict) if reveal.text else ()),
        Text("How they compare", "heading"),
        table,
        headline.meanings([table]),
        Text(" ".join(filter(None, notes)), "caption"),
        *(Text(text, "caution") for text in cautions(store, verdict, reveal)),
        *site_blocks(verdict, reveal),
    ]


def _details(verdict: Verdict, reveal: Reveal) -> list[Block]:
    """Return the Details section: trade-offs, the other tables, failures and provenance."""
    results = reveal.results(verdict.results)
    study = headline.study_blocks(verdict, reveal)
    blocks = headline.tradeoff_blocks(verdict)
    condition = condition_blocks(verdict, reveal)
    if verdict.standing.estimated:
        blocks += [Text("How the estimates were made", "heading"), *estimates.details(verdict)]
    return [
        *blocks,
        Text(condition_title(results), "heading"),
        Text(headline.BLOCK),
        *condition,
        Text(headline.study_title(results), "heading"),
        *study,
        Aside("What the columns mean", [headline.meanings([*condition, *study])]),
        Text("Failures", "heading"),
        Grid(reveal.table(failure_counts(results)), "grid"),
        *headline.provenance(results),
    ]


def _breakdown(store: Store, results: Results, reveal: Reveal) -> list[Block]:
    """Return the Breakdown section: the figures by group and by page."""
    options = []
    for metric in headline.metrics_of(results) or ["answered"]:
        tables = [
            group_table(results, field, metric, largest_groups(results, field, _LARGEST_GROUPS))
            for field in groupings_of(results)
        ]
        if metric in STUDY:
            tables.append(kind_table(store, results, metric))
        if grids := [Grid(reveal.table(table), "grid") for table in tables]:
            definition = METRICS[metric]
            options.append(Option(definition.title, [Text(definition.help, "caption"), *grids]))
    metric = results.lead_metric or "kept"
    places = worst_first(results, metric)[:_MOST_LISTED_PAGES]
    order = (
        "The pages on which the extractors differ most come first."
        if metric == "kept"
        else "The hardest pages come first. Under each figure are the blocks lost and leaked."
    )
    if len(places) < len(results.pages):
        order += f" These are the first {len(places):,} of {counted(len(results.pages), 'page')}."
    by_group: list[Block] = []
    if options:
        by_group = [
            Text("By group", "heading"),
            Text(f"Each table has the {_LARGEST_GROUPS} largest groups at most.", "caption"),
            Choice("Figure", options),
        ]
    by_page = Grid(reveal.table(page_table(results, places, metric)), "grid")
    return [*by_group, Text("By page", "heading"), Text(order, "caption"), by_page]
