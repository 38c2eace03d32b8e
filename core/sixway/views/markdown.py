"""Render a document as Markdown, and prepare text and colours for each medium.

The escaping here makes sure that a user's text stays text, in Markdown and in a terminal.
"""

import re
from collections.abc import Iterable, Iterator
from html import escape
from textwrap import indent

from sixway.views.document import Aside, Block, Bullets, Choice, Code, Grid, Row, Table, Text

_FORMS = {"heading": "### {}", "lead": "**{}**", "quote": "> {}", "caution": "Note: {}"}

_TONES = {"good": "42,157,143", "bad": "226,80,65", "warn": "233,168,38", "neutral": "128,138,155"}
"""Red, green and blue. They are laid on thinly, so that they suit a light or a dark page."""

_MARKDOWN_SYNTAX = re.compile(r"([\\`*_\[\]<>|~&$#!{}])")
_BECOMES_A_LINK = re.compile(r"(?i)(?<=www)(?=\.)|(?<=:)(?=[\w/+-])|(?<=@)|(?<=-)(?=>)")
_TERMINAL_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def as_markdown(blocks: Iterable[Block]) -> str:
    """Render blocks as Markdown, such as for a pull request. Charts are left out."""
    return "\n\n".join(_parts(blocks)) + "\n"


def dot(colour: str | None) -> str:
    """Return the HTML of a dot in a contender's colour, or "" without a colour."""
    return f'<i class="sw-dot" style="background:{escape(colour)}"></i>' if colour else ""


def tint(tone: str, strength: float = 1.0) -> str:
    """Return a tone's CSS colour. What went well is paler, so that what went wrong stands out."""
    opacity = 0.26 if tone == "good" else 0.42
    return f"rgba({_TONES[tone]},{opacity * strength:.2f})"


def markdown_text(text: str) -> str:
    """Escape text for Markdown, so that it makes no emphasis, link, mention, emoji or formula."""
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\1", " ".join(text.split()))
    return _BECOMES_A_LINK.sub("\u2060", escaped)  # An invisible joiner.


def without_options(message: str) -> str:
    """Return one of Sixway's messages for a screen, on which no command line is at hand.

    A message that both may show gives the command's option in brackets, as in "(--refresh)".
    """
    return re.sub(r" \(--[a-z-]+[^()]*\)(?=[.,]|$)", "", message)


def terminal_text(text: str) -> str:
    """Replace with spaces the characters that would control a terminal, or reorder its text."""
    return _TERMINAL_CONTROLS.sub(" ", text)


def _parts(blocks: Iterable[Block]) -> Iterator[str]:
    """Yield the Markdown of each block, with nested blocks laid out one after another."""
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
