"""The tables about one page: its units against the contenders, and its title, author and date."""

from collections import defaultdict
from collections.abc import Sequence

from sixway.analysis.mistakes import labels_in_force, mistake_of
from sixway.content.alignment import Alignment, UnitIndex, align
from sixway.content.text import keys_of
from sixway.phrases import DASH, shortened
from sixway.runs.results import PageDetail, Results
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
from sixway.views.cells import contender_columns, name_cell, page_address
from sixway.views.document import Cell, Column, Table
from sixway.vocabulary import (
    ARTICLE,
    DAMAGES,
    FIELDS,
    KEPT,
    KINDS,
    LABELS,
    MOST,
    NONE,
    PART,
    UNSCORED,
    outcome,
)

OUTCOME_TONES = {
    "recovered": ("good", 0.8),
    "lost": ("warn", 1.2),
    "leaked": ("bad", 1.0),
    "dropped": ("neutral", 0.0),
    "kept": ("neutral", 0.9),
    "left out": ("neutral", 0.0),
}
ALL_UNITS, IN_PLAY, MISTAKES = "All blocks", "Kept or article", "Mistakes"
VIEWS = (ALL_UNITS, IN_PLAY, MISTAKES, "Lost", "Leaked", "Disagreements", "Partly kept")
MODEL_VIEWS = ("Mistakes for a model", "Lost for a model")
"""These add the code and tables that were kept without their layout."""
_FEW_UNITS, _SHOWN_CHARS = 40, 600

_FIELD_TONES = {RIGHT: "good", WITH_SITE: "warn", MISSING: "warn", AMBIGUOUS: "warn", WRONG: "bad"}
_SHOWN_FIELD_CHARS = 200


def alignments(detail: PageDetail) -> list[Alignment | None]:
    """Align each slot's output with the page's units. A slot without an extraction gives None."""
    index = UnitIndex(detail.texts, detail.page.kinds)
    return [align(index, row.text) if row else None for row in detail.extractions]


def outcome_word(label: str, amount: str) -> str:
    """Return what became of a unit, as screens say it. The store and CSV call a lost one missed."""
    word = outcome(label, amount)
    return "lost" if word == "missed" else word


def first_view(detail: PageDetail) -> str:
    """Return the view to open on. On a real page, hundreds of menu items would come first."""
    return IN_PLAY if len(detail.texts) > _FEW_UNITS else ALL_UNITS


def keepers(detail: PageDetail, unit: int) -> list[int]:
    """Return the slots of the contenders that kept the unit."""
    return [n for n, row in enumerate(detail.extractions) if row and row.amounts[unit] in KEPT]


def units_in_view(detail: PageDetail, view: str, slots: Sequence[int]) -> list[int]:
    """Return the units that one of VIEWS shows, judged by the outputs of these slots."""
    rows = list(filter(None, (detail.extractions[slot] for slot in slots)))
    labels = labels_in_force(detail.page)

    destroyed = (
        {unit for row in rows for unit in row.found.destroyed} if view in MODEL_VIEWS else ()
    )
    view = view.removesuffix(" for a model")

    def shown(unit: int) -> bool:
        if unit in destroyed and labels[unit] == ARTICLE:
            return True
        amounts = {row.amounts[unit] for row in rows}
        if view == IN_PLAY:
            return labels[unit] == ARTICLE or amounts != {NONE}
        if view in (MISTAKES, "Lost", "Leaked"):
            made = {mistake_of(labels[unit], amount) for amount in amounts} - {None}
            return bool(made) if view == MISTAKES else view.lower() in made
        if view == "Disagreements":
            return len({amount in KEPT for amount in amounts}) > 1
        return view == ALL_UNITS or bool(amounts & {PART, MOST})

    return list(filter(shown, range(len(detail.texts))))


def unit_grid(
    results: Results, detail: PageDetail, units: Sequence[int], slots: Sequence[int]
) -> Table:
    """Return a table of what each of these slots did with each of these units."""
    sizes = [len(key) for key in keys_of(detail.texts)]
    damage = [set(row.found.damage) if row else set() for row in detail.extractions]
    destroyed = [set(row.found.destroyed if row else ()) for row in detail.extractions]
    letters = []  # For each slot: how many letters it has of each unit that it kept in part.
    for row in detail.extractions:
        letters.append({part[0]: part[1] for part in row.parts} if row else {})
    labels = labels_in_force(detail.page)
    rows = []
    for unit in units:
        cells = [_unit_cell(detail, unit)]
        for slot in slots:
            row = detail.extractions[slot]
            if row is None:
                cells.append(Cell(DASH))
                continue
            notes = [said for kind, said in DAMAGES.items() if (unit, kind) in damage[slot]]
            if unit in destroyed[slot] and not notes:
                notes.append("table without its layout")
            if unit in letters[slot]:
                share = letters[slot][unit] * 100 // sizes[unit]
                notes.append(f"partly kept: {share}%")
            word = outcome_word(detail.page.labels[unit], row.amounts[unit])
            tone, strength = OUTCOME_TONES[word]
            guessed = outcome_word(labels[unit], row.amounts[unit])
            if guessed != word and guessed in ("lost", "leaked"):
                tone, strength = OUTCOME_TONES[guessed][0], 0.6
                notes.append(f"likely {guessed}")
            cells.append(Cell(word, note=" · ".join(notes), tone=tone, strength=strength))
        rows.append(cells)
    columns = contender_columns(results)
    return Table([Column("Block"), *(columns[slot] for slot in slots)], rows)


