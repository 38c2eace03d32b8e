"""Extract while pages are still being read.

The pages that have arrived are a run of their own, which nobody sees and which is deleted when the
reading ends. Its extractions stay in the store, where the real run finds them. It only saves time:
the real run's pages, and the order that it takes them in, are the same without it.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.progress import Progress, Provisional, Stopped, unwatched, with_ranking
from sixway.runs.execution import extract
from sixway.runs.feed import is_function_or_command
from sixway.runs.lease import Lease
from sixway.runs.new_run import create_run
from sixway.runs.watch import Watch
from sixway.runtimes import Executor, shared_pool
from sixway.store import Store
from sixway.store.results import RunPage, pages_at
from sixway.store.run_drafts import add_to_run
from sixway.store.runs import HEAD_START, Settings, StoredRun, delete_run, get_run
from sixway.suites.sources import Added

_WORTH_IT = 64
"""How many new pages make a head start worth it. Fewer are read while the workers start."""
_FIRST_PAGES = 2
_PAGES_AT_ONCE = 8
_TICK_SECONDS = 0.05
_FIRST_TICKS = 60
"""How long the reading waits for a first ranking."""


class HeadStart:
    """A context that extracts the pages which are read inside it.

    Give the reader its `progress` and `on_page`.
    """

    def __init__(
        self,
        store: Store,
        contenders: Sequence[Contender],
        settings: Settings,
        executor: Executor | None,
        progress: Progress,
    ) -> None:
        self._store, self._contenders, self._settings = store, contenders, settings
        self._executor, self._progress = executor, progress
        # A function's or a command's workers start with its run, which ends any older ones.
        self._to_warm = [c for c in contenders if not (executor or is_function_or_command(c))]
        self._waiting: deque[int] = deque()
        """The entries that have been read, and are not yet in the run."""
        self._offered = 0
        self._lease: Lease | None = None
        self._reading_over = threading.Event()
        self._ended = threading.Event()
        self._last_progress: tuple[str, float | None] = ("", None)
        self.run_id: str | None = None
        """That of the hidden run, if one was worth starting."""

    def progress(self, doing: str, share: float | None) -> None:
        """Pass on the reader's progress, with the ranking so far."""
        self._last_progress = doing, share
        self._progress(with_ranking(doing, self._ranking), share)

    def on_page(self, added: Added) -> None:
        """Take the pages that have arrived. Workers start as soon as one page is new."""
        while self._to_warm and added.new_pages:
            shared_pool().warm(self._to_warm.pop(0))
        new = len(added.entry_ids) - self._offered
        if new > 0:
            self._waiting += list(islice(reversed(added.entry_ids), new))[::-1]
            self._offered += new
            if self.run_id is None and self._contenders and self._is_worth_it(added):
                self._start(added)

    def __enter__(self) -> "HeadStart":
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        """Wait for the calls that have begun, so that the real run need not make them again."""
        if not (self.run_id and self._lease):
            return
        self._reading_over.set()
        try:
            if failure is None and self._lease.tally.since:
                self._wait(lambda: True)
        finally:
            self._lease.end()
            self._ended.wait()
            delete_run(self._store, self.run_id)

    def _is_worth_it(self, added: Added) -> bool:
        if added.at_random:
            return added.new_pages > 0
        # A run that ends once it is settled has little use for the first pages of a file.
        return added.new_pages >= _WORTH_IT and not self._settings.until_settled

    @property
    def _ranking(self) -> Provisional | None:
        """The provisional ranking so far, if there is one."""
        return self._lease.tally.provisional if self._lease else None

    def _wait(self, still: Callable[[], bool]) -> None:
        """Go on reporting progress while `still` holds and the hidden run has not ended."""
        while still() and not self._ended.wait(_TICK_SECONDS):
            self.progress(*self._last_progress)

    def _start(self, added: Added) -> None:
        """Make the hidden run, and start its thread."""
        store, settings = self._store, self._settings
        self.run_id = create_run(
            store,
            added.suite_id,
            self._contenders,
            settings,
            entry_ids=self._take(_FIRST_PAGES),
            purpose=HEAD_START,
        )
        run = get_run(store, self.run_id)
        self._lease = lease = Lease(store, run, unwatched)
        watch = None
        if added.at_random:  # Otherwise the first pages do not stand for all, and are not ranked.
            watch = Watch(store, run.id, added.expected if settings.until_settled else None)
        threading.Thread(target=self._work, args=(run, lease, watch), daemon=True).start()
        if watch:  # The cores are better spent on a first ranking.
            ticks = iter(range(_FIRST_TICKS, -1, -1))
            self._wait(lambda: self._ranking is None and next(ticks) > 0)

    def _work(self, run: StoredRun, lease: Lease, watch: Watch | None) -> None:
        """Extract until the reading is over.

        Errors are dropped: whatever stops this will stop the real run too, which tells the user.
        """

        def is_enough() -> bool:
            return self._reading_over.is_set() or bool(watch and watch.settled_on)

        try:
            with suppress(Stopped, UserError), lease:
                executor = self._executor or shared_pool()
                extract(self._store, run, executor, lease, self._pages(run), watch, is_enough)
                self._reading_over.wait()  # After a kill, only a run under way is cleared away.
        finally:
            self._ended.set()

    def _pages(self, run: StoredRun) -> Iterator[list[RunPage]]:
        """Yield the pages as they are read, and an empty list while none is waiting."""
        positions = range(run.pages)
        while True:
            yield pages_at(self._store, run.id, positions)
            while not (ids := self._take(_PAGES_AT_ONCE)):
                yield []
            positions = add_to_run(self._store, run, ids, positions.stop)

    def _take(self, most: int) -> list[int]:
        """Take at most this many of the pages that are waiting."""
        return [self._waiting.popleft() for _ in range(min(most, len(self._waiting)))]
