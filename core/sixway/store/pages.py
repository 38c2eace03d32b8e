"""Pages, their units and their references, in and out of the store.

A page is one cut of some HTML, and never changes. The same HTML can have several.

The versions of Sixway's own rules, as they are written beside what was worked out by them.

A row with other rules, or with none, is from an earlier Sixway. It is never changed, since finished
runs refer to it; new work gets a new row.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields

import numpy as np
from sqlalchemy import ColumnElement, Connection, ScalarSelect, bindparam, select

from sixway.content.alignment import ALIGNMENT_VERSION
from sixway.content.blocks import packed_forms, with_forms
from sixway.content.language import LANGUAGE_VERSION
from sixway.content.markup import Markup
from sixway.content.units import CUT_VERSION, Cutting
from sixway.scoring.counts import Ints, Reference
from sixway.scoring.metrics import SCORER_VERSION
from sixway.store.database import digest, id_by_hash, insert_if_new, insert_new
from sixway.store.schema import FIRST_ID, cuts, pages, reference_texts, units

# These run for every page, and building a statement costs more than running it.
_PAGE = select(pages.c.id, pages.c.kinds).join(cuts).where(cuts.c.hash == bindparam("hash"))
_CUTTING = select(pages.c.cutting).where(pages.c.id == bindparam("page"))
_MARKUP = select(pages.c.kinds, pages.c.markup).where(pages.c.id == bindparam("page"))
_TEXTS = (
    select(units.c.text, units.c.forms)
    .where(units.c.page_id == bindparam("page"))
    .order_by(units.c.position)
)
_REFERENCE = select(reference_texts).where(reference_texts.c.id == bindparam("id"))
_UNITS_BY_PLACE = "INSERT INTO units (page_id, position, text, forms) VALUES (?, ?, ?, ?)"

PAGE_RULES = f"cut {CUT_VERSION}, language {LANGUAGE_VERSION}, alignment {ALIGNMENT_VERSION}"
"""Behind a page's units and language, and the labels that a reference gives it."""
OUTPUT_RULES = f"alignment {ALIGNMENT_VERSION}, scorer {SCORER_VERSION}"
"""Behind an extraction's outcome, and every count that is kept by its id."""


def first_of(page_id: int | ColumnElement[int]) -> ScalarSelect[int]:
    """The id that stands for all cuts of this page's HTML."""
    return select(FIRST_ID).where(pages.c.id == page_id).correlate_except(pages).scalar_subquery()


_HTML = select(pages.c.html).where(pages.c.id == first_of(bindparam("page")))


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
    markup: str | None = None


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


def markup_in(db: Connection, page_id: int) -> tuple[str, Markup | None]:
    """Its kinds, and its markup unless the first release stored it."""
    kinds, packed = db.execute(_MARKUP, {"page": page_id}).one()
    return kinds, Markup.unpacked(packed) if packed else None


def kinds_of(db: Connection, page_id: int) -> str:
    return db.execute(select(pages.c.kinds).where(pages.c.id == page_id)).scalar_one()


def cuts_of(db: Connection, page_ids: Collection[int]) -> dict[int, list[int]]:
    """Every cut of these pages' HTML, each with those of the pages that have its HTML."""
    asked, p = defaultdict(list), pages.c
    for page_id, first_id in db.execute(select(p.id, FIRST_ID).where(p.id.in_(page_ids))):
        asked[first_id].append(page_id)
    later = db.execute(select(p.id, p.first_id).where(p.first_id.in_(asked))).all()
    return {**asked, **{page_id: asked[first_id] for page_id, first_id in later}}


def find_page(db: Connection, html_hash: str, cutting: Cutting | None = None) -> StoredPage | None:
    """The page that this HTML comes to today, if that has been worked out."""
    row = db.execute(_PAGE, {"hash": _cut_hash(html_hash, cutting or Cutting())}).first()
    return StoredPage(*row) if row else None


def save_page(db: Connection, page: NewPage, texts: Sequence[str]) -> int:
    """The page's id. Where the HTML is stored with just these units and facts, that row serves."""
    page_id = _insert(db, vars(page), texts) or _another_cut(db, page, texts)
    cut_hash = _cut_hash(page.hash, Cutting.unpacked(page.cutting))
    insert_new(db, cuts, [{"hash": cut_hash, "page_id": page_id}])
    return page_id


def _cut_hash(html_hash: str, cutting: Cutting) -> str:
    return digest(html_hash, PAGE_RULES, cutting.marked, cutting.selected)


def _another_cut(db: Connection, page: NewPage, texts: Sequence[str]) -> int:
    names = [f.name for f in fields(NewPage) if f.name not in ("hash", "html", "markup")]
    query = select(pages.c.id, *(pages.c[name] for name in names)).where(pages.c.hash == page.hash)
    first_id, *facts = db.execute(query).one()
    ours = _content_hash([getattr(page, name) for name in names], texts)
    if ours == _content_hash(facts, unit_texts(db, first_id)):
        return first_id
    row = vars(page) | {"hash": f"{page.hash} {ours[:16]}", "first_id": first_id, "html": ""}
    return _insert(db, row, texts) or id_by_hash(db, pages, row)


def _content_hash(facts: Sequence[object], texts: Sequence[str]) -> str:
    return digest(repr(facts), texts, [packed_forms(text) for text in texts])


def _insert(db: Connection, row: dict[str, object], texts: Sequence[str]) -> int | None:
    """None if a row has that hash already."""
    if (page_id := insert_if_new(db, pages, row)) is None:
        return None
    rows = [(page_id, at, str(text), packed_forms(text)) for at, text in enumerate(texts)]
    if db.dialect.name == "sqlite" and rows:  # Three times as fast as rows given by name.
        db.exec_driver_sql(_UNITS_BY_PLACE, rows)
    else:
        insert_new(db, units, [dict(zip(units.c.keys(), each, strict=True)) for each in rows])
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
