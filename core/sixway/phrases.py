"""Numbers and lists as they are written in sentences and tables."""

import math
from collections.abc import Sequence

DASH = "–"


def figure(value: float, places: int = 3) -> str:
    """Write a ratio as a decimal, or a dash if it is undefined.

    One that is not quite 0 or 1 is never rounded to look as if it were.
    """
    if math.isnan(value):
        return DASH
    step = 10**-places
    if 0 < value < step / 2:
        return f"<{step:.{places}f}"
    if value < 1:
        value = min(value, 1 - step)
    return f"{value:.{places}f}"


def percent(share: float) -> str:
    """Write a share as a percentage, which is never rounded to look like none or all."""
    if math.isnan(share):
        return DASH
    if share in (0, 1):
        return f"{share:.0%}"
    return "<0.1%" if share < 0.0005 else f"{min(share, 0.999):.1%}"


def shortened(text: str, length: int) -> str:
    """Return the text cut to this length, with an ellipsis if anything was cut."""
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def fraction(part: float, whole: float) -> str:
    """Write two counts as `3/1,200`."""
    return f"{part:,.0f}/{whole:,.0f}"


def counted(number: float, noun: str) -> str:
    """Write a number with its noun, as `1 page` or `1,200 pages`."""
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str]) -> str:
    """Write names as `a, b and c`."""
    parts = [", ".join(names[:-1]), *names[-1:]]
    return " and ".join(part for part in parts if part)


def some_of(names: Sequence[str], most: int = 5) -> str:
    """Write the first few of a list that may be long, and how many more it has."""
    more = len(names) - most
    first = ", ".join(names[:most])
    return f"{first} and {more:,} more" if more > 0 else first
