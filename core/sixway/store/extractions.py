"""Extractions, and the counts that make them a run's results.

An extraction's row holds a text and where that text stands among one page's units. To place the
text again, on other units or by newer rules, the row is copied. So nothing that a finished run
refers to changes, and no count that is kept by an extraction's id goes stale.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    delete,
    exc,
    func,
    insert,
    select,
    tuple_,
    update,
)

from sixway.runtimes import Extracted
from sixway.scoring.counts import TEXT_COUNTS, UNIT_COUNTS, WORD_COUNTS, Counted
from sixway.scoring.examination import DAMAGE_COUNTS, Outcome
from sixway.scoring.fields import Fields
from sixway.store import Store, id_by_hash, insert_new
from sixway.store.pages import OUTPUT_RULES, cuts_of
from sixway.store.schema import (
    CONDITION_COLUMNS,
    contenders,
    extractions,
    pages,
    results,
    run_contenders,
    runs,
    text_counts,
    word_counts,
)
from sixway.store.suites import READY_MADE, chunks
from sixway.vocabulary import EMPTY, ERROR, OK, TIMEOUT

_EXTRACTION = extractions.c
_RESULT = results.c
_OUTCOME = tuple(_EXTRACTION[name] for name in Outcome.__dataclass_fields__)
_INSPECTED = ("damage", "failures", "destroyed", "implied")

Attempt = tuple[int, int]
"""Which of a page's extractions is meant: the contender's id, and the attempt's number."""

_CALL = func.coalesce(_EXTRACTION.copy_of, _EXTRACTION.id)
_ATTEMPTS = (
    select(*_EXTRACTION["id", "page_id", "contender_id", "attempt"], _CALL)
    .add_columns(*_EXTRACTION["rules", "language", "status", "repeats", "error"])
    .add_columns(*_EXTRACTION["seconds_allowed", "memory_mb", "url", "made_in"])
    .order_by(_CALL)
)

WordCounts = dict[tuple[int, str], tuple[int, ...]]
"""The WORD_COUNTS by an extraction's id and the hash of what its page wanted."""


@dataclass(frozen=True)
class NewExtraction:
    """An extraction that is yet to be stored."""

    page_id: int
    attempt: Attempt
    extracted: Extracted
    examined: Mapping[str, object]
    """From `as_columns`."""
    repeats: int = 1
    seconds_allowed: float | None = None
    """The limit that it went over, where that is why it failed."""
    made_in: str | None = None
    """The id of the run that made the call."""


@dataclass(frozen=True)
class StoredOutcome:
    """What a stored extraction kept of its page."""

    extraction_id: int
    outcome: Outcome
    references: set[int | None]
    """Those with which its text has been compared."""


@dataclass(frozen=True)
class Result:
    """A run's counts for one page and slot, which are yet to be stored."""

    position: int
    slot: int
    extraction_id: int
    reference_id: int | None
    """Set where `counts` has the TEXT_COUNTS against that reference, which are yet to be stored."""
    counts: Mapping[str, int]


@dataclass(frozen=True)
class StoredFailure:
    """A call that ended in an error or a timeout."""

    made_in: str | None
    extractor: str
    status: str
    version: str
    error: str | None


@dataclass(frozen=True)
class StoredAttempt:
    """What decides whether a stored extraction will do for another run."""

    id: int
    page_id: int
    contender_id: int
    number: int
    """Calls count up from 0, and copies down from -1, so that they never compete for a number."""
    call: int
    """The id of the row that the call itself made."""
    rules: str | None
    language: str | None
    status: str
    repeats: int
    error: str | None
    seconds_allowed: float | None
    memory_mb: int | None
    url: str | None
    made_in: str | None

    @property
    def attempt(self) -> Attempt:
        """Its contender's id and its number."""
        return self.contender_id, self.number

    def fits(self, page_id: int) -> bool:
        """Say whether its outcome is on this page's units, by today's rules."""
        return self.page_id == page_id and self.rules == OUTPUT_RULES


