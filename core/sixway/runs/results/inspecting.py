"""Work out damage, structure and tokens for stored texts that lack them. Nothing is extracted."""

from dataclasses import replace
from functools import partial

from sixway.content.alignment.letters import keys_of
from sixway.progress import Progress
from sixway.runs.originals import units_again
from sixway.runs.scorer import Scorer
from sixway.store import Store
from sixway.store.extractions import as_columns, save_inspections, uninspected
from sixway.store.pages import unit_texts
from sixway.store.results import outcomes, outputs, page_batches
from sixway.store.runs import Run

_PAGES_AT_ONCE = 25


def lacks_inspection(store: Store, run: Run) -> dict[int, list[int]]:
    return uninspected(store, run.id, with_tokens=run.compares)


def inspect_stored(store: Store, run: Run, progress: Progress) -> None:
    lacking = lacks_inspection(store, run)
    for batch in page_batches(store, run.id, _PAGES_AT_ONCE) if lacking else ():
        progress(f"{batch[0].position:,} of {run.pages:,} pages", batch[0].position / run.pages)
        examined = {}
        for page in batch:
            with store.read() as db:
                ids = lacking.get(page.position, ())
                rows, stored = outputs(db, ids), outcomes(db, ids)
            texts = partial(_as_written_today, store, page.page_id)
            scorer = replace(Scorer.stored(store, page), read_texts=texts)
            for number, row in rows.items():
                examined[number] = as_columns(
                    scorer.examine(row.returned, row.format, stored[number])
                )
        save_inspections(store, examined)


def _as_written_today(store: Store, page_id: int) -> list[str]:
    """The first release wrote 10⁶ as 106 itself, and so could not show that an output does."""
    with store.read() as db:
        texts = unit_texts(db, page_id)
    known = set(texts)
    today = [u.text for u in units_again(store, page_id, None) if u.text not in known]
    own = [text for text in today if not any(p.unit for p in getattr(text, "pieces", ()))]
    by_key = {key: text for key, text in zip(keys_of(own), own, strict=True) if key}
    return [by_key.get(key, text) for key, text in zip(keys_of(texts), texts, strict=True)]
