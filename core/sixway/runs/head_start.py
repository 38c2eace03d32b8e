"""Extract while pages are still being read.

The pages that have arrived are a run of their own, which nobody sees and which is deleted when the
reading ends. Its extractions stay in the store, where the real run finds them.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.progress import Progress, Provisional, Stopped, unwatched, with_ranking
from sixway.runs.execution import Begun, extract
from sixway.runs.failures import Failed
from sixway.runs.lease import Lease
from sixway.runs.new_run import create_run
from sixway.runs.watch import Watch
from sixway.runtimes import Executor, shared_pool
from sixway.store import Store
from sixway.store.results import RunPage, pages_at
from sixway.store.run_drafts import add_to_run
from sixway.store.runs import HEAD_START, Run, Settings, delete_run, get_run
from sixway.suites.added import Added

_WORTH_IT = 64
"""New pages. Fewer are read while the workers start."""
_FIRST_PAGES, _PAGES_AT_ONCE, _READ_AHEAD = 2, 8, 32
_TICK_SECONDS, _FIRST_TICKS = 0.05, 60


class Settled(Stopped):
    """The pick is settled, so the other pages need not be read."""


class HeadStart:
    def __init__(
        self,
        store: Store,
        contenders: Sequence[Contender],
        settings: Settings,
        executor: Executor | None,
        progress: Progress,
        may_settle: bool,
    ) -> None:
        self._store, self._contenders, self._settings = store, contenders, settings
        self._executor, self._progress, self._may_settle = executor, progress, may_settle
        self._cold = [] if executor else list(contenders)
        self._waiting, self._entries, self._offered = deque[int](), list[int](), 0
        self._run: Run | None = None
        self._lease: Lease | None = None
        self._watch: Watch | None = None
        self._ended = threading.Event()
        self._told: tuple[str, float | None] = ("", None)
        self.added, self._failed = Added(), set[Failed]()

    @property
    def begun(self) -> Begun:
        return Begun(self._failed, self._entries if self.added.expected else ())

    @property
    def settles(self) -> bool:
        """Whether it has been looking for a settled pick, which needs a random order."""
        return self._may_settle and self._run is not None and self.added.expected is not None

    @property
    def settled_entries(self) -> list[int]:
        positions = (self._watch and self._watch.settled_on) or ()
        return sorted((self._entries[at] for at in positions), key=self.added.places.__getitem__)

    def progress(self, doing: str, share: float | None) -> None:
        """The reader's Progress."""
        self._told = doing, share
        self._progress(with_ranking(doing, self._ranking), share)

    def on_page(self, added: Added) -> None:
        """Raises Settled. Workers start on the spare cores as soon as one page is new."""
        self.added = added
        while self._cold and added.new_pages:
            shared_pool().warm(self._cold.pop(0))
        if (new := len(added.entry_ids) - self._offered) > 0:
            self._waiting += list(islice(reversed(added.entry_ids), new))[::-1]
            self._offered += new
            many = added.new_pages >= (1 if added.expected else _WORTH_IT)
            if self._run is None and self._contenders and many:
                self._start()
        if self.settles:
            self._wait(lambda: len(self._waiting) > _READ_AHEAD)
            if self._watch and self._watch.settled_on:
                raise Settled

    def __enter__(self) -> "HeadStart":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._run and self._lease:
            self._lease.end()
            self._ended.wait()
            delete_run(self._store, self._run.id)

    @property
    def _ranking(self) -> Provisional | None:
        return self._lease.tally.provisional if self._lease else None

    def _wait(self, still: Callable[[], bool]) -> None:
        while still() and not self._ended.wait(_TICK_SECONDS):
            self.progress(*self._told)

    def _start(self) -> None:
        store, first = self._store, self._take(_FIRST_PAGES)
        made = create_run(
            store,
            self.added.suite_id,
            self._contenders,
            self._settings,
            entry_ids=first,
            purpose=HEAD_START,
        )
        self._run = run = get_run(store, made)
        self._lease = lease = Lease(store, run, unwatched)
        self._watch = Watch(store, made, self.added.expected if self._may_settle else None)
        threading.Thread(target=self._work, args=(run, lease), daemon=True).start()
        ticks = iter(range(_FIRST_TICKS, -1, -1))  # The cores are better spent on a first ranking.
        self._wait(lambda: self._ranking is None and next(ticks) > 0)

    def _work(self, run: Run, lease: Lease) -> None:
        """Whatever stops it will stop the real run too, which tells the user."""
        try:
            with suppress(Stopped, UserError), lease:
                executor = self._executor or shared_pool()
                extract(
                    self._store, run, executor, lease, self._pages(run), self._watch, self._failed
                )
        finally:
            self._ended.set()

    def _pages(self, run: Run) -> Iterator[list[RunPage]]:
        yield pages_at(self._store, run.id, range(run.pages))
        while True:
            first, ids = len(self._entries), self._take(_PAGES_AT_ONCE)
            positions = add_to_run(self._store, run, ids, first) if ids else ()
            yield pages_at(self._store, run.id, positions) if ids else []

    def _take(self, most: int) -> list[int]:
        taken = [self._waiting.popleft() for _ in range(min(most, len(self._waiting)))]
        self._entries += taken
        return taken
