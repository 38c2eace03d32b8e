"""A Table as HTML, as Markdown, or for a terminal. Each escapes its text in its own way."""

import re
from html import escape
from pathlib import Path

from sixway.views.table import Cell, Table

CSS = (Path(__file__).parent / "table.css").read_text(encoding="utf-8")
TONES = {"good": "42,157,143", "bad": "226,80,65", "warn": "233,168,38", "neutral": "128,138,155"}
"""Red, green and blue. They are laid on thinly, so that they suit a light or a dark page."""

_MARKDOWN_SYNTAX = re.compile(r"([\\`*_\[\]<>|~&$#!{}])")
_BECOMES_A_LINK = re.compile(r"(?i)(?<=www)(?=\.)|(?<=:)(?=[\w/+-])|(?<=@)|(?<=-)(?=>)")
_TERMINAL_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def to_html(table: Table, style: str = "", clickable: bool = False) -> str:
    """`style` is one of the layouts in table.css."""
    head = "".join(
        f'<th scope="col" title="{escape(column.help)}">{dot(column.colour)}'
        f"<span class={'sw-help' if column.help else 'sw-plain'}>{escape(column.title)}</span></th>"
        for column in table.columns
    )
    rows = []
    for number, row in enumerate(table.rows):
        spans = [1] * (len(row) - 1) + [len(table.columns) - len(row) + 1]
        pick = f' data-pick="{escape(table.picks[number])}" tabindex="0"' if clickable else ""
        rows.append(f"<tr{pick}>{''.join(map(_html_cell, row, spans))}</tr>")
    return (
        f'<div class="sw-table {style}"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table></div>"
    )


def dot(colour: str | None) -> str:
    return f'<i class="sw-dot" style="background:{escape(colour)}"></i>' if colour else ""


def tint(tone: str, strength: float = 1.0) -> str:
    """What went well is paler, so that what went wrong stands out."""
    return f"rgba({TONES[tone]},{(0.26 if tone == 'good' else 0.42) * strength:.2f})"


def _html_cell(cell: Cell, span: int) -> str:
    attributes = f' colspan="{span}"' if span > 1 else ""
    attributes += f' style="background:{tint(cell.tone, cell.strength)}"' if cell.tone else ""
    inner = f'{dot(cell.colour)}<span class="sw-text" dir="auto">{escape(cell.text)}</span>'
    inner += "".join(
        f'<span class="sw-detail"><span class="sw-between"> · </span>{escape(part)}</span>'
        for part in cell.detail.split(" · ")
        if part
    )
    note = " · ".join(f"<span>{escape(part)}</span>" for part in cell.note.split(" · "))
    mark = f' <span class="sw-mark">{cell.mark}</span>' if cell.mark else ""
    inner += f'<span class="sw-note">{note}{mark}</span>' if cell.note or mark else ""
    return f"<td{attributes}>{inner}</td>"


def markdown_text(text: str) -> str:
    """Text that stays text in Markdown: no emphasis, image, link, mention, emoji or formula."""
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\1", " ".join(text.split()))
    return _BECOMES_A_LINK.sub("\u2060", escaped)  # An invisible joiner.


def to_markdown(table: Table) -> str:
    lines = [
        [markdown_text(column.title) for column in table.columns],
        ["---"] * len(table.columns),
    ]
    for row in table.rows:
        texts = [markdown_text(_one_line(cell)) for cell in row]
        lines.append(texts + [""] * (len(table.columns) - len(row)))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def terminal_text(text: str) -> str:
    return _TERMINAL_CONTROLS.sub(" ", text)


def to_terminal(table: Table, width: int) -> str:
    """Columns that do not fit go into further blocks, each under the first column again."""
    grid = [[column.title for column in table.columns]]
    grid += [[terminal_text(_one_line(cell)) for cell in row] for row in table.rows]
    full = [row for row in grid if len(row) == len(table.columns)]
    widths = [max(len(row[n]) for row in (full if n else grid)) for n in range(len(table.columns))]
    blocks: list[list[int]] = [[0]]
    for number in range(1, len(widths)):
        if blocks[-1][1:] and sum(widths[n] + 2 for n in [*blocks[-1], number]) - 2 > width:
            blocks.append([0])
        blocks[-1].append(number)
    texts = []
    for block in blocks:
        rows = [grid[0], ["-" * size for size in widths], *grid[1:]]
        lines = ("  ".join(row[n].ljust(widths[n]) for n in block if n < len(row)) for row in rows)
        texts.append("\n".join(line.rstrip() for line in lines))
    return "\n\n".join(texts)


def _one_line(cell: Cell) -> str:
    """A contender shows its version and settings; a figure, its denominator and mark."""
    if cell.colour:
        return f"{cell.text} {cell.note.replace(' · defaults', '')}".strip()
    aside = ", ".join(filter(None, [cell.note, cell.mark]))
    return f"{cell.inline} ({aside})" if aside else cell.inline