def as_columns(counted: Counted) -> dict[str, object]:
    """Return an extraction's columns that come from counting its CONDITION, and any TOKENS."""
    found, counts = counted.found, counted.counts
    assert found is not None
    return {
        "text": found.text,
        "markdown": found.markdown,
        **vars(found.outcome),
        "inspection": {name: getattr(found.inspection, name) for name in _INSPECTED},
        "damage": {kind: counts[name] for kind, name in DAMAGE_COUNTS.items()},
        **{name: counts.get(name) for name in CONDITION_COLUMNS},
    }


def save_extractions(store: Store, made: Sequence[NewExtraction]) -> None:
    """Store new extractions. Where another process has stored an attempt first, its row stands.

    Rows go in by their keys: on PostgreSQL, two writers with other orders would deadlock.
    """
    rows = [
        {"page_id": new.page_id, "contender_id": new.attempt[0], "attempt": new.attempt[1]}
        | {"repeats": new.repeats, "seconds_allowed": new.seconds_allowed, "rules": OUTPUT_RULES}
        | {"made_in": new.made_in}
        | {name: value for name, value in vars(new.extracted).items() if name != "format"}
        | dict(new.examined)
        for new in sorted(made, key=lambda new: (new.page_id, new.attempt))
    ]
    if rows:
        with store.write() as db:
            insert_new(db, extractions, rows)


def save_copies(store: Store, page_id: int, examined: Mapping[int, Mapping[str, object]]) -> None:
    """Copy the extractions with these ids to the page, unless another process just has."""
    with store.write() as db:
        db.execute(select(pages.c.id).where(pages.c.id == page_id).with_for_update(key_share=True))
        there = _attempts(db, _EXTRACTION.page_id == page_id)
        copied = {each.call for each in there if each.fits(page_id)}
        numbers = [(each.contender_id, each.number) for each in there]
        rows = []
        for row in db.execute(select(extractions).where(_EXTRACTION.id.in_(examined))).all():
            call = row.copy_of or row.id
            if call in copied:
                continue
            number = min([0, *(n for who, n in numbers if who == row.contender_id)]) - 1
            numbers.append((row.contender_id, number))
            copied.add(call)
            new = {"page_id": page_id, "attempt": number, "copy_of": call, "rules": OUTPUT_RULES}
            rows.append(row._asdict() | dict(examined[row.id]) | new)
            del rows[-1]["id"]
        if rows:
            db.execute(insert(extractions), rows)


def save_inspections(store: Store, examined: Mapping[int, Mapping[str, object]]) -> None:
    """Store extractions' damage, structure and tokens. Their texts and outcomes stay as is."""
    names = ("inspection", "damage", *CONDITION_COLUMNS)
    _complete(store, {i: {name: row[name] for name in names} for i, row in examined.items()})


def save_fields(store: Store, fields: Mapping[int, Fields]) -> None:
    """Store the title, author and date of the extractions with these ids."""
    _complete(store, {number: {"fields": found} for number, found in fields.items()})


def attempts_on_html(
    store: Store, page_ids: Collection[int], contender_ids: Collection[int]
) -> Mapping[tuple[int, int], list[StoredAttempt]]:
    """Return the attempts on any cut of each page, the latest last, by page and contender."""
    found = defaultdict(list)
    with store.read() as db:
        cuts = cuts_of(db, page_ids)
        for each in _attempts(
            db, _EXTRACTION.page_id.in_(cuts), _EXTRACTION.contender_id.in_(contender_ids)
        ):
            for page_id in cuts[each.page_id]:
                found[page_id, each.contender_id].append(each)
    return found


def attempts_by_id(store: Store, ids: Collection[int]) -> dict[int, StoredAttempt]:
    """Return the attempts behind the extractions with these ids."""
    with store.read() as db:
        found = (_attempts(db, _EXTRACTION.id.in_(chunk)) for chunk in chunks(ids, 1000))
        return {each.id: each for chunk in found for each in chunk}


