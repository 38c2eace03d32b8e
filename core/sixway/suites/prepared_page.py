"""Everything that is worked out about a page before it is stored."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from sixway.content.depth import check_size
from sixway.content.language import language_of
from sixway.content.units import cut, parse
from sixway.inputs import Document
from sixway.scoring.outcomes import PageText
from sixway.store.database import id_by_hash, insert_if_new, insert_new
from sixway.store.pages import pack_sizes
from sixway.store.schema import pages, units
from sixway.vocabulary import KIND_CODES

_UNITS_BY_PLACE = "INSERT INTO units (page_id, position, text) VALUES (?, ?, ?)"


@dataclass(frozen=True)
class PreparedPage:
    row: dict[str, Any]
    text: PageText

    def save(self, db: Connection) -> int:
        """The page's id. A page that is already stored is left as it is."""
        if (page_id := insert_if_new(db, pages, self.row)) is None:
            return id_by_hash(db, pages, self.row)
        rows = [(page_id, position, text) for position, text in enumerate(self.text.index.texts)]
        if db.dialect.name == "sqlite" and rows:  # Three times as fast as rows given by name.
            db.exec_driver_sql(_UNITS_BY_PLACE, rows)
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
