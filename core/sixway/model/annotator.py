"""Give a run's pages their suggestions and estimates, a few pages at a time.

A page's suggestions depend on that page and its extractions alone. So they are stored once, and
neither labels nor the other pages of a run can make them stale.
"""

from collections.abc import Callable, Iterable, Sequence

from sixway.model import MAX_UNITS
from sixway.model.classifier import PAGE_ONLY, WITH_SIX, load_card, load_model, shares_kept
from sixway.model.estimates import RULES, raw_scores, unpacked
from sixway.model.outline import outline_of
from sixway.scoring.metrics import Floats
from sixway.store import Store, digest
from sixway.store.pages import cutting_of, html_of, unit_texts
from sixway.store.results import RunPage, outputs, page_batches, slots_of
from sixway.store.suggestions import (
    Suggestion,
    output_keys,
    save_suggestions,
    stored_hashes,
    suggestions_of,
)
from sixway.store.suites import chunks
from sixway.vocabulary import ARTICLE, BOILERPLATE

_PAGES_AT_ONCE = 200


def annotate_pages(
    store: Store,
    run_id: str,
    check: Callable[[], None],
    batches: Iterable[list[RunPage]] | None = None,
) -> None:
    """Give each page of a run, or of these batches, a stored suggestion, making those it lacks.

    `check` raises if the run is cancelled.
    """
    with store.read() as db:
        able = [slot for slot in slots_of(db, run_id) if not slot.problem]
    slots = [each.slot for each in able]
    six_slots = load_card().six_slots(able)
    six = None if six_slots is None else [slots.index(slot) for slot in six_slots]
    model = load_card().identity, RULES, six
    for batch in batches or page_batches(store, run_id, _PAGES_AT_ONCE):
        check()
        pages = [page for page in batch if 0 < len(page.labels) <= MAX_UNITS]
        if not pages:
            continue
        with store.read() as db:
            keys = output_keys(db, run_id, slots, [page.position for page in pages])
            pages = [page for page in pages if page.position in keys]
            if not pages:
                continue
            hashes = {p.position: digest(model, p.page_id, keys[p.position]) for p in pages}
            known = stored_hashes(db, list(hashes.values()))
        new = []
        for page in pages:
            key = hashes[page.position]
            if key not in known:
                check()
                known.add(key)
                ids = [each[0] for each in keys[page.position]]
                # Another output fills a slot that was not measured. Nothing reads its guess.
                filled = [each or max(ids) for each in ids]
                has_six = all(ids[n] for n in six or ())
                new.append(_suggest(store, key, page.page_id, filled, six if has_six else None))
        with store.write() as db:
            save_suggestions(db, run_id, new, hashes)


def guessed_scores(store: Store, pages: Sequence[RunPage]) -> dict[int, Floats]:
    """Return each able contender's estimated Score on these pages, by their positions.

    It is for a run that is still under way, and annotates the pages first.
    """
    run_id, positions = pages[0].run_id, [page.position for page in pages]
    annotate_pages(store, run_id, lambda: None, map(list, chunks(pages)))
    with store.read() as db:
        able = sum(not slot.problem for slot in slots_of(db, run_id))
        found = suggestions_of(db, run_id, positions)
    return {at: unpacked([row.guess], able).scores[0, 0] for at, row in found.items()}


def _suggest(
    store: Store, key: str, page_id: int, extraction_ids: Sequence[int], six: list[int] | None
) -> Suggestion:
    """Run the model on one page. `six` are the places of the six among the extractions."""
    with store.read() as db:
        html = html_of(db, page_id)
        by_id = outputs(db, extraction_ids)
        units = unit_texts(db, page_id)
        apart = cutting_of(db, page_id).apart
    outline = outline_of(html, units, apart)
    texts = [by_id[i].text for i in extraction_ids]
    kept = shares_kept([by_id[i].amounts for i in extraction_ids], len(outline.texts))
    variant = PAGE_ONLY if six is None else WITH_SIX
    votes = None if six is None else kept[six]
    raw = raw_scores(outline, load_model().chances(outline, votes), texts, kept, votes)
    guess = raw.calibrated(load_card().variants[variant]).packed()
    suggested = "".join(ARTICLE if chosen else BOILERPLATE for chosen in raw.chosen)
    return Suggestion(
        key, page_id, f"{variant} {load_card().identity}", outline.head.host, guess, suggested
    )
