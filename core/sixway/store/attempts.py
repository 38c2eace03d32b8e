"""The calls that the store has for a page's HTML, and their copies on its other cuts.

An extraction's row holds a text and where that text stands among one page's units. To place the
text again, on other units or by newer rules, the row is copied. So nothing that a finished run
refers to changes, and no count that is kept by an extraction's id goes stale.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, insert, select

from sixway.store import Store
from sixway.store.extractions import Attempt
from sixway.store.pages import cuts_of
from sixway.store.rules import OUTPUT_RULES
from sixway.store.schema import extractions, pages
from sixway.store.suites import chunks

_E = extractions.c
_CALL = func.coalesce(_E.copy_of, _E.id)
_ATTEMPTS = (
    select(_E.id, _E.page_id, _E.contender_id, _E.attempt, _CALL, _E.rules, _E.language)
    .add_columns(_E.status, _E.repeats, _E.error, _E.seconds_allowed, _E.memory_mb, _E.url)
    .add_columns(_E.made_in)
    .order_by(_CALL)
)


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
