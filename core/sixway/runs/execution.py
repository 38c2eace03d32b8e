"""Take a queued or interrupted run to its end.

There is one rule for resuming. Every page is stored as it is done, so whatever was cancelled,
failed or killed goes on from where it stopped when it is asked for again: the same command, the
same button, or Resume. The dashboard asks again by itself only for a comparison whose process has
died. A sweep, an experiment or a tuning whose process has died is marked as cancelled, since the
analysis that was waiting for it has gone too. A process that is only paused keeps its run.
"""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from sixway.errors import UserError
from sixway.extractors import Contender, own_version
from sixway.inputs.names import folder_of
from sixway.inputs.sites import fair_order, site_of
from sixway.model import annotate
from sixway.progress import Progress, Stopped, unwatched
from sixway.runs.extracting import Extracting
from sixway.runs.failures import Failed, note_reuse
from sixway.runs.fields import read_wanted_fields
from sixway.runs.lease import BEAT_SECONDS, Lease, clear_abandoned
from sixway.runs.renewal import renew
from sixway.runs.tally import progress_of
from sixway.runs.watch import Watch
from sixway.runtimes import Executor, Unavailable, WithAddOns, environment, shared_pool
from sixway.scoring.metrics import SCORER_VERSION
from sixway.store import Store
from sixway.store.results import RunPage, addresses_in, finished_positions, pages_at, slots_of
from sixway.store.run_drafts import cut_to_sample
from sixway.store.runs import (
    CANCELLED,
    FAILED,
    FINISHED,
    Run,
    Sample,
    find_run,
    get_run,
)
from sixway.store.slots import excuse_slot, fill_slot
from sixway.store.suites import chunks

_PAGES_AT_ONCE = 100


@dataclass(frozen=True)
class Begun:
    """What a run's head start hands on to it."""

    failed: Collection[Failed] = ()
    """The stored failures that it has just made."""
    drawn: Sequence[int] = ()
    """The entries that it took, in turn, if they came at random. The run goes on from them."""


def execute(
    store: Store,
    run_id: str,
    executor: Executor | None = None,
    progress: Progress = unwatched,
    begun: Begun | None = None,
) -> None:
    """Returns once the run is finished. While someone else has it, this waits for them.

    Raises Stopped if the run is cancelled or deleted meanwhile, as it is when `progress` does.
    """
    run = get_run(store, run_id)
    while run.status != FINISHED:
        try:
            with Lease(store, run, progress) as lease:
                _work_on(store, run, executor or shared_pool(), lease, begun or Begun())
            return
        except Stopped:
            progress(*progress_of(_still_wanted(store, run_id)))
        time.sleep(BEAT_SECONDS)
        clear_abandoned(store)
        run = _still_wanted(store, run_id)


def _work_on(store: Store, run: Run, executor: Executor, lease: Lease, begun: Begun) -> None:
    if run.scorer_version != SCORER_VERSION:
        renew(store, run, lease.tell)
    settings, watch = run.options, None
    if run.compares and not run.sample:
        watch = Watch(store, run.id, run.pages if settings.until_settled else None)
    pages, failed = _in_turn(store, run, begun.drawn), set(begun.failed)
    extract(store, run, executor, lease, pages, watch, failed)
    if watch:
        _end_early(store, run, watch, lease)
    if not settings.retry_failed:
        note_reuse(store, run.id, failed)
    if run.compares:
        read_wanted_fields(store, run, executor, lease.check)
        annotate(store, run.id, lease.check)


def extract(
    store: Store,
    run: Run,
    executor: Executor,
    lease: Lease,
    pages: Iterable[list[RunPage]],
    watch: Watch | None,
    failed: set[Failed],
) -> None:
    """The calls that fail are added to `failed`."""
    roster, executor = _Roster(store, run, lease), WithAddOns(executor, lease.tell)
    Extracting(store, run, roster.slots, executor, lease, roster.excuse, failed).finish(
        pages, watch
    )


def _in_turn(store: Store, run: Run, drawn: Sequence[int]) -> Iterator[list[RunPage]]:
    """In a seeded order that is spread over sites, or else over folders."""
    found, turns = addresses_in(store, run.id), {entry: turn for turn, entry in enumerate(drawn)}
    groups = [site_of(url) if url else folder_of(name) for _, name, url in found]
    order = fair_order(groups, run.options.seed)
    order.sort(key=lambda position: turns.get(found[position][0] or 0, len(drawn)))
    if run.stop_asked:
        order = finished_positions(store, run.id) or order
    return (pages_at(store, run.id, chunk) for chunk in chunks(order, _PAGES_AT_ONCE))


def _end_early(store: Store, run: Run, watch: Watch, lease: Lease) -> None:
    done = watch.settled_on or {
        *watch.done,
        *(finished_positions(store, run.id) if lease.stop_asked else ()),
    }
    whole, by_hand = run.options.sample_of or run.pages, lease.stop_asked and not watch.settled_on
    if len(done) < whole:
        cut_to_sample(store, run, done, Sample(of=whole, settled=not by_hand))
        lease.tally.done = lease.tally.total = run.total // run.pages * len(done)


def _still_wanted(store: Store, run_id: str) -> Run:
    run = find_run(store, run_id)
    if run is None or run.status == CANCELLED:
        raise Stopped
    if run.status == FAILED:
        raise UserError(f"The run failed. {run.problem}")
    return run


class _Roster:
    """The run's contenders: installed, identified in the store, or excused with a reason."""

    def __init__(self, store: Store, run: Run, lease: Lease) -> None:
        self._store, self._run = store, run
        self.slots: dict[int, tuple[Contender, int]] = {}
        with store.read() as db:
            asked = slots_of(db, run.id)
        self._able = len(asked)
        self._contenders = {
            slot: Contender(each.extractor, each.version, tuple(sorted(each.params.items())))
            for slot, each in enumerate(asked)
            if not each.predictions
        }
        for slot, contender in self._contenders.items():
            try:
                setup = environment(contender, lease.tell).setup
                self.slots[slot] = (contender, fill_slot(store, run.id, slot, contender, setup))
            except Unavailable as problem:
                self.excuse(slot, problem)
        lease.tell("", None)

    def excuse(self, slot: int, problem: Unavailable) -> None:
        """The others go on, unless none is left or the user asked for this very version."""
        contender = self._contenders[slot]
        self._able -= 1
        if (
            not self._able
            or contender.is_own
            or contender.version != own_version(contender.extractor)
        ):
            raise problem
        excuse_slot(self._store, self._run.id, slot, str(problem))
