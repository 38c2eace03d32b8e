"""Move a suite that an earlier Sixway stored to today's units and languages.

Each entry records the rules that it was worked out by, and moves in one transaction. So a kill
loses nothing, and a second process passes over what the first has done.

Take an entry, with all that people have said about it, to another cut of the same HTML.
"""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import Literal

from sixway.content.alignment import UnitIndex
from sixway.content.selectors import labels_from_selectors, selected_apart
from sixway.content.shells import DATA
from sixway.content.units import Cutting
from sixway.errors import CannotWork, UserError
from sixway.inputs import Document, Notice
from sixway.phrases import counted, some_of
from sixway.progress import Progress
from sixway.store import Store
from sixway.store.entries import (
    Carried,
    Connection,
    Entry,
    carried_entries,
    click_times,
    entries_behind,
    entry_in,
    save_click_times,
    save_entries,
)
from sixway.store.pages import (
    PAGE_RULES,
    StoredPage,
    cutting_of,
    find_page,
    html_of,
    kinds_of,
    save_page,
    unit_texts,
)
from sixway.store.suites import Suite, get_suite, suite_in
from sixway.suites.given_labels import (
    ASIDE_CODES,
    Places,
    as_clicks,
    composed,
    given_hash,
    given_labels,
)
from sixway.suites.pages import PreparedPage, document_of, prepare
from sixway.vocabulary import ARTICLE, BOILERPLATE, KIND_CODES, NOT_CLICKED, UNSCORED

_LEFT: dict[Literal["lost_clicks", "lost_labels", "unlabelled"], tuple[str, str, str]] = {
    "lost_clicks": ("Lost clicks", "click", "found no block to go to"),
    "lost_labels": ("Lost labels", "label", "from marks or labels files found no block to go to"),
    "unlabelled": ("New blocks", "new block", "came without a label"),
}

_USUAL = dict.fromkeys(ASIDE_CODES, BOILERPLATE) | {KIND_CODES[DATA]: ARTICLE}


def is_behind(store: Store, suite_id: int) -> bool:
    with store.read() as db:
        return bool(entries_behind(db, suite_id))


def upgrade_suite(store: Store, suite_id: int, progress: Progress) -> list[Notice]:
    """Says what it did, if it changed any page. `left_behind` has what could not follow."""
    with store.read() as db:
        behind = entries_behind(db, suite_id)
    told, done = list[Notice](), Counter[str]()
    for number, entry_id in enumerate(behind):
        progress(f"Updating stored pages: {number:,} of {len(behind):,}", number / len(behind))
        with store.read() as db:
            suite, old = suite_in(db, suite_id), entry_in(db, entry_id)
            if old is None or old.rules == PAGE_RULES:
                continue
            try:
                selected = selected_apart(html_of(db, old.page_id), suite.selectors)
                cutting = replace(cutting_of(db, old.page_id), selected=selected)
                move = Move(db, suite, old, cut_again(db, old, cutting))
            except CannotWork:
                raise
            except (UserError, MemoryError) as error:
                told.append(_stay(store, old, str(error) or "It does not fit in memory."))
                continue
        with store.write() as db:
            new = move.save(db, suite_in(db, suite_id, to_change=True))
        if new and new.page_id != old.page_id and not new.gone:
            done.update(pages=1, languages=new.language != old.language, clicks=_clicks(old))
            done["lost"] += _lost_clicks(new) - _lost_clicks(old)
    if done:
        told.append(Notice(get_suite(store, suite_id).name, _summary(done), "changed"))
    return told


def left_behind(store: Store, suite_id: int) -> list[Notice]:
    """What could not follow a page's text. It is told until someone next labels that page."""
    with store.read() as db:
        found = carried_entries(db, suite_id)
    notices = []
    for key, (name, thing, what) in _LEFT.items():
        if pages := [(page, n) for page, said in found if (n := said.get(key, 0))]:
            names = [f"{page} ({number:,})" for page, number in pages]
            total = counted(sum(number for _, number in pages), thing)
            message = (
                f"When the pages were cut into today's blocks, {total} {what}: {some_of(names)}. "
                "This is said until each page has been labelled again."
            )
            notices.append(Notice(name, message, "warning"))
    return notices


def _stay(store: Store, entry: Entry, why: str) -> Notice:
    with store.write() as db:
        suite_in(db, entry.suite_id, to_change=True)
        if now := entry_in(db, entry.id):
            save_entries(db, [replace(now, rules=PAGE_RULES)])
    return Notice(entry.name, f"It keeps the blocks of an earlier Sixway. {why}", "warning")


def _clicks(entry: Entry) -> int:
    return len((entry.clicked or "").replace(NOT_CLICKED, ""))


def _lost_clicks(entry: Entry) -> int:
    return (entry.carried or {}).get("lost_clicks", 0)


def _summary(done: Counter[str]) -> str:
    said = f"This version of Sixway reads {counted(done['pages'], 'stored page')} differently"
    said += f", and finds another language on {done['languages']:,}." if done["languages"] else "."
    if clicks := done["clicks"]:
        said += f" Clicks carried over by their text: {clicks - done['lost']:,} of {clicks:,}."
    return f"{said} Earlier runs keep their blocks and figures."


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
