"""Everything that is worked out about a page before it is stored."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert

from core.reading import Document
from core.scoring.outcomes import PageText
from core.store import insert_new
from core.store.pages import pack_sizes, page_ids
from core.store.schema import pages, units
from core.units.cutting import cut, parse
from core.units.depth import check_size
from core.units.language import language_of
from core.vocabulary import KIND_CODES


@dataclass(frozen=True)
class PreparedPage:
    row: dict[str, Any]
    text: PageText

    def save(self, db: Connection) -> int:
        """The page's id. A page that is already stored is left as it is."""
        page_hash = self.row["hash"]
        if found := page_ids(db, [page_hash]):
            return found[page_hash]
        insert_new(db, pages, [self.row])
        page_id = page_ids(db, [page_hash])[page_hash]
        rows = [(page_id, position, text) for position, text in enumerate(self.text.index.texts)]
        if db.dialect.name == "sqlite" and rows:  # Three times as fast as rows given by name.
            db.exec_driver_sql(str(insert(units).compile(db)), rows)
        else:
            insert_new(db, units, [dict(zip(units.c.keys(), row, strict=True)) for row in rows])
        return page_id


def prepare(document: Document) -> PreparedPage:
    """Raises UserError for a page that is past a limit."""
    cut_short = check_size(document.html)
    tree = parse(document.html)
    found = cut(tree)
    text = PageText([unit.text for unit in found])
    language, declared = language_of(tree, text.index.texts)
    row = {
        "hash": document.hash,
        "size": len(document.html.encode()),
        "language": language,
        "language_declared": declared,
        "cut_short": cut_short,
        "kinds": "".join(KIND_CODES[unit.kind] for unit in found),
        "unit_sizes": pack_sizes(text.sizes),
        "html": document.html,
    }
    return PreparedPage(row, text)
