"""Share out tasks among long-lived workers, one task per core at a time.

A worker serves one version of one extractor. Starting one costs an import and, for Node, seconds of
warming up, so a free core takes the oldest task that has a worker waiting. A second worker for the
same extractor starts only when the queue for the first is long enough to pay for it.
"""

import atexit
import itertools
import os
import re
import threading
import time
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from sixway.errors import UserError
from sixway.extractors import AddOn, Contender
from sixway.extractors.own import edited_file
from sixway.runtimes.add_ons import add_on_folder, is_built_in
from sixway.runtimes.environments import for_run
from sixway.runtimes.installs import Unavailable
from sixway.runtimes.process import UNSTORABLE, Call, Died, Process, with_second_chance
from sixway.runtimes.tasks import (
    DEFAULT_MEMORY_MB,
    NOT_MEASURED,
    TOO_MUCH_OUTPUT,
    Extracted,
    Task,
    output_limit,
)
from sixway.vocabulary import EMPTY, ERROR, MARKDOWN, OK

_WORTH_A_WORKER_SECONDS = 1.5
_IDLE_SECONDS = 1800
_CHECK_SECONDS = 0.1

_Waiting = tuple[int, Task | None, Future[Extracted]]


_making = threading.Lock()

# How the libraries fail on an add-on that is there but will not load.
_NOT_LOADED = re.compile(r"(Import|ModuleNotFound|Permission|Lookup)Error|.*initializing MeCab")
_LONGEST_FIELD = 2000


class Worker:
    """A long-lived process that extracts pages for one contender.

    Started by its first task. After a hang, crash or blow-up, the next task starts another.
    """

    def __init__(self, contender: Contender) -> None:
        self._contender = contender
        self.retired = False
        """Whether its pool is to give it no further task."""
        self._process: Process | None = None
        self._memory_mb = DEFAULT_MEMORY_MB
        """The most that its process was started with room for."""
        self._used = self._abandoned = False
        self._add_ons: dict[AddOn, Path] = {}
        """Those that its process was started with."""

    def start(self, memory_mb: int = DEFAULT_MEMORY_MB) -> Process:
        """Return its process, starting one if need be. Raises Unavailable if that fails."""
        if self._process and self._process.alive and memory_mb <= self._memory_mb:
            return self._process
        self._memory_mb = max(self._memory_mb, memory_mb)
        try:
            return with_second_chance(self._replace)
        except Died as death:
            name = f"{self._contender.extractor.title} {self._contender.version}"
            raise Unavailable(f"{name} could not be loaded: {death.message}") from None

    def run(self, task: Task) -> Extracted:
        """Extract one page. A crash or a timeout is a result, and raises nothing."""
        own, extracted = self._contender.own, self._run(task)
        if own and (file := edited_file(own)):
            self.stop()
            raise Unavailable(f"{file} was edited while it was being run. Start again.")
        return replace(extracted, url=task.contender.url_told(task.url))

    def _run(self, task: Task) -> Extracted:
        """Send one page to the process, and turn its reply or its death into a result."""
        request = task.contender.request(task.page_language, task.url, task.fields)
        language, request["repeats"] = request["language"], task.repeats
        add_on = task.contender.add_on(task.page_language)
        try:
            if add_on:
                self._equip(add_on)
        except Unavailable as problem:
            return Extracted(NOT_MEASURED, error=str(problem))
        try:
            call = with_second_chance(lambda: self._ask(request, task))
        except Died as death:
            # Perhaps it was what earlier pages left behind.
            if (death.memory_mb or death.stray) and self._used:
                return self._run(task)
            seconds, limit = death.seconds / task.repeats, death.memory_mb
            return Extracted(death.status, "", seconds, death.message, language, memory_mb=limit)
        reply, watch, self._used = call.reply, call.watch, True
        if add_on and _NOT_LOADED.match(reply.get("error", "")):
            self._add_ons.pop(add_on, None)  # It is looked at again for the next page.
            whose = f"{self._contender.extractor.title}'s add-on for {add_on.title}"
            return Extracted(NOT_MEASURED, error=f"Could not load {whose}. {reply['error']}")
        if "error" in reply:
            return Extracted(ERROR, "", watch.seconds, reply["error"], language)
        seconds = min(reply["seconds"], watch.seconds) if watch.paused else reply["seconds"]
        started = time.thread_time()
        try:
            text = task.contender.converted(UNSTORABLE.sub("\ufffd", reply["text"]))
        except Exception as error:  # The converter is Sixway's, so this is no result.
            return Extracted(NOT_MEASURED, error=f"Sixway could not convert an output: {error}")
        if task.contender.converts_html and len(text.encode()) > output_limit(len(task.html)):
            return Extracted(ERROR, "", seconds, TOO_MUCH_OUTPUT, language)
        return Extracted(
            status=OK if text.strip() else EMPTY,
            text=text,
            seconds=seconds + time.thread_time() - started,
            language=language,
            stable=reply["stable"] if task.repeats > 1 else None,
            precheck=reply.get("precheck"),
            format=MARKDOWN if reply["markdown"] else task.contender.format,
            fields=_fields(reply["fields"]) if request["fields"] else None,
        )

    def abandon(self) -> None:
        """End it for good, from another thread, in the middle of a task."""
        self._abandoned = True
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        """End its process. The next task starts another."""
        process, self._process = self._process, None
        if process:
            process.stop()

    def _equip(self, add_on: AddOn) -> None:
        """See that the process has this add-on."""
        if not (self._process and self._process.alive):
            self._add_ons.clear()  # The cache may have been cleaned since.
        if add_on not in self._add_ons and not is_built_in(self._contender, add_on):
            self._add_ons[add_on] = add_on_folder(self._contender, add_on)
            self.stop()

    def _replace(self) -> Process:
        """End the process, and start a new one."""
        self.stop()
        launch = for_run(self._contender, self._memory_mb).with_add_ons(self._add_ons)
        self._process = process = Process(launch)
        self._used = False
        if self._abandoned:
            process.kill()
        process.load()
        return process

    def _ask(self, request: dict[str, Any], task: Task) -> Call:
        """Send a request to the process, within the task's limits."""
        memory_mb = task.limits.memory_mb
        process = self.start(memory_mb)
        allowed = task.limits.seconds_for(len(task.html)) * task.repeats
        call = process.ask(request, task.html, allowed, memory_mb)
        if call.watch.seconds > 1 and process.observe().resident_mb > memory_mb / 2:
            self.stop()  # A huge page leaves much behind, which the machine needs back.
        return call


