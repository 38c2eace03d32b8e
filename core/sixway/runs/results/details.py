"""The texts behind a run's counts: one page's units, and what each contender returned for it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, Row, select

from sixway.runs.recorder import OUTCOME_COLUMNS
from sixway.runs.results.counts import Results
from sixway.scoring.outcomes import Outcome
from sixway.scoring.unit_counts import Ints
from sixway.store import Store
from sixway.store.pages import unit_texts, unpack_sizes
from sixway.store.schema import extractions, pages


@dataclass(frozen=True)
class PageDetail:
    page: Row
    texts: Sequence[str]
    extractions: list[Row | None]
    """Rows of `extractions` in the order of the contenders; None for one that could not run."""


def page_detail(store: Store, results: Results, place: int) -> PageDetail:
    """`place` is the page's index in `results.pages`."""
    page, ids = results.pages[place], results.counts["extraction_id"][place].astype(int).tolist()
    with store.read() as db:
        rows = db.execute(select(extractions).where(extractions.c.id.in_(ids)))
        found = {row.id: row for row in rows}
        return PageDetail(page, unit_texts(db, page.page_id), [found.get(i) for i in ids])


def outcomes_of(
    db: Connection, page_ids: Iterable[int], extraction_ids: Iterable[float]
) -> tuple[dict[int, Ints], dict[int, Outcome]]:
    """What counting units needs: these pages' unit sizes, and these extractions' outcomes."""
    sizes = select(pages.c.id, pages.c.unit_sizes).where(pages.c.id.in_(page_ids))
    wanted = extractions.c.id.in_([int(number) for number in extraction_ids])
    outcomes = select(extractions.c.id, *OUTCOME_COLUMNS).where(wanted)
    return (
        {page_id: unpack_sizes(packed) for page_id, packed in db.execute(sizes)},
        {row[0]: Outcome(*row[1:]) for row in db.execute(outcomes)},
    )
