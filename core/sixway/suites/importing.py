"""Bring pages into a suite, and copy or export a suite. Start here to learn how importing works.

A suite either *follows* files or addresses, and is made to agree with them each time they are read,
or it is given an *upload*, by which it only gains. Either way, the question for each document is
which of the suite's entries it is, so that people's work stays with the right page.

A page is known by its URL, or else by its name. `add_pages` takes the cases in this order:

1. Entries that an earlier Sixway stored are cut into today's units (`recutting.py`).
2. A document whose HTML the suite has is that page, whatever it is called. Any other document
   becomes a new entry (`placing.py`).
3. When all are read, each entry that no document matched is looked for among the rest, by its name
   and its URL. A later version takes its place and its clicks. An entry whose followed file is
   gone stops counting (`page_versions.py`).

`pages.py` cuts a document into units, and `given_labels.py` works out the labels that come with it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from sixway.errors import TOO_BIG, UserError
from sixway.inputs import Document, Item, Notice, SuiteSettings, read_paths, write_suite
from sixway.inputs.names import SUITE_FILE
from sixway.paths import FIXTURES
from sixway.phrases import listed
from sixway.progress import Progress, Stopped, unwatched
from sixway.store import Store, digest
from sixway.store.entries import Connection, carried_entries, entries_of_page
from sixway.store.pages import StoredPage, find_page
from sixway.store.suites import (
    BUILT_IN_ORIGIN,
    Suite,
    create_suite,
    delete_suite,
    entry_ids,
    get_suite,
    list_suites,
    mark_partly_read,
    mark_whole,
    save_order,
    suite_in,
    whole_suite,
)
from sixway.suites.labels import follow_settings, relabel
from sixway.suites.page_versions import settle_unmatched_entries
from sixway.suites.pages import cutting_for, documents, prepare
from sixway.suites.placing import IncomingPage, place_page
from sixway.suites.recutting import is_behind, left_behind, upgrade_suite
from sixway.suites.sources import Added, Draw, sample_name

BUILT_IN_SUITES = ("study", "shapes")

# Documents are stored together, once either limit is reached.
_BATCH_PAGES = 16
_BATCH_CHARS = 8_000_000


def add_pages(
    store: Store,
    suite_id: int,
    items: Iterable[Item],
    on_page: Callable[[Added], object] = lambda added: None,
    follow: bool = False,
) -> Added:
    """Add the items to a suite, and return what came of it.

    A file that cannot be used becomes a notice, and the rest go on.

    With `follow`, the items are all the files that the suite follows, and it is made to agree with
    them. Otherwise they are an upload, by which it only gains. From the first page that it gains
    until the last item, the suite is marked as partly read.
    """
    importer = _Importer(store, suite_id, follow)
    # An upload does not make up for followed files that were never read.
    completes = follow or not (importer.suite.origin and importer.suite.partly_read)
    importer.upgrade(on_page)
    try:
        for item in items:
            if isinstance(item, Notice):
                importer.added.tell(item)
            elif isinstance(item, SuiteSettings):
                importer.pending_settings = item
            else:
                importer.receive(item)
                on_page(importer.added)
    except Stopped:
        if not follow:  # What was read stays, and must not stand beside its earlier version.
            importer.finish()
        raise
    importer.finish()
    if completes:
        mark_whole(store, suite_id)
    return importer.added


def mirror(
    store: Store,
    suite: Suite,
    items: Iterable[Item],
    on_page: Callable[[Added], object] = lambda added: None,
) -> Added:
    """Make a suite agree with the files that it follows, but for what people have set in it."""
    return add_pages(store, suite.id, items, on_page, follow=True)


def suite_for_paths(store: Store, paths: Sequence[Path], draw: Draw | None = None) -> Suite:
    """Return the suite that follows these paths, which is made if there is none.

    The same paths give the same suite, so labels made in the browser count on a later run.
    """
    resolved = [path.resolve() for path in paths]
    name = resolved[0].name or "pages"
    if len(resolved) > 1:
        name += f" and {len(resolved) - 1} more"
    name = sample_name(name.encode(errors="replace").decode(), draw)
    return create_suite(store, name, "paths:" + digest(sorted(map(str, resolved)), draw))


def built_in_suite(store: Store, name: str) -> Suite:
    """Return the built-in suite of this name, made or brought up to date from its files."""
    if name not in BUILT_IN_SUITES:
        raise UserError(f"The built-in suites are {' and '.join(BUILT_IN_SUITES)}.")
    suite = create_suite(store, name, BUILT_IN_ORIGIN + name)
    mirror(store, suite, read_paths([FIXTURES / name]))
    return suite


def ensure_built_in(store: Store) -> None:
    """Make whichever built-in suite the store lacks, has in part, or has as of an older Sixway."""
    present = {suite.origin: suite for suite in list_suites(store)}
    for name in BUILT_IN_SUITES:
        suite = present.get(BUILT_IN_ORIGIN + name)
        if suite is None or suite.partly_read or is_behind(store, suite.id):
            built_in_suite(store, name)


def up_to_date(store: Store, suite_id: int, progress: Progress = unwatched) -> list[Notice]:
    """Bring a suite's entries to today's units, and return what its user must be told.

    Call this before any use of a stored suite's pages.
    """
    told = upgrade_suite(store, suite_id, progress)
    suite = get_suite(store, suite_id)
    if suite.built_in:  # Its files are at hand, and know better than labels that were carried.
        with store.read() as db:
            carried = carried_entries(db, suite_id)
        if carried:
            built_in_suite(store, (suite.origin or "").removeprefix(BUILT_IN_ORIGIN))
    return [*told, *left_behind(store, suite_id)]


def export_suite(store: Store, suite_id: int, file: BinaryIO) -> None:
    """Write a suite as a zip that imports back whole."""
    up_to_date(store, suite_id)
    write_suite(file, _settings(whole_suite(store, suite_id)), documents(store, suite_id))


def copy_suite(store: Store, suite_id: int, progress: Progress = unwatched) -> Suite:
    """Copy a suite, and return the copy. One that is stopped halfway is deleted."""
    up_to_date(store, suite_id, progress)
    original = whole_suite(store, suite_id)
    total = max(len(entry_ids(store, suite_id)), 1)
    copy = create_suite(store, _name_of_copy(original))

    def report(added: Added) -> None:
        progress(added.progress, len(added.entry_ids) / total)

    try:
        add_pages(store, copy.id, chain([_settings(original)], documents(store, suite_id)), report)
    except BaseException:
        delete_suite(store, copy.id)
        raise
    return copy


def copies_of(store: Store, suite: Suite) -> list[int]:
    """Return the ids of a suite's copies, as far as their names still tell."""
    return [each.id for each in list_suites(store) if each.name.startswith(_name_of_copy(suite))]


