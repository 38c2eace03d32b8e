"""The state in which each contender's text comes out: damage, structure, tokens and fields."""

from sixway.analysis.verdict import Verdict
from sixway.phrases import DASH
from sixway.runs.results import Results
from sixway.scoring.metrics import INTACT
from sixway.scoring.tokens import TOKENIZER
from sixway.views.cells import blocks_behind, name_cell
from sixway.views.damage import damage_table, share_table
from sixway.views.document import Block, Grid, Text
from sixway.views.reveal import Reveal
from sixway.views.table import Cell, Column, Table
from sixway.vocabulary import FIELDS

TOKENS = Column(
    "Tokens",
    f"What its output costs a language model for a page, on average, by the {TOKENIZER} tokenizer.",
)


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
