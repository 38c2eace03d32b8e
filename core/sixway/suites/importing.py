"""Add a stream of documents to a suite, a few at a time.

Suites that follow files: the built-in ones, and those named on the command line.

Copy a suite, or write it as a zip that imports back whole.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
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
from sixway.suites.page_versions import retire_leftovers
from sixway.suites.pages import cutting_for, documents, prepare
from sixway.suites.placing import IncomingPage, Placement
from sixway.suites.recutting import is_behind, left_behind, upgrade_suite
from sixway.suites.sources import Added, Draw, sample_name

_BATCH_PAGES, _BATCH_CHARS = 16, 8_000_000

BUILT_IN_SUITES = ("study", "shapes")


def add_pages(
    store: Store,
    suite_id: int,
    items: Iterable[Item],
    on_page: Callable[[Added], object] = lambda added: None,
    follow: bool = False,
) -> Added:
    """A file that cannot be used becomes a notice, and the rest go on.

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
                importer.settings = item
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


class _Importer:
    def __init__(self, store: Store, suite_id: int, follow: bool) -> None:
        self.store, self.suite, self.follow = store, get_suite(store, suite_id), follow
        self.added, self.batch = Added(suite_id=suite_id), list[IncomingPage]()
        self.settings = SuiteSettings("") if follow else None
        """Those that have yet to be acted on. Followed files that have none have empty ones."""
        self.visiting: SuiteSettings | None = None
        """Those of a suite whose pages are joining this one."""

    def upgrade(self, on_page: Callable[[Added], object]) -> None:
        def report(doing: str, share: float | None) -> None:
            self.added.doing = doing
            on_page(self.added)

        for notice in upgrade_suite(self.store, self.suite.id, report):
            self.added.tell(notice)
        self.added.doing = ""

    def receive(self, document: Document) -> None:
        self._take_settings()
        exported = bool(self.visiting or document.own_settings)
        if self.visiting and not document.own_settings and self._differ(self.visiting):
            document = replace(document, own_settings=self.visiting)
        with self.store.read() as db:
            try:
                arrival = self._arrival(db, document, exported)
            except (UserError, MemoryError) as error:
                message = TOO_BIG if isinstance(error, MemoryError) else str(error)
                self.added.tell(Notice(document.name, message))
                return
        self.added.new_pages += not isinstance(arrival.page, StoredPage)
        self.batch.append(arrival)
        size = sum(len(arrival.document.html) for arrival in self.batch)
        if len(self.batch) >= _BATCH_PAGES or size > _BATCH_CHARS:
            self._flush()

    def _arrival(self, db: Connection, document: Document, exported: bool) -> IncomingPage:
        """The slow work is done here, where no other writer waits for it."""
        if stored := find_page(db, document.hash):
            arrival = IncomingPage(document, stored, not self.follow, exported)
            for entry in entries_of_page(db, self.suite.id, stored.id):
                same = (entry.page_id, entry.given_hash) == (stored.id, arrival.given_hash)
                if same and not entry.awaits_files:
                    return arrival
        cutting = cutting_for(document, self.suite.selectors)
        page = find_page(db, document.hash, cutting) or prepare(document, cutting)
        arrival = IncomingPage(document, page, not self.follow, exported, cutting.apart)
        arrival.label(db, self.suite)
        return arrival

    def finish(self) -> None:
        self._take_settings()
        self._flush()
        retire_leftovers(self.store, self.suite.id, self.added, self.follow)
        if places := self.added.places:
            self.added.put_in_order(lambda entry_id: places.get(entry_id, len(places)))
            save_order(self.store, self.suite.id, self.added.entry_ids)
        for notice in left_behind(self.store, self.suite.id):
            self.added.tell(notice)

    def _flush(self) -> None:
        if self.batch:
            with self.store.write() as db:
                self.suite = suite_in(db, self.suite.id, to_change=True)
                arrived = len(self.added.arrived)
                for arrival in self.batch:
                    Placement(db, self.suite, self.added, arrival).save()
                if len(self.added.arrived) > arrived:
                    mark_partly_read(db, self.suite.id)
            self.batch = []

    def _take_settings(self) -> None:
        settings, self.settings = self.settings, None
        if settings is None:
            return
        self._flush()
        suite, rules = self.suite, settings.kind_rules
        if self.follow:
            for notice in follow_settings(self.store, suite, settings):
                self.added.tell(notice)
        elif suite.selectors or suite.kind_rules or entry_ids(self.store, suite.id):
            self.visiting = settings
            if self._differ(settings):
                self.added.tell(Notice(SUITE_FILE, _not_taken(settings), "warning"))
        else:
            relabel(
                self.store, suite.id, settings.selectors, lambda s: replace(s, kind_rules=rules)
            )
        self.suite = get_suite(self.store, suite.id)

    def _differ(self, settings: SuiteSettings) -> bool:
        own = self.suite.selectors, self.suite.kind_rules
        return (settings.selectors, settings.kind_rules) != own


