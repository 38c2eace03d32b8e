"""Every form in which a run can be downloaded or exported."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sixway.runs.results import Results
from sixway.store import Store
from sixway.views.document import Grid, Text
from sixway.views.exports.as_csv import contender_rows, csv_chunks, page_rows, unit_rows
from sixway.views.exports.as_json import json_chunks
from sixway.views.exports.blocks import headline_blocks
from sixway.views.headline import signature
from sixway.views.markdown import as_markdown


@dataclass(frozen=True)
class Format:
    title: str
    ending: str
    mime: str
    chunks: Callable[[Store, Results], Iterator[str]]


def markdown_chunks(store: Store, results: Results) -> Iterator[str]:
    found = [Text(b) if isinstance(b, str) else Grid(b) for b in headline_blocks(store, results)]
    yield as_markdown([*found, Text(signature(results), "code")])


FORMATS = {
    "csv": Format("Headline as CSV", ".csv", "text/csv", lambda *a: csv_chunks(contender_rows(*a))),
    "pages": Format("Pages as CSV", "-pages.csv", "text/csv", lambda *a: csv_chunks(page_rows(*a))),
    "units": Format("Units as CSV", "-units.csv", "text/csv", lambda *a: csv_chunks(unit_rows(*a))),
    "json": Format("Everything as JSON", ".json", "application/json", json_chunks),
    "markdown": Format("Table as Markdown", ".md", "text/markdown", markdown_chunks),
}
