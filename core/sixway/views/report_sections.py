"""A report's further sections, from the dashboard's own tables and charts."""

from collections.abc import Callable

from sixway.analysis.cost.report import cost_report
from sixway.analysis.sweeps import sweep_report
from sixway.phrases import counted
from sixway.runs.results import Results, load_results
from sixway.runs.results.details import page_detail
from sixway.runs.results.kinds import UNIT_METRICS
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.views import breakdown as tables
from sixway.views.document import Aside, Block, Chart, Choice, Grid, Option, Text
from sixway.views.failures import failure_counts
from sixway.views.headline import headline_metrics, headline_table, interval_note, scope
from sixway.views.privacy import naming_no_page, without_page_names
from sixway.views.units import unit_grid

MAX_LISTED_PAGES = 2000


def headline(results: Results) -> list[Block]:
    table = headline_table(results)
    meanings: list[Block] = [Text(f"{c.title}: {c.help}") for c in table.columns if c.help]
    return [
        Text(scope(results)),
        Grid(table, "figures"),
        Text(interval_note(results), "caption"),
        Aside("What the columns mean", meanings),
        Text("Failures", "heading"),
        Grid(failure_counts(results), "grid"),
    ]


def breakdown(store: Store, results: Results) -> list[Block]:
    options = []
    for metric in headline_metrics(results) or ["answered"]:
        blocks: list[Block] = [
            Grid(tables.group_table(results, field, metric), "grid")
            for field in tables.groupings_of(results)
        ]
        if metric in UNIT_METRICS:
            blocks.append(Grid(tables.kind_table(store, results, metric), "grid"))
        if blocks:
            definition = METRICS[metric]
            options.append(Option(definition.title, [Text(definition.help, "caption"), *blocks]))
    by_group: list[Block] = [Text("By group", "heading"), Choice("Figure", options)]
    return [*by_group * bool(options), Text("By page", "heading"), *_by_page(results)]


def worst_first(results: Results) -> list[int]:
    return tables.worst_first(results, results.lead_metric or tables.KEPT)


def _by_page(results: Results) -> list[Block]:
    metric, places = results.lead_metric, worst_first(results)[:MAX_LISTED_PAGES]
    order = (
        f"{METRICS[metric].title}, the hardest pages first."
        if metric
        else "Units kept. The pages on which the extractors differ most come first."
    )
    if len(places) < len(results.pages):
        order += f" These are the first {len(places):,} of {counted(len(results.pages), 'page')}."
    table = tables.page_table(results, places, metric or tables.KEPT)
    return [Text(order, "caption"), Grid(table, "grid")]


def cost(store: Store, results: Results, censor: Callable[[str], str]) -> list[Block]:
    blocks: list[Block] = []
    for section in cost_report(store, results).sections:
        blocks.append(Text(section.title, "heading"))
        blocks += [Text(censor(text)) for text in section.sentences]
        blocks += [Text(censor(text), "caution") for text in section.cautions]
        blocks += [Grid(section.table, section.style)] if section.table else []
        blocks += map(Chart.of, section.figures)
    return blocks


def sweep(store: Store, results: Results, sweep_id: str, name_pages: bool) -> list[Block]:
    found = sweep_report(store, sweep_id)
    pages = counted(found.sweep.pages, "page")
    if found.sweep.built_in:
        where = f"On {pages} built into Sixway."
    else:
        same = found.sweep.suite_id == results.run.suite_id
        where = f"On {pages} of {'the same' if same else 'another'} suite."
    blocks: list[Block] = [Text(found.title, "heading"), Text(where, "caption")]
    sentences, private = found.sentences, not (name_pages or found.sweep.built_in)
    if private:
        sentences = naming_no_page(sentences, load_results(store, found.sweep.run_id))
    blocks += [*map(Text, sentences), *map(Chart.of, found.figures)]
    for title, table in found.tables.items():
        if private:
            table = without_page_names(table, results)
        blocks.append(Aside(title, [Grid(table)]))
    return blocks


def page_text(store: Store, results: Results, place: int) -> list[Block]:
    """What each contender did with one page. This is all that including page text adds."""
    detail = page_detail(store, results, place)
    slots = [c.slot for c in results.contenders if not c.problem]
    blocks: list[Block] = [
        Grid(unit_grid(results, detail, range(len(detail.texts)), slots), "grid")
    ]
    for slot in slots:
        if row := detail.extractions[slot]:
            # Only an error's kind: the rest can name the server's folders.
            output = Text((row.error or "").partition(":")[0] or row.text or "No text.", "code")
            blocks.append(Aside(f"Output of {results.contenders[slot].label}", [output]))
    return blocks
