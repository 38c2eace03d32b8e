"""From the pages that a user names, on the command line or in Python, to a suite that has them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

from sixway.errors import UserError
from sixway.inputs import Document, Item, Notice, read_paths, sample
from sixway.inputs.sampling import sample_of
from sixway.progress import Progress, unwatched
from sixway.store import Store, digest
from sixway.store.runs import list_runs
from sixway.store.suites import (
    Suite,
    create_suite,
    delete_suite,
    entry_ids,
    list_suites,
    suite_held,
    whole_suite,
)
from sixway.store.sweeps import pages_of_suite
from sixway.suites.importing import (
    BUILT_IN_SUITES,
    built_in_suite,
    mirror,
    suite_for_paths,
    up_to_date,
)
from sixway.suites.sources import Added, Draw, Sources, sample_name


def gather(
    store: Store,
    sources: Sources,
    progress: Progress = unwatched,
    on_page: Callable[[Added], object] = lambda added: None,
) -> tuple[Suite, Added]:
    """Read the sources into their suite, which is the same each time. Run `Added.entry_ids`.

    What the user must be told is in `Added.notices`. Raises UserError if there is no page.
    """
    with gathered(store, sources, progress, on_page) as found:
        return found


@contextmanager
def gathered(
    store: Store, sources: Sources, progress: Progress, on_page: Callable[[Added], object]
) -> Iterator[tuple[Suite, Added]]:
    """Do as `gather`, and hold the suite: others who name its pages wait until the end.

    They may bring other labels for the same pages, so fix a run's pages inside the context.
    """
    _check(sources)
    if not sources.brings_pages:
        suite = suite_named(store, sources.suite or "study")
        with suite_held(store, suite.id, progress):
            yield suite, stored_pages(store, suite.id, progress, sources.draw)
        return
    documents = list(sources.documents or ())
    seed = None if documents or sources.has_addresses or sources.sample else sources.seed

    def read() -> Iterator[Item]:
        files = read_paths(sources.paths, sources.reference_key, seed) if sources.paths else ()
        return chain(files, documents)

    items = read()  # A missing path is refused here, before a suite is made for it.
    if sources.has_addresses:
        with _gathered_with_addresses(store, sources, documents, read, progress, on_page) as found:
            yield found
        return
    if sources.sample is not None:
        items = sample(read, sources.sample, sources.seed)
    suite = _suite_for(store, sources, documents)

    def report(added: Added) -> None:
        progress(f"Reading: {added.progress}", added.share)
        on_page(added)

    with suite_held(store, suite.id, progress):
        yield suite, _read_into(store, suite, items, report)


def suite_named(store: Store, name: str) -> Suite:
    """Return the built-in or stored suite of this name, or raise UserError."""
    if name in BUILT_IN_SUITES:
        return built_in_suite(store, name)
    suites = {suite.name: suite for suite in list_suites(store)}
    if name not in suites:
        known = ", ".join(dict.fromkeys([*BUILT_IN_SUITES, *suites]))
        raise UserError(f"There is no suite {name!r}. There are: {known}.")
    return suites[name]


def stored_pages(
    store: Store, suite_id: int, progress: Progress = unwatched, draw: Draw | None = None
) -> Added:
    """Return a suite's pages, or a sample. The notices say what came of cutting them anew."""
    whole_suite(store, suite_id)
    notices = up_to_date(store, suite_id, progress)
    ids = entry_ids(store, suite_id)
    if draw:
        taken = {page.entry_id for page in sample_of(pages_of_suite(store, suite_id), *draw)}
        ids = [entry_id for entry_id in ids if entry_id in taken]
    added = Added(dict.fromkeys(ids), suite_id)
    added.tell(*notices)
    return added


@contextmanager
def _gathered_with_addresses(
    store: Store,
    sources: Sources,
    documents: list[Document | Notice],
    read_others: Callable[[], Iterator[Item]],
    progress: Progress,
    on_page: Callable[[Added], object],
) -> Iterator[tuple[Suite, Added]]:
    """Fetch the addresses and read the other pages into their suite, and hold it."""
    from sixway.suites import addresses  # Its HTTP client would slow every other start.

    order = addresses.order_of(sources)
    suite = addresses.suite_for_addresses(store, sources, order, _identities(documents))

    def read() -> Iterator[Item]:
        return chain(read_others(), fetch.items())

    def report(added: Added) -> None:
        if not fetch.under_way:
            progress(f"Reading: {added.progress}", None)
        on_page(added)

    with suite_held(store, suite.id, progress):
        with addresses.fetching(store, suite.id, order, progress) as fetch:
            items = read()
            # Addresses alone are sampled before they are asked.
            if sources.sample and (sources.paths or documents):
                items = sample(read, sources.sample, sources.seed)
            added = _read_into(store, suite, items, report)
        addresses.put_in_order(store, suite.id, added, fetch)
        yield suite, added


def _read_into(
    store: Store, suite: Suite, items: Iterable[Item], on_page: Callable[[Added], object]
) -> Added:
    """Make the suite agree with the items. If none is a page, raise, and leave no new suite."""
    is_new = (
        suite.file_settings is None
        and not entry_ids(store, suite.id)
        and not list_runs(store, None, suite_id=suite.id)
    )
    added = mirror(store, suite, items, on_page)
    if is_new and not added.entry_ids:
        delete_suite(store, suite.id)
    added.require_pages()
    return added


def _check(sources: Sources) -> None:
    """Raise UserError for options that do not go together."""
    if sources.sample is not None and sources.sample < 1:
        raise UserError("A sample needs at least one page.")
    if sources.refresh and not sources.has_addresses:
        raise UserError("--refresh fetches addresses again: name a URL, --urls or --sitemap.")
    if sources.reference_key and not sources.paths:
        raise UserError("--reference-key names a key in JSON Lines files: name a PATH.")
    if sources.suite and sources.brings_pages:
        raise UserError("Give either paths and addresses or --suite, not both.")


def _suite_for(store: Store, sources: Sources, documents: list[Document | Notice]) -> Suite:
    if sources.documents is None:
        return suite_for_paths(store, sources.paths, sources.draw)
    paths = sorted(str(path.resolve()) for path in sources.paths)
    origin = "documents:" + digest(paths, _identities(documents), sources.draw)
    return create_suite(store, sample_name("Pages from Python", sources.draw), origin)


def _identities(documents: list[Document | Notice]) -> list[tuple[str, str]]:
    """Return the documents' names and hashes, by which their suite is found again."""
    return sorted(
        (document.name, document.hash) for document in documents if isinstance(document, Document)
    )
