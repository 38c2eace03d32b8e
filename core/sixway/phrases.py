"""Numbers and lists as they are written in sentences and tables."""

import math

DASH = "–"


def figure(value: float, places: int = 3) -> str:
    """A ratio that is not quite 0 or 1 is never rounded to look as if it were."""
    if math.isnan(value):
        return DASH
    step = 10**-places
    if 0 < value < step / 2:
        return f"<{step:.{places}f}"
    return f"{min(value, 1 - step) if value < 1 else value:.{places}f}"


def fraction(part: float, whole: float) -> str:
    return f"{part:,.0f}/{whole:,.0f}"


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
