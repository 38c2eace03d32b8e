"""The model's suggestions for pages, and which of them each run uses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, select, update

from sixway.store.database import insert_new
from sixway.store.schema import extractions, results, run_pages, run_suggestions, suggestions

_SUGGESTION, _LINK = suggestions.c, run_suggestions.c


@dataclass(frozen=True)
class Suggestion:
    """The model's stored work on one page, under a hash of all that it was made from."""

    hash: str
    page_id: int
    variant: str
    """Which variant of the model made it, and after a space that model's identity."""
    site: str
    """The host that the page names as its own, if any."""
    guess: bytes
    suggested: str


_COLUMNS = [_SUGGESTION[name] for name in Suggestion.__dataclass_fields__]


def output_keys(
    db: Connection, run_id: str, slots: Sequence[int], positions: Sequence[int]
) -> dict[int, list[tuple[int, int, int, float]]]:
    """Return, by position, what identifies the extraction in each of these slots.

    That is its id, contender, letters and seconds, since an id can be given again. All are 0 for a
    slot that was not measured on the page.
    """
    result, call = results.c, extractions.c
    query = (
        select(result.position, result.slot, call.id, call.contender_id, call.letters, call.seconds)
        .join_from(results, extractions)
        .where(result.run_id == run_id, result.slot.in_(slots), result.position.in_(positions))
    )
    found: dict[int, list[tuple[int, int, int, float]]] = {}
    for position, slot, number, contender, letters, seconds in db.execute(query):
        keys = found.setdefault(position, [(0, 0, 0, 0.0)] * len(slots))
        keys[slots.index(slot)] = (number, contender, letters, seconds)
    return found


def stored_hashes(db: Connection, hashes: Sequence[str]) -> set[str]:
    """Return those of the hashes that have a stored suggestion."""
    return set(db.scalars(select(_SUGGESTION.hash).where(_SUGGESTION.hash.in_(hashes))))


def save_suggestions(
    db: Connection, run_id: str, new: Sequence[Suggestion], hashes: Mapping[int, str]
) -> None:
    """Store the new ones, and give the run's page at each position the one with that hash."""
    insert_new(db, suggestions, [vars(each) for each in new])
    query = select(_SUGGESTION.hash, _SUGGESTION.id, _SUGGESTION.suggested).where(
        _SUGGESTION.hash.in_(hashes.values())
    )
    stored = {row.hash: row for row in db.execute(query)}
    rows = {position: stored[key] for position, key in hashes.items()}
    db.execute(delete(run_suggestions).where(_LINK.run_id == run_id, _LINK.position.in_(rows)))
    links = [{"run_id": run_id, "position": at, "suggestion_id": r.id} for at, r in rows.items()]
    insert_new(db, run_suggestions, links)
    page = run_pages.c
    db.execute(
        update(run_pages).where(page.run_id == run_id, page.position == bindparam("at")),
        [{"at": at, "suggested": row.suggested} for at, row in rows.items()],
    )


def suggestions_of(
    db: Connection, run_id: str, positions: Sequence[int] | None = None
) -> dict[int, Suggestion]:
    """Return a run's suggestions, for all pages or these, by position and in order."""
    query = select(_LINK.position, *_COLUMNS).join_from(run_suggestions, suggestions)
    if positions is not None:
        query = query.where(_LINK.position.in_(positions))
    rows = db.execute(query.where(_LINK.run_id == run_id).order_by(_LINK.position))
    return {row[0]: Suggestion(*row[1:]) for row in rows}
