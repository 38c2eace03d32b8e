"""Store extractions, and score stored extractions into a run's results."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from sixway.runtimes import Extracted
from sixway.scoring.outcomes import Outcome, PageText
from sixway.scoring.unit_counts import UNIT_COUNTS, count_units
from sixway.store import Store, insert_new
from sixway.store.pages import reference_of, unpack_sizes
from sixway.store.schema import extractions, pages, results, run_pages, text_counts

_PAGES_AT_ONCE = 100

OUTCOME_COLUMNS = tuple(extractions.c[name] for name in Outcome.__dataclass_fields__)

Page = Row
"""A page of a run, with the columns that `pages_of` selects."""
Attempt = tuple[int, int]
"""Which of a page's extractions is meant: the contender's id, and the attempt's number."""


def pages_of(store: Store, run_id: str) -> Iterator[Sequence[Page]]:
    """The run's pages in order, a few at a time."""
    details = pages.c.language, pages.c.size, pages.c.unit_sizes
    query = select(run_pages, *details).join(pages).where(run_pages.c.run_id == run_id)
    query, last = query.order_by(run_pages.c.position).limit(_PAGES_AT_ONCE), -1
    while True:
        with store.read() as db:
            chunk = db.execute(query.where(run_pages.c.position > last)).all()
        if not chunk:
            return
        yield chunk
        last = chunk[-1].position


def outcome_of(row: Row) -> Outcome:
    return Outcome(row.amounts, row.parts, row.letters, row.stray_letters, row.repeated_letters)


def extraction_row(
    page: Page, text: PageText, attempt: Attempt, extracted: Extracted, repeats: int
) -> dict[str, Any]:
    key = {"page_id": page.page_id, "contender_id": attempt[0], "attempt": attempt[1]}
    return {**key, **vars(extracted), **vars(text.outcome(extracted.text)), "repeats": repeats}


def record_results(store: Store, done: Sequence[tuple[Page, Mapping[int, Attempt]]]) -> None:
    """Score pages whose extractions are stored. Each comes with its attempt for each slot."""
    done = [(page, slots) for page, slots in done if slots]
    if not done:
        return
    result_rows, text_rows = [], []
    with store.read() as db:
        stored, counted = _stored(db, done)
        for page, slots in done:
            rows = [stored[page.page_id, *attempt] for attempt in slots.values()]
            outcomes = [outcome_of(row) for row in rows]
            counts = count_units(page.labels, unpack_sizes(page.unit_sizes), outcomes).tolist()
            for slot, row, values in zip(slots, rows, counts, strict=True):
                key = {"run_id": page.run_id, "position": page.position, "slot": slot}
                named = dict(zip(UNIT_COUNTS, values, strict=True))
                result_rows.append({**key, "extraction_id": row.id, **named})
            uncounted = [row.id for row in rows if (row.id, page.reference_id) not in counted]
            if uncounted and (reference := reference_of(db, page.reference_id)):
                texts = select(extractions.c.id, extractions.c.text)
                for row in db.execute(texts.where(extractions.c.id.in_(uncounted))):
                    key = {"extraction_id": row.id, "reference_id": page.reference_id}
                    text_rows.append({**key, **reference.count(row.text)})
    with store.write() as db:
        insert_new(db, text_counts, text_rows)
        insert_new(db, results, result_rows)


def _stored(
    db: Connection, done: Sequence[tuple[Page, Mapping[int, Attempt]]]
) -> tuple[dict[tuple[int, ...], Row], set[tuple[int, int]]]:
    """These pages' extractions, and the references with which each has been compared."""
    e = extractions.c
    query = (
        select(e.page_id, e.contender_id, e.attempt, e.id, *OUTCOME_COLUMNS)
        .add_columns(text_counts.c.reference_id)
        .outerjoin_from(extractions, text_counts)
        .where(e.page_id.in_({page.page_id for page, _ in done}))
        .where(e.contender_id.in_({attempt[0] for _, slots in done for attempt in slots.values()}))
    )
    rows = db.execute(query).all()
    return {tuple(row[:3]): row for row in rows}, {(row.id, row.reference_id) for row in rows}
