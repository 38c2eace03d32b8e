"""Extractions, and the counts that make them a run's results."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, delete, select, tuple_, update

from sixway.runtimes import Extracted
from sixway.scoring.examination import INSPECTION_COUNTS, TOKEN_COUNTS, Examination
from sixway.scoring.fields import Fields
from sixway.scoring.outcomes import Outcome
from sixway.scoring.text_counts import TEXT_COUNTS
from sixway.scoring.unit_counts import UNIT_COUNTS
from sixway.store import Store, insert_new
from sixway.store.rules import OUTPUT_RULES
from sixway.store.schema import extractions, results, run_contenders, runs, text_counts
from sixway.store.suites import chunks
from sixway.vocabulary import EMPTY, ERROR, OK, TIMEOUT

_E, _R = extractions.c, results.c
_OUTCOME = tuple(_E[name] for name in Outcome.__dataclass_fields__)

INSPECTED = ("damage", "failures", "destroyed")

Attempt = tuple[int, int]
"""Which of a page's extractions is meant: the contender's id, and the attempt's number."""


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
class Failure:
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


def failures_in(store: Store, run_id: str) -> list[Failure]:
    """The errors and timeouts of a run's extractors. Ready-made output has none of these."""
    slots = run_contenders.c
    query = (
        select(_E.made_in, slots.extractor, _E.status, slots.version, _E.error)
        .join_from(results, extractions)
        .join(run_contenders, (slots.run_id == _R.run_id) & (slots.slot == _R.slot))
        .where(_R.run_id == run_id, _E.status.in_((ERROR, TIMEOUT)), ~slots.predictions)
    )
    with store.read() as db:
        return [Failure(*row) for row in db.execute(query.order_by(_R.slot, _E.status))]


def put_notice(store: Store, run_id: str, notice: dict[str, str]) -> None:
    """In place of any notice of the same name, which a resumed run may have."""
    mine = runs.c.id == run_id
    with store.write() as db:
        others = db.scalar(select(runs.c.notices).where(mine)) or []
        others = [other for other in others if other["name"] != notice["name"]]
        db.execute(update(runs).where(mine).values(notices=[*others, notice]))
