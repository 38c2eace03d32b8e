"""A document as text for a terminal. Charts are left out."""

import io
import re
from collections.abc import Iterable, Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.table import Table as RichTable
from rich.text import Text as RichText

from sixway.views.document import Aside, Block, Bullets, Cell, Choice, Code, Grid, Row, Table, Text
from sixway.views.markdown import terminal_text

WIDTH = 100
_GAP = 2
_WIDEST_UNBROKEN = 30
_RULED_HEAD = box.Box("    \n    \n -  \n    \n    \n    \n    \n    \n", ascii=True)
_STYLES = {"lead": "bold", "heading": "bold", "caution": "yellow"}


def as_terminal(blocks: Iterable[Block], width: int = WIDTH, colours: bool = False) -> str:
    """Render a document as text of at most this width."""
    console = Console(
        file=io.StringIO(), width=min(width, WIDTH), force_terminal=colours, legacy_windows=False
    )
    parts = []
    for part in _renderables(blocks, console.width):
        with console.capture() as captured:
            console.print(part, soft_wrap=isinstance(part, RichText) and bool(part.no_wrap))
        parts.append("\n".join(line.rstrip() for line in captured.get().splitlines()))
    return "\n\n".join(parts)


def _renderables(blocks: Iterable[Block], width: int) -> Iterator[RenderableType]:
    for block in blocks:
        match block:
            case Text("", _):
                pass
            case Text(text, "code"):
                yield RichText(_broken_at_bars(terminal_text(text), width), overflow="fold")
            case Text(text, role):
                told = terminal_text(f"Note: {text}" if role == "caution" else text)
                yield RichText(told, _STYLES.get(role, ""), overflow="fold")
            case Code(text, _):
                yield RichText("\n".join(map(terminal_text, text.splitlines())), no_wrap=True)
            case Bullets(texts):
                grid = RichTable.grid(padding=(0, 1))
                grid.add_column()
                grid.add_column(overflow="fold")
                for text in texts:
                    grid.add_row("-", RichText(terminal_text(text)))
                yield grid
            case Grid(table, _):
                yield from _tables(table, width)
            case Row(inner):
                yield from _renderables(inner, width)
            case Aside(title, inner):
                yield from _renderables([Text(title, "heading"), *inner], width)
            case Choice(_, options):
                yield from _renderables((Aside(o.title, o.blocks) for o in options), width)


def _broken_at_bars(text: str, width: int) -> str:
    """Break a signature into lines at its bars, since it has no spaces."""
    lines = [""]
    for part in re.split(r"(?<=\|)", text):
        if lines[-1] and cell_len(lines[-1] + part) > width:
            lines.append("")
        lines[-1] += part
    return "\n".join(lines)


def _tables(table: Table, width: int) -> Iterator[RichTable]:
    """Yield the table, fitted to the width.

    Cells take a second line, in the widest columns first, until all fit. Columns that still do not
    fit go into further tables, each under the first column again.
    """
    everything = range(len(table.columns))
    whole = [row for row in table.rows if len(row) == len(table.columns)]

    def widest(column: int, joint: str) -> int:
        lines = (_written(row[column], joint) for row in (whole if column else table.rows))
        parts = [*table.columns[column].title.split(), *"\n".join(lines).split("\n")]
        return max(map(cell_len, parts))

    joints, sizes = [" " for _ in everything], [widest(n, " ") for n in everything]
    for n in sorted(everything, key=lambda n: widest(n, "\n") - sizes[n]):
        if sum(sizes) + _GAP * (len(sizes) - 1) > width:
            joints[n], sizes[n] = "\n", widest(n, "\n")
    least = [min(size, _WIDEST_UNBROKEN) for size in sizes]
    groups: list[list[int]] = [[0]]
    for column in everything[1:]:
        if groups[-1][1:] and sum(least[n] + _GAP for n in [*groups[-1], column]) - _GAP > width:
            groups.append([0])
        groups[-1].append(column)
    for group in groups:
        drawn = RichTable(box=_RULED_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
        for n, size in zip(group, _fitted(table, group, sizes, least, width), strict=True):
            title = RichText(terminal_text(table.columns[n].title))
            drawn.add_column(title, width=size, overflow="fold")
        for row in table.rows:
            drawn.add_row(*(RichText(_written(row[n], joints[n])) for n in group if n < len(row)))
        yield drawn


def _fitted(
    table: Table, group: list[int], sizes: list[int], least: list[int], width: int
) -> list[int]:
    """Return the width of each column of a group.

    The widest columns give way first. Room that is left goes to keeping titles on one line.
    """
    found, room = {n: sizes[n] for n in group}, width - _GAP * (len(group) - 1)
    while (excess := sum(found.values()) - room) > 0:
        widest = max(group, key=found.__getitem__)
        found[widest] -= max(1, min(excess, (found[widest] - least[widest]) // 8))
    for n in group:
        wanted = cell_len(table.columns[n].title) - found[n]
        if 0 < wanted <= room - sum(found.values()):
            found[n] += wanted
    return list(found.values())


def _written(cell: Cell, joint: str) -> str:
    return joint.join(map(terminal_text, cell.parts))
