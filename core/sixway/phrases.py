"""Numbers and lists as they are written in sentences and tables."""

import math
from collections.abc import Sequence

DASH = "–"


def figure(value: float, places: int = 3) -> str:
    """A ratio that is not quite 0 or 1 is never rounded to look as if it were."""
    if math.isnan(value):
        return DASH
    step = 10**-places
    if 0 < value < step / 2:
        return f"<{step:.{places}f}"
    return f"{min(value, 1 - step) if value < 1 else value:.{places}f}"


def percent(share: float) -> str:
    """Like `figure`, it is never rounded to look like none or all."""
    if math.isnan(share):
        return DASH
    if share in (0, 1):
        return f"{share:.0%}"
    return "<0.1%" if share < 0.0005 else f"{min(share, 0.999):.1%}"


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def fraction(part: float, whole: float) -> str:
    return f"{part:,.0f}/{whole:,.0f}"


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def some_of(names: Sequence[str], most: int = 5) -> str:
    """The first few of a list that may be long, and how many more it has."""
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")
