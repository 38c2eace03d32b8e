"""A report's sections, from the same builders as the dashboard's screens."""

from sixway.analysis.mistakes import worst_first
from sixway.analysis.verdict import Verdict
from sixway.phrases import counted
from sixway.runs.results import Results
from sixway.runs.results.details import page_detail
from sixway.runs.results.groups import groupings_of
from sixway.scoring.metrics import METRICS, STUDY
from sixway.store import Store
from sixway.views import estimates, headline
from sixway.views.breakdown import group_table, kind_table, largest_groups, page_table
from sixway.views.cautions import BUILT_IN_PAGES, cautions, cost_note
from sixway.views.condition import condition_blocks, condition_title
from sixway.views.document import Aside, Block, Choice, Grid, Option, Text
from sixway.views.failures import failure_counts
from sixway.views.mistakes import example_blocks
from sixway.views.reveal import TEXT, Reveal
from sixway.views.sites import site_blocks
from sixway.views.units import unit_grid
from sixway.views.verdict import priorities_sentence, ranking, verdict_blocks

MAX_LISTED_PAGES, _LARGEST_GROUPS = 2000, 25


def summary(store: Store, verdict: Verdict, reveal: Reveal, with_cost: bool) -> list[Block]:
    """One page, for a reader who has not met the subject."""
    results, table = verdict.results, ranking(verdict, reveal, with_cost)
    subject = (
        "An extractor is a program that picks the article out of a web page, and leaves the "
        "clutter: menus, adverts and the like. Each one here was given the same "
        f"{counted(len(results.pages), 'page')}."
    )
    timed = with_cost or verdict.priorities.quickest
    notes = [
        priorities_sentence(verdict.priorities),
        headline.scope(results),
        cost_note(verdict) * timed,
    ]
    return [
        *verdict_blocks(verdict, reveal),
        Text(f"{subject} {BUILT_IN_PAGES * results.run.built_in}".strip()),
        *(example_blocks(store, verdict) if reveal.text else ()),
        Text("How they compare", "heading"),
        table,
        headline.meanings([table]),
        Text(" ".join(filter(None, notes)), "caption"),
        *(Text(text, "caution") for text in cautions(store, verdict, reveal)),
        *site_blocks(verdict, reveal),
    ]


def details(verdict: Verdict, reveal: Reveal) -> list[Block]:
    results, study = reveal.results(verdict.results), headline.study_blocks(verdict, reveal)
    blocks, condition = headline.tradeoff_blocks(verdict), condition_blocks(verdict, reveal)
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


def breakdown(store: Store, results: Results, reveal: Reveal) -> list[Block]:
    options = []
    for metric in headline.metrics_of(results) or ["answered"]:
        tables = [
            group_table(results, field, metric, largest_groups(results, field, _LARGEST_GROUPS))
            for field in groupings_of(results)
        ]
        tables += [kind_table(store, results, metric)] if metric in STUDY else []
        if grids := [Grid(reveal.table(table), "grid") for table in tables]:
            definition = METRICS[metric]
            options.append(Option(definition.title, [Text(definition.help, "caption"), *grids]))
    metric = results.lead_metric or "kept"
    places = worst_first(results, metric)[:MAX_LISTED_PAGES]
    order = (
        "The pages on which the extractors differ most come first."
        if metric == "kept"
        else "The hardest pages come first. Under each figure are the blocks lost and leaked."
    )
    if len(places) < len(results.pages):
        order += f" These are the first {len(places):,} of {counted(len(results.pages), 'page')}."
    by_group: list[Block] = [
        Text("By group", "heading"),
        Text(f"Each table has the {_LARGEST_GROUPS} largest groups at most.", "caption"),
        Choice("Figure", options),
    ]
    by_page = Grid(reveal.table(page_table(results, places, metric)), "grid")
    return [*by_group * bool(options), Text("By page", "heading"), Text(order, "caption"), by_page]


def page_text(store: Store, results: Results, place: int) -> list[Block]:
    """What each contender did with one page, for a reader who may see its text."""
    detail, shown = page_detail(store, results, place), Reveal.chosen(TEXT).results(results)
    blocks: list[Block] = [
        Grid(unit_grid(shown, detail, range(len(detail.texts)), results.able), "grid")
    ]
    for slot in results.able:
        if row := detail.extractions[slot]:
            output = Text(row.returned or f"No text ({row.status}).", "code")
            blocks.append(Aside(f"Output of {results.contenders[slot].label}", [output]))
    return blocks
