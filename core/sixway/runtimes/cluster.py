"""Extract on a Dask cluster. The caller stays the one writer to the store.

`connect` gives a `Cluster`, which a run uses as it would the local pool. Its `Dispatcher` keeps
track of the workers, and ties each task to one whose install matches the writer's. On that worker,
`extract` runs the task in the same limited process as on one machine.
"""

import asyncio
import atexit
import contextlib
import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from importlib import metadata
from typing import Any

import zstandard

from sixway.errors import UserError
from sixway.extractors import BUILT_IN, AddOn, Contender, own_version
from sixway.runtimes import NOT_MEASURED, Extracted, Pool, Task, Unavailable, environment
from sixway.runtimes.machine import describe_machine

PATIENCE_SECONDS = 30.0
_CONNECT_SECONDS, _CLOSE_SECONDS = 10, 5

_log = logging.getLogger("sixway")
_packed = lru_cache(maxsize=1)(zstandard.compress)  # A page's tasks come one after another.

_LOOK_SECONDS = 0.25
# Tasks wait on the worker, so that no core stands idle for a round trip to the writer.
_TASKS_PER_THREAD = 4
_TRIES = 6
_VET_SECONDS = 1000  # It may have to install a contender.
_RESUME = "Finished work is kept: run the same command again to go on."


@dataclass(frozen=True)
class Setup:
    """All that must be the same on the writer and on a worker, for one version of an extractor."""

    contender: Contender
    is_own: bool
    """Whether this version is installed with Sixway. Any other is installed on demand."""
    parts: tuple[tuple[str, str], ...]


@dataclass(eq=False)
class _DaskWorker:
    address: str
    name: str
    threads: int
    accepted: bool = False
    out: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once it has left or been refused."""
    lacking: dict[AddOn | None, Extracted] = field(default_factory=dict)
    """Its answer for each add-on that it could not install, so that it tries only once."""


class Dispatcher:
    """Keeps track of the cluster's workers, and hands tasks to them, all on one event loop."""

    def __init__(
        self, client: Any, setups: list[Setup], patience: float, tell: Callable[[str], object]
    ) -> None:
        self._client, self._patience, self._tell = client, patience, tell
        self._setups = {(s.contender.name, s.contender.version): s for s in setups}
        self._members: dict[str, _DaskWorker] = {}
        self._places: asyncio.Queue[_DaskWorker | None] = asyncio.Queue()
        self._vetting: set[asyncio.Task[None]] = set()
        self._failure: str | None = None
        self.threads = 0
        self.refused: dict[str, str] = {}
        self._watcher = asyncio.create_task(self._watch())

    async def ready(self) -> None:
        """Wait for a worker that matches, and for a while for the verdicts on the rest."""
        deadline = time.monotonic() + self._patience
        while not self._failure:
            if self.threads and (not self._vetting or time.monotonic() > deadline):
                return
            if self.refused and not self._vetting:
                raise UserError(self._nobody("has no worker that matches this machine"))
            await asyncio.sleep(_LOOK_SECONDS / 5)
        raise UserError(self._failure)

    async def extract(self, task: Task) -> Extracted:
        """Run a task on a free worker, and try another if that one is lost or refused."""
        setup = self._setups[task.contender.name, task.contender.version]
        add_on = task.contender.add_on(task.page_language)
        for _ in range(_TRIES):
            member = await self._free_member()
            try:
                known = member.lacking.get(add_on)
                answer = known or await self._call(member, extract, task, setup)
            except _Lost as lost:
                why = str(lost)
                await asyncio.sleep(2 * _LOOK_SECONDS)  # A worker that is going will have gone.
                continue
            finally:
                self._places.put_nowait(member)
            if isinstance(answer, Extracted):
                if answer.status == NOT_MEASURED and not known:
                    said = f"On worker {member.name}: {answer.error}"
                    answer = member.lacking[add_on] = replace(answer, error=said)
                return answer
            why = answer.reason
            self._refuse(member, why)
        raise UserError(f"The cluster lost the same task {_TRIES} times ({why}). {_RESUME}")

    async def _free_member(self) -> _DaskWorker:
        while member := await self._places.get():
            if not member.out.is_set():
                return member
        self._places.put_nowait(None)  # For the next in line.
        raise UserError(self._failure)

    async def _call(
        self, member: _DaskWorker, function: Callable[..., Any], *arguments: Any
    ) -> Any:
        async def answer() -> Any:
            future = self._client.submit(function, *arguments, workers=[member.address], pure=False)
            try:
                return await future
            finally:
                future.release()

        answered, out = asyncio.create_task(answer()), asyncio.create_task(member.out.wait())
        try:
            await asyncio.wait([answered, out], return_when=asyncio.FIRST_COMPLETED)
            if not answered.done() or answered.cancelled():
                raise _Lost(f"worker {member.name} left")
            if error := answered.exception():
                raise _Lost(f"{type(error).__name__}: {' '.join(str(error).split())[:200]}")
            return answered.result()
        finally:
            answered.cancel()
            out.cancel()

    async def _watch(self) -> None:
        staffed, ever = time.monotonic(), False
        while True:
            try:
                asking = self._client.scheduler.identity(n_workers=-1)
                self._update((await asyncio.wait_for(asking, self._patience))["workers"])
            except Exception:  # Dask has several ways to say so, by how far its client has closed.
                return self._fail(f"The cluster's scheduler stopped answering. {_RESUME}")
            if self.threads or self._vetting:
                staffed, ever = time.monotonic(), ever or bool(self.threads)
            elif time.monotonic() - staffed > self._patience:
                waited = f"workers for {self._patience:g} seconds"
                if ever:
                    return self._fail(f"{self._nobody(f'has had no more {waited}')} {_RESUME}")
                return self._fail(self._nobody(f"has had no {waited}"))
            await asyncio.sleep(_LOOK_SECONDS)

    def _update(self, workers: dict[str, dict[str, Any]]) -> None:
        """Bring the members up to date with the workers that the scheduler lists."""
        running = {address: w for address, w in workers.items() if w["status"] == "running"}
        for address in self._members.keys() - running.keys():
            self._drop(self._members.pop(address))
        for address in running.keys() - self._members.keys():
            name, threads = str(running[address]["name"]), running[address]["nthreads"]
            self._members[address] = member = _DaskWorker(address, name, threads)
            self._vetting.add(vetting := asyncio.create_task(self._vet(member)))
            vetting.add_done_callback(self._vetting.discard)

    async def _vet(self, member: _DaskWorker) -> None:
        asking = self._call(member, vet, list(self._setups.values()))
        try:
            refusal = await asyncio.wait_for(asking, _VET_SECONDS)
        except _Lost as lost:
            refusal = Refusal(f"it could not run Sixway, which the scheduler needs too ({lost})")
        except TimeoutError:
            refusal = Refusal("it did not answer")
        if refusal:
            self._refuse(member, refusal.reason)
        elif not member.out.is_set():
            member.accepted = True
            self.threads += member.threads
            for _ in range(member.threads * _TASKS_PER_THREAD):
                self._places.put_nowait(member)

    def _refuse(self, member: _DaskWorker, reason: str) -> None:
        """Give a worker no more tasks, and say why."""
        if not member.out.is_set():
            self._drop(member)
            self.refused[member.name] = reason = reason.rstrip(".")
            self._tell(f"Refused worker {member.name}: {reason}.")

    def _drop(self, member: _DaskWorker) -> None:
        """Take a worker out of those that get tasks."""
        self.threads -= member.threads * member.accepted
        member.accepted = False
        member.out.set()

    def _nobody(self, state: str) -> str:
        """Return the message for a cluster that has no worker to use."""
        refused = [f" Refused {name}: {reason}." for name, reason in self.refused.items()][:5]
        return (
            f"The cluster {state}.{''.join(refused)} "
            "Start `dask worker` on machines that have the same Sixway install as this one."
        )

    def _fail(self, failure: str) -> None:
        """Give up on the whole cluster, for this reason."""
        self._failure = failure
        for member in self._members.values():
            self._drop(member)
        self._places.put_nowait(None)


