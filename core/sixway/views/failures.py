"""Lists of the pages that deserve a look."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sixway.phrases import DASH, counted, fraction
from sixway.runs.left_out import wall_on
from sixway.runs.results import Results
from sixway.scoring.metrics import Counts, ratio
from sixway.views.cautions import has_poor_reference
from sixway.views.cells import contender_cell, contender_columns, page_address, page_cell
from sixway.views.document import Cell, Column, Table, address
from sixway.views.walls import WALLS


@dataclass(frozen=True, eq=False)
class Failure:
    """One way in which an extraction can go wrong, and how to find and describe it."""

    name: str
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


def _why_no_text(counts: Mapping[str, Any]) -> str:
    if counts["timeouts"]:
        return "Timeout."
    if counts["errors"]:
        return "Error. Open the page for its message."
    if counts["labelled"] > counts["with_article"]:
        return "No text, and the page has no article."
    return "No text."


DOUBTFUL, DOUBTFUL_TITLE = "doubtful", "Pages that are no article, or are in doubt"
"""The list of pages whose own figures are in doubt, whichever the contender."""
UNANSWERED = Failure(
    "unanswered",
    "Returned no text",
    "It found nothing, or failed. On a page that has no article, that can be right.",
    lambda c: (c["pages"] - c["answered"]) * (1 + c["with_article"]),
    _why_no_text,
)
FAILURES = (
    Failure(
        "silent_loss",
        "Answered, but lost most of the article",
        "It returned text, so nothing looks wrong, but less than half of the article is in it.",
        lambda c: c["silent_losses"] * _lost(c),
        lambda c: (
            f"Lost {_lost(c):.0%} of the article's text; recovered "
            f"{fraction(c['recovered_units'], c['article_units'])} blocks."
        ),
        over="with_article",
    ),
    Failure(
        "mostly_leaked",
        "Output is mostly boilerplate",
        "At least half of what it returned is labelled boilerplate.",
        _share_of_output("leaked_letters", 0.5),
        lambda c: f"{c['leaked_letters'] / c['letters']:.0%} of the output is boilerplate.",
        over="with_boilerplate",
    ),
    UNANSWERED,
    Failure(
        "error",
        "Error or timeout",
        "It raised an error, crashed, ran out of memory or did not finish in time.",
        lambda c: c["errors"] + c["timeouts"],
        _why_no_text,
    ),
    Failure(
        "repeats",
        "Repeats text",
        "A block is in the output more often than it is on the page.",
        lambda c: c["repeated_units"],
        lambda c: f"{counted(float(c['repeated_units']), 'block')} repeated.",
    ),
    Failure(
        "stray",
        "Much text that is on no block",
        "A tenth or more of the output is in no block of the page, such as images' texts.",
        _share_of_output("stray_letters", 0.1),
        lambda c: f"{c['stray_letters'] / c['letters']:.0%} of the output is on no block.",
    ),
    Failure(
        "precheck",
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
        "unsteady",
        "Different text on repeat",
        "Repeated calls on the same page did not all give the same text.",
        lambda c: c["repeated_calls"] - c["stable"],
        lambda c: "The texts differed.",
        over="repeated_calls",
    ),
)


def failure_counts(results: Results, **filters: str) -> Table:
    """Build the table of how many pages each contender fails on, in each way."""
    rows = []
    for failure in FAILURES:
        times = (failure.severity(results.counts) > 0).sum(axis=0)
        told = results.totals[failure.over]
        where = {"run": results.run.id, "by": "Failure", "list": failure.name, **filters}
        cells = [
            _count_cell(times[slot], told[slot], address("breakdown", **where, of=slot + 1))
            for slot in range(len(times))
        ]
        rows.append(
            [Cell(failure.title, note=failure.help, link=address("breakdown", **where)), *cells]
        )
    return Table([Column("Failure, and the pages that show it"), *contender_columns(results)], rows)


def _count_cell(times: int, pages: float, link: str) -> Cell:
    if not pages:
        return Cell(DASH)
    tone, strength = "bad" if times else None, min(1, 0.2 + 3 * times / pages)
    return Cell(fraction(times, pages), tone=tone, strength=strength, link=link)


def cases(results: Results, failure: Failure, slot: int | None) -> list[tuple[int, int]]:
    """Return the place in `results.pages` and the slot of each such failure, the worst first."""
    severity = failure.severity(results.counts)
    found = [(int(p), int(s)) for p, s in np.argwhere(severity > 0) if slot in (None, s)]
    return sorted(found, key=lambda case: -severity[case])


def case_table(results: Results, failure: Failure, shown: Sequence[tuple[int, int]]) -> Table:
    """Build the table that says what happened in each of these cases."""
    rows = [
        [
            page_cell(results.pages[place], page_address(results.pages[place], slot)),
            contender_cell(results.contenders[slot]),
            Cell(failure.describe({name: v[place, slot] for name, v in results.counts.items()})),
        ]
        for place, slot in shown
    ]
    columns = [Column("Page"), Column("Extractor"), Column("What happened")]
    return Table(columns, rows)


def doubtful(results: Results) -> list[int]:
    """Return the places of the pages whose figures are in doubt, whichever the contender."""
    return [place for place in range(len(results.pages)) if _doubt(results, place)]


def doubtful_table(results: Results, places: Sequence[int]) -> Table:
    """Build the table that says why each of these pages is in doubt."""
    rows = []
    for place in places:
        page = results.pages[place]
        rows.append([page_cell(page, page_address(page)), Cell(_doubt(results, place))])
    return Table([Column("Page"), Column("Why")], rows)


def _doubt(results: Results, place: int) -> str:
    """Say why a page's figures are in doubt, or return "" if they are not."""
    page = results.pages[place]
    if wall := wall_on(page):
        return f"{WALLS[wall].noun.capitalize()}."
    if results.counts["left_out"][place].any():
        return "It has the same text as another page, which counts for both."
    if page.cut_short:
        return "libxml2 silently cuts it short."
    if has_poor_reference(page):
        return f"Only {page.reference_fit:.0%} of its reference is on the page."
    return ""
