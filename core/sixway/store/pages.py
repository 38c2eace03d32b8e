"""Pages, their units and their references, in and out of the store.

A page is one cut of some HTML, and never changes. The same HTML can have several.

The versions of Sixway's rules are written beside what was worked out by them. A row with other
rules, or with none, is from an earlier Sixway. It is never changed, since finished runs refer to
it; new work gets a new row.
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
_FIRST = select(FIRST_ID).where(pages.c.id == bindparam("page")).correlate(None).scalar_subquery()
_HTML = select(pages.c.html).where(pages.c.id == _FIRST)
_REFERENCE = select(reference_texts).where(reference_texts.c.id == bindparam("id"))
_UNITS_BY_PLACE = "INSERT INTO units (page_id, position, text, forms) VALUES (?, ?, ?, ?)"

PAGE_RULES = f"cut {CUT_VERSION}, language {LANGUAGE_VERSION}, alignment {ALIGNMENT_VERSION}"
"""Behind a page's units and language, and the labels that a reference gives it."""
OUTPUT_RULES = f"alignment {ALIGNMENT_VERSION}, scorer {SCORER_VERSION}"
"""Behind an extraction's outcome, and every count that is kept by its id."""


@dataclass(frozen=True)
class NewPage:
    """A page's row, before it is stored."""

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
    """A stored page's id, and the kinds of its units."""

    id: int
    kinds: str


def save_page(db: Connection, page: NewPage, texts: Sequence[str]) -> int:
    """Store a page and return its id. A row with the same HTML, units and facts is used again."""
    page_id = _insert(db, vars(page), texts) or _another_cut(db, page, texts)
    cut_hash = _cut_hash(page.hash, Cutting.unpacked(page.cutting))
    insert_new(db, cuts, [{"hash": cut_hash, "page_id": page_id}])
    return page_id


def find_page(db: Connection, html_hash: str, cutting: Cutting | None = None) -> StoredPage | None:
    """Return the page that this HTML comes to today, if that has been worked out."""
    row = db.execute(_PAGE, {"hash": _cut_hash(html_hash, cutting or Cutting())}).first()
    return StoredPage(*row) if row else None


def html_of(db: Connection, page_id: int) -> str:
    """Return a page's cleaned HTML."""
    return db.execute(_HTML, {"page": page_id}).scalar_one()


def html_bytes(db: Connection, page_id: int) -> bytes:
    """Return a page's cleaned HTML in UTF-8, as a worker takes it."""
    return html_of(db, page_id).encode()


def unit_texts(db: Connection, page_id: int) -> Sequence[str]:
    """Return the texts of a page's units, in order."""
    return [with_forms(text, forms) for text, forms in db.execute(_TEXTS, {"page": page_id}).all()]


def cutting_of(db: Connection, page_id: int) -> Cutting:
    """Return where marks and selectors made the page's cut finer."""
    return Cutting.unpacked(db.execute(_CUTTING, {"page": page_id}).scalar_one())


def markup_in(db: Connection, page_id: int) -> tuple[str, Markup | None]:
    """Return a page's kinds and its markup, which is None where an earlier format stored it."""
    kinds, packed = db.execute(_MARKUP, {"page": page_id}).one()
    return kinds, Markup.unpacked(packed)


def kinds_of(db: Connection, page_id: int) -> str:
    """Return the codes of the kinds of a page's units."""
    return db.execute(select(pages.c.kinds).where(pages.c.id == page_id)).scalar_one()


def cuts_of(db: Connection, page_ids: Collection[int]) -> dict[int, list[int]]:
    """Map the id of every cut of these pages' HTML to those of the pages that have that HTML."""
    asked = defaultdict(list)
    for page_id, first_id in db.execute(
        select(pages.c.id, FIRST_ID).where(pages.c.id.in_(page_ids))
    ):
        asked[first_id].append(page_id)
    later = db.execute(
        select(pages.c.id, pages.c.first_id).where(pages.c.first_id.in_(asked))
    ).all()
    return {**asked, **{page_id: asked[first_id] for page_id, first_id in later}}


def first_of(page_id: int | ColumnElement[int]) -> ScalarSelect[int]:
    """Return a subquery for the id that stands for all cuts of this page's HTML."""
    return select(FIRST_ID).where(pages.c.id == page_id).correlate_except(pages).scalar_subquery()


def pack_sizes(sizes: Sequence[Sequence[int]]) -> bytes:
    """Pack each unit's letters and content tokens into bytes."""
    return np.array(sizes, "<u4").tobytes()


def unpack_sizes(packed: bytes) -> Ints:
    """Unpack two rows: each unit's letters, and its content tokens."""
    return np.frombuffer(packed, "<u4").astype(np.int64).reshape(2, len(packed) // 8)


def save_reference(db: Connection, reference: Reference) -> int:
    """Store a reference text or snippets, unless they are there, and return their id."""
    row = {"text": reference.text, "wanted": reference.wanted, "unwanted": reference.unwanted}
    stored = {**row, "hash": digest(row), "has_text": reference.text is not None}
    return id_by_hash(db, reference_texts, stored)


def reference_of(db: Connection, reference_id: int | None) -> Reference | None:
    """Return the stored reference with this id, or None without an id."""
    if reference_id is None:
        return None
    row = db.execute(_REFERENCE, {"id": reference_id}).one()
    return Reference(row.text, tuple(row.wanted), tuple(row.unwanted))


def _cut_hash(html_hash: str, cutting: Cutting) -> str:
    return digest(html_hash, PAGE_RULES, cutting.marked, cutting.selected)


def _another_cut(db: Connection, page: NewPage, texts: Sequence[str]) -> int:
    """Return the id of a page whose HTML is stored, adding a row if it was cut otherwise."""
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
    """Insert a page with its units and return its id, or None if a row has its hash already."""
    page_id = insert_if_new(db, pages, row)
    if page_id is None:
        return None
    rows = [(page_id, at, str(text), packed_forms(text)) for at, text in enumerate(texts)]
    if db.dialect.name == "sqlite" and rows:  # Three times as fast as rows given by name.
        db.exec_driver_sql(_UNITS_BY_PLACE, rows)
    else:
        insert_new(db, units, [dict(zip(units.c.keys(), each, strict=True)) for each in rows])
    return page_id
