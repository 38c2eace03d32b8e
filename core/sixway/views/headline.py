"""What the Headline shows under the verdict.

That is the scope of the figures, the tables of damage, structure, tokens and fields, the study's
table and those that follow it, the chart of Lost against Leaked, and the run's signature.
"""

from collections.abc import Callable
from itertools import compress
from typing import Any

from sixway.analysis.verdict import Verdict
from sixway.phrases import DASH, counted, figure, fraction
from sixway.runs.results import Results
from sixway.runtimes.machine import machine_line
from sixway.scoring.figures import MIN_PAGES, SEED
from sixway.scoring.metrics import TableName, in_tables, ratio
from sixway.scoring.tokens import TOKENIZER
from sixway.views.cells import (
    blocks_behind,
    contender_cell,
    lacking,
    metric_column,
    name_cell,
    out_of,
    written,
    written_range,
)
from sixway.views.damage import damage_table, share_table
from sixway.views.document import (
    Block,
    Bullets,
    Cell,
    Chart,
    Column,
    Grid,
    Reveal,
    Table,
    Text,
    address,
)
from sixway.views.history import when

BLOCK = (
    "A block is one piece of a page's text, such as a paragraph or a menu item. It counts as kept "
    "when at least half of it is in the output. Boilerplate is every block that is not article."
)
TOKENS = Column(
    "Tokens",
    f"What its output costs a language model for a page, on average, by the {TOKENIZER} tokenizer.",
)
_STUDY_COLUMNS = ("recall", "leak_rate", "token_precision", "token_f1")
_MORE_TABLES: dict[TableName, str] = {
    "published": "As the public benchmarks score it:",
    "further": "Further figures:",
}
"""The tables that follow the study's, each with its caption."""

_Maker = tuple[Column, Callable[[int], Cell]]
"""A column, and the function that makes its cell for a slot."""


def metrics_of(results: Results) -> list[str]:
    """Return the metrics that a run's labels allow, in the order in which they are offered."""
    names = in_tables("main", "damage", "study", "published", "further", "structure", "fields")
    return list(filter(results.has, names))


def scope(results: Results) -> str:
    """Say which pages the main figures were taken over, and what their ranges mean."""
    scored = results.counts["scored"].any(axis=1).sum()
    pages = results.counts["pages"].any(axis=1).sum()
    if not scored:
        return ""
    said = f"Score, Lost and Leaked are means over {counted(scored, 'page')}."
    if results.totals["not_measured"].any():
        said = f"{said[:-1]}, less any on which that extractor was not measured."
    if pages > scored:
        said += f" Left out, with no text or too few labels: {counted(pages - scored, 'page')}."
    if scored < MIN_PAGES:
        return f"{said} On fewer than {MIN_PAGES} pages, no range is given."
    said += " The Score's range is where it would likely be (95%) on more pages"
    if sites := few_sites(results):
        return f"{said} of {sites}. Other sites may rank the extractors otherwise."
    return f"{said} like these."


def few_sites(results: Results) -> str:
    """Return "these 3 sites" where the pages' sites are too few to speak for others, or else ""."""
    counted_pages = results.counts["pages"].sum(axis=1) > 0
    sites = {page.site for page in compress(results.pages, counted_pages)}
    if results.drawn_by_site or not sites - {None}:
        return ""
    if None in sites:
        return "these few sites"
    return "this one site" if len(sites) == 1 else f"these {len(sites):,} sites"


def condition_title(results: Results) -> str:
    """Return the heading for `condition_blocks`."""
    with_fields = _allowed_in(results, "fields")
    return "Damage, structure, tokens and fields" if with_fields else "Damage, structure and tokens"


def condition_blocks(verdict: Verdict, reveal: Reveal) -> list[Block]:
    """Build the tables of damage, structure, tokens and fields, in the verdict's order."""
    results, slots = verdict.results, [each.slot for each in verdict.candidates]
    blocks: list[Block] = []

    def add(caption: str, table: Table) -> None:
        blocks.extend([Text(caption, "caption"), Grid(reveal.table(table), "study")])

    add("Blocks that were kept, but are damaged:", damage_table(results, slots))
    if kinds := _allowed_in(results, "structure"):
        add(
            "Structure that was kept, and how much of it is intact. Plain text is judged by its "
            "lines and spaces, and Markdown as it is rendered:",
            share_table(results, slots, kinds),
        )
    add(
        f"What the output costs a language model, by the {TOKENIZER} tokenizer:",
        _tokens_table(results, slots),
    )
    if fields := _allowed_in(results, "fields"):
        add(
            "Right answers, of the pages on which the field is known. A dash means that the "
            "extractor has no such field:",
            share_table(results, slots, fields),
        )
    return blocks


