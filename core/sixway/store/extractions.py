"""Extractions, and the counts that make them a run's results.

The calls that the store has for a page's HTML, and their copies on its other cuts.

An extraction's row holds a text and where that text stands among one page's units. To place the
text again, on other units or by newer rules, the row is copied. So nothing that a finished run
refers to changes, and no count that is kept by an extraction's id goes stale.

Extractions' word counts. Each is worked out once for a page's labels, and serves every run.

Contenders whose texts were uploaded.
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
from sixway.scoring.counts import TEXT_COUNTS, UNIT_COUNTS, WORD_COUNTS
from sixway.scoring.examination import INSPECTION_COUNTS, TOKEN_COUNTS, Examination, Outcome
from sixway.scoring.fields import Fields
from sixway.store import Store, id_by_hash, insert_new
from sixway.store.pages import OUTPUT_RULES, cuts_of
from sixway.store.schema import (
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

_E = extractions.c
_R = results.c
_OUTCOME = tuple(_E[name] for name in Outcome.__dataclass_fields__)

INSPECTED = ("damage", "failures", "destroyed")

Attempt = tuple[int, int]
"""Which of a page's extractions is meant: the contender's id, and the attempt's number."""

_CALL = func.coalesce(_E.copy_of, _E.id)
_ATTEMPTS = (
    select(_E.id, _E.page_id, _E.contender_id, _E.attempt, _CALL, _E.rules, _E.language)
    .add_columns(_E.status, _E.repeats, _E.error, _E.seconds_allowed, _E.memory_mb, _E.url)
    .add_columns(_E.made_in)
    .order_by(_CALL)
)

Key = tuple[int, str]
"""An extraction's id, and the hash of what its page wanted."""
Counted = tuple[int, ...]


@dataclass(frozen=True)
class NewExtraction:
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
    extraction_id: int
    outcome: Outcome
    references: set[int | None]
    """Those with which its text has been compared."""


@dataclass(frozen=True)
class Result:
    position: int
    slot: int
    extraction_id: int
    reference_id: int | None
    """Set where `counts` has the TEXT_COUNTS against that reference, which are yet to be stored."""
    counts: Mapping[str, int]


@dataclass(frozen=True)
class StoredFailure:
    made_in: str | None
    extractor: str
    status: str
    version: str
    error: str | None


def as_columns(found: Examination, with_tokens: bool = True) -> dict[str, object]:
    inspection = {name: getattr(found.inspection, name) for name in INSPECTED}
    tokens = found.tokens() if with_tokens else dict.fromkeys(TOKEN_COUNTS)
    texts = {"text": found.text, "markdown": found.markdown}
    return {**texts, **vars(found.outcome), "inspection": inspection, **found.counts, **tokens}


def save_extractions(store: Store, made: Sequence[NewExtraction]) -> None:
    """Where another process has stored the same attempt first, its row stands.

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


def stored_outcomes(
    store: Store, page_ids: Collection[int], contender_ids: Collection[int]
) -> dict[tuple[int, Attempt], StoredOutcome]:
    """By the page's id and the attempt."""
    query = (
        select(_E.page_id, _E.contender_id, _E.attempt, _E.id, text_counts.c.reference_id)
        .add_columns(*_OUTCOME)
        .outerjoin_from(extractions, text_counts)
        .where(_E.page_id.in_(page_ids), _E.contender_id.in_(contender_ids))
    )
    found: dict[tuple[int, Attempt], StoredOutcome] = {}
    with store.read() as db:
        for page_id, contender_id, number, row_id, reference_id, *outcome in db.execute(query):
            stored = StoredOutcome(row_id, Outcome(*outcome), set())
            key = (page_id, (contender_id, number))
            found.setdefault(key, stored).references.add(reference_id)
    return found


def texts_of(store: Store, extraction_ids: Collection[int]) -> dict[int, str]:
    if not extraction_ids:
        return {}
    with store.read() as db:
        rows = db.execute(select(_E.id, _E.text).where(_E.id.in_(extraction_ids)))
        return {row[0]: row[1] for row in rows}


