"""Take an entry, with all that people have said about it, to another cut of the same HTML.

A page is cut again when marks or selectors need its inline elements apart, and when an earlier
Sixway stored it. The latter means parsing every page, which is too slow for a migration, so it is
done for each suite when that is next used.

Each entry records the rules that it was worked out by, and moves in one transaction. So a kill
loses nothing, and a second process passes over what the first has done.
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
    count_clicks,
    given_hash,
    given_labels,
)
from sixway.suites.pages import PreparedPage, document_of, prepare
from sixway.vocabulary import ARTICLE, BOILERPLATE, KIND_CODES, NOT_CLICKED, UNSCORED

_LOSSES: dict[Literal["lost_clicks", "lost_labels", "unlabelled"], tuple[str, str, str]] = {
    "lost_clicks": ("Lost clicks", "click", "found no block to go to"),
    "lost_labels": ("Lost labels", "label", "from marks or labels files found no block to go to"),
    "unlabelled": ("New blocks", "new block", "came without a label"),
}
"""For each count in `Carried`: its notice's name, what it counts, and what became of those."""

_AS_MARKS_GIVE = dict.fromkeys(ASIDE_CODES, BOILERPLATE) | {KIND_CODES[DATA]: ARTICLE}
"""The labels that marks give to the kinds of unit which an earlier Sixway did not cut."""


def is_behind(store: Store, suite_id: int) -> bool:
    """Return whether the suite has entries that an earlier Sixway cut."""
    with store.read() as db:
        return bool(entries_behind(db, suite_id))


def upgrade_suite(store: Store, suite_id: int, progress: Progress) -> list[Notice]:
    """Move the entries that an earlier Sixway cut to today's units and languages.

    Returns notices of what it did, if it changed any page. `left_behind` has what could not follow.
    """
    with store.read() as db:
        behind = entries_behind(db, suite_id)
    told: list[Notice] = []
    done: Counter[str] = Counter()
    for number, entry_id in enumerate(behind):
        progress(f"Updating stored pages: {number:,} of {len(behind):,}", number / len(behind))
        with store.read() as db:
            suite = suite_in(db, suite_id)
            old = entry_in(db, entry_id)
            if old is None or old.rules == PAGE_RULES:
                continue
            try:
                selected = selected_apart(html_of(db, old.page_id), suite.selectors)
                cutting = replace(cutting_of(db, old.page_id), selected=selected)
                recut = Recut(db, suite, old, cut_again(db, old, cutting))
            except CannotWork:
                raise
            except (UserError, MemoryError) as error:
                told.append(_keep_old_units(store, old, str(error) or "It does not fit in memory."))
                continue
        with store.write() as db:
            new = recut.save(db, suite_in(db, suite_id, to_change=True))
        if new and new.page_id != old.page_id and not new.gone:
            done["pages"] += 1
            done["languages"] += new.language != old.language
            done["clicks"] += count_clicks(old.clicked)
            done["lost"] += _lost_clicks(new) - _lost_clicks(old)
    if done:
        told.append(Notice(get_suite(store, suite_id).name, _summary(done), "changed"))
    return told


def left_behind(store: Store, suite_id: int) -> list[Notice]:
    """Return warnings about the clicks and labels that could not follow a page to a new cut.

    They are given until someone next labels that page.
    """
    with store.read() as db:
        found = carried_entries(db, suite_id)
    notices = []
    for key, (name, thing, what) in _LOSSES.items():
        pages = [(page, carried[key]) for page, carried in found if carried.get(key)]
        if pages:
            names = [f"{page} ({number:,})" for page, number in pages]
            total = counted(sum(number for _, number in pages), thing)
            message = (
                f"When the pages were cut into today's blocks, {total} {what}: {some_of(names)}. "
                "This is said until each page has been labelled again."
            )
            notices.append(Notice(name, message, "warning"))
    return notices


def cut_again(db: Connection, entry: Entry, cutting: Cutting) -> PreparedPage | StoredPage:
    """Return the entry's page as it is cut today.

    Raises UserError for one that is now past a limit.
    """
    stored = find_page(db, entry.html_hash, cutting)
    return stored or prepare(Document(entry.name, html_of(db, entry.page_id)), cutting)


