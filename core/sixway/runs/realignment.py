"""Place stored texts on a page's units by today's rules. No extractor is needed."""

from collections.abc import Mapping, Sequence

from sixway.runs.scorer import Scorer
from sixway.store import Store
from sixway.store.attempts import StoredAttempt, attempts_by_id, fitting, save_copies
from sixway.store.extractions import Attempt, as_columns
from sixway.store.results import RunPage, outputs


def realigned(
    store: Store, page: RunPage, stored: Mapping[int, StoredAttempt]
) -> dict[int, StoredAttempt]:
    """For each of these extractions of the page's HTML, one with that text which fits the page."""
    if all(each.fits(page.page_id) for each in stored.values()):
        return dict(stored)
    found = fitting(store, page.page_id)
    if missing := {each.id for each in stored.values() if each.call not in found}:
        with store.read() as db:
            scorer, rows = Scorer.stored(store, page), outputs(db, missing).items()
        examined = {i: as_columns(scorer.examine(row.returned, row.format)) for i, row in rows}
        save_copies(store, page.page_id, examined)
        found = fitting(store, page.page_id)
    return {slot: found[each.call] for slot, each in stored.items()}


def with_attempts(
    store: Store, pages: Sequence[RunPage], ids: Mapping[int, Mapping[int, int]]
) -> list[tuple[RunPage, Mapping[int, Attempt]]]:
    """For `record_results`. `ids` has an extraction's id for each entry and slot."""
    wanted = [ids.get(page.entry_id, {}) for page in pages]
    stored, done = attempts_by_id(store, [i for slots in wanted for i in slots.values()]), []
    for page, slots in zip(pages, wanted, strict=True):
        found = realigned(store, page, {slot: stored[i] for slot, i in slots.items()})
        done.append((page, {slot: each.attempt for slot, each in found.items()}))
    return list(done)
