"""From the pages that a user names, on the command line or in Python, to a suite that has them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from sixway.errors import UserError
from sixway.inputs import Document, Item, read_paths, sample
from sixway.progress import Progress, unwatched
from sixway.store import Store, digest
from sixway.store.runs import list_runs
from sixway.store.suites import Suite, create_suite, delete_suite, entry_ids, list_suites
from sixway.suites.added import Added
from sixway.suites.mirrors import (
    BUILT_IN_SUITES,
    built_in_suite,
    mirror,
    suite_for_paths,
    up_to_date,
)


@dataclass(frozen=True)
class Sources:
    """Where a run's pages are. With nothing named, they are the built-in study suite."""

    paths: Sequence[Path] = ()
    urls: Sequence[str] = ()
    url_files: Sequence[Path] = ()
    sitemaps: Sequence[str] = ()
    documents: Iterable[Document] | None = None
    """Pages that are read already. They are gone through once, and held in memory."""
    suite: str | None = None
    """A stored or built-in suite's name, in place of all the above."""
    sample: int | None = None
    seed: int = 0
    refresh: bool = False
    """Ask every address again."""
    retry_failed: bool = False
    """Ask the addresses that failed again."""
    reference_key: str | None = None

    @property
    def has_addresses(self) -> bool:
        return bool(self.urls or self.url_files or self.sitemaps)

    @property
    def brings_pages(self) -> bool:
        return bool(self.paths or self.has_addresses or self.documents is not None)


def gather(
    store: Store,
    sources: Sources,
    progress: Progress = unwatched,
    on_page: Callable[[Added], object] = lambda added: None,
) -> tuple[Suite, Added]:
    """The same sources give the same suite. Run its entries in `Added.entry_ids`.

    What the user must be told is in `Added.notices`. Raises UserError if there is no page.
    """
    _check(sources)
    if not sources.brings_pages:
        suite = suite_named(store, sources.suite or "study")
        return suite, stored_pages(store, suite, progress)
    documents = list(sources.documents or ())

    def read() -> Iterator[Item]:
        files = read_paths(sources.paths, sources.reference_key) if sources.paths else ()
        return chain(files, documents)

    items = read()  # A missing path is refused here, before a suite is made for it.
    if sources.sample is not None:
        items = sample(read, sources.sample, sources.seed)
    suite = _suite_for(store, sources, documents)
    is_new = suite.file_settings is None and not entry_ids(store, suite.id)
    is_new = is_new and not list_runs(store, None, suite_id=suite.id)

    def report(added: Added) -> None:
        progress(f"Reading: {added.progress}", None)
        on_page(added)

    added = mirror(store, suite, items, report)
    if is_new and not added.entry_ids:
        delete_suite(store, suite.id)
    added.require_pages()
    return suite, added


def suite_named(store: Store, name: str) -> Suite:
    if name in BUILT_IN_SUITES:
        return built_in_suite(store, name)
    suites = {suite.name: suite for suite in list_suites(store)}
    if name not in suites:
        known = ", ".join(dict.fromkeys([*BUILT_IN_SUITES, *suites]))
        raise UserError(f"There is no suite {name!r}. There are: {known}.")
    return suites[name]


def stored_pages(store: Store, suite: Suite, progress: Progress = unwatched) -> Added:
    """Its pages as they are cut today. The notices say what came of moving them there."""
    notices = up_to_date(store, suite.id, progress)
    added = Added(dict.fromkeys(entry_ids(store, suite.id)))
    for notice in notices:
        added.tell(notice)
    return added


def _check(sources: Sources) -> None:
    if sources.sample is not None and not sources.brings_pages:
        raise UserError("--sample takes its pages from files: name a PATH.")
    if sources.reference_key and not sources.paths:
        raise UserError("--reference-key names a key in JSON Lines files: name a PATH.")
    if sources.suite and sources.brings_pages:
        raise UserError("Give either paths or --suite, not both.")


def _suite_for(store: Store, sources: Sources, documents: list[Document]) -> Suite:
    variant = sources.sample and (sources.sample, sources.seed)
    if sources.documents is None:
        return suite_for_paths(store, sources.paths, variant)
    paths = sorted(str(path.resolve()) for path in sources.paths)
    pages = sorted((document.name, document.hash) for document in documents)
    return create_suite(store, "Pages from Python", "documents:" + digest(paths, pages, variant))