class Recut:
    """The move of one entry to another cut of its HTML.

    It does the slow work when it is made, so that no other writer has to wait for that.
    """

    def __init__(
        self, db: Connection, suite: Suite, entry: Entry, page: PreparedPage | StoredPage
    ) -> None:
        self._suite, self._entry, self._page = suite, entry, page
        if isinstance(page, StoredPage):
            self._index, self._kinds = UnitIndex(unit_texts(db, page.id), page.kinds), page.kinds
            self._apart = cutting_of(db, page.id).apart
        else:
            self._index, self._kinds = page.text.index, page.page.kinds
            self._apart = Cutting.unpacked(page.page.cutting).apart
        self._old_texts = unit_texts(db, entry.page_id)
        self._old_kinds = kinds_of(db, entry.page_id)
        self._moved = self._on_new_units(replace(document_of(db, entry), declared=()))

    def save(self, db: Connection, suite: Suite) -> Entry | None:
        """Store the moved entry and return it. The caller holds the suite.

        Returns None if another has removed or moved the entry meanwhile.
        """
        was, page = self._entry, self._page
        entry = entry_in(db, was.id)
        if entry is None or (entry.page_id, entry.rules) != (was.page_id, was.rules):
            return None
        if (entry, suite) != (was, self._suite):
            return Recut(db, suite, entry, page).save(db, suite)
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
        return Places.by_letters(
            self._old_texts, self._old_kinds, self._index, self._kinds, whole=False
        )

    def _on_new_units(self, document: Document) -> Entry:
        """Return the entry on the new units.

        What a reference, snippets and selectors say is worked out anew. Clicks, and the labels of
        marks and labels files, follow their text.
        """
        old, selectors = self._entry, self._suite.selectors
        anew = given_labels(document, self._index, self._kinds, self._apart)
        selected = None
        if selectors and old.selected is not None:
            selected = labels_from_selectors(document.html, selectors, self._apart)
        entry = replace(
            old,
            rules=PAGE_RULES,
            given=anew.labels,
            kinds=anew.kinds,
            reference_fit=anew.reference_fit,
            selected=selected,
            clicked=self._clicks(old.clicked),
        )
        if file_clicks := old.from_file.get("clicked"):
            entry = replace(
                entry, from_file={**old.from_file, "clicked": self._clicks(file_clicks)}
            )
        has_own_labels = old.given_hash != given_hash(document)
        if has_own_labels:
            entry = replace(entry, given=self._own_labels(anew.labels), kinds=self._own_kinds())
        entry = composed(entry, self._suite)
        if not (has_own_labels or old.clicked):
            return entry
        return replace(entry, carried=self._losses(entry, has_own_labels))

    def _own_labels(self, anew: str) -> str:
        """Return the labels of its marks or labels file, carried to the new units.

        Where they name both kinds of text, a new kind of unit gets what marks would give it.
        """
        old = self._entry.given
        usual = _AS_MARKS_GIVE if ARTICLE in old and BOILERPLATE in old else {}
        carried = self._places.labels(old, self._kinds)
        labels = []
        for unit, (kind, code) in enumerate(zip(self._kinds, anew, strict=True)):
            if code == UNSCORED:
                code = usual.get(kind, code)
            labels.append(carried.get(unit, code))
        return "".join(labels)

    def _clicks(self, clicks: str | None) -> str | None:
        """Return the clicks, moved to the new units."""
        return clicks and as_clicks(self._places.clicks(clicks, self._kinds))

    def _own_kinds(self) -> str:
        """Return the new units' kinds, with a labels file's corrections.

        A correction stands if the cut still says what it said before.
        """
        as_cut = self._places.carried(self._old_kinds)
        corrected = self._places.carried(self._entry.kinds)
        return "".join(
            corrected[unit] if as_cut.get(unit) == kind else kind
            for unit, kind in enumerate(self._kinds)
        )

    def _losses(self, entry: Entry, has_own_labels: bool) -> Carried | None:
        """Return what could not follow to the new units, added to what earlier cuts lost."""
        old, places = self._entry, self._places
        was = old.carried or {}
        lost_clicks = places.lost(old.clicked, NOT_CLICKED) if old.clicked else 0
        lost_labels = places.lost(old.given, UNSCORED) if has_own_labels else 0
        unlabelled = 0
        if 2 * old.labels.count(UNSCORED) < len(old.labels):  # It was mostly labelled.
            known = places.sources.keys() - places.parts(self._kinds)
            new = [code for unit, code in enumerate(entry.labels) if unit not in known]
            unlabelled = new.count(UNSCORED)
        losses = Carried(
            given=has_own_labels,
            lost_clicks=was.get("lost_clicks", 0) + lost_clicks,
            lost_labels=was.get("lost_labels", 0) + lost_labels,
            unlabelled=was.get("unlabelled", 0) + unlabelled,
        )
        return losses if any(losses.values()) else None


def _keep_old_units(store: Store, entry: Entry, why: str) -> Notice:
    """Mark an entry that cannot be cut again as done, and return the warning."""
    with store.write() as db:
        suite_in(db, entry.suite_id, to_change=True)
        if now := entry_in(db, entry.id):
            save_entries(db, [replace(now, rules=PAGE_RULES)])
    return Notice(entry.name, f"It keeps the blocks of an earlier Sixway. {why}", "warning")


def _lost_clicks(entry: Entry) -> int:
    return (entry.carried or {}).get("lost_clicks", 0)


def _summary(done: Counter[str]) -> str:
    """Say how many pages are now cut differently, and what became of their labels."""
    said = f"This version of Sixway reads {counted(done['pages'], 'stored page')} differently"
    said += f", and finds another language on {done['languages']:,}." if done["languages"] else "."
    if clicks := done["clicks"]:
        said += f" Clicks carried over by their text: {clicks - done['lost']:,} of {clicks:,}."
    return f"{said} Earlier runs keep their blocks and figures."
