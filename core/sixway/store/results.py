"""What is read back of a run: its contenders, its pages, and the counts and texts of each."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, Text, bindparam, case, cast, func, select

from sixway.content.inspection import Inspection
from sixway.extractors import Value
from sixway.inputs.names import folder_of, is_in_a_file
from sixway.inputs.sites import site_of
from sixway.phrases import shortened
from sixway.scoring.counts import OUTCOME_COUNTS, TEXT_COUNTS, UNIT_COUNTS, Ints, is_measured
from sixway.scoring.examination import DAMAGE_COUNTS, STRUCTURE_COUNTS, Outcome
from sixway.scoring.fields import Fields
from sixway.scoring.metrics import Floats
from sixway.store.database import Store
from sixway.store.pages import unpack_sizes
from sixway.store.schema import (
    CONDITION_COLUMNS,
    HTML_HASH,
    contenders,
    entries,
    extractions,
    pages,
    reference_texts,
    results,
    run_contenders,
    run_pages,
    runs,
    suites,
    text_counts,
    units,
)
from sixway.store.suites import BUILT_IN_ORIGIN, chunks
from sixway.vocabulary import (
    ARTICLE,
    EMPTY,
    ERROR,
    KIND_CODES,
    MARKDOWN,
    OK,
    TEXT,
    TIMEOUT,
    UNSCORED,
)

STATUS_COUNTS = {OK: "answered", EMPTY: "empty", ERROR: "errors", TIMEOUT: "timeouts"}
_EXTRACTION = extractions.c
_PAGE = run_pages.c
_RESULT = results.c


_UNIT = select(units.c.text).where(
    units.c.page_id == bindparam("page"), units.c.position == bindparam("unit")
)
_LONGEST_NAME = 90


@dataclass(frozen=True)
class RunPage:
    """A page with its tags and labels as they stood in a run."""

    run_id: str
    position: int
    entry_id: int
    page_id: int
    name: str
    url: str | None
    page_type: str | None
    family: str | None
    shape: str | None
    note: str | None
    corpus: str | None
    reference_id: int | None
    reference_fit: float | None
    kinds: str
    labels: str
    clicked: str | None
    fields: Fields | None = field(hash=False)
    """Its wanted title, author and date."""
    suggested: str | None
    hash: str
    """Of its HTML, which other cuts of it share."""
    language: str
    language_declared: bool
    size: int
    cut_short: bool
    cutting: str | None
    reference_hash: str | None
    referenced: bool | None
    """Whether it has a reference text, and not only snippets."""
    measured: bool = True
    """Whether its labelling is done, so that nothing about it is estimated."""
    heading: str | None = None
    """Its title, which is read only if it has neither a telling name nor a URL."""

    @property
    def has_telling_name(self) -> bool:
        """Whether a person chose its name, which a record's number or a corpus's id is not."""
        return not (self.corpus or is_in_a_file(self.name))

    @cached_property
    def shown_name(self) -> str:
        """What a reader knows it by: its name if that tells anything, else its address or title."""
        if self.has_telling_name:
            return self.name
        address = re.sub(r"^https?://(www\.)?", "", self.url or "")
        return shortened(address or self.heading or self.name, _LONGEST_NAME)

    @cached_property
    def site(self) -> str | None:
        """The site of its URL, if it has one."""
        return site_of(self.url) if self.url else None

    @cached_property
    def folder(self) -> str | None:
        """The folder in its name, if it has one."""
        return folder_of(self.name)

    @property
    def scored(self) -> bool:
        """Whether its labels give it a Score."""
        return self.measured and bool(self.referenced or self.labels.strip(UNSCORED))


@dataclass(frozen=True)
class Slot:
    """A contender's place in a run."""

    slot: int
    extractor: str
    version: str
    params: dict[str, Value]
    predictions: bool
    problem: str | None
    """Why it could not run. It then has no figures."""
    setup: dict[str, str]


