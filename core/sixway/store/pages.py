"""Pages, their units and their references, in and out of the store."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, bindparam, select

from sixway.content.cutting import Cutting
from sixway.content.forms import packed_forms, with_forms
from sixway.scoring.text_counts import Reference
from sixway.scoring.unit_counts import Ints
from sixway.store.database import digest, id_by_hash, insert_if_new, insert_new
from sixway.store.schema import pages, reference_texts, units

# These run for every page, and building a statement costs more than running it.
_PAGE = select(pages.c.id, pages.c.kinds).where(pages.c.hash == bindparam("hash"))
_HTML = select(pages.c.html).where(pages.c.id == bindparam("page"))
_CUTTING = select(pages.c.cutting).where(pages.c.id == bindparam("page"))
_TEXTS = (
    select(units.c.text, units.c.forms)
    .where(units.c.page_id == bindparam("page"))
    .order_by(units.c.position)
)
_REFERENCE = select(reference_texts).where(reference_texts.c.id == bindparam("id"))
_UNITS_BY_PLACE = "INSERT INTO units (page_id, position, text, forms) VALUES (?, ?, ?, ?)"


@dataclass(frozen=True)
class NewPage:
    hash: str
    size: int
    language: str
    language_declared: bool
    cut_short: bool
    kinds: str
    unit_sizes: bytes
    html: str
    cutting: str | None = None


@dataclass(frozen=True)
class StoredPage:
    id: int
    kinds: str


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
    return [with_forms(text, forms) for text, forms in db.execute(_TEXTS, {"page": page_id}).all()]


def cutting_of(db: Connection, page_id: int) -> Cutting:
    return Cutting.unpacked(db.execute(_CUTTING, {"page": page_id}).scalar_one())


def find_page(db: Connection, page_hash: str) -> StoredPage | None:
    row = db.execute(_PAGE, {"hash": page_hash}).first()
    return StoredPage(*row) if row else None


def save_page(db: Connection, page: NewPage, texts: Sequence[str]) -> int:
    """The page's id. A page that is already stored is left as it is."""
    if (page_id := insert_if_new(db, pages, vars(page))) is None:
        return id_by_hash(db, pages, vars(page))
    rows = [(page_id, at, str(text), packed_forms(text)) for at, text in enumerate(texts)]
    if db.dialect.name == "sqlite" and rows:  # Three times as fast as rows given by name.
        db.exec_driver_sql(_UNITS_BY_PLACE, rows)
    else:
        insert_new(db, units, [dict(zip(units.c.keys(), row, strict=True)) for row in rows])
    return page_id


def save_reference(db: Connection, reference: Reference) -> int:
    row = {"text": reference.text, "wanted": reference.wanted, "unwanted": reference.unwanted}
    stored = {**row, "hash": digest(row), "has_text": reference.text is not None}
    return id_by_hash(db, reference_texts, stored)


def reference_of(db: Connection, reference_id: int | None) -> Reference | None:
    if reference_id is None:
        return None
    row = db.execute(_REFERENCE, {"id": reference_id}).one()
    return Reference(row.text, tuple(row.wanted), tuple(row.unwanted))
