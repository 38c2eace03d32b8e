"""A document as Markdown, for a pull request. Charts are left out."""

from collections.abc import Iterable, Iterator
from textwrap import indent

from sixway.views.document import Aside, Block, Bullets, Choice, Code, Grid, Row, Text
from sixway.views.markup import markdown_text
from sixway.views.table import Table

_FORMS = {"heading": "### {}", "lead": "**{}**", "quote": "> {}", "caution": "Note: {}"}


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(_parts(blocks)) + "\n"


def _parts(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Text("", _) | Bullets([]):
                pass
            case Text(text, "code") | Code(text, _):
                yield indent(text.rstrip(), "    ")
            case Text(text, role):
                yield _FORMS.get(role, "{}").format(markdown_text(text))
            case Bullets(texts):
                yield "\n".join(f"- {markdown_text(text)}" for text in texts)
            case Grid(table, _):
                yield _table(table)
            case Row(inner):
                yield from _parts(inner)
            case Aside(title, inner):
                yield from _parts([Text(title, "heading"), *inner])
            case Choice(_, options):
                yield from _parts(Aside(option.title, option.blocks) for option in options)


def _table(table: Table) -> str:
    lines = [
        [markdown_text(column.title) for column in table.columns],
        ["---"] * len(table.columns),
    ]
    for row in table.rows:
        texts = [markdown_text(" ".join(cell.parts)) for cell in row]
        lines.append(texts + [""] * (len(table.columns) - len(row)))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
