"""Extract what the store lacks for a run, and score all of its pages."""

import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from sixway.errors import TOO_BIG
from sixway.extractors import Contender
from sixway.runs.failures import Failed, note_not_measured, will_do
from sixway.runs.feed import Feed, Order
from sixway.runs.lease import Lease
from sixway.runs.realignment import realigned
from sixway.runs.recorder import record_results
from sixway.runs.scorer import Scorer
from sixway.runs.watch import Watch
from sixway.runtimes import NOT_MEASURED, Executor, Extracted, Unavailable
from sixway.store import Store
from sixway.store.attempts import StoredAttempt, attempts_on_html
from sixway.store.extractions import (
    Attempt,
    NewExtraction,
    as_columns,
    save_extractions,
    scored_slots,
)
from sixway.store.pages import html_bytes
from sixway.store.results import RunPage
from sixway.store.runs import Run
from sixway.vocabulary import ERROR, TIMEOUT


class _Enough(Exception):
    """The run ends on the pages that it has."""


@dataclass(frozen=True)
class _Work:
    page: RunPage
    scorer: Scorer
    attempts: dict[int, Attempt] = field(default_factory=dict)
    """For each slot that has no result yet."""
    awaited: dict[int, Contender] = field(default_factory=dict)
    answers: list[tuple[Attempt, Extracted]] = field(default_factory=list)


class Extracting:
    def __init__(
        self,
        store: Store,
        run: Run,
        slots: dict[int, tuple[Contender, int]],
        executor: Executor,
        lease: Lease,
        on_unavailable: Callable[[int, Unavailable], None],
        failed: set[Failed],
    ) -> None:
        """`slots` has the contender and its id in the store for each slot that can run."""
        self._store, self._run, self._slots, self._executor = store, run, dict(slots), executor
        self._lease, self._on_unavailable, self._settings = lease, on_unavailable, run.options
        self._complete: list[_Work] = []
        self._watch: Watch | None = None
        self._failed = failed
        self._not_measured: list[str] = []
        self._urls: dict[tuple[int, int, int], str] = {}

    def finish(self, chunks: Iterable[list[RunPage]], watch: Watch | None = None) -> None:
        """An empty chunk says that no page is ready yet. With a `watch`, it may end early."""
        settings, self._watch = self._settings, watch
        feed = Feed(self._executor, settings.limits, self._record, settings.repeats)
        with suppress(_Enough):
            feed.fill(self._orders(chunks))
        note_not_measured(self._store, self._run.id, self._not_measured)

    def _orders(self, chunks: Iterable[list[RunPage]]) -> Iterator[Order | None]:
        tally, slots_per_page = self._lease.tally, self._run.total // self._run.pages
        for chunk in chunks:
            if not chunk:
                yield None
            for work in self._planned(chunk):
                self._lease.check()
                if self._watch:
                    self._watch.expect(work.page)
                tally.done += slots_per_page - len(work.awaited)
                if not work.awaited:
                    self._complete.append(work)
                    continue
                tally.since = tally.since or time.monotonic()
                with self._store.read() as db:
                    html = html_bytes(db, work.page.page_id)
                receive = partial(self._receive, work)
                page, fields = work.page, bool(work.page.fields) and self._run.compares
                yield Order(html, page.language, dict(work.awaited), receive, page.url, fields)
            self._record()

    def _planned(self, chunk: Sequence[RunPage]) -> Iterator[_Work]:
        store, ids = self._store, [contender_id for _, contender_id in self._slots.values()]
        scored = scored_slots(store, self._run.id, [page.position for page in chunk])
        stored = attempts_on_html(store, [page.page_id for page in chunk], ids)
        for page in chunk:
            work, reused = _Work(page, Scorer.stored(store, page)), {}
            for slot, (contender, contender_id) in self._slots.items():
                if (page.position, slot) in scored:
                    continue
                earlier = stored.get((page.page_id, contender_id), ())
                latest = _latest(earlier, contender, page)
                if latest and will_do(latest, self._settings, page.size):
                    reused[slot] = latest
                else:
                    url = contender.url_told(page.url)
                    work.attempts[slot] = self._new_attempt(earlier, contender_id, page, url)
                    work.awaited[slot] = contender
            for slot, each in realigned(store, page, reused).items():
                work.attempts[slot] = each.attempt
            yield work

    def _new_attempt(
        self, earlier: Sequence[StoredAttempt], contender_id: int, page: RunPage, url: str | None
    ) -> Attempt:
        """Calls under one number share a row, so the same HTML at another URL needs another."""
        here = [each for each in earlier if each.page_id == page.page_id]
        # Each URL counts from a place of its own, which also keeps two processes apart.
        first = (zlib.crc32(url.encode()) % 2**26 + 1) * 16 if url else 0
        number = max([first - 1, *(each.number for each in here if each.url == url)]) + 1
        while any(each.number == number for each in here) or (
            url and self._urls.setdefault((page.page_id, contender_id, number), url) != url
        ):
            number += 1
        return contender_id, number

    def _receive(self, work: _Work, slot: int, answer: Extracted | Unavailable) -> None:
        page, attempt = work.page, work.attempts[slot]
        if isinstance(answer, Unavailable):
            del work.attempts[slot]
            self._lease.tally.done += 1
            if self._slots.pop(slot, None):
                self._on_unavailable(slot, answer)
        elif answer.status == NOT_MEASURED:
            del work.attempts[slot]
            self._lease.tally.done += 1
            if answer.error and answer.error not in self._not_measured:
                self._not_measured.append(answer.error)
        else:
            work.answers.append((attempt, answer))
            if answer.status in (ERROR, TIMEOUT):
                self._failed.add((page.page_id, attempt[0]))
        del work.awaited[slot]
        if not work.awaited:
            self._complete.append(work)

    def _examined(self, work: _Work) -> list[NewExtraction]:
        """A page's outputs together, while the page is in the CPU's cache."""
        page, settings, made = work.page, self._settings, []
        try:
            found = [work.scorer.examine(answer.text, answer.format) for _, answer in work.answers]
        except MemoryError:
            work.attempts.clear()
            self._lease.tally.done += len(work.answers)
            self._not_measured.append(f"{page.name}: {TOO_BIG}")
            return []
        for (attempt, answer), examination in zip(work.answers, found, strict=True):
            allowed = settings.limits.seconds_for(page.size) if answer.status == TIMEOUT else None
            row = as_columns(examination, with_tokens=self._run.compares)
            made.append(
                NewExtraction(page.page_id, attempt, answer, row, settings.repeats, allowed)
            )
        return made

    def _record(self) -> None:
        complete, self._complete = self._complete, []
        made = [each for work in complete for each in self._examined(work)]
        save_extractions(self._store, made)
        self._lease.tally.done += len(made)
        self._lease.tally.extracted += len(made)
        record_results(self._store, [(work.page, work.attempts) for work in complete])
        self._lease.check()
        if watch := self._watch:
            watch.add([work.page for work in complete])
            if self._lease.tally.extracted or self._settings.until_settled:
                self._lease.tally.provisional = watch.look() or self._lease.tally.provisional
            if watch.settled_on or (self._lease.stop_asked and watch.done):
                raise _Enough


def _latest(
    earlier: Sequence[StoredAttempt], contender: Contender, page: RunPage
) -> StoredAttempt | None:
    """The last call in which the library was told the language and URL that it would be now."""
    told = contender.arguments(page.language)[0], contender.url_told(page.url)
    alike = (each for each in earlier if (each.language, each.url) == told)
    return max(alike, key=lambda each: (each.call, each.fits(page.page_id)), default=None)