def tokens_a_page(results: Results, slot: int) -> tuple[float, float | None]:
    """Return a contender's mean tokens for a page, and those on leaked text if known."""
    total = {name: values[slot] for name, values in results.totals.items()}
    leaked = total["tokens_leaked"] / total["scored"] if total["scored"] else None
    return total["tokens"] / max(total["pages"], 1), leaked


def study_title(results: Results) -> str:
    """Return the heading for `study_blocks`."""
    labelled = results.totals["labelled"].any()
    return "The study's figures, block by block" if labelled else "What each one returned"


def brief_study_blocks(verdict: Verdict, reveal: Reveal) -> list[Block]:
    """Build the study's own table, with one line for each contender and no ranges."""
    results = verdict.results
    makers = [_metric(results, name) for name in _STUDY_COLUMNS if results.has(name)]
    if results.has("token_f1"):
        makers.append(_contaminating(results))
    rows = []
    for each in verdict.candidates:
        cells = [make(each.slot) for _, make in makers]
        # Those that follow the precision are over the same pages, so "answered" is said once.
        brief = [Cell(cell.text, cell.detail.partition(" · ")[0]) for cell in cells[:3]]
        brief += [Cell(cell.text, cell.detail.removesuffix(" answered")) for cell in cells[3:4]]
        brief += [Cell(cell.text) for cell in cells[4:]]
        rows.append([name_cell(each.contender), *brief])
    table = Table([Column("Extractor"), *(column for column, _ in makers)], rows)
    return [Text(f"{study_title(results)}:", "caption"), Grid(reveal.table(table), "study")]


def study_blocks(verdict: Verdict, reveal: Reveal) -> list[Block]:
    """Build the study's table, and those of the publishers' and any further figures."""
    results = verdict.results
    total = {name: values.max() for name, values in results.totals.items()}
    makers = [_answered(results), *(_metric(results, m) for m in _allowed_in(results, "study"))]
    if results.has("token_f1"):
        makers.append(_contaminating(results))
    if not total["labelled"]:
        makers += _without_labels(results)
    if total["repeated_calls"]:
        makers.append(_repeatable(results))
    blocks: list[Block] = []
    if total["labelled"]:
        said = (
            f"{counted(len(results.pages), 'page')}, {total['article_units']:,.0f} article and "
            f"{total['boilerplate_units']:,.0f} boilerplate blocks; "
            f"{counted(total['mixed'], 'page')} with both kinds. These figures count blocks or "
            "their letters, pooled over all pages, so they are not Lost and Leaked. Each has its "
            "95% range under it."
        )
        blocks.append(Text(said, "caption"))
    blocks.append(_grid(verdict, makers, reveal))
    for table, caption in _MORE_TABLES.items():
        if makers := [_metric(results, name) for name in _allowed_in(results, table)]:
            blocks += [Text(caption, "caption"), _grid(verdict, makers, reveal)]
    return blocks


def meanings(blocks: list[Block]) -> Bullets:
    """Build a list of what each column of these blocks' tables means."""
    helps: dict[str, str] = {}
    for block in blocks:
        if isinstance(block, Grid):
            helps |= {column.title: column.help for column in block.table.columns if column.help}
    return Bullets([f"{title}: {text}" for title, text in helps.items()])


def tradeoff_blocks(verdict: Verdict) -> list[Block]:
    """Build the chart of Lost against Leaked, if two or more contenders can be scored."""
    if len(verdict.candidates) < 2 or not verdict.results.has("score"):
        return []

    def draw() -> Any:
        from sixway.views.charts import tradeoff_chart

        return tradeoff_chart(verdict)

    said = "The bottom left corner is best."
    said += " These are estimates." if verdict.standing.estimated else " Lines show 95% ranges."
    title = Text("What each one loses against what it leaks", "heading")
    return [title, Text(said, "caption"), Chart.later(draw)]


def provenance(results: Results) -> list[Block]:
    """Build the lines that say when and where a run was made, with its signature."""
    run = results.run
    where = f"measured on {when(run.finished or run.created)}, on {machine_line(run.machine)}"
    said = f"Run {run.id}, {where}. This signature says what produced its figures:"
    return [Text(said, "caption"), Text(signature(results), "code")]


def signature(results: Results) -> str:
    """Return one line that says what produced a run's figures, to quote with them."""
    run = results.run
    parts = [f"suite:{run.suite_hash}", f"pages:{run.pages}"]
    for row in results.contenders:
        if not row.problem:
            parts.append(row.contender.spec if row.contender else f"file:{row.extractor}")
    parts += [f"scorer:{run.scorer_version}", f"seed:{SEED}", f"sixway:{run.machine['sixway']}"]
    return "|".join(parts)


