"""What a command prints."""

import shutil
import sys
from collections.abc import Iterable

from sixway.views.document import Block


def print_blocks(blocks: Iterable[Block]) -> None:
    from sixway.views.terminal import WIDTH, as_terminal  # JSON need not wait for rich.

    live = sys.stdout.isatty()
    print(as_terminal(blocks, shutil.get_terminal_size().columns if live else WIDTH, live))