class _Importer:
    """One reading into a suite. It prepares each document, and stores them in batches."""

    def __init__(self, store: Store, suite_id: int, follow: bool) -> None:
        self.store = store
        self.suite = get_suite(store, suite_id)
        self.follow = follow
        self.added = Added(suite_id=suite_id)
        self.batch: list[IncomingPage] = []
        self.pending_settings = SuiteSettings("") if follow else None
        """Settings that have yet to be acted on. Followed files that have none have empty ones."""
        self.export_settings: SuiteSettings | None = None
        """The settings of an exported suite whose pages are joining this one."""

    def upgrade(self, on_page: Callable[[Added], object]) -> None:
        """Cut the suite's older entries into today's units, and report that as progress."""

        def report(doing: str, share: float | None) -> None:
            self.added.doing = doing
            on_page(self.added)

        self.added.tell(*upgrade_suite(self.store, self.suite.id, report))
        self.added.doing = ""

    def receive(self, document: Document) -> None:
        """Add a document to the batch, and store the batch if it is full."""
        self._apply_settings()
        theirs = self.export_settings
        exported = bool(theirs or document.own_settings)
        if theirs and not document.own_settings and self._differs_from(theirs):
            document = replace(document, own_settings=theirs)
        with self.store.read() as db:
            try:
                incoming = self._prepare(db, document, exported)
            except (UserError, MemoryError) as error:
                message = TOO_BIG if isinstance(error, MemoryError) else str(error)
                self.added.tell(Notice(document.name, message))
                return
        if not isinstance(incoming.page, StoredPage):
            self.added.new_pages += 1
        self.batch.append(incoming)
        size = sum(len(each.document.html) for each in self.batch)
        if len(self.batch) >= _BATCH_PAGES or size > _BATCH_CHARS:
            self._store_batch()

    def finish(self) -> None:
        """Store the last batch, settle the entries that no document matched, and save the order."""
        self._apply_settings()
        self._store_batch()
        settle_unmatched_entries(self.store, self.suite.id, self.added, self.follow)
        if places := self.added.places:
            self.added.put_in_order(lambda entry_id: places.get(entry_id, len(places)))
            save_order(self.store, self.suite.id, self.added.entry_ids)
        self.added.tell(*left_behind(self.store, self.suite.id))

    def _prepare(self, db: Connection, document: Document, exported: bool) -> IncomingPage:
        """Cut and label a document, unless the suite has it with the same labels.

        This is the slow work, so it is done here, where no other writer waits for it.
        """
        uploaded = not self.follow
        if stored := find_page(db, document.hash):
            incoming = IncomingPage(document, stored, uploaded, exported)
            for entry in entries_of_page(db, self.suite.id, stored.id):
                same = entry.page_id == stored.id and entry.given_hash == incoming.given_hash
                if same and not entry.awaits_files:
                    return incoming
        cutting = cutting_for(document, self.suite.selectors)
        page = find_page(db, document.hash, cutting) or prepare(document, cutting)
        incoming = IncomingPage(document, page, uploaded, exported, cutting.apart)
        incoming.work_out_labels(db, self.suite)
        return incoming

    def _store_batch(self) -> None:
        if not self.batch:
            return
        with self.store.write() as db:
            self.suite = suite_in(db, self.suite.id, to_change=True)
            gained_before = len(self.added.arrived)
            for incoming in self.batch:
                place_page(db, self.suite, self.added, incoming)
            if len(self.added.arrived) > gained_before:
                mark_partly_read(db, self.suite.id)
        self.batch = []

    def _apply_settings(self) -> None:
        """Act on a sixway-suite.json that has come. Only an empty suite takes an upload's."""
        settings = self.pending_settings
        if settings is None:
            return
        self.pending_settings = None
        self._store_batch()
        suite = self.suite
        if self.follow:
            self.added.tell(*follow_settings(self.store, suite, settings))
        elif suite.selectors or suite.kind_rules or entry_ids(self.store, suite.id):
            self.export_settings = settings
            if self._differs_from(settings):
                self.added.tell(Notice(SUITE_FILE, _not_taken(settings), "warning"))
        else:
            with_rules = partial(replace, kind_rules=settings.kind_rules)
            relabel(self.store, suite.id, settings.selectors, with_rules)
        self.suite = get_suite(self.store, suite.id)

    def _differs_from(self, settings: SuiteSettings) -> bool:
        own = self.suite.selectors, self.suite.kind_rules
        return (settings.selectors, settings.kind_rules) != own


def _not_taken(settings: SuiteSettings) -> str:
    """Return the warning that an export's selectors and rules were not taken."""
    theirs = [f"{label} selector “{css}”" for label, css in settings.selectors.items()]
    theirs += [f"rule {kind}={rule}" for kind, rule in settings.kind_rules.items()]
    kept = (
        "The suite keeps its own selectors and rules, and its pages keep their labels. "
        "The added pages keep the labels that they came with."
    )
    return f"Not taken: its {listed(theirs)}. {kept}" if theirs else kept


def _name_of_copy(suite: Suite) -> str:
    return f"{suite.name} copy"


def _settings(suite: Suite) -> SuiteSettings:
    return SuiteSettings(suite.name, suite.selectors, suite.kind_rules)
