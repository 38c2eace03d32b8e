"""Fetch the addresses that a user has named, for a suite that keeps their answers."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from sixway.errors import UserError
from sixway.inputs import Notice
from sixway.inputs.web.address import Address
from sixway.inputs.web.fetch import Fetch, FetchOrder
from sixway.inputs.web.lists import STANDARD_INPUT, read_list
from sixway.progress import Progress
from sixway.store import Store, digest
from sixway.store.fetches import SuiteShelf, asked_addresses, labelled_elsewhere, save_origin
from sixway.store.schema import FETCHED, TYPED_LIST
from sixway.store.suites import (
    Suite,
    create_suite,
    entry_ids,
    get_suite,
    list_suites,
    save_order,
    suite_entries,
)
from sixway.suites.importing import add_pages
from sixway.suites.sources import Added, Sources


def order_of(sources: Sources) -> FetchOrder:
    """Return what to fetch for these sources. Raises UserError for a list that cannot be read."""
    urls = list(sources.urls)
    for path in sources.url_files:
        urls += read_list(path)
    return FetchOrder(
        urls,
        sources.sitemaps,
        sources.sample,
        sources.seed,
        sources.refresh,
        sources.retry_failed,
        sources.hosted,
    )


def suite_for_addresses(store: Store, sources: Sources, order: FetchOrder, *more: object) -> Suite:
    """Return the suite for these sources, which is made if there is none.

    Lists may be edited: one in a file is known by its path, and a typed one by its addresses.
    """
    files = [path for path in sources.url_files if _is_lasting(path)]
    typed = sources.urls if len(files) == len(sources.url_files) else order.urls
    urls, sitemaps = _addresses(typed), _addresses(sources.sitemaps)
    name = _suite_name([path.name for path in files] + [each.host for each in sitemaps + urls])
    list_paths = sorted(str(path.resolve()) for path in files)
    page_paths = sorted(str(path.resolve()) for path in sources.paths)

    def identity_with(listed: Collection[str]) -> str:
        return digest(
            [sorted(listed), sorted({str(address.url) for address in sitemaps})],
            [list_paths, page_paths],
            [sources.sample, sources.seed] if sources.sample or sitemaps else None,
            sources.hosted,
            *more,
        )

    if not urls:
        return create_suite(store, name, FETCHED + identity_with(()))
    return _suite_for_list(store, name, urls, identity_with)


@contextmanager
def fetching(store: Store, suite_id: int, order: FetchOrder, progress: Progress) -> Iterator[Fetch]:
    """Yield a fetch whose answers the suite keeps."""
    if not entry_ids(store, suite_id):  # With no page to go on, stored failures are of no use.
        order = replace(order, retry_failed=True)
    order = replace(order, urls=[*order.urls, *_about_other_suites(store, suite_id, order)])
    shelf = SuiteShelf(store, suite_id)
    with Fetch(order, shelf, progress) as fetch:
        yield fetch
    shelf.drop_copies()


def add_addresses(store: Store, suite_id: int, sources: Sources, progress: Progress) -> Added:
    """Fetch pages and add them to a suite as an upload, by which it only gains."""
    with fetching(store, suite_id, order_of(sources), progress) as fetch:
        return add_pages(store, suite_id, fetch.items())


def put_in_order(store: Store, suite_id: int, added: Added, fetch: Fetch) -> None:
    """Put the fetched pages in the order in which they were named, after any files.

    Pages arrive as their hosts answer, and a run must not depend on that.
    """
    places = {name: place for place, name in enumerate(fetch.names)}
    by_entry = {entry.id: places.get(entry.name, -1) for entry in suite_entries(store, suite_id)}
    added.put_in_order(lambda entry_id: by_entry.get(entry_id, -1))
    save_order(store, suite_id, added.entry_ids)


def _suite_name(sources: list[str]) -> str:
    """Name a suite for the first of its lists and hosts."""
    name, *others = dict.fromkeys(sources or ["Addresses"])
    if others:
        name += f" and {len(others):,} more"
    return name.encode(errors="replace").decode()


def _suite_for_list(
    store: Store, name: str, urls: list[Address], identity_with: Callable[[Collection[str]], str]
) -> Suite:
    """Return the suite of a typed list, or of the earlier list that it is an edit of.

    It is an edit where at least half of the shorter of the two is in both. Of several such
    suites, the one that shares most is taken, and then the oldest.
    """
    family = f"{TYPED_LIST}{identity_with(())}:"  # All that is named beside the list must agree.
    identity = identity_with({str(address.url) for address in urls})
    listed = {address.shown for address in urls}
    best, most = None, 0
    for suite in reversed(list_suites(store)):
        origin = suite.origin or ""
        if not origin.startswith((family, FETCHED)):
            continue
        asked = asked_addresses(store, suite.id)
        # Format 0002 did not mark the suites of typed lists. No migration can, since an origin is a
        # hash of paths, sitemaps and a seed that the store does not hold.
        if origin.startswith(FETCHED):
            if not asked or origin not in (FETCHED + identity, FETCHED + identity_with(asked)):
                continue
            origin = family + origin.removeprefix(FETCHED)
            save_origin(store, suite.id, origin)
        if origin == family + identity:
            return get_suite(store, suite.id)
        shared = len(asked & listed)
        if shared > most and 2 * shared >= min(len(asked), len(listed)):
            best, most = suite.id, shared
    return get_suite(store, best) if best else create_suite(store, name, family + identity)


def _about_other_suites(store: Store, suite_id: int, order: FetchOrder) -> Iterator[Notice]:
    """Yield a warning for each other suite that has clicks on pages which have none in this one."""
    elsewhere = labelled_elsewhere(store, suite_id)
    listed = {address.shown for address in _addresses(order.urls)} if elsewhere else set()
    for suite_name, names in elsewhere.items():
        if count := len(names & listed):
            message = (
                f"The suite “{suite_name}” has labels for {count:,} of these addresses. "
                "They count only in that suite."
            )
            yield Notice("Addresses", message, "warning")


def _is_lasting(path: Path) -> bool:
    """Return whether a list is a file that can be read again, and no pipe."""
    return path != STANDARD_INPUT and path.is_file()


def _addresses(texts: Iterable[str | Notice]) -> list[Address]:
    """Return those of the texts that are well-formed addresses."""
    found = []
    for text in texts:
        if isinstance(text, str):
            with suppress(UserError):
                found.append(Address.parse(text))
    return found
