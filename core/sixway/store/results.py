"""What is read back of a run: its contenders, its pages, and the counts and texts of each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, Text, case, cast, func, select

from sixway.content.inspection import Inspection
from sixway.extractors import Value
from sixway.inputs.names import folder_of
from sixway.inputs.sites import site_of
from sixway.scoring.counts import TEXT_COUNTS, UNIT_COUNTS, Ints, is_measured
from sixway.scoring.examination import INSPECTION_COUNTS, TOKEN_COUNTS, Outcome
from sixway.scoring.fields import Fields
from sixway.scoring.metrics import Floats
from sixway.store.database import Store
from sixway.store.pages import unpack_sizes
from sixway.store.schema import (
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
)
from sixway.store.suites import BUILT_IN_ORIGIN, chunks
from sixway.vocabulary import ARTICLE, EMPTY, ERROR, MARKDOWN, OK, TEXT, TIMEOUT, UNSCORED

STATUS_COUNTS = {OK: "answered", EMPTY: "empty", ERROR: "errors", TIMEOUT: "timeouts"}
_E, _P, _R = extractions.c, run_pages.c, results.c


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

    @cached_property
    def site(self) -> str | None:
        return site_of(self.url) if self.url else None

    @cached_property
    def folder(self) -> str | None:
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
class Output:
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
    repeated_letters: int
    markdown: str | None
    fields: Fields | None
    inspection: dict[str, Any] | None
    tokens: int | None

    @property
    def returned(self) -> str:
        """`text` is always plain."""
        return self.text if self.markdown is None else self.markdown

    @property
    def format(self) -> str:
        return TEXT if self.markdown is None else MARKDOWN

    @property
    def found(self) -> Inspection:
        return Inspection.of(self.inspection)


_PAGE_COLUMNS: dict[str, Any] = {
    **{column.name: column for column in chain(pages.c, run_pages.c)},
    "hash": HTML_HASH,
    "reference_hash": reference_texts.c.hash,
    "referenced": reference_texts.c.has_text,
}
_PAGES: Select = (
    select(*(_PAGE_COLUMNS[each.name] for each in fields(RunPage)[:-1]))
    .select_from(run_pages.join(pages).outerjoin(reference_texts))
    .order_by(_P.position)
)


def pages_of_run(
    db: Connection, run_id: str, after: int = -1, limit: int | None = None
) -> list[RunPage]:
    """In order, from the page that follows the position `after`."""
    rows = db.execute(_PAGES.where(_P.run_id == run_id, _P.position > after).limit(limit))
    return _as_pages(db, run_id, rows)


def _as_pages(db: Connection, run_id: str, rows: Iterable[Sequence[Any]]) -> list[RunPage]:
    found = [RunPage(*row) for row in rows]
    facts = select(runs.c.kind_rules, suites.c.origin).join_from(runs, suites)
    rules, origin = db.execute(facts.where(runs.c.id == run_id)).first() or ({}, None)
    if (origin or "").startswith(BUILT_IN_ORIGIN):
        return found
    return [judged(db, page, rules) for page in found]


def page_batches(store: Store, run_id: str, size: int) -> Iterator[list[RunPage]]:
    """A run's pages a few at a time, so that memory does not grow with their number."""
    last = -1
    while True:
        with store.read() as db:
            batch = pages_of_run(db, run_id, last, size)
        if not batch:
            return
        yield batch
        last = batch[-1].position


def pages_at(store: Store, run_id: str, positions: Sequence[int]) -> list[RunPage]:
    """In the order of the positions."""
    with store.read() as db:
        rows = db.execute(_PAGES.where(_P.run_id == run_id, _P.position.in_(positions)))
        found = {page.position: page for page in _as_pages(db, run_id, rows)}
    return [found[position] for position in positions if position in found]


def turns_in(store: Store, run_id: str) -> list[tuple[int | None, str, str | None]]:
    """Return each page's turn, name and URL, in order. Only pages read at random have a turn."""
    query = select(_P.turn, _P.name, _P.url).where(_P.run_id == run_id).order_by(_P.position)
    with store.read() as db:
        return [(row[0], row[1], row[2]) for row in db.execute(query)]


def finished_positions(store: Store, run_id: str) -> list[int]:
    """A page gets the results of all extractors at once. Ready-made output's come before."""
    c = run_contenders.c
    extracted = select(c.slot).where(c.run_id == run_id, ~c.predictions)
    query = select(_R.position).where(_R.run_id == run_id, _R.slot.in_(extracted)).distinct()
    with store.read() as db:
        return list(db.scalars(query.order_by(_R.position)))


def extraction_ids(db: Connection, of: Sequence[RunPage], slots: int) -> Floats:
    """In the shape (pages, slots); 0 where there is no result."""
    rows, ids = {page.position: row for row, page in enumerate(of)}, np.zeros((len(of), slots))
    query = select(_R.position, _R.slot, _R.extraction_id).where(_R.run_id == of[0].run_id)
    for chunk in chunks(rows, 1000):
        for position, slot, number in db.execute(query.where(_R.position.in_(chunk))):
            ids[rows[position], slot] = number
    return ids


