"""How long work says what it is doing, and how it is told to stop."""

from collections.abc import Callable
from typing import TypedDict


class Stopped(Exception):
    """The work was cancelled or deleted, or another process has it."""


Progress = Callable[[str, float | None], object]
"""Told what is being done, and the share that is done if that is known.

It raises Stopped once the work is cancelled, so work calls it at least once a second.
"""


def unwatched(doing: str, share: float | None) -> None:
    """Do nothing. It is the Progress of work that nobody is watching."""


class Provisional(TypedDict):
    """A run's ranking on the pages that it has done so far."""

    pages: int
    estimated: bool
    scores: list[tuple[str, str, float]]
    """Each contender's label, colour and Score, the best first."""


class Doing(str):
    """What a Progress is told, where there is a ranking to show with it."""

    provisional: Provisional


def with_ranking(doing: str, provisional: Provisional | None) -> str:
    """Return what to tell a Progress: the sentence, carrying the ranking if there is one."""
    if provisional is None:
        return doing
    told = Doing(doing)
    told.provisional = provisional
    return told
