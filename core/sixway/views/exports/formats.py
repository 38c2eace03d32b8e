"""Every form in which a run can be downloaded or exported."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sixway.analysis.priorities import Priorities
from sixway.analysis.verdict import decide
from sixway.runs.results import Results
from sixway.store import Store
from sixway.views.document import Text
from sixway.views.exports.as_csv import contender_rows, csv_chunks, page_rows, unit_rows
from sixway.views.exports.as_json import json_chunks
from sixway.views.headline import signature
from sixway.views.markdown import as_markdown
from sixway.views.reveal import FIGURES, Reveal
from sixway.views.summary import run_blocks


@dataclass(frozen=True)
class Format:
    title: str
    ending: str
    mime: str
    chunks: Callable[[Store, Results], Iterator[str]]


def markdown_chunks(
    store: Store, results: Results, priorities: Priorities | None = None
) -> Iterator[str]:
    """It is pasted where others read it, so it names no page and quotes no error."""
    blocks = run_blocks(store, decide(store, results, priorities), Reveal.chosen(FIGURES))
    yield as_markdown([*blocks, Text(" ".join(signature(results).split()), "code")])


FORMATS = {
    "csv": Format("Headline as CSV", ".csv", "text/csv", lambda *a: csv_chunks(contender_rows(*a))),
    "pages": Format("Pages as CSV", "-pages.csv", "text/csv", lambda *a: csv_chunks(page_rows(*a))),
    "units": Format(
        "Blocks as CSV", "-units.csv", "text/csv", lambda *a: csv_chunks(unit_rows(*a))
    ),
    "json": Format("Everything as JSON", ".json", "application/json", json_chunks),
    "markdown": Format("Table as Markdown", ".md", "text/markdown", markdown_chunks),
}
