"""From the pages that a user names, on the command line or in Python, to a suite that has them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from sixway.errors import UserError
from sixway.inputs import Document, Item, Notice, read_paths, sample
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
from sixway.suites.sources import Sources as Sources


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
    seed = None if documents or sources.has_addresses or sources.sample else sources.seed

    def read() -> Iterator[Item]:
        files = read_paths(sources.paths, sources.reference_key, seed) if sources.paths else ()
        return chain(files, documents)

    items = read()  # A missing path is refused here, before a suite is made for it.
    if sources.has_addresses:
        return _with_addresses(store, sources, documents, read, progress, on_page)
    if sources.sample is not None:
        items = sample(read, sources.sample, sources.seed)
    suite = _suite_for(store, sources, documents)

    def report(added: Added) -> None:
        progress(f"Reading: {added.progress}", added.share)
        on_page(added)

    return suite, _filled(store, suite, items, report)


def _with_addresses(
    store: Store,
    sources: Sources,
    documents: list[Document | Notice],
    read_others: Callable[[], Iterator[Item]],
    progress: Progress,
    on_page: Callable[[Added], object],
) -> tuple[Suite, Added]:
    from sixway.suites import addresses  # Its HTTP client would slow every other start.

    order = addresses.order_of(sources)
    suite = addresses.suite_for_addresses(store, sources, order, _identities(documents))
    with addresses.fetching(store, suite.id, order, progress) as fetch:

        def read() -> Iterator[Item]:
            return chain(read_others(), fetch.items())

        def report(added: Added) -> None:
            if not fetch.under_way:
                progress(f"Reading: {added.progress}", None)
            on_page(added)

        items = read()
        if sources.sample and (sources.paths or documents):  # Addresses alone are sampled unasked.
            items = sample(read, sources.sample, sources.seed)
        added = _filled(store, suite, items, report)
    addresses.put_in_order(store, suite.id, added, fetch)
    return suite, added


def _filled(
    store: Store, suite: Suite, items: Iterable[Item], on_page: Callable[[Added], object]
) -> Added:
    is_new = suite.file_settings is None and not entry_ids(store, suite.id)
    is_new = is_new and not list_runs(store, None, suite_id=suite.id)
    added = mirror(store, suite, items, on_page)
    if is_new and not added.entry_ids:
        delete_suite(store, suite.id)
    added.require_pages()
    return added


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
    added = Added(dict.fromkeys(entry_ids(store, suite.id)), suite.id)
    for notice in notices:
        added.tell(notice)
    return added


def _check(sources: Sources) -> None:
    if sources.sample is not None and not sources.brings_pages:
        raise UserError("--sample takes its pages from files or addresses: name some.")
    if sources.sample is not None and sources.sample < 1:
        raise UserError("A sample needs at least one page.")
    if sources.refresh and not sources.has_addresses:
        raise UserError("--refresh fetches addresses again: name a URL, --urls or --sitemap.")
    if sources.reference_key and not sources.paths:
        raise UserError("--reference-key names a key in JSON Lines files: name a PATH.")
    if sources.suite and sources.brings_pages:
        raise UserError("Give either paths and addresses or --suite, not both.")


def _suite_for(store: Store, sources: Sources, documents: list[Document | Notice]) -> Suite:
    variant = sources.sample and (sources.sample, sources.seed)
    if sources.documents is None:
        return suite_for_paths(store, sources.paths, variant)
    paths = sorted(str(path.resolve()) for path in sources.paths)
    pages = _identities(documents)
    return create_suite(store, "Pages from Python", "documents:" + digest(paths, pages, variant))


def _identities(documents: list[Document | Notice]) -> list[tuple[str, str]]:
    return sorted(
        (document.name, document.hash) for document in documents if isinstance(document, Document)
    )
