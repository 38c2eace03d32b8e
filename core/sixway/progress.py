"""How long work says what it is doing, and how it is told to stop."""

from collections.abc import Callable


class Stopped(Exception):
    """The work was cancelled or deleted, or another process has it."""


Progress = Callable[[str, float | None], object]
"""Told what is being done, and the share that is done if that is known.

It raises Stopped once the work is cancelled, so work calls it at least once a second.
"""


def unwatched(doing: str, share: float | None) -> None:
    """The Progress of work that nobody is watching."""
