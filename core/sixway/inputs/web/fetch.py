"""Turning addresses and sitemaps into documents, asking only for what was not answered before.

A `Fetch` plans what to ask for, and reads the answers from a shelf. Its crawler does the asking in
a thread of its own, of all hosts at once, and puts each answer on the shelf as it comes.
"""

import asyncio
import threading
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, Self, TypeVar

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.decoding import clean
from sixway.inputs.document import READ_ERRORS, Document, Notice, cause
from sixway.inputs.sampling import spread
from sixway.inputs.web.address import Address, without_login
from sixway.inputs.web.answers import (
    PAGE,
    SITEMAP,
    Answer,
    Shelf,
    day_of,
    key_of,
    page_answer,
    sitemap_answer,
    tidied,
)
from sixway.inputs.web.client import Client
from sixway.inputs.web.exchange import Expected, Reply
from sixway.phrases import counted, fraction, shortened
from sixway.progress import Progress

_DAY = 24 * 3600
_ABOUT_ALL = "Addresses"
"""The name on a notice that is about no one address."""

_T = TypeVar("_T")
_Ask = Callable[[str, Address], Awaitable[Answer]]


@dataclass(frozen=True)
class FetchOrder:
    """The addresses and sitemaps that a user asks for, and how they are to be fetched."""

    urls: Sequence[str | Notice] = field(repr=False)
    """With what there is to say about the lists that they came in."""
    sitemaps: Sequence[str] = field(repr=False)
    sample: int | None
    seed: int
    refresh: bool
    retry_failed: bool
    hosted: bool


@dataclass
class _SitemapTree:
    """A sitemap that the user named, and what has been read of it and of those that it lists."""

    name: str
    waiting: dict[str, Address]
    """The sitemaps that have not been read, by URL."""
    seen: set[str]
    read: int = 0
    total: int = 0
    """How many pages the sitemaps that were read list."""
    with_pages: int = 0
    """How many of those sitemaps list any."""
    has_failures: bool = False
    pages: dict[str, Address] = field(default_factory=dict)