@dataclass
class _Queue:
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
    """Return how many tasks to run at once: SIXWAY_WORKERS, or else the number of cores."""
    if named := os.environ.get("SIXWAY_WORKERS", "").strip():
        if not named.isdecimal() or not 0 < int(named) <= 1024:
            raise UserError(f"SIXWAY_WORKERS must be a number from 1 to 1024, not {named!r}.")
        return int(named)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """The workers on this machine, and the queues of tasks that wait for them."""

    def __init__(self, size: int | None = None) -> None:
        self.size = size or core_count()
        self._queues: dict[tuple[str, str], _Queue] = {}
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
        """Queue a task.

        The future raises only Unavailable; whatever a page does to a worker is a result.
        """
        return self._enqueue(task.contender, task)

    def warm(self, contender: Contender) -> None:
        """Start a worker ahead of its first task."""
        self._enqueue(contender, None)

    def retire(self, contenders: Iterable[Contender]) -> None:
        """End their workers, of any version: the idle at once, and the busy after their task."""
        names = {contender.name for contender in contenders}
        with self._changed:
            for queue in self._queues.values():
                if queue.contender.name in names:
                    for worker in queue.busy:
                        worker.retired = True
                    queue.stop_idle()

    @property
    def busy(self) -> bool:
        """Whether any task is waiting or being worked on."""
        with self._changed:
            return any(queue.waiting or queue.busy for queue in self._queues.values())

    def close(self) -> None:
        """Cancel the waiting tasks, and end every worker."""
        with self._changed:
            self._closed.set()
            self._changed.notify_all()
            for queue in self._queues.values():
                for *_, future in queue.waiting:
                    future.cancel()
                for worker in queue.busy:
                    worker.abandon()
        for thread in self._threads:
            thread.join(timeout=2)
        for queue in self._queues.values():
            queue.stop_idle()

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _enqueue(self, contender: Contender, task: Task | None) -> Future[Extracted]:
        """Put a task in its contender's queue. None only starts a worker."""
        future: Future[Extracted] = Future()
        key = (contender.name, contender.version)
        with self._changed:
            if key not in self._queues:
                self._queues[key] = _Queue(contender)
            self._queues[key].waiting.append((next(self._order), task, future))
            self._changed.notify()
        return future

    def _next_queue(self) -> _Queue | None:
        queues = [queue for queue in self._queues.values() if queue.waiting]
        ready = [queue for queue in queues if queue.has_free_worker] or [
            queue for queue in queues if queue.backlog_seconds > _WORTH_A_WORKER_SECONDS
        ]
        return min(ready, key=lambda queue: queue.waiting[0][0], default=None)

    def _serve(self) -> None:
        """Take tasks from the queues and perform them, until the pool is closed."""
        while True:
            with self._changed:
                while not self._closed.is_set() and (queue := self._next_queue()) is None:
                    self._changed.wait()
                if self._closed.is_set():
                    return
                assert queue is not None
                _, task, future = queue.waiting.popleft()
                if not future.set_running_or_notify_cancel():
                    continue
                worker = queue.idle.pop() if queue.idle else Worker(queue.contender)
                queue.busy[worker] = time.monotonic()
            seconds = self._perform(worker, task, future)
            with self._changed:
                del queue.busy[worker]
                if worker.retired:
                    worker.stop()
                else:
                    queue.idle.append(worker)
                queue.last_used = time.monotonic()
                queue.typical_seconds += (min(seconds, 1) - queue.typical_seconds) / 8
                self._changed.notify()

    def _perform(self, worker: Worker, task: Task | None, future: Future[Extracted]) -> float:
        """Have a worker do a task, and settle the task's future."""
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
        """Wake the threads for waiting tasks, and end the workers that have long been idle."""
        while not self._closed.wait(_CHECK_SECONDS):
            with self._changed:
                for queue in self._queues.values():
                    if queue.waiting:
                        self._changed.notify()
                    elif time.monotonic() - queue.last_used > _IDLE_SECONDS:
                        queue.stop_idle()


def shared_pool() -> Pool:
    """Return this process's pool. Runs share it, so they share the cores and warm workers."""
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


def _fields(given: dict[str, Any]) -> dict[str, str | list[str] | None]:
    """Return a call's title, author and date in a form that can be stored."""

    def plain(value: object) -> str:
        return UNSTORABLE.sub("\ufffd", str(value or "")).strip()[:_LONGEST_FIELD]

    fields: dict[str, str | list[str] | None] = {}
    for name, value in given.items():
        parts = [*filter(None, map(plain, value if isinstance(value, list) else [value]))]
        is_list = name == "author" and isinstance(value, list)
        fields[name] = (parts if is_list else " ".join(parts)) or None
    return fields
