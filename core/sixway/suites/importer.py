"""Add a stream of documents to a suite, a few at a time."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass, field
from typing import Any

from sqlalchemy import Connection, Row, bindparam, insert, select, update

from sixway.content.alignment import UnitIndex
from sixway.content.selectors import labels_from_selectors
from sixway.errors import UserError
from sixway.inputs import Document, Item, Notice, SuiteSettings
from sixway.scoring.text_counts import Reference
from sixway.store import Store, digest
from sixway.store.pages import find_page, save_reference, unit_texts
from sixway.store.schema import entries
from sixway.store.suites import Suite, get_suite, suite_in
from sixway.suites.given_labels import NOT_CLICKED, given_labels, overlay
from sixway.suites.labels import compose, set_kind_rules, set_selectors
from sixway.suites.prepared_page import PreparedPage, prepare

MAX_NOTICES = 1000
"""Further notices are counted, but not kept."""

_BATCH_PAGES, _BATCH_CHARS = 16, 8_000_000
_TAGS = ("url", "page_type", "family", "shape", "note", "corpus")
_ENTRIES = select(entries).where(
    entries.c.suite_id == bindparam("suite"), entries.c.page_id == bindparam("page")
)
_NEW_ENTRY = insert(entries).returning(entries.c.id)


@dataclass
class Added:
    entry_ids: dict[int, None] = field(default_factory=dict)
    """The suite's entries for the documents, in order and once each."""
    new_pages: int = 0
    notices: list[Notice] = field(default_factory=list)
    notice_counts: Counter[str] = field(default_factory=Counter)

    def tell(self, notice: Notice) -> None:
        self.notice_counts[notice.kind] += 1
        if self.notice_counts[notice.kind] <= MAX_NOTICES:
            self.notices.append(notice)

    @property
    def progress(self) -> str:
        return f"{len(self.entry_ids):,} pages so far"

    def require_pages(self) -> None:
        if not self.entry_ids:
            causes = " ".join(f"{n.name}: {n.message}" for n in self.notices[:5])
            raise UserError(f"No page could be read. {causes}" if causes else "No page was found.")


@dataclass
class _Arrival:
    document: Document
    given_hash: str
    page: PreparedPage | int
    labelled: dict[str, Any] | None
    """Its label columns; None where the suite has this page with these labels."""


def add_pages(
    store: Store,
    suite_id: int,
    items: Iterable[Item],
    on_page: Callable[[Added], object] = lambda added: None,
) -> Added:
    """A file that cannot be used becomes a notice, and the rest go on."""
    importer = _Importer(store, get_suite(store, suite_id))
    for item in items:
        if isinstance(item, Notice):
            importer.added.tell(item)
        elif isinstance(item, SuiteSettings):
            importer.adopt(item)
        else:
            importer.receive(item)
            on_page(importer.added)
    importer.flush()
    return importer.added