def _not_taken(settings: SuiteSettings) -> str:
    theirs = [f"{label} selector “{css}”" for label, css in settings.selectors.items()]
    theirs += [f"rule {kind}={rule}" for kind, rule in settings.kind_rules.items()]
    return (
        (f"Not taken: its {listed(theirs)}. " if theirs else "")
        + "The suite keeps its own selectors and rules, and its pages keep their labels. "
        "The added pages keep the labels that they came with."
    )


def built_in_suite(store: Store, name: str) -> Suite:
    if name not in BUILT_IN_SUITES:
        raise UserError(f"The built-in suites are {' and '.join(BUILT_IN_SUITES)}.")
    suite = create_suite(store, name, BUILT_IN_ORIGIN + name)
    mirror(store, suite, read_paths([FIXTURES / name]))
    return suite


def up_to_date(store: Store, suite_id: int, progress: Progress = unwatched) -> list[Notice]:
    """Call this before any use of a stored suite's pages. Returns what its user must be told."""
    told, suite = upgrade_suite(store, suite_id, progress), get_suite(store, suite_id)
    if suite.built_in:  # Its files are at hand, and know better than labels that were carried.
        with store.read() as db:
            carried = carried_entries(db, suite_id)
        if carried:
            built_in_suite(store, (suite.origin or "").removeprefix(BUILT_IN_ORIGIN))
    return [*told, *left_behind(store, suite_id)]


def ensure_built_in(store: Store) -> None:
    """Make whichever built-in suite the store lacks, has in part, or has as of an older Sixway."""
    present = {suite.origin: suite for suite in list_suites(store)}
    for name in BUILT_IN_SUITES:
        suite = present.get(BUILT_IN_ORIGIN + name)
        if suite is None or suite.partly_read or is_behind(store, suite.id):
            built_in_suite(store, name)


def suite_for_paths(store: Store, paths: Sequence[Path], draw: Draw | None = None) -> Suite:
    """The same paths give the same suite, so labels made in the browser count on a later run."""
    resolved = [path.resolve() for path in paths]
    name = resolved[0].name or "pages"
    if len(resolved) > 1:
        name += f" and {len(resolved) - 1} more"
    name = sample_name(name.encode(errors="replace").decode(), draw)
    return create_suite(store, name, "paths:" + digest(sorted(map(str, resolved)), draw))


def mirror(
    store: Store,
    suite: Suite,
    items: Iterable[Item],
    on_page: Callable[[Added], object] = lambda added: None,
) -> Added:
    """Make the suite agree with its files, but for what people have set in it."""
    return add_pages(store, suite.id, items, on_page, follow=True)


def export_suite(store: Store, suite_id: int, file: BinaryIO) -> None:
    up_to_date(store, suite_id)
    write_suite(file, _settings(whole_suite(store, suite_id)), documents(store, suite_id))


def copy_suite(store: Store, suite_id: int, progress: Progress = unwatched) -> Suite:
    """A copy that is stopped halfway is deleted."""
    up_to_date(store, suite_id, progress)
    original, total = whole_suite(store, suite_id), max(len(entry_ids(store, suite_id)), 1)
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
    """The ids of its copies, as far as their names still tell."""
    return [each.id for each in list_suites(store) if each.name.startswith(_name_of_copy(suite))]


def _name_of_copy(suite: Suite) -> str:
    return f"{suite.name} copy"


def _settings(suite: Suite) -> SuiteSettings:
    return SuiteSettings(suite.name, suite.selectors, suite.kind_rules)
