"""Decide which entry of a suite a document becomes, going by the entries that have its very HTML.

A page is known by its URL, or else by its name; but two files with the same HTML are one page, so
that is asked first. Of the suite's entries with the document's HTML, the first case that fits wins:

1. One has the same labels, and an earlier document of this reading matched it. The document is a
   duplicate, and counts once.
2. One that is still unmatched has the same labels, or else the same name. The document updates it.
3. One is still unmatched, and the document is an upload that has no labels or is part of an export.
   The document is taken for that entry.
4. Otherwise the document becomes a new entry. If it is a changed page, `page_versions.py` finds its
   earlier version by name and URL when the reading ends.

"The same labels" are those that came with the files, as `given_hash` sums them up.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sixway.content.alignment import UnitIndex
from sixway.content.selectors import labels_from_selectors
from sixway.inputs import Document, Notice
from sixway.phrases import counted
from sixway.scoring.counts import Reference
from sixway.store.entries import (
    Carried,
    Connection,
    Entry,
    FromFile,
    NewEntry,
    add_entry,
    click_times,
    entries_of_page,
    save_entries,
)
from sixway.store.pages import StoredPage, kinds_of, save_page, save_reference, unit_texts
from sixway.store.suites import Suite
from sixway.suites.given_labels import (
    Given,
    as_clicks,
    compose,
    composed,
    given_hash,
    given_labels,
    has_any_labels,
    is_labelled,
    overlay,
)
from sixway.suites.labels import (
    details_of,
    followed,
    followed_clicks,
    followed_fields,
    with_uploaded_details,
)
from sixway.suites.pages import PreparedPage
from sixway.suites.recutting import Recut
from sixway.suites.sources import Added
from sixway.vocabulary import NOT_CLICKED

_TAGS = ("url", "page_type", "family", "shape", "note", "corpus")


@dataclass
class IncomingPage:
    """A document on its way into a suite, with its page as it is cut for that suite."""

    document: Document
    page: PreparedPage | StoredPage
    uploaded: bool
    """It is an upload, and no file that the suite follows."""
    exported: bool
    """It comes from another suite, into one that has pages or settings of its own."""
    apart: tuple[int, ...] = ()
    """The inline elements that are cut as units of their own."""
    given: Given | None = None
    """The labels from its files. Not worked out where the suite has this page with these labels."""
    _selected: tuple[dict[str, str], str | None] | None = None
    """The selectors that it was last labelled by, and the labels that they gave."""

    @cached_property
    def given_hash(self) -> str:
        """A hash of all that its files say about its labels."""
        return given_hash(self.document)

    @property
    def has_labels(self) -> bool:
        """Whether any labels came with it."""
        document = self.document
        if document.reference is not None or document.wanted or document.unwanted:
            return True
        by_own_settings = self.given and is_labelled(self.given.labels)
        return bool(document.marked_html or document.declared or by_own_settings)

    @property
    def defers_to_suite(self) -> bool:
        """Whether it is an upload that leaves a page the labels which the suite has for it."""
        return self.uploaded and (self.exported or not self.has_labels)

    def work_out_labels(self, db: Connection, suite: Suite) -> tuple[Given, str | None]:
        """Return the labels from its files, and from the suite's selectors. Slow the first time."""
        if self.given is None:
            if isinstance(self.page, StoredPage):
                kinds = self.page.kinds
                index = UnitIndex(unit_texts(db, self.page.id), kinds)
            else:
                index, kinds = self.page.text.index, self.page.page.kinds
            self.given = given_labels(self.document, index, kinds, self.apart)
        if self._selected is None or self._selected[0] != suite.selectors:
            selected = None
            if suite.selectors:
                selected = labels_from_selectors(self.document.html, suite.selectors, self.apart)
            self._selected = suite.selectors, selected
        return self.given, self._selected[1]

    def new_entry(self, db: Connection, suite: Suite, page_id: int) -> NewEntry:
        """Return the entry that it becomes where there is none. Its reference text is stored."""
        document = self.document
        given, selected = self.work_out_labels(db, suite)
        reference_id = None
        if document.reference is not None or document.wanted or document.unwanted:
            reference = Reference(document.reference, document.wanted, document.unwanted)
            reference_id = save_reference(db, reference)
        entry = NewEntry(
            page_id=page_id,
            name=document.name,
            given_hash=self.given_hash,
            reference_id=reference_id,
            reference_fit=given.reference_fit,
            kinds=given.kinds,
            given=given.labels,
            selected=selected,
            clicked=given.clicked,
            labels=given.labels,
            fields=document.fields or None,
            from_file=self._from_upload() if self.uploaded else self._from_file(given.clicked),
            **_tags_of(document),
        )
        if self.uploaded and document.own_settings:
            return _keeping_exported_labels(entry, suite)
        return entry

    def as_followed_file(self, db: Connection, suite: Suite, entry: Entry) -> Entry:
        """Return the entry as its files now have it, but for what people have set in it."""
        document, was = self.document, entry.from_file
        has_clicks = document.own_settings or any(unit.clicked for unit in document.declared)
        is_same = entry.given_hash == self.given_hash and not entry.awaits_files
        if is_same and ("clicked" in was or not has_clicks):
            from_file = self._from_file(was.get("clicked"))
            new = _tags_of(document)
            new.update(name=document.name, gone=False, from_file=from_file)
        else:
            new = self._columns_from_files(db, suite, entry)
        now = new["from_file"]
        new["shape"] = followed(entry.shape, was.get("shape"), now["shape"])
        new["clicked"] = followed_clicks(entry.clicked, was.get("clicked"), now["clicked"])
        new["fields"] = followed_fields(entry.fields, was.get("fields"), document.fields)
        return replace(entry, **new)

    def as_upload_over(self, db: Connection, suite: Suite, entry: Entry) -> Entry:
        """Return the entry with these labels. Its clicks, shape and fields stay as they are."""
        new = self._columns_from_files(db, suite, entry)
        new |= merged_tags(entry, self.document, self.exported)
        touched = click_times(db, entry.id)  # It also has the clicks that were taken back.
        brought = "".join(
            NOT_CLICKED if position in touched else code
            for position, code in enumerate(new["clicked"] or NOT_CLICKED * len(new["kinds"]))
        )
        new["clicked"] = as_clicks(overlay(brought, entry.clicked, NOT_CLICKED))
        for kept in ("name", "shape", "fields", "from_file"):
            del new[kept]
        return replace(entry, **new)

    def _columns_from_files(self, db: Connection, suite: Suite, entry: Entry) -> dict[str, Any]:
        """Return the entry's columns as the files alone would fill them.

        Reading the files again makes up for all that recutting lost, but for clicks.
        """
        lost = (entry.carried or {}).get("lost_clicks")
        carried = Carried(lost_clicks=lost) if lost else None
        return vars(self.new_entry(db, suite, entry.page_id)) | {"carried": carried}

    def _from_upload(self) -> FromFile:
        said = FromFile(uploaded=True)
        if self.exported:
            said["exported"] = True
        if details := details_of(self.document):
            said["last_upload"] = details
        return said

    def _from_file(self, clicked: str | None) -> FromFile:
        said = FromFile(shape=self.document.shape, clicked=clicked)
        if self.document.fields:
            said["fields"] = self.document.fields
        return said


