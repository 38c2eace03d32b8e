"""Extract what the store lacks for a run, and count all of its pages.

The title, author and date can also be asked for later, where a text was extracted without them. A
function or a command is never asked later, since it may have changed after it gave the text.
"""

import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from sixway.errors import TOO_BIG
from sixway.extractors import Contender
from sixway.runs.failures import note_not_measured, will_do
from sixway.runs.feed import Feed, Order, is_function_or_command
from sixway.runs.lease import Lease
from sixway.runs.recording import PageInStore, pages_of, realigned, record_results
from sixway.runs.results import contenders_of
from sixway.runs.watch import Watch
from sixway.runtimes import NOT_MEASURED, Executor, Extracted, Unavailable, WithAddOns
from sixway.scoring.counts import Output, Parts, count
from sixway.scoring.fields import Fields
from sixway.store import Store
from sixway.store.extractions import (
    Attempt,
    NewExtraction,
    StoredAttempt,
    as_columns,
    attempts_on_html,
    save_extractions,
    save_fields,
    scored_slots,
    without_fields,
)
from sixway.store.pages import html_bytes
from sixway.store.results import RunPage
from sixway.store.runs import HEAD_START, StoredRun
from sixway.vocabulary import TIMEOUT


class _Enough(Exception):
    """The run ends on the pages that it has."""


@dataclass(frozen=True)
class _Work:
    """One page on its way through a run."""

    page: RunPage
    attempts: dict[int, Attempt] = field(default_factory=dict)
    """For each slot that has no result yet."""
    awaited: dict[int, Contender] = field(default_factory=dict)
    answers: list[tuple[Attempt, Extracted]] = field(default_factory=list)


class Extracting:
    """Takes a run's pages through its contenders, and stores their extractions and results."""

    def __init__(
        self,
        store: Store,
        run: StoredRun,
        slots: dict[int, tuple[Contender, int]],
        executor: Executor,
        lease: Lease,
        on_unavailable: Callable[[int, Unavailable], None],
        watch: Watch | None,
        is_enough: Callable[[], bool],
    ) -> None:
        """`slots` has the contender and its id in the store for each slot that can run.

        `is_enough` is asked whenever pages have been stored, and says to leave the others.
        """
        self._store = store
        self._run = run
        self._settings = run.options
        self._slots = dict(slots)
        self._executor = executor
        self._lease = lease
        self._on_unavailable = on_unavailable
        self._watch = watch
        self._is_enough = is_enough
        self._complete: list[_Work] = []
        self._not_measured: list[str] = []
        self._urls: dict[tuple[int, int, int], str] = {}

    def finish(self, chunks: Iterable[list[RunPage]]) -> None:
        """Work through the pages. An empty chunk says that no page is ready yet."""
        feed = Feed(self._executor, self._settings.limits, self._record, self._settings.repeats)
        try:
            feed.fill(self._orders(chunks))
        except _Enough:
            if self._run.purpose == HEAD_START:  # The real run will want these answers.
                self._watch = None
                self._is_enough = lambda: False
                feed.finish_begun()
        note_not_measured(self._store, self._run.id, self._not_measured)

    def _orders(self, chunks: Iterable[list[RunPage]]) -> Iterator[Order | None]:
        """Yield an order for each page that needs a call, and None while no page is ready."""
        tally = self._lease.tally
        slots_per_page = self._run.total // self._run.pages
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
                page = work.page
                fields = bool(page.fields) and self._run.compares
                yield Order(html, page.language, dict(work.awaited), receive, page.url, fields)
            self._record()

    def _planned(self, chunk: Sequence[RunPage]) -> Iterator[_Work]:
        """Yield each page's work: the slots that a stored call serves, and those that need one."""
        store = self._store
        ids = [contender_id for _, contender_id in self._slots.values()]
        scored = scored_slots(store, self._run.id, [page.position for page in chunk])
        stored = attempts_on_html(store, [page.page_id for page in chunk], ids)
        for page in chunk:
            work = _Work(page)
            reused = {}
            for slot, (contender, contender_id) in self._slots.items():
                if (page.position, slot) in scored:
                    continue
                earlier = stored.get((page.page_id, contender_id), ())
                if usable := self._usable(earlier, contender, page):
                    reused[slot] = usable
                else:
                    number = self._new_number(earlier, contender, contender_id, page)
                    work.attempts[slot] = contender_id, number
                    work.awaited[slot] = contender
            for slot, each in realigned(store, page, reused).items():
                work.attempts[slot] = each.attempt
            yield work

    def _usable(
        self, earlier: Sequence[StoredAttempt], contender: Contender, page: RunPage
    ) -> StoredAttempt | None:
        """Return the stored call that stands in for a new one, if there is one."""
        ours = [each for each in earlier if self._run.made(each.made_in)]
        if made := _latest(ours, contender, page):
            return made
        if is_function_or_command(contender) and not self._settings.reuse:
            return None
        latest = _latest(earlier, contender, page)
        return latest if latest and will_do(latest, self._settings, page.size) else None

    def _new_number(
        self,
        earlier: Sequence[StoredAttempt],
        contender: Contender,
        contender_id: int,
        page: RunPage,
    ) -> int:
        """Return the number for a new call. Calls under one number share a row.

        So each URL of the same HTML counts from a place of its own, and so does each run of a
        function or a command. That also keeps two processes apart.
        """
        url = contender.url_told(page.url)
        here = [each for each in earlier if each.page_id == page.page_id]
        series = url or ""
        counted = [each for each in here if each.url == url]
        if is_function_or_command(contender):
            series += self._run.id
            counted = []
        first = (zlib.crc32(series.encode()) % 2**26 + 1) * 16 if series else 0
        number = max([first - 1, *(each.number for each in counted)]) + 1
        while any(each.number == number for each in here) or (
            url and self._urls.setdefault((page.page_id, contender_id, number), url) != url
        ):
            number += 1
        return number

    def _receive(self, work: _Work, slot: int, answer: Extracted | Unavailable) -> None:
        """Take one contender's answer for a page."""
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
            work.answers.append((work.attempts[slot], answer))
        del work.awaited[slot]
        if not work.awaited:
            self._complete.append(work)

    def _examined(self, work: _Work) -> list[NewExtraction]:
        """Examine all of a page's new outputs together, while the page is in the CPU's cache."""
        page, run, settings = work.page, self._run, self._settings
        outputs = [Output(answer.text, answer.format) for _, answer in work.answers]
        parts = Parts.CONDITION | Parts.TOKENS if run.compares else Parts.CONDITION
        try:
            counted = count(PageInStore(self._store, page), outputs, parts)
        except MemoryError:
            work.attempts.clear()
            self._lease.tally.done += len(work.answers)
            self._not_measured.append(f"{page.name}: {TOO_BIG}")
            return []
        made = []
        for (attempt, answer), each in zip(work.answers, counted, strict=True):
            allowed = settings.limits.seconds_for(page.size) if answer.status == TIMEOUT else None
            row = as_columns(each)
            made.append(
                NewExtraction(page.page_id, attempt, answer, row, settings.repeats, allowed, run.id)
            )
        return made

    def _record(self) -> None:
        """Store and count the pages whose answers have all come, and see whether to go on."""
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
        if self._is_enough():
            raise _Enough


