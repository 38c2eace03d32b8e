"""What a command says on stderr while it works."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sixway.errors import UserError
from sixway.progress import Progress, Stopped
from sixway.suites.added import Added
from sixway.views.markup import terminal_text

_SHOWN_NOTICES = 50


def say(message: str) -> None:
    print(terminal_text(message), file=sys.stderr, flush=True)


@contextmanager
def progress_line() -> Iterator[Progress]:
    """One line that is rewritten in a terminal, and a line every few seconds in a log."""
    live, last, width = sys.stderr.isatty(), time.monotonic(), 0

    def show(message: str, share: float | None) -> None:
        nonlocal last, width
        if time.monotonic() - last < (0.2 if live else 5):
            return
        last = time.monotonic()
        if live:
            width = max(width, len(message))
            print("\r" + terminal_text(message).ljust(width), end="", file=sys.stderr, flush=True)
        else:
            say(message)

    try:
        yield show
    except Stopped:
        raise UserError("The run was cancelled or deleted from elsewhere.") from None
    finally:
        if width:
            print(f"\r{' ' * width}\r", end="", file=sys.stderr, flush=True)


def tell_notices(added: Added) -> None:
    for kind, count in added.notice_counts.items():
        for notice in [n for n in added.notices if n.kind == kind][:_SHOWN_NOTICES]:
            say(f"{kind.capitalize()}: {notice.name}: {notice.message}")
        if count > _SHOWN_NOTICES:
            say(f"{kind.capitalize()}: {count - _SHOWN_NOTICES:,} more.")