def place_page(db: Connection, suite: Suite, added: Added, incoming: IncomingPage) -> None:
    """Store a page, update or add its entry, and note in `added` what came of it."""
    document, page = incoming.document, incoming.page
    if isinstance(page, StoredPage):
        page_id = page.id
    else:
        page_id = save_page(db, page.page, page.text.index.texts)
    entry_id = _Placement(db, suite, added, incoming, page_id).save_entry()
    added.entry_ids[entry_id] = None
    if document.place:
        place, added.expected = document.place
        added.places[entry_id] = min(place, added.places.get(entry_id, place))
    if incoming.given and incoming.given.unmatched:
        blocks = counted(incoming.given.unmatched, "block")
        message = f"The page lacks {blocks} that its labels file lists."
        added.tell(Notice(document.name, message, "warning"))


def merged_tags(stored: Entry, uploaded: Entry | Document, exported: bool) -> dict[str, Any]:
    """Return the upload's tags, and the stored ones that it lacks. An export only fills gaps."""
    first, second = (stored, uploaded) if exported else (uploaded, stored)
    return {tag: getattr(first, tag) or getattr(second, tag) for tag in _TAGS}


@dataclass
class _Placement:
    """The choice of an entry for one document, whose page is stored."""

    db: Connection
    suite: Suite
    added: Added
    incoming: IncomingPage
    page_id: int

    def save_entry(self) -> int:
        """Take the cases at the top of this file in order, and return the entry's id."""
        incoming = self.incoming
        same_html = entries_of_page(self.db, self.suite.id, self.page_id)
        unmatched = [entry for entry in same_html if entry.id not in self.added.entry_ids]
        same_labels = next((e for e in same_html if e.given_hash == incoming.given_hash), None)
        same_name = next((e for e in unmatched if e.name == incoming.document.name), None)
        if same_labels and same_labels.id in self.added.entry_ids:
            return self._count_once(same_labels)
        if entry := same_labels or same_name:
            return self._upload_again(entry) if incoming.uploaded else self._follow_file(entry)
        if unmatched and incoming.defers_to_suite:
            return self._upload_again(min(unmatched, key=lambda entry: entry.gone))
        return self._add_entry(same_html)

    def _count_once(self, entry: Entry) -> int:
        """Report a duplicate. The entry takes the name that comes first in the files' own order."""
        document = self.incoming.document
        dropped_name = document.name
        is_earlier = document.place and document.place[0] < self.added.places.get(entry.id, 0)
        if is_earlier and (entry.id in self.added.arrived or not self.incoming.uploaded):
            dropped_name = entry.name
            tags = _tags_of(document)
            del tags["shape"]
            entry = replace(entry, name=document.name, **tags)
            save_entries(self.db, [entry])
        self._tell_of_duplicate(entry, "so it counts once", dropped_name)
        return entry.id

    def _follow_file(self, entry: Entry) -> int:
        entry = self._on_this_cut(entry)
        return self._update(entry, self.incoming.as_followed_file(self.db, self.suite, entry))

    def _upload_again(self, entry: Entry) -> int:
        relabelled = self._with_uploaded_labels(entry)
        details = details_of(self.incoming.document)
        now, notices = with_uploaded_details(relabelled, details, self.incoming.exported)
        self.added.tell(*notices)
        return self._update(entry, now)

    def _add_entry(self, same_html: list[Entry]) -> int:
        incoming = self.incoming
        for entry in same_html:
            # Where files are followed, an entry that is still unmatched may be on its way out.
            if not entry.gone and (incoming.uploaded or entry.id in self.added.entry_ids):
                how = "with other labels. It is stored once and scored under each"
                self._tell_of_duplicate(entry, how)
                break
        new = composed(incoming.new_entry(self.db, self.suite, self.page_id), self.suite)
        entry_id = add_entry(self.db, self.suite.id, new)
        self.added.arrived.add(entry_id)
        if incoming.defers_to_suite:
            self.added.keeping_earlier_labels.add(entry_id)
        return entry_id

    def _with_uploaded_labels(self, entry: Entry) -> Entry:
        """Return the entry with the upload's labels if it is to take them, and tell the user."""
        incoming = self.incoming
        same_labels = entry.given_hash == incoming.given_hash
        if same_labels and entry.awaits_files:
            return incoming.as_upload_over(self.db, self.suite, self._on_this_cut(entry))
        if same_labels or not incoming.has_labels:
            how = "so it counts once"
        elif incoming.exported and has_any_labels(entry):
            how = "which keeps the labels that it has in this suite"
        else:
            message = (
                "The suite had this page already, and has taken the labels that came now, in place "
                "of any earlier marks, labels file or reference text. Its clicks stay."
            )
            self.added.tell(Notice(incoming.document.name, message, "changed"))
            return incoming.as_upload_over(self.db, self.suite, self._on_this_cut(entry))
        if not entry.gone:
            self._tell_of_duplicate(entry, how)
        return replace(entry, gone=False)

    def _on_this_cut(self, entry: Entry) -> Entry:
        """Move the entry to the document's cut, which its marks may make another, and return it."""
        if entry.page_id == self.page_id:
            return entry
        page = StoredPage(self.page_id, kinds_of(self.db, self.page_id))
        return Recut(self.db, self.suite, entry, page).save(self.db, self.suite) or entry

    def _update(self, entry: Entry, now: Entry) -> int:
        """Store an entry as it is now, if it has changed, and return its id."""
        if now != entry:
            save_entries(self.db, [composed(now, self.suite)])
        if entry.gone:
            self.added.arrived.add(entry.id)
        return entry.id

    def _tell_of_duplicate(self, entry: Entry, how: str, name: str | None = None) -> None:
        message = f"The same page as {entry.name}, {how}."
        self.added.tell(Notice(name or self.incoming.document.name, message, "duplicate"))


def _tags_of(document: Document) -> dict[str, Any]:
    return {tag: getattr(document, tag) for tag in _TAGS}


def _keeping_exported_labels(entry: NewEntry, suite: Suite) -> NewEntry:
    """Return the entry so that the suite's selectors and rules do not change its exported labels.

    Where a rule would change one, that label becomes a click.
    """
    if not (is_labelled(entry.given) or entry.clicked):
        return entry
    entry = replace(entry, selected=None)
    both = zip(compose(entry, {}), compose(entry, suite.kind_rules), strict=True)
    pinned = "".join(NOT_CLICKED if exported == ruled else exported for exported, ruled in both)
    return replace(entry, clicked=as_clicks(overlay(pinned, entry.clicked, NOT_CLICKED)))
