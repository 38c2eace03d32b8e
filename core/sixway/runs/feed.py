"""The one way in which pages go to workers, for runs, sweeps, experiments and tuning.

Only a window of pages is in hand at once, so memory does not grow with the suite.
"""

import contextlib
import queue
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from sixway.extractors import Contender
from sixway.runtimes import NOT_MEASURED, Executor, Extracted, Limits, Task, Unavailable

_PAGES_PER_CORE = 12
_BYTES_PER_CORE = 6_000_000
# Answers are gathered for this long and stored together: a transaction costs more than a row.
_GATHER_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class Order:
    """One page, and who is to extract it."""

    html: bytes
    language: str
    contenders: Mapping[int, Contender]
    """By any number that `receive` knows them by, such as a slot. There is at least one."""
    receive: Callable[[int, Extracted | Unavailable], object]
    """Given each one's answer as it comes, on the thread that feeds."""
    url: str | None = None
    fields: bool = False
    """Whether its title, author and date are wanted too."""


class Feed:
    """Hands orders to an executor, and their answers to each order's `receive`.

    `between` is called at least twice a second while workers are awaited, and after the last
    answer. It is the place to store answers, tell of progress, or stop by raising.
    """

    def __init__(
        self, executor: Executor, limits: Limits, between: Callable[[], object], repeats: int = 1
    ) -> None:
        self._executor, self._limits, self._repeats = executor, limits, repeats
        self._between = between
        self._in_hand: dict[Order, dict[int, Future[Extracted]]] = {}
        self._answered: queue.SimpleQueue[tuple[Order, int]] = queue.SimpleQueue()

    def fill(self, orders: Iterable[Order | None]) -> None:
        """Hand out the orders, and return once all are answered.

        An order is taken only when there is room for it. None says that there is no order just now.
        """
        try:
            for order in orders:
                if order is None:
                    self._gather()
                    continue
                self._submit(order)
                while self._window_is_full():
                    self._gather()
            while self._in_hand:
                self._gather()
        finally:
            for futures in self._in_hand.values():
                for future in futures.values():
                    future.cancel()

    def finish_begun(self) -> None:
        """After `fill` was stopped, wait for the calls that had begun. Others are not measured."""
        for futures in self._in_hand.values():
            for slot, future in futures.items():
                if future.cancelled():
                    futures[slot] = Future()
                    futures[slot].set_result(Extracted(NOT_MEASURED))
        while self._in_hand:
            self._gather()

    def _submit(self, order: Order) -> None:
        """Hand a page to the workers, once for each of its contenders."""
        futures = self._in_hand[order] = {}
        for slot, contender in order.contenders.items():
            task = Task(
                contender,
                order.html,
                order.language,
                self._repeats,
                self._limits,
                order.fields or is_function_or_command(contender),
                order.url,
            )
            futures[slot] = self._executor.submit(task)
            futures[slot].add_done_callback(partial(self._on_answer, order, slot))

    def _on_answer(self, order: Order, slot: int, _future: object) -> None:
        self._answered.put((order, slot))

    def _window_is_full(self) -> bool:
        cores, pages = self._executor.size, len(self._in_hand)
        heavy = sum(len(order.html) for order in self._in_hand) > _BYTES_PER_CORE * cores
        return pages >= _PAGES_PER_CORE * cores or (heavy and pages > cores)

    def _gather(self) -> None:
        """Hand on what arrives within a moment, or until the workers may run short of tasks."""
        deadline = time.monotonic() + _GATHER_SECONDS
        fewest = len(self._in_hand) - max(1, len(self._in_hand) // 3)
        with contextlib.suppress(queue.Empty):
            while len(self._in_hand) > fewest:
                left = deadline - time.monotonic()
                if left <= 0:
                    break
                self._pass_to_receiver(*self._answered.get(timeout=left))
        self._between()

    def _pass_to_receiver(self, order: Order, slot: int) -> None:
        future = self._in_hand[order].pop(slot)
        if not self._in_hand[order]:
            del self._in_hand[order]
        try:
            answer: Extracted | Unavailable = future.result()
        except Unavailable as problem:
            answer = problem
        order.receive(slot, answer)


def is_function_or_command(contender: Contender) -> bool:
    """Return whether a contender is a user's own function or command.

    Its output may rest on anything, such as a data file, that its version leaves out. So each run
    calls it anew, and one call gives its title, author and date with its text.
    """
    return contender.is_own and contender.extractor.call is None
