"""Pages, their units and their references, in and out of the store."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, Row, bindparam, select

from sixway.scoring.text_counts import Reference
from sixway.scoring.unit_counts import Ints
from sixway.store.database import digest, id_by_hash
from sixway.store.schema import pages, reference_texts, units

# These run for every page, and building a statement costs more than running it.
_PAGE = select(pages.c.id, pages.c.kinds).where(pages.c.hash == bindparam("hash"))
_HTML = select(pages.c.html).where(pages.c.id == bindparam("page"))
_TEXTS = select(units.c.text).where(units.c.page_id == bindparam("page")).order_by(units.c.position)
_REFERENCE = select(reference_texts).where(reference_texts.c.id == bindparam("id"))


def pack_sizes(sizes: Sequence[Sequence[int]]) -> bytes:
    return np.array(sizes, "<u4").tobytes()


def unpack_sizes(packed: bytes) -> Ints:
    """Two rows: each unit's letters, and its content tokens."""
    return np.frombuffer(packed, "<u4").astype(np.int64).reshape(2, len(packed) // 8)


def html_of(db: Connection, page_id: int) -> str:
    return db.execute(_HTML, {"page": page_id}).scalar_one()


def html_bytes(db: Connection, page_id: int) -> bytes:
    return html_of(db, page_id).encode()


def unit_texts(db: Connection, page_id: int) -> Sequence[str]:
    return db.scalars(_TEXTS, {"page": page_id}).all()


def find_page(db: Connection, page_hash: str) -> Row | None:
    """Its `id` and `kinds`."""
    return db.execute(_PAGE, {"hash": page_hash}).first()


def save_reference(db: Connection, reference: Reference) -> int:
    row = {"text": reference.text, "wanted": reference.wanted, "unwanted": reference.unwanted}
    stored = {**row, "hash": digest(row), "has_text": reference.text is not None}
    return id_by_hash(db, reference_texts, stored)


def reference_of(db: Connection, reference_id: int | None) -> Reference | None:
    if reference_id is None:
        return None
    row = db.execute(_REFERENCE, {"id": reference_id}).one()
    return Reference(row.text, tuple(row.wanted), tuple(row.unwanted))
