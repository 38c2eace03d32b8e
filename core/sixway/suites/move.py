"""Take an entry, with all that people have said about it, to another cut of the same HTML."""

from dataclasses import replace
from functools import cached_property

from sixway.content.alignment import UnitIndex
from sixway.content.cutting import Cutting
from sixway.content.data_article import DATA
from sixway.content.selectors import labels_from_selectors
from sixway.inputs import Document
from sixway.store.entries import (
    Carried,
    Connection,
    Entry,
    click_times,
    entry_in,
    save_click_times,
    save_entries,
)
from sixway.store.pages import (
    StoredPage,
    cutting_of,
    find_page,
    html_of,
    kinds_of,
    save_page,
    unit_texts,
)
from sixway.store.rules import PAGE_RULES
from sixway.store.suites import Suite
from sixway.suites.composition import composed
from sixway.suites.documents import document_of
from sixway.suites.given_labels import as_clicks, given_hash, given_labels
from sixway.suites.places import ASIDE_CODES, Places
from sixway.suites.prepared_page import PreparedPage, prepare
from sixway.vocabulary import ARTICLE, BOILERPLATE, KIND_CODES, NOT_CLICKED, UNSCORED

_USUAL = dict.fromkeys(ASIDE_CODES, BOILERPLATE) | {KIND_CODES[DATA]: ARTICLE}


def cut_again(db: Connection, entry: Entry, cutting: Cutting) -> PreparedPage | StoredPage:
    """The entry's page as it is cut today. Raises UserError for one that is now past a limit."""
    stored = find_page(db, entry.html_hash, cutting)
    return stored or prepare(Document(entry.name, html_of(db, entry.page_id)), cutting)


class Move:
    """It does the slow work when it is made, so that no other writer has to wait for that."""

    def __init__(
        self, db: Connection, suite: Suite, entry: Entry, page: PreparedPage | StoredPage
    ) -> None:
        self._suite, self._entry, self._page = suite, entry, page
        if isinstance(page, StoredPage):
            self._index, self._kinds = UnitIndex(unit_texts(db, page.id)), page.kinds
            self._apart = cutting_of(db, page.id).apart
        else:
            self._index, self._kinds = page.text.index, page.page.kinds
            self._apart = Cutting.unpacked(page.page.cutting).apart
        self._earlier = unit_texts(db, entry.page_id), kinds_of(db, entry.page_id)
        self._moved = self._worked_out(replace(document_of(db, entry), declared=()))

    def save(self, db: Connection, suite: Suite) -> Entry | None:
        """With the suite held. None if the entry has been removed or moved by another meanwhile."""
        was, page, entry = self._entry, self._page, entry_in(db, self._entry.id)
        if entry is None or (entry.page_id, entry.rules) != (was.page_id, was.rules):
            return None
        if (entry, suite) != (was, self._suite):
            return Move(db, suite, entry, page).save(db, suite)
        texts = self._index.texts
        page_id = page.id if isinstance(page, StoredPage) else save_page(db, page.page, texts)
        save_entries(db, [replace(self._moved, page_id=page_id)])
        if times := click_times(db, entry.id):
            sources = self._places.sources.items()
            moved = {new: times[olds[0]] for new, olds in sources if olds[0] in times}
            save_click_times(db, entry.id, moved)
        return entry_in(db, entry.id)

    @cached_property
    def _places(self) -> Places:
        return Places.by_letters(*self._earlier, self._index, self._kinds, whole=False)

    def _worked_out(self, document: Document) -> Entry:
        """What a reference, snippets and selectors say is worked out anew, and the rest follows."""
        old, css = self._entry, self._suite.selectors
        anew = given_labels(document, self._index, self._kinds, self._apart)
        by_selectors = css and old.selected is not None
        entry = replace(
            old,
            rules=PAGE_RULES,
            given=anew.labels,
            kinds=anew.kinds,
            reference_fit=anew.reference_fit,
            selected=labels_from_selectors(document.html, css, self._apart)
            if by_selectors
            else None,
            clicked=self._clicks(old.clicked),
        )
        if old.from_file and (from_file := old.from_file.get("clicked")):
            entry = replace(entry, from_file={**old.from_file, "clicked": self._clicks(from_file)})
        if has_own_labels := old.given_hash != given_hash(document):
            entry = replace(entry, given=self._own_labels(anew.labels), kinds=self._own_kinds())
        entry = composed(entry, self._suite)
        if not (has_own_labels or old.clicked):
            return entry
        return replace(entry, carried=self._account(entry, has_own_labels))

    def _own_labels(self, anew: str) -> str:
        """Where they name both kinds of text, a new kind of unit gets what marks would give it."""
        old = self._entry.given
        usual = _USUAL if ARTICLE in old and BOILERPLATE in old else {}
        carried = self._places.labels(old, self._kinds)
        return "".join(
            carried.get(unit) or (usual.get(kind, code) if code == UNSCORED else code)
            for unit, (kind, code) in enumerate(zip(self._kinds, anew, strict=True))
        )

    def _clicks(self, clicks: str | None) -> str | None:
        return clicks and as_clicks(self._places.clicks(clicks, self._kinds))

    def _own_kinds(self) -> str:
        """A labels file may correct a unit's kind. That stands if the cut still says the same."""
        found, said = (self._places.carried(k) for k in (self._earlier[1], self._entry.kinds))
        return "".join(said[u] if found.get(u) == k else k for u, k in enumerate(self._kinds))

    def _account(self, entry: Entry, has_own_labels: bool) -> Carried | None:
        old, places = self._entry, self._places
        was, clicks = old.carried or {}, old.clicked or NOT_CLICKED * len(old.kinds)
        known = places.sources.keys() - places.parts(self._kinds)
        new = [code for unit, code in enumerate(entry.labels) if unit not in known]
        mostly_labelled = 2 * old.labels.count(UNSCORED) < len(old.labels)
        account = Carried(
            given=has_own_labels,
            lost_clicks=was.get("lost_clicks", 0) + places.lost(clicks, NOT_CLICKED),
            lost_labels=was.get("lost_labels", 0)
            + places.lost(old.given, UNSCORED) * has_own_labels,
            unlabelled=was.get("unlabelled", 0) + new.count(UNSCORED) * mostly_labelled,
        )
        return account if any(account.values()) else None
