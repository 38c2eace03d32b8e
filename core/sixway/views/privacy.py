"""Keep out of a report what its sender did not choose to put in."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sixway.analysis.cost.footprints import latest_footprints
from sixway.analysis.cost.timings import latest_timing
from sixway.phrases import counted
from sixway.runs.results import Results
from sixway.store import Store
from sixway.views.reveal import FIGURES, NAMES, REVEALS, TEXT  # noqa
from sixway.views.table import Cell, Table


def as_revealed(results: Results, reveals: str) -> Results:
    """The same figures. An installer's complaint can name the server's folders, so it goes too."""
    contenders = [
        replace(c, problem="It was not available on that machine.") if c.problem else c
        for c in results.contenders
    ]
    pages = results.pages
    if reveals == FIGURES and not results.run.built_in:
        pages = [_nameless(page) for page in pages]
    run = replace(results.run, name=results.run.id)
    return replace(results, run=run, contenders=contenders, pages=pages)


def _nameless(page: Any) -> Any:
    hidden = {"name": numbered(page.position), "url": None, "note": None}
    return replace(page, **hidden)


def numbered(position: int) -> str:
    return f"Page {position + 1}"


def without_page_names(table: Table, results: Results) -> Table:
    """A sweep's table, with its pages numbered as in this run."""
    numbers = {page.name: numbered(page.position) for page in results.pages}
    rows = [
        [
            Cell(numbers.get(cell.text, "Another page")) if column.title == "Page" else cell
            for column, cell in zip(table.columns, row, strict=False)
        ]
        for row in table.rows
    ]
    return replace(table, rows=rows)


def naming_no_page(sentences: list[str], swept: Results) -> list[str]:
    """Whole sentences go. Replacing a name such as "1" inside one could change a figure."""
    names = "|".join(re.escape(page.name) for page in swept.pages)
    named = re.compile(rf"(?<![\w.])(?:{names})(?!\w|\.\d)")
    return [sentence for sentence in sentences if not named.search(sentence)]


def cost_censor(store: Store, results: Results) -> Callable[[str], str]:
    """Sentences on cost name the suite that was timed, which is named after its first file."""
    timing = latest_timing(store, results.run.suite_id)
    failed = [*latest_footprints(store).values(), *(timing.untimed if timing else ())]
    changes = {each.problem: "" for each in failed if each.problem}
    if timing and not timing.suite.built_in:
        which = "the same suite" if timing.suite.id == results.run.suite_id else "another suite"
        changes[timing.measured_on] = f"{counted(len(timing.page_ids), 'page')} of {which}"

    def censor(text: str) -> str:
        for private, public in changes.items():
            text = text.replace(private, public)
        return text.strip()

    return censor
