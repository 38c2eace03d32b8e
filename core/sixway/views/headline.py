"""What stands under the verdict: the figures' scope and meaning, and the study's table.

The state in which each contender's text comes out: damage, structure, tokens and fields.
"""

from collections.abc import Callable
from typing import Any

from sixway.analysis.verdict import Verdict
from sixway.phrases import DASH, counted, figure, fraction
from sixway.runs.results import Results
from sixway.runtimes.machine import machine_line
from sixway.scoring.figures import MIN_PAGES, SEED
from sixway.scoring.metrics import INTACT, MAIN, METRICS, PUBLISHED, STUDY, ratio
from sixway.scoring.tokens import TOKENIZER
from sixway.views.cells import (
    blocks_behind,
    contender_cell,
    lacking,
    name_cell,
    out_of,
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
from sixway.vocabulary import FIELDS

BLOCK = (
    "A block is one piece of a page's text, such as a paragraph or a menu item. It counts as kept "
    "when at least half of it is in the output. Boilerplate is every block that is not article."
)
_Maker = tuple[Column, Callable[[int], Cell]]

TOKENS = Column(
    "Tokens",
    f"What its output costs a language model for a page, on average, by the {TOKENIZER} tokenizer.",
)


def metrics_of(results: Results) -> list[str]:
    """Those that the labels allow, in the order in which they are offered."""
    return list(
        filter(results.has, (*MAIN, "damaged", *STUDY, *PUBLISHED.values(), *INTACT, *FIELDS))
    )


def scope(results: Results) -> str:
    """What the figures were taken over, and what their ranges mean."""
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
    return f"{said} The Score's range is where it would likely be (95%) on more pages like these."


def study_title(results: Results) -> str:
    labelled = results.totals["labelled"].any()
    return "The study's figures, block by block" if labelled else "What each one returned"


def study_blocks(verdict: Verdict, reveal: Reveal) -> list[Block]:
    """The study's table and the publishers' figures, in the verdict's order."""
    results, slots = verdict.results, [each.slot for each in verdict.candidates]
    total = {name: values.max() for name, values in results.totals.items()}
    makers = [_answered(results), *(_metric(results, m) for m in STUDY if results.has(m))]
    makers += [_contaminating(results)] if results.has("token_f1") else []
    makers += [] if total["labelled"] else _without_labels(results)
    makers += [_repeatable(results)] if total["repeated_calls"] else []
    published = [_metric(results, m) for m in PUBLISHED.values() if results.has(m)]

    def grid(parts: list[_Maker]) -> Grid:
        rows = [[contender_cell(results.contenders[n]), *(f(n) for _, f in parts)] for n in slots]
        columns = [Column("Extractor"), *(column for column, _ in parts)]
        return Grid(reveal.table(Table(columns, rows)), "study")

    said = (
        f"{counted(len(results.pages), 'page')}, {total['article_units']:,.0f} article and "
        f"{total['boilerplate_units']:,.0f} boilerplate blocks; {counted(total['mixed'], 'page')} "
        "with both kinds. These figures count blocks or their letters, pooled over all pages, so "
        "they are not Lost and Leaked. Each has its 95% range under it."
    )
    blocks: list[Block] = [Text(said, "caption")] if total["labelled"] else []
    blocks.append(grid(makers))
    if published:
        blocks += [Text("As the public benchmarks score it:", "caption"), grid(published)]
    return blocks


def meanings(blocks: list[Block]) -> Bullets:
    """What each column of these blocks' tables means."""
    columns = (c for block in blocks if isinstance(block, Grid) for c in block.table.columns)
    helps = {column.title: column.help for column in columns if column.help}
    return Bullets([f"{title}: {text}" for title, text in helps.items()])


def tradeoff_blocks(verdict: Verdict) -> list[Block]:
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
    run = results.run
    where = f"measured on {when(run.finished or run.created)}, on {machine_line(run.machine)}"
    said = f"Run {run.id}, {where}. This signature says what produced its figures:"
    return [Text(said, "caption"), Text(signature(results), "code")]


def signature(results: Results) -> str:
    """One line that says what produced these figures, to quote with them."""
    run = results.run
    parts = [f"suite:{run.suite_hash}", f"pages:{run.pages}"]
    for row in results.contenders:
        if not row.problem:
            parts.append(row.contender.spec if row.contender else f"file:{row.extractor}")
    parts += [f"scorer:{run.scorer_version}", f"seed:{SEED}", f"sixway:{run.machine['sixway']}"]
    return "|".join(parts)


def _metric(results: Results, metric: str) -> _Maker:
    found = results.figures(metric)

    def make(slot: int) -> Cell:
        text, spread = figure(found.values[slot]), written_range(found.interval(slot))
        link = blocks_behind(results, slot, metric)
        return Cell(text, out_of(metric, results.totals, slot), spread, link=link)

    return Column(found.metric.title, found.metric.help), make


def _answered(results: Results) -> _Maker:
    def make(slot: int) -> Cell:
        total = {name: values[slot] for name, values in results.totals.items()}
        failures = (
            total["empty"] and f"{total['empty']:,.0f} empty",
            total["errors"] and counted(total["errors"], "error"),
            total["timeouts"] and counted(total["timeouts"], "timeout"),
            lacking(results.totals, slot),
        )
        answered, note = fraction(total["answered"], total["pages"]), filter(None, failures)
        return Cell(answered, note=" · ".join(note), link=blocks_behind(results, slot, "answered"))

    return Column("Answered", METRICS["answered"].help), make


def _contaminating(results: Results) -> _Maker:
    def make(slot: int) -> Cell:
        number, link = (
            results.totals["contaminating_tokens"],
            blocks_behind(results, slot, "leaked"),
        )
        return Cell(f"{number[slot]:,.0f}", out_of("token_f1", results.totals, slot), link=link)

    help = "Content words from boilerplate in the output, on pages with both kinds of block."
    return Column("Contaminating tokens", help), make


def _repeatable(results: Results) -> _Maker:
    def make(slot: int) -> Cell:
        same, tried = results.totals["stable"][slot], results.totals["repeated_calls"][slot]
        link = address("breakdown", run=results.run.id, by="Failure", of=slot + 1, list="unsteady")
        return Cell(fraction(same, tried), link=link) if tried else Cell(DASH)

    help = "Pages on which repeated calls, three by default, gave the same text."
    return Column("Same on repeat", help), make


def _without_labels(results: Results) -> list[_Maker]:
    total = results.totals

    def cell(slot: int, part: str, whole: str | None = None) -> Cell:
        link = address("breakdown", run=results.run.id, by="Page", figure="kept", of=slot + 1)
        if whole is None:
            return Cell(f"{total[part][slot]:,.0f}", link=link)
        two = total[part][slot], total[whole][slot]
        return Cell(figure(float(ratio(*two))), fraction(*two), link=link)

    return [
        (
            Column(METRICS["kept"].title, METRICS["kept"].help),
            lambda slot: cell(slot, "kept_units", "units"),
        ),
        (
            Column("Letters returned", "The length of all its outputs, in letters and digits."),
            lambda slot: cell(slot, "letters"),
        ),
        (
            Column("On no block", "Returned letters that no block has, such as images' texts."),
            lambda slot: cell(slot, "stray_letters", "letters"),
        ),
    ]


def condition_title(results: Results) -> str:
    with_fields = any(map(results.has, FIELDS))
    return "Damage, structure, tokens and fields" if with_fields else "Damage, structure and tokens"


def condition_blocks(verdict: Verdict, reveal: Reveal) -> list[Block]:
    """In the verdict's order."""
    results, slots = verdict.results, [each.slot for each in verdict.candidates]
    tables = {"Blocks that were kept, but are damaged:": damage_table(results, slots)}
    if kinds := list(filter(results.has, INTACT)):
        said = "Structure that was kept, and how much of it is intact. Plain text is judged by its "
        tables[said + "lines and spaces, and Markdown by its syntax:"] = share_table(
            results, slots, kinds
        )
    said = f"What the output costs a language model, by the {TOKENIZER} tokenizer:"
    tables[said] = _tokens_table(results, slots)
    if fields := list(filter(results.has, FIELDS)):
        said = "Right answers, of the pages on which the field is known. A dash means that the "
        tables[said + "extractor has no such field:"] = share_table(results, slots, fields)
    return [
        block
        for said, table in tables.items()
        for block in (Text(said, "caption"), Grid(reveal.table(table), "study"))
    ]


def tokens_a_page(results: Results, slot: int) -> tuple[float, float | None]:
    """In all, and on leaked text where that is known."""
    total = {name: values[slot] for name, values in results.totals.items()}
    leaked = total["tokens_leaked"] / total["scored"] if total["scored"] else None
    return total["tokens"] / max(total["pages"], 1), leaked


def _tokens_table(results: Results, slots: list[int]) -> Table:
    rows = []
    for slot in slots:
        total = {name: values[slot] for name, values in results.totals.items()}
        leaked = f"{'≈ ' * bool(total['estimated'])}{total['tokens_leaked']:,.0f}"
        rows.append(
            [
                name_cell(results.contenders[slot]),
                Cell(f"{total['tokens']:,.0f}"),
                Cell(f"{tokens_a_page(results, slot)[0]:,.0f}"),
                Cell(leaked, link=blocks_behind(results, slot, "leaked"))
                if total["scored"]
                else Cell(DASH),
            ]
        )
    columns = [
        Column("Tokens in all", "Of all its outputs, with Markdown's syntax and link targets."),
        Column("For a page", TOKENS.help),
        Column("On leaked text", "Each page's Leaked share of the tokens of its plain text."),
    ]
    return Table([Column("Extractor"), *columns], rows)