def unread(
    store: Store, run: StoredRun, pages: Sequence[RunPage]
) -> dict[int, dict[int, Contender]]:
    """Return who has yet to be asked for fields, by the page's position and extraction's id."""
    with store.read() as db:
        able = {c.slot: c.contender for c in contenders_of(db, run.id) if not c.problem}
    asked = {
        slot: who
        for slot, who in able.items()
        if who and who.extractor.fields and not is_function_or_command(who)
    }
    found: dict[int, dict[int, Contender]] = {}
    for position, slot, number in without_fields(store, run.id, [p.position for p in pages]):
        if slot in asked:
            found.setdefault(position, {})[number] = asked[slot]
    return found


def read_fields(
    store: Store,
    run: StoredRun,
    pages: Sequence[RunPage],
    executor: Executor,
    check: Callable[[], object],
) -> None:
    """Ask for the fields that these pages' extractions lack, and store them.

    A call that fails has no fields. A contender that cannot run now is left for another time.
    """
    read: dict[int, Fields] = {}

    def receive(number: int, answer: Extracted | Unavailable) -> None:
        if isinstance(answer, Extracted) and answer.status != NOT_MEASURED:
            read[number] = answer.fields or {}

    def orders(waiting: Mapping[int, dict[int, Contender]]) -> Iterator[Order]:
        for page in filter(lambda page: page.position in waiting, pages):
            with store.read() as db:
                html = html_bytes(db, page.page_id)
            yield Order(html, page.language, waiting[page.position], receive, page.url, True)

    def save() -> None:
        save_fields(store, read)
        read.clear()
        check()

    if waiting := unread(store, run, pages):
        feed = Feed(WithAddOns(executor, lambda *_: check()), run.options.limits, save)
        feed.fill(orders(waiting))


def read_wanted_fields(
    store: Store, run: StoredRun, executor: Executor, check: Callable[[], object]
) -> None:
    """Ask for the missing fields on all of the run's pages that have wanted ones."""
    for chunk in pages_of(store, run.id):
        if pages := [page for page in chunk if page.fields]:
            read_fields(store, run, pages, executor, check)


def _latest(
    earlier: Sequence[StoredAttempt], contender: Contender, page: RunPage
) -> StoredAttempt | None:
    """Return the last call in which the library was told the language and URL it would be now."""
    told = contender.arguments(page.language)[0], contender.url_told(page.url)
    alike = (each for each in earlier if (each.language, each.url) == told)
    return max(alike, key=lambda each: (each.call, each.fits(page.page_id)), default=None)
