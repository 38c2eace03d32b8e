"""The texts behind a run's counts: one page's units, and what each contender returned for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sixway.runs.results.counts import Results
from sixway.store import Store
from sixway.store.pages import unit_texts
from sixway.store.results import Output, RunPage, outputs


@dataclass(frozen=True)
class PageDetail:
    page: RunPage
    texts: Sequence[str]
    extractions: list[Output | None]
    """In the order of the contenders; None for one that could not run or was not measured."""


def page_detail(store: Store, results: Results, place: int) -> PageDetail:
    """`place` is the page's index in `results.pages`."""
    page, ids = results.pages[place], results.counts["extraction_id"][place].astype(int).tolist()
    with store.read() as db:
        found = outputs(db, ids)
        return PageDetail(page, unit_texts(db, page.page_id), [found.get(i) for i in ids])
