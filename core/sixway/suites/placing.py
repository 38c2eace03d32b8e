"""Which entry of a suite a document becomes: a new one, or one that has the same page.

One document on its way into a suite, and the entry that it becomes.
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
from sixway.suites.recutting import Move
from sixway.suites.sources import Added
from sixway.vocabulary import NOT_CLICKED

TAGS = ("url", "page_type", "family", "shape", "note", "corpus")


@dataclass
class IncomingPage:
    document: Document
    page: PreparedPage | StoredPage
    uploaded: bool
    exported: bool
    """It comes from another suite, into one that has pages or settings of its own."""
    apart: tuple[int, ...] = ()
    given: Given | None = None
    """Not worked out where the suite has this page with these labels."""
    _selected: tuple[dict[str, str], str | None] | None = None

    @cached_property
    def given_hash(self) -> str:
        return given_hash(self.document)

    @property
    def has_labels(self) -> bool:
        by_own_settings = self.given and is_labelled(self.given.labels)
        d = self.document
        sources = d.reference is not None, d.marked_html, d.declared, d.wanted, d.unwanted
        return bool(any(sources) or by_own_settings)

    def label(self, db: Connection, suite: Suite) -> tuple[Given, str | None]:
        """The labels from its files and from the suite's selectors. Slow the first time."""
        if self.given is None:
            if isinstance(self.page, StoredPage):
                index, kinds = UnitIndex(unit_texts(db, self.page.id)), self.page.kinds
            else:
                index, kinds = self.page.text.index, self.page.page.kinds
            self.given = given_labels(self.document, index, kinds, self.apart)
        if self._selected is None or self._selected[0] != suite.selectors:
            css, html = suite.selectors, self.document.html
            self._selected = css, labels_from_selectors(html, css, self.apart) if css else None
        return self.given, self._selected[1]

    def as_entry(self, db: Connection, suite: Suite, page_id: int) -> NewEntry:
        (given, selected), d = self.label(db, suite), self.document
        reference_id = None
        if d.reference is not None or d.wanted or d.unwanted:
            reference_id = save_reference(db, Reference(d.reference, d.wanted, d.unwanted))
        from_file = self._from_upload() if self.uploaded else self._from_file(given.clicked)
        entry = NewEntry(
            page_id=page_id,
            name=d.name,
            given_hash=self.given_hash,
            reference_id=reference_id,
            reference_fit=given.reference_fit,
            kinds=given.kinds,
            given=given.labels,
            selected=selected,
            clicked=given.clicked,
            labels=given.labels,
            fields=d.fields or None,
            from_file=from_file,
            **self._tags,
        )
        return _as_exported(entry, suite) if self.uploaded and d.own_settings else entry

    def followed_by(self, db: Connection, suite: Suite, entry: Entry) -> Entry:
        """The entry as its files now have it, with the shape and clicks that people gave it."""
        was, d = entry.from_file or {}, self.document
        has_clicks = d.own_settings or any(unit.clicked for unit in d.declared)
        is_same = entry.given_hash == self.given_hash and not entry.awaits_files
        if is_same and ("clicked" in was or not has_clicks):
            now = self._from_file(was.get("clicked"))
            new = {"name": d.name, "gone": False, "from_file": now, **self._tags}
        else:
            new = self._anew(db, suite, entry)
        now = new["from_file"]
        new["shape"] = followed(entry.shape, was.get("shape"), now["shape"])
        new["clicked"] = followed_clicks(entry.clicked, was.get("clicked"), now["clicked"])
        new["fields"] = followed_fields(entry.fields, was.get("fields"), d.fields)
        return replace(entry, **new)

    def added_to(self, db: Connection, suite: Suite, entry: Entry) -> Entry:
        """Return the entry with these labels. Its clicks, shape and fields stay as they are."""
        new = self._anew(db, suite, entry)
        new |= merged_tags(entry, self.document, self.exported)
        touched = click_times(db, entry.id)  # It also has the clicks that were taken back.
        brought = "".join(
            NOT_CLICKED if position in touched else code
            for position, code in enumerate(new["clicked"] or NOT_CLICKED * len(new["kinds"]))
        )
        new["clicked"] = as_clicks(overlay(brought, entry.clicked, NOT_CLICKED))
        kept = {name: getattr(entry, name) for name in ("name", "shape", "fields", "from_file")}
        return replace(entry, **{**new, **kept})

    def _anew(self, db: Connection, suite: Suite, entry: Entry) -> dict[str, Any]:
        """Reading the files again makes up for all that a move lost, but for clicks."""
        lost = (entry.carried or {}).get("lost_clicks")
        carried = Carried(lost_clicks=lost) if lost else None
        return vars(self.as_entry(db, suite, entry.page_id)) | {"carried": carried}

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

    @property
    def _tags(self) -> dict[str, Any]:
        return {tag: getattr(self.document, tag) for tag in TAGS}