def uninspected(store: Store, run_id: str, with_tokens: bool) -> dict[int, list[int]]:
    """By their positions in the run, the ids of the extractions that lack an inspection."""
    lacking = (_E.tokens if with_tokens else _E.damaged_units).is_(None)
    query = select(_R.position, _E.id).join_from(results, extractions)
    found: dict[int, list[int]] = {}
    with store.read() as db:
        for position, number in db.execute(query.where(_R.run_id == run_id, lacking)):
            found.setdefault(position, []).append(number)
    return found


def without_fields(store: Store, run_id: str, positions: Sequence[int]) -> list[tuple[int, ...]]:
    """The position, slot and id of each answer there that came without its fields."""
    query = select(_R.position, _R.slot, _E.id).join_from(results, extractions)
    query = query.where(_R.run_id == run_id, _E.fields.is_(None), _E.status.in_((OK, EMPTY)))
    with store.read() as db:
        found = (db.execute(query.where(_R.position.in_(some))) for some in chunks(positions))
        return [tuple(row) for rows in found for row in rows]


def save_inspections(store: Store, examined: Mapping[int, Mapping[str, object]]) -> None:
    """The texts and outcomes of these extractions stay as they are."""
    names = ("inspection", *INSPECTION_COUNTS, *TOKEN_COUNTS)
    _complete(store, {i: {name: row[name] for name in names} for i, row in examined.items()})


def save_fields(store: Store, fields: Mapping[int, Fields]) -> None:
    _complete(store, {number: {"fields": found} for number, found in fields.items()})


def _complete(store: Store, values: Mapping[int, dict[str, object]]) -> None:
    if rows := [{"row": number, **values[number]} for number in sorted(values)]:
        with store.write() as db:
            db.execute(update(extractions).where(_E.id == bindparam("row")), rows)


def scored_slots(store: Store, run_id: str, positions: Sequence[int]) -> set[tuple[int, int]]:
    """Of these positions, each with the slots that have their result."""
    query = select(_R.position, _R.slot).where(_R.run_id == run_id, _R.position.in_(positions))
    with store.read() as db:
        return {(row[0], row[1]) for row in db.execute(query)}


def save_results(store: Store, run_id: str, scored: Sequence[Result], replacing: bool) -> None:
    """A result that is there already stands, unless these are `replacing` it."""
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
            places = tuple_(_R.position, _R.slot).in_([(r.position, r.slot) for r in scored])
            db.execute(delete(results).where(_R.run_id == run_id, places))
        insert_new(db, results, rows)


def failures_in(store: Store, run_id: str) -> list[StoredFailure]:
    """The errors and timeouts of a run's extractors. Ready-made output has none of these."""
    slots = run_contenders.c
    query = (
        select(_E.made_in, slots.extractor, _E.status, slots.version, _E.error)
        .join_from(results, extractions)
        .join(run_contenders, (slots.run_id == _R.run_id) & (slots.slot == _R.slot))
        .where(_R.run_id == run_id, _E.status.in_((ERROR, TIMEOUT)), ~slots.predictions)
    )
    with store.read() as db:
        return [StoredFailure(*row) for row in db.execute(query.order_by(_R.slot, _E.status))]


def put_notice(store: Store, run_id: str, notice: dict[str, str]) -> None:
    """In place of any notice of the same name, which a resumed run may have."""
    mine = runs.c.id == run_id
    with store.write() as db:
        others = db.scalar(select(runs.c.notices).where(mine)) or []
        others = [other for other in others if other["name"] != notice["name"]]
        db.execute(update(runs).where(mine).values(notices=[*others, notice]))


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
        return self.contender_id, self.number

    def fits(self, page_id: int) -> bool:
        """Whether its outcome is on this page's units, by today's rules."""
        return self.page_id == page_id and self.rules == OUTPUT_RULES


