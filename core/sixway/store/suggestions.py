"""The model's suggestions for pages, and which of them each run uses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, select, update

from sixway.store.database import insert_new
from sixway.store.schema import extractions, results, run_pages, run_suggestions, suggestions

_S, _LINK = suggestions.c, run_suggestions.c


@dataclass(frozen=True)
class Suggestion:
    hash: str
    page_id: int
    variant: str
    """Which variant of the model made it, and after a space that model's identity."""
    site: str
    """The host that the page names as its own, if any."""
    guess: bytes
    suggested: str


_COLUMNS = [_S[name] for name in Suggestion.__dataclass_fields__]


def output_keys(
    db: Connection, run_id: str, slots: Sequence[int], positions: Sequence[int]
) -> dict[int, list[tuple[int, int, int, float]]]:
    """By position, each extraction's id and what else identifies it: an id can be given again.

    All are 0 for a slot that was not measured on the page.
    """
    r, e = results.c, extractions.c
    query = (
        select(r.position, r.slot, e.id, e.contender_id, e.letters, e.seconds)
        .join_from(results, extractions)
        .where(r.run_id == run_id, r.slot.in_(slots), r.position.in_(positions))
    )
    found: dict[int, list[tuple[int, int, int, float]]] = {}
    for position, slot, number, contender, letters, seconds in db.execute(query):
        keys = found.setdefault(position, [(0, 0, 0, 0.0)] * len(slots))
        keys[slots.index(slot)] = (number, contender, letters, seconds)
    return found


def stored_hashes(db: Connection, hashes: Sequence[str]) -> set[str]:
    return set(db.scalars(select(_S.hash).where(_S.hash.in_(hashes))))


def save_suggestions(
    db: Connection, run_id: str, new: Sequence[Suggestion], hashes: Mapping[int, str]
) -> None:
    """Store the new ones, and give the run's page at each position the one with that hash."""
    insert_new(db, suggestions, [vars(each) for each in new])
    query = select(_S.hash, _S.id, _S.suggested).where(_S.hash.in_(hashes.values()))
    stored = {row.hash: row for row in db.execute(query)}
    rows = {position: stored[key] for position, key in hashes.items()}
    db.execute(delete(run_suggestions).where(_LINK.run_id == run_id, _LINK.position.in_(rows)))
    links = [{"run_id": run_id, "position": at, "suggestion_id": r.id} for at, r in rows.items()]
    insert_new(db, run_suggestions, links)
    p = run_pages.c
    db.execute(
        update(run_pages).where(p.run_id == run_id, p.position == bindparam("at")),
        [{"at": at, "suggested": row.suggested} for at, row in rows.items()],
    )


def suggestions_of(
    db: Connection, run_id: str, positions: Sequence[int] | None = None
) -> dict[int, Suggestion]:
    """By position, in order."""
    query = select(_LINK.position, *_COLUMNS).join_from(run_suggestions, suggestions)
    query = query if positions is None else query.where(_LINK.position.in_(positions))
    rows = db.execute(query.where(_LINK.run_id == run_id).order_by(_LINK.position))
    return {row[0]: Suggestion(*row[1:]) for row in rows}
