"""Every form in which a run can be downloaded or exported: CSV, JSON and Markdown."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sixway.analysis.standing import standing_of
from sixway.analysis.verdict import Priorities, decide
from sixway.runs.left_out import wall_on
from sixway.runs.results import Results, page_detail
from sixway.store import Store
from sixway.views.as_json import contender_records, figures, intervals, json_chunks
from sixway.views.document import FIGURES, Reveal, Text
from sixway.views.headline import signature
from sixway.views.markdown import as_markdown
from sixway.views.summary import run_blocks
from sixway.vocabulary import DAMAGES, KINDS, LABELS, MOST, PART, UNSCORED, outcome

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


@dataclass(frozen=True)
class Format:
    """A form of download: its title, its file's ending and type, and what writes it."""

    title: str
    ending: str
    mime: str
    chunks: Callable[[Store, Results, Priorities | None], Iterator[str]]


def markdown_chunks(
    store: Store, results: Results, priorities: Priorities | None = None
) -> Iterator[str]:
    """Yield the run as Markdown. Others will read it, so it names no page and quotes no error."""
    blocks = run_blocks(store, decide(store, results, priorities), Reveal.chosen(FIGURES))
    yield as_markdown([*blocks, Text(" ".join(signature(results).split()), "code")])


def _headline_csv(store: Store, results: Results, wanted: Priorities | None) -> Iterator[str]:
    return csv_chunks(contender_rows(store, results, wanted))


def _pages_csv(store: Store, results: Results, _: Priorities | None) -> Iterator[str]:
    return csv_chunks(page_rows(store, results))


def _units_csv(store: Store, results: Results, _: Priorities | None) -> Iterator[str]:
    return csv_chunks(unit_rows(store, results))


FORMATS = {
    "csv": Format("Headline as CSV", ".csv", "text/csv", _headline_csv),
    "pages": Format("Pages as CSV", "-pages.csv", "text/csv", _pages_csv),
    "units": Format("Blocks as CSV", "-units.csv", "text/csv", _units_csv),
    "json": Format("Everything as JSON", ".json", "application/json", json_chunks),
    "markdown": Format("Table as Markdown", ".md", "text/markdown", markdown_chunks),
}


def csv_chunks(rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """Yield rows as CSV, after a byte order mark, without which Excel misreads UTF-8."""
    yield "\ufeff"
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow(map(inert, row))
        if buffer.tell() > 65_536:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def contender_rows(
    store: Store, results: Results, priorities: Priorities | None = None
) -> Iterator[Sequence[Any]]:
    """Yield a heading, and then a row of figures for each contender."""
    verdict = decide(store, results, priorities)
    records = contender_records(verdict)
    for slot, record in enumerate(records):
        record |= {"params": json.dumps(record["params"]), "signature": signature(results)}
        for name, ends in intervals(verdict, slot).items():
            record[f"{name}_low"], record[f"{name}_high"] = ends or (None, None)
    yield list(records[0])
    yield from (list(record.values()) for record in records)


def page_rows(store: Store, results: Results) -> Iterator[Sequence[Any]]:
    """Yield a heading, and then a row of figures for each page and contender."""
    statuses, results = results.statuses, standing_of(store, results).results
    tags = ("name", "url", "page_type", "family", "shape", "language")
    yield [
        *tags,
        "contender",
        "status",
        *figures(results.totals)[0],
        "page_number",
        "site",
        "folder",
        "wall",
    ]
    for place, page in enumerate(results.pages):
        counts = {name: values[place] for name, values in results.counts.items()}
        for c, found in zip(results.contenders, figures(counts), strict=True):
            yield [
                *(getattr(page, t) for t in tags),
                c.label,
                statuses[place, c.slot],
                *found.values(),
                *(page.position + 1, page.site, page.folder, wall_on(page)),
            ]


def unit_rows(store: Store, results: Results) -> Iterator[Sequence[Any]]:
    """Yield a heading, and then a row for each block with what each contender did with it."""
    head = ["page", "unit", "kind", "label", "suggested (model-labelled)", "text"]
    labels = [c.label for c in results.contenders]
    yield [*head, *labels, *(f"{label}: damage" for label in labels)]
    for place in range(len(results.pages)):
        detail = page_detail(store, results, place)
        page = detail.page
        damage = [set(row.found.damage if row else ()) for row in detail.extractions]
        for unit, text in enumerate(detail.texts):
            label, guess = page.labels[unit], page.suggested[unit] if page.suggested else UNSCORED
            words = [row and _outcome_of(label, row.amounts[unit]) for row in detail.extractions]
            words += [" ".join(kind for kind in DAMAGES if (unit, kind) in own) for own in damage]
            yield [
                page.name,
                unit + 1,
                KINDS[page.kinds[unit]],
                LABELS[label],
                LABELS[guess],
                text,
                *words,
            ]


def _outcome_of(label: str, amount: str) -> str:
    word = outcome(label, amount)
    return f"{word} (partly kept)" if amount in (PART, MOST) else word


def inert(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value
