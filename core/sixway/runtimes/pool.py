"""Share out tasks among long-lived workers, one task per core at a time.

A worker serves one version of one extractor. Starting one costs an import and, for Node, seconds of
warming up, so a free core takes the oldest task that has a worker waiting. A second worker for the
same extractor starts only when the queue for the first is long enough to pay for it.
"""

import atexit
import itertools
import os
import threading
import time
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cache

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.runtimes.tasks import Extracted, Task
from sixway.runtimes.worker import Worker

_WORTH_A_WORKER_SECONDS = 1.5
_IDLE_SECONDS = 1800
_CHECK_SECONDS = 0.1

_Waiting = tuple[int, Task | None, Future[Extracted]]


@dataclass
class _Line:
    """The queue and the workers of one extractor version."""

    contender: Contender
    waiting: deque[_Waiting] = field(default_factory=deque)
    idle: list[Worker] = field(default_factory=list)
    busy: dict[Worker, float] = field(default_factory=dict)
    typical_seconds: float = 0.0
    last_used: float = 0.0

    @property
    def has_free_worker(self) -> bool:
        return bool(self.idle) or not self.busy

    @property
    def backlog_seconds(self) -> float:
        stuck_for = time.monotonic() - max(self.busy.values())
        return max(len(self.waiting) * self.typical_seconds / len(self.busy), stuck_for / 2)

    def stop_idle(self) -> None:
        while self.idle:
            self.idle.pop().stop()


def core_count() -> int:
    if named := os.environ.get("SIXWAY_WORKERS", "").strip():
        if not named.isdecimal() or not 0 < int(named) <= 1024:
            raise UserError(f"SIXWAY_WORKERS must be a number from 1 to 1024, not {named!r}.")
        return int(named)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    def __init__(self, size: int | None = None) -> None:
        self.size = size or core_count()
        self._lines: dict[tuple[str, str], _Line] = {}
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._order = itertools.count()
        self._threads = [
            threading.Thread(target=target, daemon=True, name="sixway-pool")
            for target in [self._supervise, *[self._serve] * self.size]
        ]
        for thread in self._threads:
            thread.start()

    def submit(self, task: Task) -> Future[Extracted]:
        """The future raises only Unavailable; whatever a page does to a worker is a result."""
        return self._enqueue(task.contender, task)

    def warm(self, contender: Contender) -> None:
        """Start a worker ahead of its first task."""
        self._enqueue(contender, None)

    def retire(self, contenders: Iterable[Contender]) -> None:
        """End their workers, of any version: the idle at once, and the busy after their task."""
        names = {contender.name for contender in contenders}
        with self._changed:
            for line in self._lines.values():
                if line.contender.name in names:
                    for worker in line.busy:
                        worker.retired = True
                    line.stop_idle()

    @property
    def busy(self) -> bool:
        with self._changed:
            return any(line.waiting or line.busy for line in self._lines.values())

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            self._changed.notify_all()
            for line in self._lines.values():
                for *_, future in line.waiting:
                    future.cancel()
                for worker in line.busy:
                    worker.abandon()
        for thread in self._threads:
            thread.join(timeout=2)
        for line in self._lines.values():
            line.stop_idle()

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _enqueue(self, contender: Contender, task: Task | None) -> Future[Extracted]:
        future: Future[Extracted] = Future()
        key = (contender.name, contender.version)
        with self._changed:
            if key not in self._lines:
                self._lines[key] = _Line(contender)
            self._lines[key].waiting.append((next(self._order), task, future))
            self._changed.notify()
        return future

    def _next_line(self) -> _Line | None:
        lines = [line for line in self._lines.values() if line.waiting]
        ready = [line for line in lines if line.has_free_worker] or [
            line for line in lines if line.backlog_seconds > _WORTH_A_WORKER_SECONDS
        ]
        return min(ready, key=lambda line: line.waiting[0][0], default=None)

    def _serve(self) -> None:
        while True:
            with self._changed:
                while not self._closed.is_set() and (line := self._next_line()) is None:
                    self._changed.wait()
                if self._closed.is_set():
                    return
                assert line is not None
                _, task, future = line.waiting.popleft()
                if not future.set_running_or_notify_cancel():
                    continue
                worker = line.idle.pop() if line.idle else Worker(line.contender)
                line.busy[worker] = time.monotonic()
            seconds = self._perform(worker, task, future)
            with self._changed:
                del line.busy[worker]
                if worker.retired:
                    worker.stop()
                else:
                    line.idle.append(worker)
                line.last_used = time.monotonic()
                line.typical_seconds += (min(seconds, 1) - line.typical_seconds) / 8
                self._changed.notify()

    def _perform(self, worker: Worker, task: Task | None, future: Future[Extracted]) -> float:
        try:
            if task is None:
                worker.start()
                return 0
            extracted = worker.run(task)
            if self._closed.is_set():  # We killed it, so this is no result of the extractor's.
                raise RuntimeError("The pool was closed.")
        except Exception as error:
            future.set_exception(error)
            return 0
        future.set_result(extracted)
        return extracted.seconds

    def _supervise(self) -> None:
        while not self._closed.wait(_CHECK_SECONDS):
            with self._changed:
                for line in self._lines.values():
                    if line.waiting:
                        self._changed.notify()
                    elif time.monotonic() - line.last_used > _IDLE_SECONDS:
                        line.stop_idle()


_making = threading.Lock()


def shared_pool() -> Pool:
    """This process's pool. Runs share it, so they share the cores and find the workers warm."""
    with _making:
        return _shared_pool()


def retire_workers(contenders: Iterable[Contender]) -> None:
    """End the workers of the functions and commands among these, before a new run of them.

    A worker keeps the modules and the data that it has loaded, and those may have been edited.
    """
    if functions_and_commands := [each for each in contenders if each.own and each.own.job]:
        shared_pool().retire(functions_and_commands)


@cache
def _shared_pool() -> Pool:
    pool = Pool()
    atexit.register(pool.close)
    return pool
