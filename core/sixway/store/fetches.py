"""The answers that are kept for a suite's addresses. They are deleted with it."""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import delete, select, update

from sixway.inputs.web.answers import Answer
from sixway.store import Store, insert_new
from sixway.store.schema import entries, fetches, pages, suites
from sixway.store.suites import chunks, suite_in

_F = fetches.c
_IN_PAGES = select(pages.c.id).where(pages.c.hash == _F.page_hash).exists()
_IS_WHOLE = _F.page_hash.is_(None) | _F.html.is_not(None) | _IN_PAGES


@dataclass(frozen=True)
class SuiteShelf:
    store: Store
    suite_id: int

    def holding(self, keys: Collection[str]) -> dict[str, bool]:
        query = select(_F.key, _F.failure).where(_F.suite_id == self.suite_id, _IS_WHOLE)
        with self.store.read() as db:
            rows = db.execute(query.order_by(_F.fetched, _F.key))
            return {key: failure is not None for key, failure in rows if key in keys}

    def get(self, key: str) -> Answer | None:
        query = select(fetches).where(_F.suite_id == self.suite_id, _F.key == key, _IS_WHOLE)
        with self.store.read() as db:
            if (row := db.execute(query).first()) is None:
                return None
            html = row.html
            if html is None and row.page_hash:
                html = db.scalar(select(pages.c.html).where(pages.c.hash == row.page_hash))
        return Answer(key, row.name, row.url, row.failure, row.listing, html, row.fetched)

    def put(self, answer: Answer) -> None:
        page_hash = answer.html and hashlib.sha256(answer.html.encode()).hexdigest()
        row = {**vars(answer), "suite_id": self.suite_id, "page_hash": page_hash}
        with self.store.write() as db:
            suite_in(db, self.suite_id)
            db.execute(delete(fetches).where(_F.suite_id == self.suite_id, _F.key == answer.key))
            insert_new(db, fetches, [row])

    def forget(self, keys: Collection[str]) -> None:
        if keys:
            of_suite = delete(fetches).where(_F.suite_id == self.suite_id)
            with self.store.write() as db:
                for some in chunks(keys):
                    db.execute(of_suite.where(_F.key.in_(some)))

    def drop_copies(self) -> None:
        """Of the pages that have been stored since they were fetched."""
        copies = update(fetches).where(_F.suite_id == self.suite_id, _F.html.is_not(None))
        with self.store.write() as db:
            db.execute(copies.where(_IN_PAGES).values(html=None))


def asked_addresses(store: Store, suite_id: int) -> set[str]:
    """Return the addresses that were asked for as pages of the suite, as they are shown."""
    query = select(_F.name).where(_F.suite_id == suite_id, _F.listing.is_(None))
    with store.read() as db:
        return set(db.scalars(query))


def labelled_elsewhere(store: Store, suite_id: int) -> dict[str, set[str]]:
    """Return, by suite, the fetched pages that have clicks there and none in this suite."""
    e = entries.c
    clicked = select(suites.c.name, e.name, e.suite_id).join_from(entries, suites)
    was_fetched = select(_F.key).where(_F.suite_id == e.suite_id).exists()
    with store.read() as db:
        rows = db.execute(clicked.where(e.clicked.is_not(None), ~e.gone, was_fetched)).all()
    here = {name for _, name, owner in rows if owner == suite_id}
    found = defaultdict(set)
    for suite_name, name, _ in rows:
        if name not in here:
            found[suite_name].add(name)
    return found


def save_origin(store: Store, suite_id: int, origin: str) -> None:
    with store.write() as db:
        db.execute(update(suites).where(suites.c.id == suite_id).values(origin=origin))