class Fetch:
    """The carrying out of one order. Leaving its context stops any asking that is under way."""

    def __init__(self, order: FetchOrder, shelf: Shelf, progress: Progress) -> None:
        self._order = order
        self._shelf = shelf
        self._progress = progress
        self._size = order.sample or limits.SITEMAP_SAMPLE
        self._crawler: _Crawler | None = None
        self._settled: set[str] = set()
        """The keys that this fetch has dealt with, and does not refresh again."""
        self._refused: set[str] = set()
        """The keys of the failures that have no copy to fall back on."""
        self._reused_failures = 0
        self._oldest = time.time()
        self._notices: list[Notice] = []
        self.names: list[str] = []
        """The pages' names, in the seeded order."""
        self.under_way = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        if crawler := self._crawler:
            self._crawler = None
            crawler.close()

    def items(self) -> Iterator[Document | Notice]:
        """Yield the pages that were kept, and then the others as they arrive, with any notices."""
        self.under_way = True
        self._notices = []
        pages = self._plan()
        self.names = [address.shown for address in pages.values()]
        yield from self._notices
        has_page = False
        for answer in self._answers(pages, lambda crawler: crawler.page, "addresses done"):
            has_page = has_page or answer.has_content
            yield from answer.items()
        self.__exit__()
        if not has_page:  # Otherwise the next try would fail too, without asking.
            self._shelf.forget(self._refused)
        self.under_way = False
        yield from self._about_reuse()

    def _plan(self) -> dict[str, Address]:
        """Read the sitemaps, and return the addresses of the pages to take, by their keys."""
        pages = self._parsed(self._order.urls, Address.parse)
        sitemaps = self._parsed(self._order.sitemaps, Address.parse)
        trees = [
            _SitemapTree(address.shown, {url: address}, {url}) for url, address in sitemaps.items()
        ]
        self._read_sitemaps(trees)
        for tree in trees:
            for url in islice(spread(tree.pages, self._order.seed), self._size):
                pages.setdefault(url, tree.pages[url])
        chosen = [*islice(spread(pages, self._order.seed), self._order.sample)]
        for tree in trees:
            self._tell_of_sample(tree, len(tree.pages.keys() & chosen))
        if len(chosen) > limits.ADDRESSES:
            raise UserError(
                f"These are {len(chosen):,} addresses, and the limit is {limits.ADDRESSES:,}. "
                "Take fewer of them (--sample N)."
            )
        return {key_of(pages[url]): pages[url] for url in chosen}

    def _read_sitemaps(self, trees: list[_SitemapTree]) -> None:
        """Read the sitemaps of all trees together, in waves, as each index names further ones."""
        while True:
            wave = [(tree, address) for tree in trees for address in self._next_wave(tree)]
            if not wave:
                return
            asked = {self._sitemap_key(address): address for _, address in wave}
            answers = self._answers(asked, self._sitemap_asker, "sitemaps read")
            found = {answer.key: answer for answer in answers}
            for tree, address in wave:
                self._take(tree, address, found[self._sitemap_key(address)])

    def _parsed(
        self, texts: Sequence[str | Notice], parse: Callable[[str], Address]
    ) -> dict[str, Address]:
        """Return the well-formed addresses by URL, and note a notice for each of the others."""
        found: dict[str, Address] = {}
        for number, text in enumerate(texts):
            if number % 1000 == 999:
                self._progress("Reading the addresses", None)
            if isinstance(text, Notice):
                self._notices.append(text)
                continue
            try:
                address = parse(text)
                found.setdefault(str(address.url), address)
            except UserError as error:
                name = shortened(clean(without_login(text[: 2 * limits.ADDRESS_LENGTH])), 200)
                self._notices.append(Notice(name, str(error)))
        return found

    def _next_wave(self, tree: _SitemapTree) -> list[Address]:
        """Take a tree's next sitemaps. Past the usual number, go on only while pages lack."""
        room = limits.SITEMAPS_READ - tree.read
        if room <= 0 and len(tree.pages) < self._size:
            room = min(limits.SITEMAPS_READ, limits.SITEMAPS_AT_MOST - tree.read)
        urls = [*islice(spread(tree.waiting, self._order.seed, by_file=True), max(room, 0))]
        tree.read += len(urls)
        return [tree.waiting.pop(url) for url in urls]

    def _sitemap_key(self, address: Address) -> str:
        return key_of(address, self._size, self._order.seed)

    def _sitemap_asker(self, crawler: "_Crawler") -> _Ask:
        return partial(crawler.sitemap, size=self._size, seed=self._order.seed)

    def _take(self, tree: _SitemapTree, address: Address, answer: Answer) -> None:
        """Add what one sitemap lists to its tree."""
        self._notices += answer.notices()
        listing = answer.listing
        if listing is None:
            tree.has_failures = True
            return
        self._notices += [Notice(answer.name, w, "warning") for w in listing.get("warnings", ())]
        ended_at = address.leading_to(answer.url or "", listing["public"])
        parse = partial(ended_at.leading_to, from_public=listing["public"])
        tree.total += listing.get("total", 0)
        if listing.get("total"):
            tree.with_pages += 1
        tree.pages = self._parsed(listing.get("pages", ()), parse) | tree.pages
        for url, child in self._parsed(listing["sitemaps"], parse).items():
            if url not in tree.seen and len(tree.seen) < limits.SITEMAP_ENTRIES:
                tree.seen.add(url)
                tree.waiting[url] = child

    def _tell_of_sample(self, tree: _SitemapTree, taken: int) -> None:
        """Note a notice if a tree lists no pages, or more than the `taken` ones."""
        if not (tree.total or tree.has_failures):
            self._notices.append(Notice(tree.name, "The sitemap lists no pages."))
        if taken == len(tree.pages) < self._size and not tree.waiting:
            return
        if taken < tree.total or tree.waiting:
            message = f"It lists {counted(tree.total, 'page')}"
            if tree.waiting:
                known = tree.with_pages + len(tree.waiting)
                message += f" in the {tree.with_pages:,} of its {known:,} sitemaps that were read"
            message += f". The sample has {taken:,} of them, spread over its sections."
            if self._order.sample is None:
                message += " You can ask for another number of pages (--sample N)."
            self._notices.append(Notice(tree.name, message, "warning"))

    def _answers(
        self, addresses: Mapping[str, Address], asker: Callable[["_Crawler"], _Ask], doing: str
    ) -> Iterator[Answer]:
        """Yield each address's answer: first the kept ones, and then those that are asked for."""
        kept = self._shelf.holding(addresses)
        stale = self._stale(kept)
        missing = {k: address for k, address in addresses.items() if k in stale or k not in kept}
        reused = kept.keys() - stale - self._settled
        self._settled.update(addresses)
        arrived = SimpleQueue[str]()
        for key in kept:
            if key not in stale:
                arrived.put(key)
        asking = None
        if missing:
            self._crawler = self._crawler or _Crawler(self._shelf, self._order.hosted)
            asking = self._crawler.start(asker(self._crawler), missing, arrived.put)
        done = failed = 0
        while done < len(addresses):
            message = f"{fraction(done, len(addresses))} {doing}"
            if failed:
                message += f", {failed:,} failed"
            if arrived.empty():
                message += self._holdup()
            self._progress(message, done / len(addresses))
            try:
                key = arrived.get(timeout=0.2)
            except Empty:
                if asking and asking.done():
                    asking.result()
                continue
            answer = self._shelf.get(key)
            if answer is None:
                raise UserError("These addresses were refreshed or deleted from elsewhere.")
            done += 1
            if answer.failure:
                failed += 1
            if not answer.has_content:
                self._refused.add(key)
            if key in reused:
                if answer.failure:
                    self._reused_failures += 1
                self._oldest = min(self._oldest, answer.fetched)
            yield answer

    def _stale(self, kept: dict[str, bool]) -> set[str]:
        """Return the kept keys to ask for again. Each comes with whether its last asking failed."""
        if self._order.refresh:
            return kept.keys() - self._settled
        if self._order.retry_failed:
            return {key for key, has_failed in kept.items() if has_failed} - self._settled
        return set()

    def _holdup(self) -> str:
        """Return what to add to the progress while a host has asked for a long wait."""
        waiting = self._crawler and self._crawler.waiting_for()
        if not waiting:
            return ""
        host, seconds = waiting
        return f"; waiting {seconds:.0f} s, as {host} asks"

    def _about_reuse(self) -> Iterator[Notice]:
        """Yield a warning if stored failures were reused, and one if old copies were."""
        if count := self._reused_failures:
            message = (
                f"{counted(count, 'stored failure')} {'was' if count == 1 else 'were'} reused "
                f"without asking again. You can have failed addresses tried again (--retry-failed)."
            )
            yield Notice(_ABOUT_ALL, message, "warning")
        if time.time() - self._oldest > _DAY:
            day = day_of(self._oldest)
            message = (
                f"Stored copies are used, from as early as {day}. For new ones, fetch all again "
                "(--refresh)."
            )
            yield Notice(_ABOUT_ALL, message, "warning")


