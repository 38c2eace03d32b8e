"""What `sweep`, `tune` and `diff` share: a time limit, their progress, and their printing."""

import argparse
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from core.cli.options import positive
from core.cli.progress import status_line
from core.errors import UserError
from core.runs.ownership import Stopped
from core.tables.model import Table
from core.tables.rendering import terminal_text, to_terminal
from core.workers.tasks import DEFAULT_SECONDS


def add_timeout(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        type=positive(float),
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help="for one call, and again for each further 2 MB of page (default: %(default)g)",
    )


@contextmanager
def progress_line() -> Iterator[Callable[[str, float | None], None]]:
    with status_line() as show:
        try:
            yield lambda doing, fraction: show(doing)
        except Stopped:
            raise UserError("The run was cancelled or deleted from elsewhere.") from None


def print_blocks(blocks: Iterable[str | Table]) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000
    texts = (
        textwrap.fill(
            terminal_text(block), min(width, 100), break_on_hyphens=False, break_long_words=False
        )
        if isinstance(block, str)
        else to_terminal(block, width)
        for block in blocks
    )
    print("\n\n".join(texts))