def fitting(store: Store, page_id: int) -> dict[int, StoredAttempt]:
    """Return the page's extractions under today's rules, by their calls."""
    with store.read() as db:
        found = _attempts(db, _EXTRACTION.page_id == page_id, _EXTRACTION.rules == OUTPUT_RULES)
    return {each.call: each for each in found}


def stored_outcomes(
    store: Store, page_ids: Collection[int], contender_ids: Collection[int]
) -> dict[tuple[int, Attempt], StoredOutcome]:
    """Return these contenders' outcomes on these pages, by the page's id and the attempt."""
    query = (
        select(
            _EXTRACTION.page_id,
            _EXTRACTION.contender_id,
            _EXTRACTION.attempt,
            _EXTRACTION.id,
            text_counts.c.reference_id,
        )
        .add_columns(*_OUTCOME)
        .outerjoin_from(extractions, text_counts)
        .where(_EXTRACTION.page_id.in_(page_ids), _EXTRACTION.contender_id.in_(contender_ids))
    )
    found: dict[tuple[int, Attempt], StoredOutcome] = {}
    with store.read() as db:
        for page_id, contender_id, number, row_id, reference_id, *outcome in db.execute(query):
            stored = StoredOutcome(row_id, Outcome(*outcome), set())
            key = (page_id, (contender_id, number))
            found.setdefault(key, stored).references.add(reference_id)
    return found


def texts_of(store: Store, extraction_ids: Collection[int]) -> dict[int, str]:
    """Return these extractions' plain texts, by their ids."""
    if not extraction_ids:
        return {}
    with store.read() as db:
        rows = db.execute(
            select(_EXTRACTION.id, _EXTRACTION.text).where(_EXTRACTION.id.in_(extraction_ids))
        )
        return {row[0]: row[1] for row in rows}


def uninspected(store: Store, run_id: str, with_tokens: bool) -> dict[int, list[int]]:
    """Return the ids of the run's extractions that lack an inspection, by their positions."""
    lacking = (_EXTRACTION.tokens if with_tokens else _EXTRACTION.damaged_units).is_(None)
    query = select(_RESULT.position, _EXTRACTION.id).join_from(results, extractions)
    found: dict[int, list[int]] = {}
    with store.read() as db:
        for position, number in db.execute(query.where(_RESULT.run_id == run_id, lacking)):
            found.setdefault(position, []).append(number)
    return found


def without_fields(store: Store, run_id: str, positions: Sequence[int]) -> list[tuple[int, ...]]:
    """Return the position, slot and id of each answer there that came without its fields."""
    query = select(_RESULT.position, _RESULT.slot, _EXTRACTION.id).join_from(results, extractions)
    query = query.where(
        _RESULT.run_id == run_id, _EXTRACTION.fields.is_(None), _EXTRACTION.status.in_((OK, EMPTY))
    )
    with store.read() as db:
        found = (db.execute(query.where(_RESULT.position.in_(some))) for some in chunks(positions))
        return [tuple(row) for rows in found for row in rows]


def save_results(store: Store, run_id: str, scored: Sequence[Result], replacing: bool) -> None:
    """Store a run's results. One that is there already stands, unless these are `replacing` it."""
    compared = [
        {"extraction_id": each.extraction_id, "reference_id": each.reference_id}
        | {name: each.counts[name] for name in TEXT_COUNTS}
        for each in sorted(scored, key=lambda each: (each.extraction_id, each.reference_id or 0))
        if each.reference_id is not None
    ]
    rows = [
        {"run_id": run_id, "position": each.position, "slot": each.slot}
        | {"extraction_id": each.extraction_id}
        | {name: each.counts[name] for name in UNIT_COUNTS}
        for each in scored
    ]
    with store.write() as db:
        insert_new(db, text_counts, compared)
        # A run that has been cut to a sample has other positions than its earlier holder knew.
        if db.scalar(select(runs.c.sample).where(runs.c.id == run_id).with_for_update(read=True)):
            return
        if replacing:
            places = tuple_(_RESULT.position, _RESULT.slot).in_(
                [(r.position, r.slot) for r in scored]
            )
            db.execute(delete(results).where(_RESULT.run_id == run_id, places))
        insert_new(db, results, rows)


