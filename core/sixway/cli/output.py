"""What a command prints."""

import shutil
import sys
from collections.abc import Iterable

from sixway.views.document import Block, Grid, Text
from sixway.views.table import Table
from sixway.views.terminal import WIDTH, as_terminal


def print_blocks(blocks: Iterable[Block | str | Table]) -> None:
    live = sys.stdout.isatty()
    blocks = [
        Text(b) if isinstance(b, str) else Grid(b) if isinstance(b, Table) else b for b in blocks
    ]
    print(as_terminal(blocks, shutil.get_terminal_size().columns if live else WIDTH, live))