class _Crawler:
    """The thread that asks for addresses, and keeps their answers on the shelf."""

    def __init__(self, shelf: Shelf, hosted: bool) -> None:
        self._shelf = shelf
        self._client = Client(hosted)
        self._loop = asyncio.SelectorEventLoop()  # pycurl needs this kind, on Windows too.
        self._work = ThreadPoolExecutor(2, "sixway-decoding")
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def start(
        self, ask: _Ask, addresses: Mapping[str, Address], kept: Callable[[str], object]
    ) -> Future[None]:
        """Ask for these, each host's in order, and tell `kept` the key of each answer."""
        lanes = defaultdict(list)
        for key, address in addresses.items():
            lanes[address.host].append((key, address))
        waiting = iter(lanes.values())

        async def work() -> None:
            for lane in waiting:
                for key, address in lane:
                    answer = await _answer_or_failure(ask, key, address)
                    await self._aside(partial(self._keep, answer))
                    kept(key)

        workers = (work() for _ in range(min(len(lanes), limits.HOSTS_AT_ONCE)))
        return asyncio.run_coroutine_threadsafe(_all(workers), self._loop)

    async def page(self, key: str, address: Address) -> Answer:
        """Ask for a page, and return it."""
        return await self._read(address, PAGE, partial(page_answer, key, address))

    async def sitemap(self, key: str, address: Address, size: int, seed: int) -> Answer:
        """Ask for a sitemap, and return its listing.

        A site's own address stands for the sitemaps in its robots.txt, or for /sitemap.xml.
        """
        if address.url.raw_path not in (b"/", b"/robots.txt"):
            reader = partial(sitemap_answer, key, address, size=size, seed=seed)
            return await self._read(address, SITEMAP, reader)
        named, is_public = await self._client.sitemaps_of(address)
        listing: dict[str, Any] = {
            "sitemaps": tidied(named) or ["/sitemap.xml"],
            "public": is_public,
        }
        if not named:
            listing["flaw"] = "The site's robots.txt is missing, or names no sitemap."
        return Answer(key, address.shown, address.shown, listing=listing)

    def waiting_for(self) -> tuple[str, float] | None:
        """Return a host that has asked for a long wait, and the seconds that are left of it."""
        paces = self._client.waiting.copy().items()
        return next(((host, pace.wait) for host, pace in paces if pace.is_holding_up), None)

    def close(self) -> None:
        """Stop the thread. Once this returns, nothing more is asked for or kept."""
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._work.shutdown()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _keep(self, answer: Answer) -> None:
        """Store an answer. If it is a failure, any earlier copy of the page stays."""
        self._shelf.put(answer.or_copy(self._shelf.get(answer.key)))

    async def _stop(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        while tasks := {task for task in tasks if not task.done()}:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=0.1)
        await self._client.close()
        await self._loop.shutdown_asyncgens()

    async def _read(
        self, address: Address, wanted: Expected, reader: Callable[[Reply], Answer]
    ) -> Answer:
        """Ask for an address, and return what `reader` makes of the reply."""
        reply = await self._client.get(address, wanted)
        try:
            return await self._aside(partial(reader, reply))
        except READ_ERRORS as error:
            message = cause(error)
            if reply.address.url != address.url:
                message = f"It redirects to {reply.address.shown}. {message}"
            raise UserError(message) from None

    async def _aside(self, work: Callable[[], _T]) -> _T:
        """Do slow work in another thread, so that the requests go on meanwhile."""
        return await self._loop.run_in_executor(self._work, work)


async def _answer_or_failure(ask: _Ask, key: str, address: Address) -> Answer:
    """Return what came of asking. Whatever goes wrong, it costs only this address."""
    try:
        return await ask(key, address)
    except UserError as error:
        failure = cause(error)
    except Exception as error:  # Its message is left out, since that could quote a password.
        failure = f"A fault in Sixway ({type(error).__name__}) kept it from being read."
    return Answer(key, address.shown, failure=failure)


async def _all(works: Iterable[Coroutine[Any, Any, None]]) -> None:
    await asyncio.gather(*works)