def scored_slots(store: Store, run_id: str, positions: Sequence[int]) -> set[tuple[int, int]]:
    """Return the position and slot of each result that the run has at these positions."""
    query = select(_RESULT.position, _RESULT.slot).where(
        _RESULT.run_id == run_id, _RESULT.position.in_(positions)
    )
    with store.read() as db:
        return {(row[0], row[1]) for row in db.execute(query)}


def failures_in(store: Store, run_id: str) -> list[StoredFailure]:
    """Return the errors and timeouts of a run's extractors. Ready-made output has none."""
    slots = run_contenders.c
    query = (
        select(
            _EXTRACTION.made_in,
            slots.extractor,
            _EXTRACTION.status,
            slots.version,
            _EXTRACTION.error,
        )
        .join_from(results, extractions)
        .join(run_contenders, (slots.run_id == _RESULT.run_id) & (slots.slot == _RESULT.slot))
        .where(
            _RESULT.run_id == run_id, _EXTRACTION.status.in_((ERROR, TIMEOUT)), ~slots.predictions
        )
    )
    with store.read() as db:
        return [
            StoredFailure(*row)
            for row in db.execute(query.order_by(_RESULT.slot, _EXTRACTION.status))
        ]


def put_notice(store: Store, run_id: str, notice: dict[str, str]) -> None:
    """Add a notice to a run, in place of any of the same name, which a resumed run may have."""
    mine = runs.c.id == run_id
    with store.write() as db:
        others = db.scalar(select(runs.c.notices).where(mine)) or []
        others = [other for other in others if other["name"] != notice["name"]]
        db.execute(update(runs).where(mine).values(notices=[*others, notice]))


def stored_word_counts(db: Connection, extraction_ids: Iterable[int]) -> WordCounts:
    """Return these extractions' word counts, under all labels that they have been counted for."""
    found = {}
    for chunk in chunks(extraction_ids, 1000):
        query = select(word_counts).where(word_counts.c.extraction_id.in_(chunk))
        for extraction_id, basis, *counts in db.execute(query):
            found[extraction_id, basis] = tuple(counts)
    return found


def save_word_counts(store: Store, counted: WordCounts) -> None:
    """Store word counts. Each is worked out once for a page's labels, and serves every run."""
    names = ("extraction_id", "basis", *WORD_COUNTS)
    ordered = sorted(counted.items())  # Or two writers on PostgreSQL could wait for each other.
    rows = [dict(zip(names, (*key, *counts), strict=True)) for key, counts in ordered]
    with suppress(exc.IntegrityError), store.write() as db:  # Their page was deleted meanwhile.
        insert_new(db, word_counts, rows)


def add_ready_made(store: Store, run_id: str, slot: int, name: str, version: str) -> int:
    """Put a new contender for ready-made output in the run's slot, and return its id.

    Which text a page gets depends on its name in this run, so no other run may use it.
    """
    row = {"extractor": name, "version": version, "params": {}, "setup": {}}
    with store.write() as db:
        contender_id = id_by_hash(db, contenders, {**row, "hash": f"{READY_MADE}{run_id} {slot}"})
        mine = (run_contenders.c.run_id == run_id) & (run_contenders.c.slot == slot)
        db.execute(update(run_contenders).where(mine).values(contender_id=contender_id))
    return contender_id


def _attempts(db: Connection, *conditions: ColumnElement[bool]) -> list[StoredAttempt]:
    return [StoredAttempt(*row) for row in db.execute(_ATTEMPTS.where(*conditions))]


def _complete(store: Store, values: Mapping[int, dict[str, object]]) -> None:
    """Set some columns of the extractions with these ids."""
    if rows := [{"row": number, **values[number]} for number in sorted(values)]:
        with store.write() as db:
            db.execute(update(extractions).where(_EXTRACTION.id == bindparam("row")), rows)