@dataclass(frozen=True)
class StoredOutput:
    """What one contender returned for one page."""

    id: int
    status: str
    text: str
    error: str | None
    language: str | None
    seconds: float
    stable: bool | None
    precheck: bool | None
    amounts: str
    parts: list[list[int]]
    letters: int
    stray_letters: int
    repeated_letters: int
    markdown: str | None
    fields: Fields | None
    inspection: dict[str, Any] | None
    tokens: int | None

    @property
    def returned(self) -> str:
        """The output as it came, which may be Markdown. `text` is always plain."""
        return self.text if self.markdown is None else self.markdown

    @property
    def format(self) -> str:
        """TEXT or MARKDOWN."""
        return TEXT if self.markdown is None else MARKDOWN

    @property
    def outcome(self) -> Outcome:
        """What it did with each unit."""
        sizes = self.letters, self.stray_letters, self.repeated_letters
        return Outcome(self.amounts, self.parts, *sizes)

    @property
    def found(self) -> Inspection:
        """Its damage, and the structures that it did not keep intact."""
        return Inspection.of(self.inspection)


def _one_if(condition: Any) -> ColumnElement[int]:
    return case((condition, 1), else_=0)


_COUNTS: dict[str, ColumnElement[Any]] = {
    **{name: _RESULT[name] for name in UNIT_COUNTS},
    **{name: func.coalesce(text_counts.c[name], 0) for name in TEXT_COUNTS},
    **{name: _one_if(_EXTRACTION.status == status) for status, name in STATUS_COUNTS.items()},
    **{name: _EXTRACTION[name] for name in (*OUTCOME_COUNTS, "seconds")},
    **{name: func.coalesce(_EXTRACTION[name], 0) for name in CONDITION_COLUMNS},
    "referenced": _one_if(reference_texts.c.has_text),
    "repeated_calls": _one_if(_EXTRACTION.stable.is_not(None)),
    "stable": _one_if(_EXTRACTION.stable),
    "prechecked": _one_if(_EXTRACTION.precheck.is_not(None)),
    "precheck_no": _one_if(~_EXTRACTION.precheck),
    "extraction_id": _RESULT.extraction_id,
}


_PAGE_COLUMNS: dict[str, Any] = {
    **{column.name: column for column in chain(pages.c, run_pages.c)},
    "hash": HTML_HASH,
    "reference_hash": reference_texts.c.hash,
    "referenced": reference_texts.c.has_text,
}
_PAGES: Select = (
    select(*(_PAGE_COLUMNS[each.name] for each in fields(RunPage) if each.default is MISSING))
    .select_from(run_pages.join(pages).outerjoin(reference_texts))
    .order_by(_PAGE.position)
)


def pages_of_run(
    db: Connection, run_id: str, after: int = -1, limit: int | None = None
) -> list[RunPage]:
    """Return a run's pages in order, from the one that follows the position `after`."""
    rows = db.execute(_PAGES.where(_PAGE.run_id == run_id, _PAGE.position > after).limit(limit))
    return _as_pages(db, run_id, rows)


def page_batches(store: Store, run_id: str, size: int) -> Iterator[list[RunPage]]:
    """Yield a run's pages a few at a time, so that memory does not grow with their number."""
    last = -1
    while True:
        with store.read() as db:
            batch = pages_of_run(db, run_id, last, size)
        if not batch:
            return
        yield batch
        last = batch[-1].position


def pages_at(store: Store, run_id: str, positions: Sequence[int]) -> list[RunPage]:
    """Return a run's pages at these positions, in the order given."""
    with store.read() as db:
        rows = db.execute(_PAGES.where(_PAGE.run_id == run_id, _PAGE.position.in_(positions)))
        found = {page.position: page for page in _as_pages(db, run_id, rows)}
    return [found[position] for position in positions if position in found]


def turns_in(store: Store, run_id: str) -> list[tuple[int | None, str, str | None]]:
    """Return each page's turn, name and URL, in order. Only pages read at random have a turn."""
    query = (
        select(_PAGE.turn, _PAGE.name, _PAGE.url)
        .where(_PAGE.run_id == run_id)
        .order_by(_PAGE.position)
    )
    with store.read() as db:
        return [(row[0], row[1], row[2]) for row in db.execute(query)]


