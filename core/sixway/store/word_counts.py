"""Extractions' word counts. Each is worked out once for a page's labels, and serves every run."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from sqlalchemy import Connection, exc, select

from sixway.scoring.word_counts import WORD_COUNTS
from sixway.store.database import Store, insert_new
from sixway.store.schema import word_counts
from sixway.store.suites import chunks

Key = tuple[int, str]
"""An extraction's id, and the hash of what its page wanted."""
Counted = tuple[int, ...]


def stored_word_counts(db: Connection, extraction_ids: Iterable[int]) -> dict[Key, Counted]:
    found = {}
    for chunk in chunks(extraction_ids, 1000):
        query = select(word_counts).where(word_counts.c.extraction_id.in_(chunk))
        for extraction_id, basis, *counts in db.execute(query):
            found[extraction_id, basis] = tuple(counts)
    return found


def save_word_counts(store: Store, counted: Mapping[Key, Counted]) -> None:
    names = ("extraction_id", "basis", *WORD_COUNTS)
    ordered = sorted(counted.items())  # Or two writers on PostgreSQL could wait for each other.
    rows = [dict(zip(names, (*key, *counts), strict=True)) for key, counts in ordered]
    with suppress(exc.IntegrityError), store.write() as db:  # Their page was deleted meanwhile.
        insert_new(db, word_counts, rows)
