"""Word counts against a page's labels, so that a labelled page can check its own estimate."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from sixway.scoring.text_counts import word_bag
from sixway.store.pages import unit_texts
from sixway.store.schema import extractions
from sixway.vocabulary import ARTICLE, KEPT, UNSCORED


def label_counts(
    db: Connection, page_id: int, labels: str, extraction_ids: Sequence[int]
) -> list[list[int]]:
    """Three rows: each output's shared, returned and wanted words.

    The article units stand in for a reference text. Unscored units count neither way.
    """
    units = list(zip(unit_texts(db, page_id), labels, strict=True))
    wanted = word_bag(" ".join(text for text, label in units if label == ARTICLE))
    e = extractions.c
    found = db.execute(select(e.id, e.amounts, e.text).where(e.id.in_(extraction_ids)))
    counts = {}
    for row in found:
        kept = (unit for unit, amount in zip(units, row.amounts, strict=True) if amount in KEPT)
        bag = word_bag(row.text) - word_bag(" ".join(t for t, label in kept if label == UNSCORED))
        counts[row.id] = (bag & wanted).total(), bag.total(), wanted.total()
    return [[counts[extraction][row] for extraction in extraction_ids] for row in range(3)]
