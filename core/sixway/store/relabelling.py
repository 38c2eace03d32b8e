"""What a run's pages have become in their suite, and what the run extracted from them."""

from typing import NamedTuple

from sqlalchemy import select

from sixway.store import Store
from sixway.store.runs import Run
from sixway.store.schema import entries, extractions, results, run_pages


class Relabelled(NamedTuple):
    position: int
    labels: str


def relabelled_pages(store: Store, run: Run) -> list[Relabelled]:
    """The run's pages whose labels have changed since."""
    p, e = run_pages.c, entries.c
    changed = (e.labels != p.labels) | e.reference_id.is_distinct_from(p.reference_id)
    query = select(p.position, e.labels).join_from(run_pages, entries, e.id == p.entry_id)
    query = query.where(p.run_id == run.id, e.page_id == p.page_id, ~e.gone, changed)
    with store.read() as db:
        return [Relabelled(*row) for row in db.execute(query.order_by(p.position))]


def attempts_of(store: Store, run_id: str) -> dict[int, dict[int, tuple[int, int]]]:
    """For each entry that still has the same page, in order: each slot's contender and attempt."""
    r, p, x = results.c, run_pages.c, extractions.c
    query = (
        select(p.entry_id, r.slot, x.contender_id, x.attempt)
        .join_from(results, run_pages, (p.run_id == r.run_id) & (p.position == r.position))
        .join(entries, (entries.c.id == p.entry_id) & (entries.c.page_id == p.page_id))
        .join(extractions, x.id == r.extraction_id)
        .where(r.run_id == run_id)
        .order_by(r.position, r.slot)
    )
    attempts: dict[int, dict[int, tuple[int, int]]] = {}
    with store.read() as db:
        for entry_id, slot, contender_id, attempt in db.execute(query):
            attempts.setdefault(entry_id, {})[slot] = (contender_id, attempt)
    return attempts
