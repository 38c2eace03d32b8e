"""Give a run's pages their suggestions and estimates, a few pages at a time.

A page's suggestions depend on that page and its extractions alone. So they are stored once, and
neither labels nor the other pages of a run can make them stale.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, select, update

from sixway.model.calibration import PAGE_ONLY, WITH_SIX, load_card
from sixway.model.classifier import load_model, shares_kept
from sixway.model.guesses import unpacked
from sixway.model.labelled import label_counts
from sixway.model.measured import MAX_UNITS, measured_mask
from sixway.model.outline import outline_of
from sixway.model.scores import raw_scores
from sixway.store import Store, digest, insert_new
from sixway.store.pages import html_of
from sixway.store.schema import extractions, results, run_contenders, run_pages
from sixway.store.schema_estimates import run_suggestions, suggestions
from sixway.vocabulary import ARTICLE, BOILERPLATE

_PAGES_AT_ONCE = 200


def annotate_pages(store: Store, run_id: str, check: Callable[[], None]) -> None:
    c, p = run_contenders.c, run_pages.c
    with store.read() as db:
        able = select(run_contenders).where(c.run_id == run_id, c.problem.is_(None))
        contenders = db.execute(able.order_by(c.slot)).all()
    work = _Annotator(store, run_id, contenders, check)
    query = select(run_pages).where(p.run_id == run_id).order_by(p.position).limit(_PAGES_AT_ONCE)
    last = -1
    while True:
        check()
        with store.read() as db:
            chunk = db.execute(query.where(p.position > last)).all()
        if not chunk:
            return
        work.annotate([page for page in chunk if 0 < len(page.labels) <= MAX_UNITS])
        last = chunk[-1].position


class _Annotator:
    def __init__(
        self, store: Store, run_id: str, contenders: Sequence[Row[Any]], check: Callable[[], None]
    ) -> None:
        self.store, self.run_id, self.check = store, run_id, check
        self.slots = [row.slot for row in contenders]
        six = load_card().six_slots(contenders)
        self.six = None if six is None else [self.slots.index(slot) for slot in six]

    def annotate(self, pages: Sequence[Row[Any]]) -> None:
        if not pages:
            return
        with self.store.read() as db:
            outputs = self._outputs(db, pages)
            ids = {at: [row[0] for row in rows] for at, rows in outputs.items()}
            model = load_card().identity, self.six
            hashes = [digest(model, page.page_id, outputs[page.position]) for page in pages]
            stored = _stored(db, hashes)
        new = {}
        for page, key in zip(pages, hashes, strict=True):
            if key not in stored and key not in new:
                self.check()
                new[key] = {"hash": key, **self._suggest(page.page_id, ids[page.position])}
        if new:
            with self.store.write() as db:
                insert_new(db, suggestions, list(new.values()))
                stored |= _stored(db, list(new))
        rows = [stored[key] for key in hashes]
        self._record(pages, rows, self._recounted(pages, rows, ids))

    def _outputs(self, db: Connection, pages: Sequence[Row[Any]]) -> dict[int, list[tuple]]:
        """What identifies each page's extractions. An id alone can be given out again."""
        r, e = results.c, extractions.c
        query = (
            select(r.position, e.id, e.contender_id, e.letters, e.seconds)
            .join_from(results, extractions)
            .where(r.run_id == self.run_id, r.slot.in_(self.slots))
            .where(r.position.between(pages[0].position, pages[-1].position))
        )
        found = defaultdict(list)
        for row in db.execute(query.order_by(r.position, r.slot)):
            found[row[0]].append(row[1:])
        return found

    def _suggest(self, page_id: int, extraction_ids: list[int]) -> dict[str, Any]:
        e = extractions.c
        with self.store.read() as db:
            html = html_of(db, page_id)
            found = db.execute(select(e.id, e.amounts, e.text).where(e.id.in_(extraction_ids)))
            by_id = {row.id: row for row in found}
        outputs, outline = [by_id[i] for i in extraction_ids], outline_of(html)
        kept = shares_kept([row.amounts for row in outputs], len(outline.texts))
        variant = PAGE_ONLY if self.six is None else WITH_SIX
        chances = load_model().chances(outline, None if self.six is None else kept[self.six])
        raw = raw_scores(outline, chances, [row.text for row in outputs], kept)
        return {
            "page_id": page_id,
            "variant": variant,
            "site": outline.head.site,
            "guess": raw.calibrated(load_card().variants[variant]).packed(),
            "suggested": "".join(ARTICLE if chosen else BOILERPLATE for chosen in raw.chosen),
        }

    def _recounted(
        self, pages: Sequence[Row[Any]], rows: Sequence[Row[Any]], ids: dict[int, list[int]]
    ) -> list[dict[str, Any]]:
        """Counts for the labelled pages whose labels are new, so that no screen waits for them."""
        changes = []
        for page, row, measured in zip(pages, rows, measured_mask(self.store, pages), strict=True):
            if measured and row.labels != page.labels and page.reference_id is None:
                self.check()
                with self.store.read() as db:
                    counts = label_counts(db, page.page_id, page.labels, ids[page.position])
                changes.append({"which": row.id, "labels": page.labels, "label_counts": counts})
        return changes

    def _record(
        self, pages: Sequence[Row[Any]], rows: Sequence[Row[Any]], recounted: list[dict[str, Any]]
    ) -> None:
        scores = unpacked([row.guess for row in rows], len(self.slots)).scores[:, 0].tolist()
        positions = [page.position for page in pages]
        links, labels, estimates = [], [], []
        for at, row, values in zip(positions, rows, scores, strict=True):
            links.append({"run_id": self.run_id, "position": at, "suggestion_id": row.id})
            labels.append({"at": at, "suggested": row.suggested})
            for slot, value in zip(self.slots, values, strict=True):
                estimates.append({"at": at, "whose": slot, "estimated_word_f1": value})
        link, r = run_suggestions.c, results.c
        with self.store.write() as db:
            earlier = link.position.between(positions[0], positions[-1])
            db.execute(delete(run_suggestions).where(link.run_id == self.run_id, earlier))
            insert_new(db, run_suggestions, links)
            db.execute(self._at_position(run_pages), labels)
            db.execute(self._at_position(results).where(r.slot == bindparam("whose")), estimates)
            if recounted:
                which = suggestions.c.id == bindparam("which")
                db.execute(update(suggestions).where(which), recounted)

    def _at_position(self, table: Any) -> Any:
        return update(table).where(
            table.c.run_id == self.run_id, table.c.position == bindparam("at")
        )


def _stored(db: Connection, hashes: Sequence[str]) -> dict[str, Row[Any]]:
    s = suggestions.c
    query = select(s.hash, s.id, s.guess, s.suggested, s.labels).where(s.hash.in_(hashes))
    return {row.hash: row for row in db.execute(query)}
