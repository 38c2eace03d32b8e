"""Connect to a Dask scheduler, and offer its workers to a run as an executor."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import lru_cache
from typing import Any

import zstandard

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.runtimes import Extracted, Task, Unavailable
from sixway.runtimes.cluster.dispatcher import Dispatcher
from sixway.runtimes.cluster.remote import Setup, setup_of

PATIENCE_SECONDS = 30.0
_CONNECT_SECONDS, _CLOSE_SECONDS = 10, 5

_log = logging.getLogger("sixway")
_packed = lru_cache(maxsize=1)(zstandard.compress)  # A page's tasks come one after another.


class Cluster:
    def __init__(self, dispatcher: Dispatcher, loop: asyncio.AbstractEventLoop) -> None:
        self._dispatcher, self._loop = dispatcher, loop

    @property
    def size(self) -> int:
        """How many tasks the accepted workers can run at once, as they come and go."""
        return max(1, self._dispatcher.threads)

    @property
    def refused(self) -> dict[str, str]:
        """The reason for each refusal, by the worker's name."""
        return dict(self._dispatcher.refused)

    def submit(self, task: Task) -> Future[Extracted]:
        """The future raises UserError if the cluster fails. Losing a worker is never a result."""
        extracting = self._dispatcher.extract(replace(task, html=_packed(task.html)))
        return asyncio.run_coroutine_threadsafe(extracting, self._loop)


@contextlib.contextmanager
def connect(
    address: str,
    contenders: Sequence[Contender],
    tell: Callable[[str], object] = _log.warning,
    patience: float = PATIENCE_SECONDS,
) -> Iterator[Cluster]:
    """`tell` hears of each refused worker. `patience` is how long to wait while there is none."""
    try:
        from distributed import Client
    except ImportError:
        raise UserError("A cluster needs the extra `cluster`: pip install '.[cluster]'") from None
    if not address.strip():  # Dask would start a cluster of its own.
        raise UserError("Give the scheduler's address, such as tcp://127.0.0.1:8786.")
    setups: list[Setup] = []
    for contender in contenders:
        if contender.is_own:
            title = contender.extractor.title
            raise UserError(f"Your {title} runs only on this machine. Leave out --cluster.")
        with contextlib.suppress(Unavailable):  # The run reports it, and sends no tasks for it.
            setups.append(setup_of(contender))
    clients: list[Any] = []

    async def start() -> Dispatcher:
        seconds = min(_CONNECT_SECONDS, patience)
        try:
            clients.append(
                Client(address, timeout=seconds, asynchronous=True, set_as_default=False)
            )
            await asyncio.wait_for(clients[0], 2 * seconds)
        except Exception as error:  # Each of Dask's transports has errors of its own.
            said = " ".join(str(error).split())[:200] or "it did not answer"
            raise UserError(f"Could not reach a Dask scheduler at {address}: {said}") from None
        dispatcher = Dispatcher(clients[0], setups, patience, tell)
        await dispatcher.ready()
        return dispatcher

    async def close() -> None:
        for client in clients:
            with contextlib.suppress(Exception):
                await asyncio.wait_for(client.close(), _CLOSE_SECONDS)

    with _quiet_dask(), _event_loop() as loop:
        try:
            yield Cluster(asyncio.run_coroutine_threadsafe(start(), loop).result(), loop)
        finally:
            asyncio.run_coroutine_threadsafe(close(), loop).result()


@contextlib.contextmanager
def _event_loop() -> Iterator[asyncio.AbstractEventLoop]:
    """A loop on a thread of its own. Whatever is left on it at the end is cancelled."""
    started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()

    async def serve() -> None:
        started.set_result((asyncio.get_running_loop(), over := asyncio.Event()))
        await over.wait()

    thread = threading.Thread(target=asyncio.run, args=[serve()], daemon=True, name="sixway-dask")
    thread.start()
    loop, over = started.result()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(over.set)
        thread.join(_CLOSE_SECONDS)


@contextlib.contextmanager
def _quiet_dask() -> Iterator[None]:
    """Dask logs a traceback for each lost connection, which Sixway handles or reports itself."""
    loggers = map(logging.getLogger, ("distributed", "distributed.client"))
    levels = {logger: logger.level for logger in loggers}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
