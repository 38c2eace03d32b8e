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

_FETCH = fetches.c
_IN_PAGES = select(pages.c.id).where(pages.c.hash == _FETCH.page_hash).exists()
_IS_WHOLE = _FETCH.page_hash.is_(None) | _FETCH.html.is_not(None) | _IN_PAGES
"""The answer had no page, or its HTML is still stored."""


@dataclass(frozen=True)
class SuiteShelf:
    """The stored answers of one suite, each under the key of its address."""

    store: Store
    suite_id: int

    def holding(self, keys: Collection[str]) -> dict[str, bool]:
        """Return those of the keys that have an answer, oldest first, and whether it failed."""
        query = select(_FETCH.key, _FETCH.failure).where(
            _FETCH.suite_id == self.suite_id, _IS_WHOLE
        )
        with self.store.read() as db:
            rows = db.execute(query.order_by(_FETCH.fetched, _FETCH.key))
            return {key: failure is not None for key, failure in rows if key in keys}

    def get(self, key: str) -> Answer | None:
        """Return the answer with this key, or None if it or its page is not stored."""
        query = select(fetches).where(
            _FETCH.suite_id == self.suite_id, _FETCH.key == key, _IS_WHOLE
        )
        with self.store.read() as db:
            row = db.execute(query).first()
            if row is None:
                return None
            html = row.html
            if html is None and row.page_hash:
                html = db.scalar(select(pages.c.html).where(pages.c.hash == row.page_hash))
        return Answer(key, row.name, row.url, row.failure, row.listing, html, row.fetched)

    def put(self, answer: Answer) -> None:
        """Store an answer in place of any with its key."""
        page_hash = answer.html and hashlib.sha256(answer.html.encode()).hexdigest()
        row = {**vars(answer), "suite_id": self.suite_id, "page_hash": page_hash}
        with self.store.write() as db:
            suite_in(db, self.suite_id)
            db.execute(
                delete(fetches).where(_FETCH.suite_id == self.suite_id, _FETCH.key == answer.key)
            )
            insert_new(db, fetches, [row])

    def forget(self, keys: Collection[str]) -> None:
        """Delete the answers with these keys."""
        if keys:
            of_suite = delete(fetches).where(_FETCH.suite_id == self.suite_id)
            with self.store.write() as db:
                for some in chunks(keys):
                    db.execute(of_suite.where(_FETCH.key.in_(some)))

    def drop_copies(self) -> None:
        """Drop each answer's own copy of its HTML, where that is now stored as a page."""
        copies = update(fetches).where(_FETCH.suite_id == self.suite_id, _FETCH.html.is_not(None))
        with self.store.write() as db:
            db.execute(copies.where(_IN_PAGES).values(html=None))


def asked_addresses(store: Store, suite_id: int) -> set[str]:
    """Return the addresses that were asked for as pages of the suite, as they are shown."""
    query = select(_FETCH.name).where(_FETCH.suite_id == suite_id, _FETCH.listing.is_(None))
    with store.read() as db:
        return set(db.scalars(query))


def labelled_elsewhere(store: Store, suite_id: int) -> dict[str, set[str]]:
    """Return, by suite, the fetched pages that have clicks there and none in this suite."""
    entry = entries.c
    clicked = select(suites.c.name, entry.name, entry.suite_id).join_from(entries, suites)
    was_fetched = select(_FETCH.key).where(_FETCH.suite_id == entry.suite_id).exists()
    with store.read() as db:
        rows = db.execute(clicked.where(entry.clicked.is_not(None), ~entry.gone, was_fetched)).all()
    here = {name for _, name, owner in rows if owner == suite_id}
    found = defaultdict(set)
    for suite_name, name, _ in rows:
        if name not in here:
            found[suite_name].add(name)
    return found


def save_origin(store: Store, suite_id: int, origin: str) -> None:
    """Give a suite another origin, by which it is found from now on."""
    with store.write() as db:
        db.execute(update(suites).where(suites.c.id == suite_id).values(origin=origin))