def block_list(results: Results, detail: PageDetail, units: Sequence[int]) -> Table:
    """Return a narrow table of these units, each with the contenders that lost or leaked it."""
    labels, rows = labels_in_force(detail.page), []
    ran = [
        (who, row) for who, row in zip(results.contenders, detail.extractions, strict=True) if row
    ]
    for unit in units:
        names = defaultdict[str, list[str]](list)
        for who, row in ran:
            names[outcome_word(labels[unit], row.amounts[unit])].append(who.label)
        said = "kept by all" if names.keys() == {"recovered"} else ""
        for word in names.keys() & {"lost", "leaked", "kept"}:
            said = f"{word} by {'all' if len(names) == 1 else ', '.join(names[word])}"
        label = LABELS[labels[unit]] or "no label"
        if labels[unit] != detail.page.labels[unit]:
            label += "?"
        text = shortened(detail.texts[unit], _SHOWN_FIELD_CHARS)
        rows.append([Cell(f"{unit + 1}"), Cell(label), Cell(text), Cell(said or "kept by none")])
    return Table(list(map(Column, ("Block", "Label", "Text", "What became of it"))), rows)


def fields_table(results: Results, detail: PageDetail, wanted: Fields | None) -> Table:
    """Return a table of the title, author and date that each contender found, under the wanted."""
    rows = []
    if wanted:
        blank = {field: "none" if field in wanted else DASH for field in FIELDS}
        cells = [Cell(_field_text(wanted, field) or blank[field]) for field in FIELDS]
        rows.append([Cell("Wanted"), *cells])
    for who, row in zip(results.contenders, detail.extractions, strict=True):
        given = (row.fields if row else None) or {}
        cells = [_field_cell(field, wanted or {}, given, detail.page.language) for field in FIELDS]
        rows.append([name_cell(who), *cells])
    return Table([Column("Extractor"), *(Column(field.capitalize()) for field in FIELDS)], rows)


def pages_with_wrong_field(results: Results, slot: int, field: str) -> list[int]:
    """Return the places of the pages on which a field is labelled and the slot got it wrong."""
    wrong = results.counts[f"{field}_labelled"] - results.counts[f"{field}_right"]
    return wrong[:, slot].nonzero()[0].tolist()


def wrong_field_table(
    store: Store, results: Results, places: Sequence[int], slot: int, field: str
) -> Table:
    """Return a table of the wanted field on these pages, beside what the slot returned."""
    ids = results.counts["extraction_id"][places, slot]
    who = results.contenders[slot]
    with store.read() as db:
        found = returned_fields(db, ids)
    rows = []
    for page, number in zip((results.pages[place] for place in places), ids, strict=True):
        name = Cell(page.shown_name, link=page_address(page, slot, field))
        given = {field: None, **(found[int(number)] or {})}
        judged = _field_cell(field, page.fields or {}, given, page.language)
        rows.append([name, Cell(_field_text(page.fields, field) or "none"), judged])
    theirs = Column(f"From {who.label}", colour=who.colour)
    return Table([Column("Page"), Column(f"Wanted {field}"), theirs], rows)


def _unit_cell(detail: PageDetail, unit: int) -> Cell:
    """Return a unit's text, with its number, kind and label in small print."""
    page, text = detail.page, detail.texts[unit]
    label = LABELS[page.labels[unit]] or "no label"
    if page.labels[unit] == UNSCORED and page.suggested and LABELS[page.suggested[unit]]:
        label += f" · model suggests {LABELS[page.suggested[unit]]}"
    return Cell(
        shortened(text, _SHOWN_CHARS), note=f"{unit + 1} · {KINDS[page.kinds[unit]]} · {label}"
    )


def _field_text(fields: Fields | None, field: str) -> str:
    return shortened(written((fields or {}).get(field)), _SHOWN_FIELD_CHARS)


def _field_cell(field: str, wanted: Fields, given: Fields, language: str) -> Cell:
    """Return what a contender gave for a field, judged if the field is labelled."""
    if field not in given:
        return Cell(DASH)
    text = _field_text(given, field) or "none found"
    if field not in wanted:
        return Cell(text)
    found = judge(field, wanted[field], given[field], language)
    return Cell(text, note=found, tone=_FIELD_TONES[found], strength=0.8)
