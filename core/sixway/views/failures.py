"""Lists of the pages that deserve a look."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sixway.phrases import DASH, counted, fraction
from sixway.runs.results import Results
from sixway.scoring.metrics import Counts, ratio
from sixway.views.breakdown import page_cell
from sixway.views.cells import contender_cell, contender_columns
from sixway.views.table import Cell, Column, Table


@dataclass(frozen=True)
class Failure:
    title: str
    help: str
    severity: Callable[[Counts], np.ndarray]
    """For each page and contender: above 0 where it happened, and greater where it is worse."""
    describe: Callable[[Mapping[str, Any]], str]
    """From the counts of one page and contender."""
    over: str = "pages"
    """The count that is 1 on the pages where it can be told."""


def _lost(c: Counts) -> np.ndarray:
    return np.nan_to_num(1 - ratio(c["recovered_letters"], c["article_letters"]))


def _share_of_output(name: str, least: float) -> Callable[[Counts], np.ndarray]:
    return lambda c: np.where(
        c[name] >= least * c["letters"], np.nan_to_num(ratio(c[name], c["letters"])), 0
    )


FAILURES = (
    Failure(
        "Answered, but lost most of the article",
        "It returned text, so nothing looks wrong, but less than half of the article is in it.",
        lambda c: c["silent_losses"] * _lost(c),
        lambda c: (
            f"Lost {_lost(c):.0%} of the article's text; recovered "
            f"{fraction(c['recovered_units'], c['article_units'])} units."
        ),
        over="with_article",
    ),
    Failure(
        "Output is mostly boilerplate",
        "At least half of what it returned is labelled boilerplate.",
        _share_of_output("leaked_letters", 0.5),
        lambda c: f"{c['leaked_letters'] / c['letters']:.0%} of the output is boilerplate.",
        over="with_boilerplate",
    ),
    Failure(
        "Returned no text",
        "It finished, and found nothing. Pages labelled as having no article are not counted.",
        lambda c: c["empty"] * (c["with_article"] + 1 - c["labelled"]),
        lambda c: "No text.",
    ),
    Failure(
        "Error or timeout",
        "It raised an error, crashed, ran out of memory or did not finish in time.",
        lambda c: c["errors"] + c["timeouts"],
        lambda c: "Timeout." if c["timeouts"] else "Error. Open the page for its message.",
    ),
    Failure(
        "Repeats text",
        "A long unit is in the output more often than it is on the page.",
        _share_of_output("repeated_letters", 0),
        lambda c: f"{counted(float(c['repeated_letters']), 'letter')} repeated.",
    ),
    Failure(
        "Much text that is on no unit",
        "A tenth or more of the output is in no block of the page, such as images' texts.",
        _share_of_output("stray_letters", 0.1),
        lambda c: f"{c['stray_letters'] / c['letters']:.0%} of the output is on no unit.",
    ),
    Failure(
        "Pre-check said no, but there was an article",
        "Readability's isProbablyReaderable refused the page, yet parse() recovered at least "
        "half of its article or, without labels, returned text.",
        lambda c: (
            c["precheck_no"]
            * (c["with_article"] + 1 - c["labelled"])
            * (c["answered"] - c["silent_losses"])
        ),
        lambda c: f"parse() returned {counted(float(c['letters']), 'letter')}.",
        over="prechecked",
    ),
    Failure(
        "Different text on repeat",
        "Repeated calls on the same page did not all give the same text.",
        lambda c: c["repeated_calls"] - c["stable"],
        lambda c: "The texts differed.",
        over="repeated_calls",
    ),
)


def failure_counts(results: Results) -> Table:
    """How many pages each contender fails on, in each way. A row stands for its failure's title."""
    rows = []
    for failure in FAILURES:
        times = (failure.severity(results.counts) > 0).sum(axis=0)
        cells = list(map(_count_cell, times, results.totals[failure.over]))
        rows.append([Cell(failure.title, note=failure.help), *cells])
    columns = [Column("Failure, and the pages that show it"), *contender_columns(results)]
    return Table(columns, rows, [failure.title for failure in FAILURES])


def _count_cell(times: int, pages: float) -> Cell:
    if not pages:
        return Cell(DASH)
    strength = min(1, 0.2 + 3 * times / pages)
    return Cell(fraction(times, pages), tone="bad" if times else None, strength=strength)


def cases(results: Results, failure: Failure, slot: int | None) -> list[tuple[int, int]]:
    """The place in `results.pages` and the slot of each case, the worst first."""
    severity = failure.severity(results.counts)
    found = [(int(p), int(s)) for p, s in np.argwhere(severity > 0) if slot in (None, s)]
    return sorted(found, key=lambda case: -severity[case])


def case_table(results: Results, failure: Failure, shown: Sequence[tuple[int, int]]) -> Table:
    rows = [
        [
            page_cell(results.pages[place]),
            contender_cell(results.contenders[slot]),
            Cell(failure.describe({name: v[place, slot] for name, v in results.counts.items()})),
        ]
        for place, slot in shown
    ]
    columns = [Column("Page"), Column("Extractor"), Column("What happened")]
    return Table(columns, rows, [str(results.pages[place].position) for place, _ in shown])