def finished_positions(store: Store, run_id: str) -> list[int]:
    """Return the positions of the pages that the run's extractors have done.

    A page gets the results of all extractors at once. Those of ready-made output come before.
    """
    slots = run_contenders.c
    extracted = select(slots.slot).where(slots.run_id == run_id, ~slots.predictions)
    query = (
        select(_RESULT.position)
        .where(_RESULT.run_id == run_id, _RESULT.slot.in_(extracted))
        .distinct()
    )
    with store.read() as db:
        return list(db.scalars(query.order_by(_RESULT.position)))


def extraction_ids(db: Connection, of: Sequence[RunPage], slots: int) -> Floats:
    """Return the extractions' ids in the shape (pages, slots), with 0 where there is none."""
    rows = {page.position: row for row, page in enumerate(of)}
    ids = np.zeros((len(of), slots))
    query = select(_RESULT.position, _RESULT.slot, _RESULT.extraction_id).where(
        _RESULT.run_id == of[0].run_id
    )
    for chunk in chunks(rows, 1000):
        for position, slot, number in db.execute(query.where(_RESULT.position.in_(chunk))):
            ids[rows[position], slot] = number
    return ids


def relabelled(store: Store, stood: Sequence[RunPage]) -> list[RunPage]:
    """Return those of a whole run's pages whose labels have changed since, as they are now."""
    entry = entries.c
    changed = (entry.labels != _PAGE.labels) | entry.clicked.is_distinct_from(_PAGE.clicked)
    changed |= cast(entry.fields, Text).is_distinct_from(cast(_PAGE.fields, Text))
    query = select(
        _PAGE.position, entry.labels, entry.clicked, entry.fields, suites.c.kind_rules
    ).select_from(
        run_pages.join(
            entries, (entry.id == _PAGE.entry_id) & (entry.page_id == _PAGE.page_id)
        ).join(suites)
    )
    with store.read() as db:
        rows = db.execute(query.where(_PAGE.run_id == stood[0].run_id, changed, ~entry.gone)).all()
        return [
            judged(db, replace(stood[at], labels=now, clicked=by, fields=own, measured=True), rules)
            for at, now, by, own, rules in rows
        ]


def judged(db: Connection, page: RunPage, kind_rules: dict[str, str]) -> RunPage:
    """Return the page, marked as not `measured` if its labelling is not done."""

    def letters() -> Ints:
        return unit_sizes(db, [page.page_id])[page.page_id][0]

    done = page.referenced or (page.reference_id is not None and ARTICLE in page.labels)
    if done or is_measured(page.labels, page.clicked, page.kinds, kind_rules, letters):
        return page
    return replace(page, measured=False)


def slots_of(db: Connection, run_id: str) -> list[Slot]:
    """Return a run's slots in order."""
    slots = run_contenders.c
    named = [slots[each.name] for each in fields(Slot)[:-1]]
    query: Select = select(*named, contenders.c.setup)
    query = query.outerjoin_from(run_contenders, contenders).where(slots.run_id == run_id)
    found = (Slot(*row) for row in db.execute(query.order_by(slots.slot)))
    return [replace(slot, setup=slot.setup or {}) for slot in found]


def stored_counts(db: Connection, run_id: str, shape: tuple[int, int]) -> dict[str, Floats]:
    """Return all of a run's stored counts, each in the shape (pages, contenders)."""
    compared = (text_counts.c.extraction_id == _EXTRACTION.id) & (
        text_counts.c.reference_id == _PAGE.reference_id
    )
    joined = (
        results.join(
            run_pages, (_PAGE.run_id == _RESULT.run_id) & (_PAGE.position == _RESULT.position)
        )
        .join(extractions, _EXTRACTION.id == _RESULT.extraction_id)
        .outerjoin(reference_texts, reference_texts.c.id == _PAGE.reference_id)
        .outerjoin(text_counts, compared)
    )
    query = select(
        cast(_EXTRACTION.damage, Text), _RESULT.position, _RESULT.slot, *_COUNTS.values()
    )
    names = ["pages", *_COUNTS, *DAMAGE_COUNTS.values()]
    table = np.zeros((len(names), *shape))
    for rows in db.execute(query.select_from(joined).where(_RESULT.run_id == run_id)).partitions(
        2000
    ):
        numbers = chain.from_iterable(row[1:] + _damage_counts(row[0]) for row in map(tuple, rows))
        block = np.fromiter(numbers, np.float64).reshape(len(rows), -1).T
        position, slot = block[:2].astype(np.intp)
        table[0, position, slot] = 1
        table[1:, position, slot] = block[2:]
    return dict(zip(names, table, strict=True))


