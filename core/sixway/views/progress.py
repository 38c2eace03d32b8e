"""What is shown while work goes on: a line in the terminal, and a provisional ranking."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sixway.errors import UserError
from sixway.phrases import counted
from sixway.progress import Progress, Provisional, Stopped
from sixway.views.cells import written
from sixway.views.document import Bar, Block, Cell, Column, Grid, Table, Text
from sixway.views.markdown import terminal_text


def say(*lines: str) -> None:
    """Print these lines on standard error, with any control characters made harmless."""
    print("\n".join(map(terminal_text, lines)), file=sys.stderr, flush=True)


@contextmanager
def progress_line() -> Iterator[Progress]:
    """Give a function that shows progress on standard error.

    In a terminal it rewrites its lines, and in a log it adds one every few seconds.
    """
    live, last, ranked = sys.stderr.isatty(), time.monotonic(), False
    display: Any = None

    def show(message: str, share: float | None) -> None:
        nonlocal display, last, ranked
        ranking = getattr(message, "provisional", None)
        if (ranked or not ranking) and time.monotonic() - last < (0.2 if live else 5):
            return
        last, lines = time.monotonic(), [message]
        if ranking:
            ranked, lines = True, [message, provisional_line(ranking)]
        if not live:
            say(*lines)
            return
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        if display is None:
            display = Live(console=Console(stderr=True), auto_refresh=False, transient=True)
            display.start()
        display.update(Text("\n".join(map(terminal_text, lines))), refresh=True)

    try:
        yield show
    except Stopped:
        raise UserError("The run was cancelled or deleted from elsewhere.") from None
    finally:
        if display:
            display.stop()


def provisional_line(ranking: Provisional) -> str:
    """Return the ranking so far as one line."""
    scores = (
        f"{name} {written('score', s, ranking['estimated'])}" for name, _, s in ranking["scores"]
    )
    return f"{_title(ranking)}: {', '.join(scores)}"


def provisional_blocks(ranking: Provisional) -> list[Block]:
    """Build the table of the ranking so far."""
    rows = [
        [
            Cell(name, colour=colour),
            Cell(written("score", score, ranking["estimated"]), bar=Bar(score, colour)),
        ]
        for name, colour, score in ranking["scores"]
    ]
    table = Table([Column("Extractor"), Column("Score so far")], rows)
    return [Text(f"{_title(ranking)}. It can still change.", "caption"), Grid(table, "brief")]


def _title(ranking: Provisional) -> str:
    return f"Provisional ranking, on {counted(ranking['pages'], 'page')}"
