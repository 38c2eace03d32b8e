"""The asking, in a thread of its own: all hosts at once, and every answer kept as it comes."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.problems import READ_ERRORS, cause
from sixway.inputs.web.address import Address
from sixway.inputs.web.answers import PAGE, SITEMAP, Answer, Shelf, page_answer, sitemap_answer
from sixway.inputs.web.client import Client
from sixway.inputs.web.exchange import Reply, Wanted
from sixway.inputs.web.sitemaps import tidied

T = TypeVar("T")
Ask = Callable[[str, Address], Awaitable[Answer]]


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
        self, address: Address, wanted: Wanted, reader: Callable[[Reply], Answer]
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
