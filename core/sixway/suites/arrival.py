"""One document on its way into a suite, and the entry that it becomes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sixway.content.alignment import UnitIndex
from sixway.content.selectors import labels_from_selectors
from sixway.inputs import Document
from sixway.scoring.text_counts import Reference
from sixway.store.entries import Carried, Connection, Entry, FromFile, NewEntry, click_times
from sixway.store.pages import StoredPage, save_reference, unit_texts
from sixway.store.suites import Suite
from sixway.suites.composition import compose
from sixway.suites.from_files import details_of, followed, followed_clicks, followed_fields
from sixway.suites.given_labels import (
    Given,
    as_clicks,
    given_hash,
    given_labels,
    is_labelled,
    overlay,
)
from sixway.suites.prepared_page import PreparedPage
from sixway.vocabulary import NOT_CLICKED

TAGS = ("url", "page_type", "family", "shape", "note", "corpus")


@dataclass
class Arrival:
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
