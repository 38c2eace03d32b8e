"""What a stored page's markup says of its units."""

from collections.abc import Sequence

from sixway.content.inspection import Original
from sixway.content.markup import links_in, markup_of
from sixway.content.stored_units import stored_units
from sixway.content.units import Unit, parse
from sixway.store import Store
from sixway.store.pages import cutting_of, html_of, markup_in


def original_of(store: Store, page_id: int, texts: Sequence[str]) -> Original:
    with store.read() as db:
        kinds, markup = markup_in(db, page_id)
    markup = markup or markup_of(units_again(store, page_id, texts))
    return Original(kinds, markup, lambda: links_in(units_again(store, page_id, texts)))


def units_again(store: Store, page_id: int, texts: Sequence[str] | None) -> list[Unit]:
    """Its units with these texts, or as it would be cut today."""
    with store.read() as db:
        html, apart = html_of(db, page_id), cutting_of(db, page_id).apart
    return stored_units(parse(html), texts, apart)
