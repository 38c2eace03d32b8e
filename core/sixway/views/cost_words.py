"""How the parts of Cost write their numbers and names."""

import math
import time
from types import ModuleType

from sixway.analysis.cost.footprints import MIB
from sixway.analysis.cost.timings import Timing
from sixway.extractors import Contender
from sixway.views.table import Cell


def number(value: float) -> str:
    """Three digits at most after any leading zeros, and never an exponent."""
    places = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:,.{min(max(places, 0), 3)}f}"


def kilobytes(size: float) -> str:
    return f"{size / 1000:,.{0 if size >= 10_000 else 1}f} kB"


def mebibytes(size: float) -> str:
    return f"{size / MIB:,.1f} MiB"


def day(when: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(when))


def most(stem: str, among: int) -> str:
    """From "fast" to "faster" of two, and "fastest" of more."""
    return stem + ("er" if among == 2 else "est")


def pages_timed(timing: Timing, named: bool, is_own: bool) -> str:
    if named:
        return timing.measured_on
    if timing.suite.built_in:
        return timing.pages_of("a suite that is built into Sixway")
    return timing.pages_of("the same suite" if is_own else "another suite")


def charts() -> ModuleType:
    """Imported only to draw, so that a terminal does without Plotly."""
    from sixway.views.charts import cost

    return cost


def contender_cell(label: str, contender: Contender) -> Cell:
    version = "" if contender.version in label else contender.version
    return Cell(label, note=version, colour=contender.extractor.colour)