def outputs(db: Connection, ids: Iterable[float]) -> dict[int, StoredOutput]:
    """Return the extractions with these ids, with their texts."""
    names = (each.name for each in fields(StoredOutput))
    return {row[0]: StoredOutput(*row) for row in _by_id(db, ids, *names)}


def outcomes(db: Connection, ids: Iterable[float]) -> dict[int, Outcome]:
    """Return these extractions' outcomes. No text is read, so it is far quicker than `outputs`."""
    names = (each.name for each in fields(Outcome))
    return {row[0]: Outcome(*row[1:]) for row in _by_id(db, ids, "id", *names)}


def kept_amounts(db: Connection, ids: Iterable[float]) -> dict[int, str]:
    """Return how much of each unit these extractions kept."""
    return {row[0]: row[1] for row in _by_id(db, ids, "id", "amounts")}


def inspections(db: Connection, ids: Iterable[float]) -> dict[int, Inspection]:
    """Return these extractions' damage and broken structures."""
    return {row[0]: Inspection.of(row[1]) for row in _by_id(db, ids, "id", "inspection")}


def inspection_counts(db: Connection, extraction_id: int) -> dict[str, float]:
    """Return the INSPECTION_COUNTS of an extraction that has been inspected."""
    names = ("damaged_units", *STRUCTURE_COUNTS)
    [(damage, *row)] = _by_id(db, [extraction_id], "damage", *names)
    by_kind = {name: damage.get(kind, np.nan) for kind, name in DAMAGE_COUNTS.items()}
    return dict(zip(names, row, strict=True)) | by_kind


def returned_fields(db: Connection, ids: Iterable[float]) -> dict[int, Fields | None]:
    """Return the title, author and date that these extractions gave, where they were asked."""
    return {row[0]: row[1] for row in _by_id(db, ids, "id", "fields")}


def error_messages(db: Connection, ids: Iterable[float]) -> list[str]:
    """Return these extractions' error messages."""
    return [row[0] or "" for row in _by_id(db, ids, "error")]


def unit_sizes(db: Connection, page_ids: Iterable[int]) -> dict[int, Ints]:
    """Return two rows for each page: each unit's letters, and its content tokens."""
    query = select(pages.c.id, pages.c.unit_sizes).where(pages.c.id.in_(page_ids))
    return {page_id: unpack_sizes(packed) for page_id, packed in db.execute(query)}


def _as_pages(db: Connection, run_id: str, rows: Iterable[Sequence[Any]]) -> list[RunPage]:
    """Return a run's rows as pages, judged by the run's own rules for kinds."""
    found = [_with_heading(db, RunPage(*row)) for row in rows]
    facts = select(runs.c.kind_rules, suites.c.origin).join_from(runs, suites)
    rules, origin = db.execute(facts.where(runs.c.id == run_id)).first() or ({}, None)
    if (origin or "").startswith(BUILT_IN_ORIGIN):
        return found
    return [judged(db, page, rules) for page in found]


def _with_heading(db: Connection, page: RunPage) -> RunPage:
    """Return the page with its title, if that is all that it can be known by."""
    if page.url or page.has_telling_name:
        return page
    unit = page.kinds.find(KIND_CODES["title"])
    given = str((page.fields or {}).get("title") or "")
    return replace(page, heading=given or db.scalar(_UNIT, {"page": page.page_id, "unit": unit}))


@lru_cache(maxsize=1024)
def _damage_counts(stored: str | None) -> tuple[float, ...]:
    """Return the DAMAGE_COUNTS in a row's JSON, with NaN for a kind that was not checked."""
    checked = json.loads(stored or "{}")
    return tuple(checked.get(kind, np.nan) for kind in DAMAGE_COUNTS)


def _by_id(db: Connection, ids: Iterable[float], *columns: str) -> Iterator[Sequence[Any]]:
    """Yield these columns of the extractions with these ids."""
    query = select(*(_EXTRACTION[name] for name in columns))
    for chunk in chunks(map(int, ids), 1000):
        yield from db.execute(query.where(_EXTRACTION.id.in_(chunk)))