class Cluster:
    """A Dask cluster, as an executor for a run."""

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
        """Start a task on the cluster.

        The future raises UserError if the cluster fails. Losing a worker is never a result.
        """
        extracting = self._dispatcher.extract(replace(task, html=_packed(task.html)))
        return asyncio.run_coroutine_threadsafe(extracting, self._loop)


@contextlib.contextmanager
def connect(
    address: str,
    contenders: Sequence[Contender],
    tell: Callable[[str], object] = _log.warning,
    patience: float = PATIENCE_SECONDS,
) -> Iterator[Cluster]:
    """Connect to a Dask scheduler, and give the cluster once it has a worker that matches.

    `tell` hears of each refused worker. `patience` is how long to wait while there is none.
    """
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


class _Lost(Exception):
    """A task came to nothing for a reason that is not the extractor's."""


@dataclass(frozen=True)
class Refusal:
    """Why a worker cannot take this run's tasks."""

    reason: str


def setup_of(contender: Contender) -> Setup:
    """Return what this machine has of all that can change the contender's text."""
    parts = {**environment(contender).setup, "Sixway": describe_machine()["sixway"]}
    is_own = contender.version == own_version(contender.extractor)
    return Setup(Contender(contender.name, contender.version), is_own, tuple(sorted(parts.items())))


def vet(setups: list[Setup]) -> Refusal | None:
    """On a worker, return a refusal if its install differs from the writer's."""
    reasons = list(dict.fromkeys(reason for setup in setups for reason in _differences(setup)))
    return Refusal("; ".join(reasons)) if reasons else None


def extract(packed: Task, setup: Setup) -> Extracted | Refusal:
    """On a worker, run one task. It vets itself again, since another can take over an address."""
    if refusal := vet([setup]):
        return refusal
    task = replace(packed, html=zstandard.decompress(packed.html))
    idle = _idle_pools(setup.contender)
    try:
        pool = idle.get_nowait()
    except queue.Empty:
        pool = Pool(1)
        atexit.register(pool.close)
    try:
        return pool.submit(task).result()
    except Unavailable as problem:
        return Refusal(str(problem))
    finally:
        idle.put(pool)


@cache
def _idle_pools(contender: Contender) -> queue.LifoQueue[Pool]:
    """Return the pools that have no task.

    A pool for each task in progress. One pool for all would see too short a queue to grow.
    """
    return queue.LifoQueue()


@cache
def _differences(wanted: Setup) -> list[str]:
    """Say how this worker's setup differs from the one that is wanted."""
    contender = wanted.contender
    if contender.name not in BUILT_IN:
        return [f"its Sixway has no extractor {contender.name}"]
    title = contender.extractor.title
    try:
        if wanted.is_own and (own := own_version(contender.extractor)) != contender.version:
            return [f"it has {title} {own}, not {contender.version}"]
        here, there = dict(setup_of(contender).parts), dict(wanted.parts)
    except metadata.PackageNotFoundError:
        return [f"it has no {title}"]
    except Unavailable as problem:
        return [str(problem).rstrip(".")]
    return [
        f"it calls {title} differently"
        if name == "call"
        else f"its {name} is {here.get(name, 'missing')}, not {there.get(name, 'missing')}"
        for name in sorted(here | there)
        if here.get(name) != there.get(name)
    ]