def relabelled(store: Store, stood: Sequence[RunPage]) -> list[RunPage]:
    """Those of a whole run's pages whose labels or clicks have changed since, as they are now."""
    e = entries.c
    changed = (e.labels != _P.labels) | e.clicked.is_distinct_from(_P.clicked)
    changed |= cast(e.fields, Text).is_distinct_from(cast(_P.fields, Text))
    query = select(_P.position, e.labels, e.clicked, e.fields, suites.c.kind_rules).select_from(
        run_pages.join(entries, (e.id == _P.entry_id) & (e.page_id == _P.page_id)).join(suites)
    )
    with store.read() as db:
        rows = db.execute(query.where(_P.run_id == stood[0].run_id, changed, ~e.gone)).all()
        return [
            judged(db, replace(stood[at], labels=now, clicked=by, fields=own, measured=True), rules)
            for at, now, by, own, rules in rows
        ]


def judged(db: Connection, page: RunPage, kind_rules: dict[str, str]) -> RunPage:
    def letters() -> Ints:
        return unit_sizes(db, [page.page_id])[page.page_id][0]

    done = page.referenced or (page.reference_id is not None and ARTICLE in page.labels)
    if done or is_measured(page.labels, page.clicked, page.kinds, kind_rules, letters):
        return page
    return replace(page, measured=False)


def slots_of(db: Connection, run_id: str) -> list[Slot]:
    c = run_contenders.c
    named = [c[each.name] for each in fields(Slot)[:-1]]
    query: Select = select(*named, contenders.c.setup)
    query = query.outerjoin_from(run_contenders, contenders).where(c.run_id == run_id)
    found = (Slot(*row) for row in db.execute(query.order_by(c.slot)))
    return [replace(slot, setup=slot.setup or {}) for slot in found]


def _one_if(condition: Any) -> ColumnElement[int]:
    return case((condition, 1), else_=0)


_COUNTS: dict[str, ColumnElement[Any]] = {
    **{name: _R[name] for name in UNIT_COUNTS},
    **{name: func.coalesce(text_counts.c[name], 0) for name in TEXT_COUNTS},
    **{name: _one_if(_E.status == status) for status, name in STATUS_COUNTS.items()},
    **{name: _E[name] for name in ("letters", "stray_letters", "repeated_letters", "seconds")},
    **{name: func.coalesce(_E[name], 0) for name in (*INSPECTION_COUNTS, *TOKEN_COUNTS)},
    "referenced": _one_if(reference_texts.c.has_text),
    "repeated_calls": _one_if(_E.stable.is_not(None)),
    "stable": _one_if(_E.stable),
    "prechecked": _one_if(_E.precheck.is_not(None)),
    "precheck_no": _one_if(~_E.precheck),
    "extraction_id": _R.extraction_id,
}


def stored_counts(db: Connection, run_id: str, shape: tuple[int, int]) -> dict[str, Floats]:
    """Each in the shape (pages, contenders)."""
    t = text_counts.c
    joined = (
        results.join(run_pages, (_P.run_id == _R.run_id) & (_P.position == _R.position))
        .join(extractions, _E.id == _R.extraction_id)
        .outerjoin(reference_texts, reference_texts.c.id == _P.reference_id)
        .outerjoin(text_counts, (t.extraction_id == _E.id) & (t.reference_id == _P.reference_id))
    )
    query = select(_R.position, _R.slot, *_COUNTS.values()).select_from(joined)
    table = np.zeros((len(_COUNTS) + 1, *shape))
    for rows in db.execute(query.where(_R.run_id == run_id)).partitions(2000):
        block = np.fromiter(chain.from_iterable(rows), np.float64).reshape(len(rows), -1).T
        position, slot = block[:2].astype(np.intp)
        table[0, position, slot], table[1:, position, slot] = 1, block[2:]
    return dict(zip(["pages", *_COUNTS], table, strict=True))


def outputs(db: Connection, ids: Iterable[float]) -> dict[int, Output]:
    return {row[0]: Output(*row) for row in _by_id(db, ids, *(f.name for f in fields(Output)))}


def outcomes(db: Connection, ids: Iterable[float]) -> dict[int, Outcome]:
    """Less than `outputs`, and far quicker, since no text is read."""
    names = (each.name for each in fields(Outcome))
    return {row[0]: Outcome(*row[1:]) for row in _by_id(db, ids, "id", *names)}


def kept_amounts(db: Connection, ids: Iterable[float]) -> dict[int, str]:
    return {row[0]: row[1] for row in _by_id(db, ids, "id", "amounts")}


def inspections(db: Connection, ids: Iterable[float]) -> dict[int, Inspection]:
    return {row[0]: Inspection.of(row[1]) for row in _by_id(db, ids, "id", "inspection")}


def inspection_counts(db: Connection, extraction_id: int) -> dict[str, int]:
    [row] = _by_id(db, [extraction_id], *INSPECTION_COUNTS)
    return dict(zip(INSPECTION_COUNTS, row, strict=True))


def returned_fields(db: Connection, ids: Iterable[float]) -> dict[int, Fields | None]:
    return {row[0]: row[1] for row in _by_id(db, ids, "id", "fields")}


def error_messages(db: Connection, ids: Iterable[float]) -> list[str]:
    return [row[0] or "" for row in _by_id(db, ids, "error")]


def unit_sizes(db: Connection, page_ids: Iterable[int]) -> dict[int, Ints]:
    query = select(pages.c.id, pages.c.unit_sizes).where(pages.c.id.in_(page_ids))
    return {page_id: unpack_sizes(packed) for page_id, packed in db.execute(query)}


def _by_id(db: Connection, ids: Iterable[float], *columns: str) -> Iterator[Sequence[Any]]:
    query = select(*(_E[name] for name in columns))
    for chunk in chunks(map(int, ids), 1000):
        yield from db.execute(query.where(_E.id.in_(chunk)))
