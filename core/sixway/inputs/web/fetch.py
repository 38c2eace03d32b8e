"""From addresses and sitemaps to documents, asking only for what has not been answered before.

The asking, in a thread of its own: all hosts at once, and every answer kept as it comes.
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
from sixway.inputs.web.lists import REFRESH_LABEL, RETRY_LABEL
from sixway.phrases import counted, fraction, shortened
from sixway.progress import Progress

_DAY, _ABOUT_ALL = 24 * 3600, "Addresses"

T = TypeVar("T")
Ask = Callable[[str, Address], Awaitable[Answer]]


@dataclass(frozen=True)
class FetchOrder:
    urls: Sequence[str | Notice] = field(repr=False)
    """With what there is to say about the lists that they came in."""
    sitemaps: Sequence[str] = field(repr=False)
    sample: int | None
    seed: int
    refresh: bool
    retry_failed: bool
    hosted: bool


@dataclass
class _Tree:
    """A sitemap that the user named, and what has been read of it and of those that it lists."""

    name: str
    waiting: dict[str, Address]
    seen: set[str]
    read: int = 0
    total: int = 0
    with_pages: int = 0
    has_failures: bool = False
    pages: dict[str, Address] = field(default_factory=dict)


class Fetch:
    def __init__(self, order: FetchOrder, shelf: Shelf, progress: Progress) -> None:
        self._order, self._shelf, self._progress = order, shelf, progress
        self._size = order.sample or limits.SITEMAP_SAMPLE
        self._crawler: Crawler | None = None
        self._settled: set[str] = set()
        self._refused: set[str] = set()
        """The keys of the failures that have no copy to fall back on."""
        self._reused_failures, self._oldest = 0, time.time()
        self._notices: list[Notice] = []
        self.names: list[str] = []
        """Of the pages, in the seeded order."""
        self.under_way = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        if crawler := self._crawler:
            self._crawler = None
            crawler.close()

    def items(self) -> Iterator[Document | Notice]:
        """The pages that were kept, and then the others as they arrive."""
        self.under_way, self._notices = True, []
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
        pages = self._parsed(self._order.urls, Address.parse)
        sitemaps = self._parsed(self._order.sitemaps, Address.parse)
        trees = [_Tree(address.shown, {url: address}, {url}) for url, address in sitemaps.items()]
        while any(waves := [self._next_wave(tree) for tree in trees]):
            asked = {self._sitemap_key(address): address for wave in waves for address in wave}
            found = {a.key: a for a in self._answers(asked, self._sitemap, "sitemaps read")}
            for tree, wave in zip(trees, waves, strict=True):
                for address in wave:
                    self._take(tree, address, found[self._sitemap_key(address)])
        for tree in trees:
            for url in islice(spread(tree.pages, self._order.seed), self._size):
                pages.setdefault(url, tree.pages[url])
        chosen = [*islice(spread(pages, self._order.seed), self._order.sample)]
        for tree in trees:
            self._tell_of_sample(tree, len(tree.pages.keys() & chosen))
        if len(chosen) > limits.ADDRESSES:
            raise UserError(
                f"These are {len(chosen):,} addresses, and the limit is {limits.ADDRESSES:,}. "
                "Take some of them, with --sample."
            )
        return {key_of(pages[url]): pages[url] for url in chosen}

    def _parsed(
        self, texts: Sequence[str | Notice], parse: Callable[[str], Address]
    ) -> dict[str, Address]:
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

    def _next_wave(self, tree: _Tree) -> list[Address]:
        """Past the usual number of sitemaps, more are read only while pages are lacking."""
        room = limits.SITEMAPS_READ - tree.read
        if room <= 0 and len(tree.pages) < self._size:
            room = min(limits.SITEMAPS_READ, limits.SITEMAPS_AT_MOST - tree.read)
        urls = [*islice(spread(tree.waiting, self._order.seed, by_file=True), max(room, 0))]
        tree.read += len(urls)
        return [tree.waiting.pop(url) for url in urls]

    def _sitemap_key(self, address: Address) -> str:
        return key_of(address, self._size, self._order.seed)

    def _sitemap(self, crawler: "Crawler") -> "Ask":
        return partial(crawler.sitemap, size=self._size, seed=self._order.seed)

    def _take(self, tree: _Tree, address: Address, answer: Answer) -> None:
        self._notices += answer.notices()
        if (listing := answer.listing) is None:
            tree.has_failures = True
            return
        self._notices += [Notice(answer.name, w, "warning") for w in listing.get("warnings", ())]
        ended_at = address.leading_to(answer.url or "", listing["public"])
        parse = partial(ended_at.leading_to, from_public=listing["public"])
        tree.total += listing.get("total", 0)
        tree.with_pages += bool(listing.get("total"))
        tree.pages = self._parsed(listing.get("pages", ()), parse) | tree.pages
        for url, child in self._parsed(listing["sitemaps"], parse).items():
            if url not in tree.seen and len(tree.seen) < limits.SITEMAP_ENTRIES:
                tree.seen.add(url)
                tree.waiting[url] = child

    def _tell_of_sample(self, tree: _Tree, taken: int) -> None:
        if not (tree.total or tree.has_failures):
            self._notices.append(Notice(tree.name, "The sitemap lists no pages."))
        if taken == len(tree.pages) < self._size and not tree.waiting:
            return
        if taken < tree.total or tree.waiting:
            known = tree.with_pages + len(tree.waiting)
            some = f" in the {tree.with_pages:,} of its {known:,} sitemaps that were read"
            message = (
                f"It lists {counted(tree.total, 'page')}{some * bool(tree.waiting)}. The sample "
                f"has {taken:,} of them, spread over its sections."
            )
            advice = " For another number, use --sample or “Pages to take”."
            advice *= self._order.sample is None
            self._notices.append(Notice(tree.name, message + advice, "warning"))

    def _answers(
        self, addresses: Mapping[str, Address], asker: Callable[["Crawler"], "Ask"], doing: str
    ) -> Iterator[Answer]:
        order, kept = self._order, self._shelf.holding(addresses)
        failures = {key for key in kept if kept[key] and order.retry_failed}
        stale = (set(kept) if order.refresh else failures) - self._settled
        missing = {k: address for k, address in addresses.items() if k in stale or k not in kept}
        reused = kept.keys() - stale - self._settled
        self._settled.update(addresses)
        arrived, asking = SimpleQueue[str](), None
        for key in kept:
            if key not in stale:
                arrived.put(key)
        if missing:
            crawler = self._started()
            asking = crawler.start(asker(crawler), missing, arrived.put)
        done, failed, total = 0, 0, len(addresses)
        while done < total:
            message = f"{fraction(done, total)} {doing}" + f", {failed:,} failed" * bool(failed)
            self._progress(message + self._holdup() if arrived.empty() else message, done / total)
            try:
                key = arrived.get(timeout=0.2)
            except Empty:
                if asking and asking.done():
                    asking.result()
                continue
            if (answer := self._shelf.get(key)) is None:
                raise UserError("These addresses were refreshed or deleted from elsewhere.")
            done, failed = done + 1, failed + bool(answer.failure)
            if not answer.has_content:
                self._refused.add(key)
            if key in reused:
                self._reused_failures += bool(answer.failure)
                self._oldest = min(self._oldest, answer.fetched)
            yield answer

    def _started(self) -> "Crawler":

        self._crawler = self._crawler or Crawler(self._shelf, self._order.hosted)
        return self._crawler

    def _holdup(self) -> str:
        waiting = self._crawler and self._crawler.waiting_for()
        return f"; waiting {waiting[1]:.0f} s, as {waiting[0]} asks" if waiting else ""

    def _about_reuse(self) -> Iterator[Notice]:
        if count := self._reused_failures:
            message = (
                f"{counted(count, 'stored failure')} {'was' if count == 1 else 'were'} reused "
                f"without asking again. To ask, add --retry-failed or tick “{RETRY_LABEL}”."
            )
            yield Notice(_ABOUT_ALL, message, "warning")
        if time.time() - self._oldest > _DAY:
            day = day_of(self._oldest)
            message = (
                f"Stored copies are used, from as early as {day}. For new ones, add --refresh or "
                f"tick “{REFRESH_LABEL}”."
            )
            yield Notice(_ABOUT_ALL, message, "warning")


class Crawler:
    def __init__(self, shelf: Shelf, hosted: bool) -> None:
        self._shelf, self._client = shelf, Client(hosted)
        self._loop = asyncio.SelectorEventLoop()  # pycurl needs this kind, on Windows too.
        self._work = ThreadPoolExecutor(2, "sixway-decoding")
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def start(
        self, ask: Ask, addresses: Mapping[str, Address], kept: Callable[[str], object]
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
        return await self._read(address, PAGE, partial(page_answer, key, address))

    async def sitemap(self, key: str, address: Address, size: int, seed: int) -> Answer:
        """A site's own address stands for the sitemaps in its robots.txt, or for /sitemap.xml."""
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
        """A host that has asked for a long wait, and the seconds that are left of it."""
        paces = self._client.waiting.copy().items()
        return next(((host, pace.wait) for host, pace in paces if pace.is_holding_up), None)

    def close(self) -> None:
        """Once this returns, nothing more is asked for or kept."""
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._work.shutdown()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _keep(self, answer: Answer) -> None:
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
        reply = await self._client.get(address, wanted)
        try:
            return await self._aside(partial(reader, reply))
        except READ_ERRORS as error:
            moved = f"It redirects to {reply.address.shown}. " * (reply.address.url != address.url)
            raise UserError(moved + cause(error)) from None

    async def _aside(self, work: Callable[[], T]) -> T:
        return await self._loop.run_in_executor(self._work, work)


async def _answer_or_failure(ask: Ask, key: str, address: Address) -> Answer:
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