def attempts_on_html(
    store: Store, page_ids: Collection[int], contender_ids: Collection[int]
) -> Mapping[tuple[int, int], list[StoredAttempt]]:
    """By the ids of the page and the contender: those on any cut of that page, the latest last."""
    found = defaultdict(list)
    with store.read() as db:
        cuts = cuts_of(db, page_ids)
        for each in _attempts(db, _E.page_id.in_(cuts), _E.contender_id.in_(contender_ids)):
            for page_id in cuts[each.page_id]:
                found[page_id, each.contender_id].append(each)
    return found


def attempts_by_id(store: Store, ids: Collection[int]) -> dict[int, StoredAttempt]:
    with store.read() as db:
        found = (_attempts(db, _E.id.in_(chunk)) for chunk in chunks(ids, 1000))
        return {each.id: each for chunk in found for each in chunk}


def fitting(store: Store, page_id: int) -> dict[int, StoredAttempt]:
    """The page's extractions under today's rules, by their calls."""
    with store.read() as db:
        found = _attempts(db, _E.page_id == page_id, _E.rules == OUTPUT_RULES)
    return {each.call: each for each in found}


def save_copies(store: Store, page_id: int, examined: Mapping[int, Mapping[str, object]]) -> None:
    """Copy the extractions with these ids to the page, unless another process just has."""
    with store.write() as db:
        db.execute(select(pages.c.id).where(pages.c.id == page_id).with_for_update(key_share=True))
        there = _attempts(db, _E.page_id == page_id)
        copied = {each.call for each in there if each.fits(page_id)}
        numbers, rows = [(each.contender_id, each.number) for each in there], []
        for row in db.execute(select(extractions).where(_E.id.in_(examined))).all():
            if (call := row.copy_of or row.id) in copied:
                continue
            number = min([0, *(n for who, n in numbers if who == row.contender_id)]) - 1
            numbers.append((row.contender_id, number))
            copied.add(call)
            new = {"page_id": page_id, "attempt": number, "copy_of": call, "rules": OUTPUT_RULES}
            rows.append(row._asdict() | dict(examined[row.id]) | new)
            del rows[-1]["id"]
        if rows:
            db.execute(insert(extractions), rows)


def _attempts(db: Connection, *conditions: ColumnElement[bool]) -> list[StoredAttempt]:
    return [StoredAttempt(*row) for row in db.execute(_ATTEMPTS.where(*conditions))]


def stored_word_counts(db: Connection, extraction_ids: Iterable[int]) -> dict[Key, Counted]:
    found = {}
    for chunk in chunks(extraction_ids, 1000):
        query = select(word_counts).where(word_counts.c.extraction_id.in_(chunk))
        for extraction_id, basis, *counts in db.execute(query):
            found[extraction_id, basis] = tuple(counts)
    return found


def save_word_counts(store: Store, counted: Mapping[Key, Counted]) -> None:
    names = ("extraction_id", "basis", *WORD_COUNTS)
    ordered = sorted(counted.items())  # Or two writers on PostgreSQL could wait for each other.
    rows = [dict(zip(names, (*key, *counts), strict=True)) for key, counts in ordered]
    with suppress(exc.IntegrityError), store.write() as db:  # Their page was deleted meanwhile.
        insert_new(db, word_counts, rows)


def add_ready_made(store: Store, run_id: str, slot: int, name: str, version: str) -> int:
    """Put a contender of its own in the run's slot, and return its id.

    Which text a page gets depends on its name in this run, so no other run may use it.
    """
    row = {"extractor": name, "version": version, "params": {}, "setup": {}}
    with store.write() as db:
        contender_id = id_by_hash(db, contenders, {**row, "hash": f"{READY_MADE}{run_id} {slot}"})
        mine = (run_contenders.c.run_id == run_id) & (run_contenders.c.slot == slot)
        db.execute(update(run_contenders).where(mine).values(contender_id=contender_id))
    return contender_id
