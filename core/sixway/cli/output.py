"""What a command prints.

What a command says on stderr while it works.
"""

import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from sixway.errors import UserError
from sixway.progress import Progress, Stopped
from sixway.suites.sources import Added
from sixway.views.document import Block
from sixway.views.markdown import terminal_text

_SHOWN_NOTICES = 50


def print_blocks(blocks: Iterable[Block]) -> None:
    from sixway.views.terminal import WIDTH, as_terminal  # JSON need not wait for rich.

    live = sys.stdout.isatty()
    print(as_terminal(blocks, shutil.get_terminal_size().columns if live else WIDTH, live))


def say(*lines: str) -> None:
    print("\n".join(map(terminal_text, lines)), file=sys.stderr, flush=True)


@contextmanager
def progress_line() -> Iterator[Progress]:
    """Lines that are rewritten in a terminal, and a line every few seconds in a log."""
    live, last, ranked = sys.stderr.isatty(), time.monotonic(), False
    display: Any = None

    def show(message: str, share: float | None) -> None:
        nonlocal display, last, ranked
        ranking = getattr(message, "provisional", None)
        if (ranked or not ranking) and time.monotonic() - last < (0.2 if live else 5):
            return
        last, lines = time.monotonic(), [message]
        if ranking:
            from sixway.views.cautions import provisional_line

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


def tell_notices(added: Added) -> None:
    for kind, count in added.notice_counts.items():
        for notice in [n for n in added.notices if n.kind == kind][:_SHOWN_NOTICES]:
            say(f"{kind.capitalize()}: {notice.name}: {notice.message}")
        if count > _SHOWN_NOTICES:
            say(f"{kind.capitalize()}: {count - _SHOWN_NOTICES:,} more.")
    if added.matches:
        say(" ".join(added.matches))
