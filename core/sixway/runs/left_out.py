"""The pages of a run that stay out of its figures: walls, and repeats of another page's text.

Only a page without labels is left out. Labels say what is wanted of a page, whatever it is.
"""

from collections import defaultdict

from sixway.content.units import Cutting
from sixway.store import Store
from sixway.store.entries import Entry
from sixway.store.pages import unit_texts
from sixway.store.results import RunPage
from sixway.suites.given_labels import POOR_FIT

REPEAT = "repeat"


def wall_on(page: RunPage | Entry) -> str | None:
    """Return the kind of wall that a page is. One that has its reference's text is none."""
    return Cutting.unpacked(page.cutting).wall if (page.reference_fit or 0) < POOR_FIT else None


class Sieve:
    """Takes a run's pages one by one, and says which of them are left out."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._unread = defaultdict[str, list[int]](list)
        """For each sequence of kinds of unit, the pages with it whose text was not needed yet."""
        self._texts: set[int] = set()

    def why_left_out(self, page: RunPage) -> str | None:
        """Return the page's kind of wall, or REPEAT, or None if the page counts."""
        if page.scored or page.reference_id is not None:
            return None
        if wall := wall_on(page):
            return wall
        if page.fields:  # Its title, author or date is labelled.
            return None
        if page.kinds not in self._unread:  # Most pages differ in this, and are never read.
            self._unread[page.kinds].append(page.page_id)
            return None
        while self._unread[page.kinds]:
            self._texts.add(self._text_hash(self._unread[page.kinds].pop()))
        text = self._text_hash(page.page_id)
        is_repeat = text in self._texts
        self._texts.add(text)
        return REPEAT if is_repeat else None

    def _text_hash(self, page_id: int) -> int:
        with self._store.read() as db:
            return hash(tuple(map(str, unit_texts(db, page_id))))
