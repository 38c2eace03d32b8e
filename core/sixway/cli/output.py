"""What the commands print: documents on standard output, and notices on standard error."""

import argparse
import shlex
import shutil
import sys
from collections.abc import Iterable

from sixway.store import Store
from sixway.suites.sources import Added
from sixway.views.document import Block, Code
from sixway.views.progress import say

_SHOWN_NOTICES = 50


def print_blocks(blocks: Iterable[Block]) -> None:
    """Print a document, fitted to the terminal if there is one."""
    from sixway.views.terminal import WIDTH, as_terminal  # JSON need not wait for rich.

    live = sys.stdout.isatty()
    print(as_terminal(blocks, shutil.get_terminal_size().columns if live else WIDTH, live))


def command_line(args: argparse.Namespace, store: Store, *words: str) -> str:
    """Return a `sixway` command to copy, on the same store. It never shows a password."""
    return shlex.join(["sixway", *words, *(["--db", store.shown] if args.db else [])])


def next_step(purpose: str, command: str) -> list[Block]:
    """Build the lines that end a command's output: the one thing to do next."""
    return [Code(f"Next, {purpose}:\n  {command}")]


def tell_notices(added: Added) -> None:
    """Say which files were refused or gave warnings, and what the selectors matched."""
    for kind, count in added.notice_counts.items():
        for notice in [n for n in added.notices if n.kind == kind][:_SHOWN_NOTICES]:
            say(f"{kind.capitalize()}: {notice.name}: {notice.message}")
        if count > _SHOWN_NOTICES:
            say(f"{kind.capitalize()}: {count - _SHOWN_NOTICES:,} more.")
    if added.matches:
        say(" ".join(added.matches))