@dataclass
class Placement:
    db: Connection
    suite: Suite
    added: Added
    arrival: IncomingPage

    def save(self) -> None:
        arrival, page = self.arrival, self.arrival.page
        if isinstance(page, StoredPage):
            entry_id = self._place(page.id)
        else:
            entry_id = self._place(save_page(self.db, page.page, page.text.index.texts))
        self.added.entry_ids[entry_id] = None
        if arrival.document.place:
            place, self.added.expected = arrival.document.place
            self.added.places[entry_id] = min(place, self.added.places.get(entry_id, place))
        if arrival.given and (lost := arrival.given.unmatched):
            message = f"The page lacks {counted(lost, 'block')} that its labels file lists."
            self.added.tell(Notice(arrival.document.name, message, "warning"))

    def _place(self, page_id: int) -> int:
        arrival = self.arrival
        others = entries_of_page(self.db, self.suite.id, page_id)
        unclaimed = [entry for entry in others if entry.id not in self.added.entry_ids]
        same = next((entry for entry in others if entry.given_hash == arrival.given_hash), None)
        if same and same not in unclaimed:
            self._count_once(same)
            return same.id
        found = same or next((e for e in unclaimed if e.name == arrival.document.name), None)
        if found and not arrival.uploaded:
            found = self._on(page_id, found)
            return self._update(found, arrival.followed_by(self.db, self.suite, found))
        if unclaimed and arrival.uploaded:
            entry = found or min(unclaimed, key=lambda entry: entry.gone)
            if found or arrival.exported or not arrival.has_labels:
                return self._update(entry, self._with_details(self._uploaded_again(entry, page_id)))
        # Where files are followed, an entry that none has claimed may be on its way out.
        for entry in others:
            if not entry.gone and (arrival.uploaded or entry not in unclaimed):
                self._duplicate(entry, "with other labels. It is stored once and scored under each")
                break
        new = composed(arrival.as_entry(self.db, self.suite, page_id), self.suite)
        entry_id = add_entry(self.db, self.suite.id, new)
        self.added.arrived.add(entry_id)
        if arrival.uploaded and (arrival.exported or not arrival.has_labels):
            self.added.inheriting.add(entry_id)
        return entry_id

    def _count_once(self, same: Entry) -> None:
        """Under the name that comes first in the files' own order, whichever was read first."""
        document, name = self.arrival.document, self.arrival.document.name
        is_earlier = document.place and document.place[0] < self.added.places.get(same.id, 0)
        if is_earlier and (same.id in self.added.arrived or not self.arrival.uploaded):
            tags = {tag: getattr(document, tag) for tag in TAGS if tag != "shape"}
            name, same = same.name, replace(same, name=name, **tags)
            save_entries(self.db, [same])
        self._duplicate(same, "so it counts once", name)

    def _on(self, page_id: int, entry: Entry) -> Entry:
        """The entry on the document's cut, which its marks may make another."""
        if entry.page_id == page_id:
            return entry
        page = StoredPage(page_id, kinds_of(self.db, page_id))
        return Move(self.db, self.suite, entry, page).save(self.db, self.suite) or entry

    def _uploaded_again(self, entry: Entry, page_id: int) -> Entry:
        arrival = self.arrival
        if entry.given_hash == arrival.given_hash and entry.awaits_files:
            return arrival.added_to(self.db, self.suite, self._on(page_id, entry))
        if entry.given_hash == arrival.given_hash or not arrival.has_labels:
            how = "so it counts once"
        elif arrival.exported and (
            is_labelled(entry.labels) or entry.clicked or entry.reference_id
        ):
            how = "which keeps the labels that it has in this suite"
        else:
            message = (
                "The suite had this page already, and has taken the labels that came now, in place "
                "of any earlier marks, labels file or reference text. Its clicks stay."
            )
            self.added.tell(Notice(arrival.document.name, message, "changed"))
            return arrival.added_to(self.db, self.suite, self._on(page_id, entry))
        if not entry.gone:
            self._duplicate(entry, how)
        return replace(entry, gone=False)

    def _with_details(self, entry: Entry) -> Entry:
        uploaded = details_of(self.arrival.document)
        entry, notices = with_uploaded_details(entry, uploaded, self.arrival.exported)
        for notice in notices:
            self.added.tell(notice)
        return entry

    def _update(self, entry: Entry, now: Entry) -> int:
        if now != entry:
            save_entries(self.db, [composed(now, self.suite)])
        if entry.gone:
            self.added.arrived.add(entry.id)
        return entry.id

    def _duplicate(self, entry: Entry, how: str, name: str | None = None) -> None:
        message = f"The same page as {entry.name}, {how}."
        self.added.tell(Notice(name or self.arrival.document.name, message, "duplicate"))


def merged_tags(stored: Entry, uploaded: Entry | Document, exported: bool) -> dict[str, Any]:
    """Return the upload's tags, and the stored ones that it lacks. An export only fills gaps."""
    first, second = (stored, uploaded) if exported else (uploaded, stored)
    return {tag: getattr(first, tag) or getattr(second, tag) for tag in TAGS}


def _as_exported(entry: NewEntry, suite: Suite) -> NewEntry:
    """Out of reach of this suite's selectors and rules, if it came with labels from another."""
    if not (is_labelled(entry.given) or entry.clicked):
        return entry
    entry = replace(entry, selected=None)
    wanted, got = compose(entry, {}), compose(entry, suite.kind_rules)
    pinned = "".join(NOT_CLICKED if a == b else a for a, b in zip(wanted, got, strict=True))
    return replace(entry, clicked=as_clicks(overlay(pinned, entry.clicked, NOT_CLICKED)))