class _Importer:
    def __init__(self, store: Store, suite: Suite) -> None:
        self.store, self.suite, self.added = store, suite, Added()
        self.batch: list[_Arrival] = []

    def adopt(self, settings: SuiteSettings) -> None:
        self.flush()
        try:
            if settings.kind_rules and settings.kind_rules != self.suite.kind_rules:
                set_kind_rules(self.store, self.suite.id, settings.kind_rules)
            if settings.selectors and settings.selectors != self.suite.selectors:
                set_selectors(self.store, self.suite.id, settings.selectors)
        except UserError as error:
            self.added.tell(Notice("sixway-suite.json", str(error)))
        self.suite = get_suite(self.store, self.suite.id)

    def receive(self, document: Document) -> None:
        given_hash = _given_hash(document)
        with self.store.read() as db:
            page = find_page(db, document.hash)
            known = page and any(e.given_hash == given_hash for e in self._entries(db, page.id))
            texts = unit_texts(db, page.id) if page and not known else ()
        if page:
            labelled = None if known else self._label(document, UnitIndex(texts), page.kinds)
            self.batch.append(_Arrival(document, given_hash, page.id, labelled))
        else:
            try:
                prepared = prepare(document)
            except UserError as error:
                self.added.tell(Notice(document.name, str(error)))
                return
            self.added.new_pages += 1
            labelled = self._label(document, prepared.text.index, prepared.row["kinds"])
            self.batch.append(_Arrival(document, given_hash, prepared, labelled))
        size = sum(len(arrival.document.html) for arrival in self.batch)
        if len(self.batch) >= _BATCH_PAGES or size > _BATCH_CHARS:
            self.flush()

    def flush(self) -> None:
        if self.batch:
            with self.store.write() as db:
                self.suite = suite_in(db, self.suite.id, to_change=True)
                for arrival in self.batch:
                    self.added.entry_ids[self._save(db, arrival)] = None
            self.batch = []

    def _label(self, document: Document, index: UnitIndex, kinds: str) -> dict[str, Any]:
        given, selectors = given_labels(document, index, kinds), self.suite.selectors
        if given.unmatched:
            message = f"{given.unmatched} units in its labels file are not on the page."
            self.added.tell(Notice(document.name, message, "warning"))
        return {
            "given": given.labels,
            "kinds": given.kinds,
            "clicked": given.clicked,
            "reference_fit": given.reference_fit,
            "selected": labels_from_selectors(document.html, selectors) if selectors else None,
        }

    def _entries(self, db: Connection, page_id: int) -> list[Row]:
        return list(db.execute(_ENTRIES, {"suite": self.suite.id, "page": page_id}))

    def _save(self, db: Connection, arrival: _Arrival) -> int:
        document, page = arrival.document, arrival.page
        page_id = page if isinstance(page, int) else page.save(db)
        others = self._entries(db, page_id)
        unclaimed = [entry for entry in others if entry.id not in self.added.entry_ids]
        # A suite that mirrors files follows them; any other only gains by an upload.
        mirrors = self.suite.origin is not None
        tags = {tag: value for tag in _TAGS if (value := getattr(document, tag)) is not None}

        same = next((entry for entry in others if entry.given_hash == arrival.given_hash), None)
        if same is None and not mirrors and unclaimed and not _has_labels(document):
            same = unclaimed[0]
        if same is not None:
            if not (mirrors and same in unclaimed):
                message = f"The same page as {same.name}, so it counts once."
                self.added.tell(Notice(document.name, message, "duplicate"))
            elif (now := {"name": document.name, **tags}).items() - same._mapping.items():
                db.execute(update(entries).where(entries.c.id == same.id).values(now))
            return same.id

        if arrival.labelled is None:
            raise UserError(f"{document.name} was removed while it was being added. Try again.")
        row = {**arrival.labelled, **tags, "given_hash": arrival.given_hash, "reference_id": None}
        if document.reference is not None or document.wanted or document.unwanted:
            reference = Reference(document.reference, document.wanted, document.unwanted)
            row["reference_id"] = save_reference(db, reference)
        earlier = next((entry for entry in unclaimed if entry.name == document.name), None)
        if earlier and earlier.clicked:
            row["clicked"] = overlay(earlier.clicked, row["clicked"], NOT_CLICKED)
        row["labels"] = compose(row, self.suite.kind_rules)
        if earlier:
            db.execute(update(entries).where(entries.c.id == earlier.id), row)
            return earlier.id
        if others:
            message = (
                f"The same page as {others[0].name}, with other labels. It is stored once and "
                "scored under each."
            )
            self.added.tell(Notice(document.name, message, "duplicate"))
        row |= {"suite_id": self.suite.id, "page_id": page_id, "name": document.name}
        return db.execute(_NEW_ENTRY, row).scalar_one()


def _label_sources(document: Document) -> tuple[object, ...]:
    declared = [astuple(unit) for unit in document.declared]
    return document.marked_html, declared, document.wanted, document.unwanted


def _has_labels(document: Document) -> bool:
    return document.reference is not None or any(_label_sources(document))


def _given_hash(document: Document) -> str:
    return digest(document.reference, _label_sources(document))
