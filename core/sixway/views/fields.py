"""Titles, authors and dates: those that are wanted, beside those that were returned."""

from collections.abc import Sequence

from sixway.phrases import DASH, shortened
from sixway.runs.results import Results
from sixway.runs.results.details import PageDetail
from sixway.scoring.fields import (
    AMBIGUOUS,
    MISSING,
    RIGHT,
    WITH_SITE,
    WRONG,
    Fields,
    judge,
    written,
)
from sixway.store import Store
from sixway.store.results import returned_fields
from sixway.views.cells import name_cell, page_address
from sixway.views.table import Cell, Column, Table
from sixway.vocabulary import FIELDS

_TONES = {RIGHT: "good", WITH_SITE: "warn", MISSING: "warn", AMBIGUOUS: "warn", WRONG: "bad"}
_SHOWN_CHARS = 200


def fields_table(results: Results, detail: PageDetail, wanted: Fields | None) -> Table:
    rows = [[Cell("Wanted"), *(Cell(_text(wanted, f) or DASH) for f in FIELDS)]] * bool(wanted)
    for who, row in zip(results.contenders, detail.extractions, strict=True):
        given = (row.fields if row else None) or {}
        cells = [_cell(field, wanted or {}, given, detail.page.language) for field in FIELDS]
        rows.append([name_cell(who), *cells])
    return Table([Column("Extractor"), *(Column(field.capitalize()) for field in FIELDS)], rows)


def missed_pages(results: Results, slot: int, field: str) -> list[int]:
    missed = results.counts[f"{field}_labelled"] - results.counts[f"{field}_right"]
    return missed[:, slot].nonzero()[0].tolist()


def miss_list(
    store: Store, results: Results, places: Sequence[int], slot: int, field: str
) -> Table:
    ids, who = results.counts["extraction_id"][places, slot], results.contenders[slot]
    with store.read() as db:
        found = returned_fields(db, ids)
    rows = []
    for page, number in zip((results.pages[place] for place in places), ids, strict=True):
        name = Cell(page.name, link=page_address(page, slot, field))
        given = {field: None, **(found[int(number)] or {})}
        judged = _cell(field, page.fields or {}, given, page.language)
        rows.append([name, Cell(_text(page.fields, field)), judged])
    theirs = Column(f"From {who.label}", colour=who.colour)
    return Table([Column("Page"), Column(f"Wanted {field}"), theirs], rows)


def _text(fields: Fields | None, field: str) -> str:
    return shortened(written((fields or {}).get(field)), _SHOWN_CHARS)


def _cell(field: str, wanted: Fields, given: Fields, language: str) -> Cell:
    if field not in given:
        return Cell(DASH)
    text = _text(given, field) or "none found"
    if field not in wanted:
        return Cell(text)
    found = judge(field, wanted[field], given[field], language)
    return Cell(text, note=found, tone=_TONES[found], strength=0.8)
