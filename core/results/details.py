"""The texts behind a run's counts: one page's units, and what each contender returned for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, select

from core.results.loading import Results
from core.store import Store
from core.store.pages import unit_texts
from core.store.schema import extractions


@dataclass(frozen=True)
class PageDetail:
    page: Row[Any]
    texts: Sequence[str]
    extractions: list[Row[Any] | None]
    """Rows of `extractions` in the order of the contenders; None for one that could not run."""


def page_detail(store: Store, results: Results, place: int) -> PageDetail:
    """`place` is the page's index in `results.pages`."""
    page, ids = results.pages[place], results.counts["extraction_id"][place].astype(int).tolist()
    with store.read() as db:
        rows = db.execute(select(extractions).where(extractions.c.id.in_(ids)))
        found = {row.id: row for row in rows}
        return PageDetail(page, unit_texts(db, page.page_id), [found.get(i) for i in ids])
