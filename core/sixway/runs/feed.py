"""Feed a run's missing extractions to workers, and store and score what comes back.

Only a window of pages is in hand at once, so memory does not grow with the suite.
"""

import contextlib
import queue
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Protocol

from sqlalchemy import Row, select

from sixway.extractors import Contender
from sixway.runs.lease import Lease
from sixway.runs.recorder import Attempt, Page, extraction_row, pages_of, record_results
from sixway.runtimes import Extracted, Task, Unavailable
from sixway.scoring.outcomes import PageText
from sixway.store import Store, insert_new
from sixway.store.pages import html_bytes, unit_texts
from sixway.store.runs import Run
from sixway.store.schema import extractions, results
from sixway.vocabulary import EMPTY, OK, TIMEOUT

_PAGES_PER_CORE, _BYTES_PER_CORE = 12, 6_000_000
# Results are gathered for this long and stored together: a transaction costs more than a row.
_GATHER_SECONDS = 0.5


class Executor(Protocol):
    """Local workers, or a cluster."""

    @property
    def size(self) -> int:
        """How many tasks it can work on at once."""

    def submit(self, task: Task) -> Future[Extracted]: ...


@dataclass(eq=False)
class _InHand:
    page: Page
    attempts: dict[int, Attempt]
    text: PageText | None = None
    futures: dict[int, Future[Extracted]] = field(default_factory=dict)


class Extracting:
    def __init__(
        self,
        store: Store,
        run: Run,
        slots: dict[int, tuple[Contender, int]],
        executor: Executor,
        lease: Lease,
        on_unavailable: Callable[[int, Unavailable], None],
    ) -> None:
        """`slots` has the contender and its id in the store for each slot that can run."""
        self._store, self._run, self._slots, self._executor = store, run, dict(slots), executor
        self._lease, self._on_unavailable, self._settings = lease, on_unavailable, run.options
        self._in_hand: set[_InHand] = set()
        self._complete: list[_InHand] = []
        self._answers: queue.SimpleQueue[tuple[_InHand, int]] = queue.SimpleQueue()

    def finish(self) -> None:
        try:
            for chunk in pages_of(self._store, self._run.id):
                self._start(chunk)
                self._score_complete()
            while self._in_hand:
                self._gather()
        finally:
            for work in self._in_hand:
                for future in work.futures.values():
                    future.cancel()

    def _start(self, chunk: Sequence[Page]) -> None:
        scored, latest = self._stored(chunk)
        slots_per_page = self._run.total // self._run.pages
        for page in chunk:
            self._lease.check()
            work, missing = _InHand(page, {}), []
            for slot, (_, contender_id) in self._slots.items():
                if (page.position, slot) not in scored:
                    stored = latest.get((page.page_id, contender_id))
                    reuse = stored is not None and self._will_do(stored, page)
                    attempt = 0 if stored is None else stored.attempt + (not reuse)
                    work.attempts[slot] = (contender_id, attempt)
                    missing += [] if reuse else [slot]
            self._lease.progress.done += slots_per_page - len(missing)
            if missing:
                self._submit(work, missing)
            else:
                self._complete.append(work)
            while self._window_is_full():
                self._gather()

    def _stored(self, chunk: Sequence[Page]) -> tuple[set[Any], dict[tuple[int, int], Row]]:
        e, r = extractions.c, results.c
        scored = select(r.position, r.slot).where(
            r.run_id == self._run.id, r.position.between(chunk[0].position, chunk[-1].position)
        )
        stored = select(e.page_id, e.contender_id, e.attempt, e.status, e.repeats, e.seconds).where(
            e.page_id.in_([page.page_id for page in chunk]),
            e.contender_id.in_([contender_id for _, contender_id in self._slots.values()]),
        )
        with self._store.read() as db:
            rows = db.execute(stored.order_by(e.attempt)).all()
            latest = {(row.page_id, row.contender_id): row for row in rows}
            return set(map(tuple, db.execute(scored))), latest

    def _will_do(self, stored: Row, page: Page) -> bool:
        if stored.status in (OK, EMPTY):
            return stored.repeats >= self._settings.repeats
        had_less_time = stored.seconds < self._settings.limits.seconds_for(page.size)
        return not (self._settings.retry_failed or (stored.status == TIMEOUT and had_less_time))

    def _submit(self, work: _InHand, slots: list[int]) -> None:
        with self._store.read() as db:
            html = html_bytes(db, work.page.page_id)
            work.text = PageText(unit_texts(db, work.page.page_id))
        progress, settings = self._lease.progress, self._settings
        progress.since = progress.since or time.monotonic()
        self._in_hand.add(work)
        for slot in slots:
            contender = self._slots[slot][0]
            task = Task(contender, html, work.page.language, settings.repeats, settings.limits)
            work.futures[slot] = future = self._executor.submit(task)
            future.add_done_callback(self._answered(work, slot))

    def _answered(self, work: _InHand, slot: int) -> Callable[[object], None]:
        return lambda _: self._answers.put((work, slot))

    def _window_is_full(self) -> bool:
        cores, pages = self._executor.size, len(self._in_hand)
        heavy = sum(work.page.size for work in self._in_hand) > _BYTES_PER_CORE * cores
        return pages >= _PAGES_PER_CORE * cores or (heavy and pages > cores)

    def _gather(self) -> None:
        """Store what arrives within a moment, or until the workers may run short of tasks."""
        self._lease.check()
        deadline, rows = time.monotonic() + _GATHER_SECONDS, []
        enough = max(1, len(self._in_hand) // 3)
        with contextlib.suppress(queue.Empty):
            while len(self._complete) < enough and (left := deadline - time.monotonic()) > 0:
                work, slot = self._answers.get(timeout=left)
                rows += self._receive(work, slot)
                if not work.futures:
                    self._in_hand.remove(work)
                    self._complete.append(work)
        if rows:
            with self._store.write() as db:
                insert_new(db, extractions, rows)
        self._lease.progress.done += len(rows)
        self._lease.progress.extracted += len(rows)
        self._score_complete()

    def _receive(self, work: _InHand, slot: int) -> list[dict[str, Any]]:
        try:
            extracted = work.futures.pop(slot).result()
        except Unavailable as problem:
            del work.attempts[slot]
            self._lease.progress.done += 1
            if self._slots.pop(slot, None):
                self._on_unavailable(slot, problem)
            return []
        assert work.text
        attempt, repeats = work.attempts[slot], self._settings.repeats
        return [extraction_row(work.page, work.text, attempt, extracted, repeats)]

    def _score_complete(self) -> None:
        record_results(self._store, [(work.page, work.attempts) for work in self._complete])
        self._complete = []
