"""Fetching the addresses that a user has named, for a suite that keeps their answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sixway.errors import UserError
from sixway.inputs.web.address import Address
from sixway.inputs.web.fetch import Fetch, Order
from sixway.inputs.web.lists import STANDARD_INPUT, read_list
from sixway.progress import Progress
from sixway.store import Store, digest
from sixway.store.fetches import SuiteShelf
from sixway.store.suites import Suite, create_suite, save_order, suite_entries
from sixway.suites.added import Added
from sixway.suites.importer import add_pages
from sixway.suites.sources import Sources


def order_of(sources: Sources) -> Order:
    """Raises UserError for a list that cannot be read."""
    s, urls = sources, list(sources.urls)
    for path in sources.url_files:
        urls += read_list(path)
    return Order(urls, s.sitemaps, s.sample, s.seed, s.refresh, s.retry_failed, s.hosted)


def suite_for_addresses(store: Store, sources: Sources, order: Order, *more: object) -> Suite:
    """A list is known by its path, so it may be edited, and then only what is new is fetched."""
    files = [path for path in sources.url_files if _is_lasting(path)]
    typed = sources.urls if len(files) == len(sources.url_files) else order.urls
    urls, sitemaps = (
        [a for text in texts if isinstance(text, str) and (a := _address(text))]
        for texts in (typed, sources.sitemaps)
    )
    names = [*dict.fromkeys([*(p.name for p in files), *(a.host for a in [*sitemaps, *urls])])]
    name = (names or ["Addresses"])[0] + f" and {len(names) - 1:,} more" * (len(names) > 1)
    identity = digest(
        [sorted({str(address.url) for address in each}) for each in (urls, sitemaps)],
        [sorted(str(path.resolve()) for path in each) for each in (files, sources.paths)],
        [sources.sample, sources.seed] if sources.sample or sitemaps else None,
        sources.hosted,
        *more,
    )
    return create_suite(store, name.encode(errors="replace").decode(), f"addresses:{identity}")


@contextmanager
def fetching(store: Store, suite_id: int, order: Order, progress: Progress) -> Iterator[Fetch]:
    shelf = SuiteShelf(store, suite_id)
    with Fetch(order, shelf, progress) as fetch:
        yield fetch
    shelf.drop_copies()


def add_addresses(store: Store, suite_id: int, sources: Sources, progress: Progress) -> Added:
    """As an upload, by which the suite only gains."""
    with fetching(store, suite_id, order_of(sources), progress) as fetch:
        return add_pages(store, suite_id, fetch.items())


def put_in_order(store: Store, suite_id: int, added: Added, fetch: Fetch) -> None:
    """Pages arrive as their hosts answer, and a run must not depend on that. Files come first."""
    places = {name: place for place, name in enumerate(fetch.names)}
    by_entry = {entry.id: places.get(entry.name, -1) for entry in suite_entries(store, suite_id)}
    added.put_in_order(lambda entry_id: by_entry.get(entry_id, -1))
    save_order(store, suite_id, added.entry_ids)


def _is_lasting(path: Path) -> bool:
    return path != STANDARD_INPUT and path.is_file()


def _address(text: str) -> Address | None:
    try:
        return Address.parse(text)
    except UserError:
        return None
