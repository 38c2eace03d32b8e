"""What a command prints: paragraphs and tables, fitted to the terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterable

from sixway.views.document import Aside, Block, Grid, Text
from sixway.views.markup import terminal_text, to_terminal
from sixway.views.table import Table


def print_blocks(blocks: Iterable[Block | str | Table]) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000
    texts = (
        textwrap.fill(
            terminal_text(block), min(width, 100), break_on_hyphens=False, break_long_words=False
        )
        if isinstance(block, str)
        else to_terminal(block, width)
        for block in _flat(blocks)
    )
    print("\n\n".join(texts))


def _flat(blocks: Iterable[Block | str | Table]) -> Iterable[str | Table]:
    for block in blocks:
        match block:
            case str() | Table():
                yield block
            case Text(text) | Grid(text):
                yield text
            case Aside(title, inner):
                yield from (title, *_flat(inner))