def _allowed_in(results: Results, table: TableName) -> list[str]:
    """Return the metrics of one table that the run's labels allow."""
    return list(filter(results.has, in_tables(table)))


def _grid(verdict: Verdict, makers: list[_Maker], reveal: Reveal) -> Grid:
    """Build a table with these columns, and a row for each contender in the verdict's order."""
    columns = [Column("Extractor"), *(column for column, _ in makers)]
    rows = []
    for each in verdict.candidates:
        rows.append([contender_cell(each.contender), *(make(each.slot) for _, make in makers)])
    return Grid(reveal.table(Table(columns, rows)), "study")


def _metric(results: Results, metric: str) -> _Maker:
    """Return the function that builds each contender's cell for a figure."""
    found = results.figures(metric)

    def make(slot: int) -> Cell:
        text, spread = written(metric, found.values[slot]), written_range(found.interval(slot))
        link = blocks_behind(results, slot, metric)
        return Cell(text, out_of(metric, results.totals, slot), spread, link=link)

    return metric_column(metric), make


def _answered(results: Results) -> _Maker:
    """Return the function that builds each contender's cell of answered pages."""

    def make(slot: int) -> Cell:
        total = {name: values[slot] for name, values in results.totals.items()}
        failures = (
            total["empty"] and f"{total['empty']:,.0f} empty",
            total["errors"] and counted(total["errors"], "error"),
            total["timeouts"] and counted(total["timeouts"], "timeout"),
            lacking(results.totals, slot),
        )
        note, link = " · ".join(filter(None, failures)), blocks_behind(results, slot, "answered")
        return Cell(fraction(total["answered"], total["pages"]), note=note, link=link)

    return metric_column("answered"), make


def _contaminating(results: Results) -> _Maker:
    """Return the function that builds each contender's cell of leaked content tokens."""

    def make(slot: int) -> Cell:
        number = results.totals["contaminating_tokens"][slot]
        link = blocks_behind(results, slot, "leaked")
        return Cell(f"{number:,.0f}", out_of("token_f1", results.totals, slot), link=link)

    help = "Content words from boilerplate in the output, on pages with both kinds of block."
    return Column("Contaminating tokens", help), make


def _repeatable(results: Results) -> _Maker:
    """Return the function that builds the cell on whether repeated calls gave one text."""

    def make(slot: int) -> Cell:
        same, tried = results.totals["stable"][slot], results.totals["repeated_calls"][slot]
        link = address("breakdown", run=results.run.id, by="Failure", of=slot + 1, list="unsteady")
        return Cell(fraction(same, tried), link=link) if tried else Cell(DASH)

    help = "Pages on which repeated calls, three by default, gave the same text."
    return Column("Same on repeat", help), make


def _without_labels(results: Results) -> list[_Maker]:
    """Return the columns that say what was returned, for a run that has no labels."""
    total = results.totals

    def cell(slot: int, part: str, whole: str | None = None) -> Cell:
        link = address("breakdown", run=results.run.id, by="Page", figure="kept", of=slot + 1)
        if whole is None:
            return Cell(f"{total[part][slot]:,.0f}", link=link)
        two = total[part][slot], total[whole][slot]
        return Cell(figure(float(ratio(*two))), fraction(*two), link=link)

    return [
        (metric_column("kept"), lambda slot: cell(slot, "kept_units", "units")),
        (
            Column("Letters returned", "The length of all its outputs, in letters and digits."),
            lambda slot: cell(slot, "letters"),
        ),
        (
            Column("On no block", "Returned letters that no block has, such as images' texts."),
            lambda slot: cell(slot, "stray_letters", "letters"),
        ),
    ]


def _tokens_table(results: Results, slots: list[int]) -> Table:
    rows = []
    for slot in slots:
        total = {name: values[slot] for name, values in results.totals.items()}
        in_all = Cell(f"{total['tokens']:,.0f}")
        for_a_page = Cell(f"{tokens_a_page(results, slot)[0]:,.0f}")
        leaked = Cell(DASH)
        if total["scored"]:
            mark = "≈ " if total["estimated"] else ""
            link = blocks_behind(results, slot, "leaked")
            leaked = Cell(f"{mark}{total['tokens_leaked']:,.0f}", link=link)
        rows.append([name_cell(results.contenders[slot]), in_all, for_a_page, leaked])
    columns = [
        Column("Tokens in all", "Of all its outputs, with Markdown's syntax and link targets."),
        Column("For a page", TOKENS.help),
        Column("On leaked text", "Each page's Leaked share of the tokens of its plain text."),
    ]
    return Table([Column("Extractor"), *columns], rows)
