"""Take a queued or interrupted run to its end, on this thread or in the background.

There is one rule for resuming. Every page is stored as it is done, so whatever was cancelled,
failed or killed goes on from where it stopped when it is asked for again: the same command, the
same button, or Resume. The dashboard asks again by itself only for a comparison whose process has
died. A sweep, an experiment or a tuning whose process has died is marked as cancelled, since the
analysis that was waiting for it has gone too. A process that is only paused keeps its run.

A run that an earlier Sixway left unfinished is finished by today's rules alone.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

from sixway.errors import UserError
from sixway.extractors import Contender, own_version
from sixway.inputs.names import folder_of
from sixway.inputs.sampling import fair_order
from sixway.inputs.sites import site_of
from sixway.model import annotate
from sixway.progress import Progress, Stopped, unwatched
from sixway.runs.extracting import Extracting, read_wanted_fields
from sixway.runs.failures import note_reuse
from sixway.runs.jobs import Job, start_job
from sixway.runs.lease import (
    BEAT_SECONDS,
    Lease,
    clear_abandoned,
    is_abandoned,
    progress_of,
    this_process,
)
from sixway.runs.recording import pages_of, record_results, with_attempts
from sixway.runs.watch import Watch
from sixway.runtimes import Executor, Unavailable, WithAddOns, environment, shared_pool
from sixway.scoring.metrics import SCORER_VERSION
from sixway.store import Store
from sixway.store.extractions import put_notice
from sixway.store.results import RunPage, finished_positions, pages_at, slots_of, turns_in
from sixway.store.run_drafts import cut_to_sample, fix_pages_again, mark_renewed, queue_run
from sixway.store.runs import (
    CANCELLED,
    FAILED,
    FINISHED,
    Sample,
    StoredRun,
    ask_to_stop,
    excuse_slot,
    extractions_of,
    fill_slot,
    find_run,
    get_run,
)
from sixway.store.suites import chunks
from sixway.suites.importing import up_to_date

_PAGES_AT_ONCE = 100


def execute(
    store: Store,
    run_id: str,
    executor: Executor | None = None,
    progress: Progress = unwatched,
) -> None:
    """Work on a run until it is finished. While someone else has it, wait for them.

    Raises Stopped if the run is cancelled or deleted meanwhile, as it is when `progress` does.
    """
    run = get_run(store, run_id)
    while run.status != FINISHED:
        try:
            with Lease(store, run, progress) as lease:
                _work_on(store, run, executor or shared_pool(), lease)
            return
        except Stopped:
            progress(*progress_of(_still_wanted(store, run_id)))
        time.sleep(BEAT_SECONDS)
        clear_abandoned(store)
        run = _still_wanted(store, run_id)


def run_in_background(store: Store, run_id: str) -> Job:
    """Execute a run as a job. Of two calls at once, only one does the work."""
    return start_job("Comparing", lambda progress: execute(store, run_id, None, progress))


def resume_abandoned(store: Store) -> list[Job]:
    """Take over the comparisons of processes that were killed."""
    jobs = [_take_over(store, run) for run in clear_abandoned(store)]
    return [job for job in jobs if job]


def resume(store: Store, run: StoredRun) -> Job | None:
    """Take a cancelled, failed or abandoned run to its last page, as a job.

    Returns None if it is under way or finished.
    """
    return _take_over(store, run, stop_asked=False)


def stop_and_keep(store: Store, run_id: str) -> bool:
    """End a run on the pages that it has done. False if it has finished already."""
    asked = ask_to_stop(store, run_id)
    if asked:
        _take_over(store, get_run(store, run_id))
    return asked


def pages_to_keep(store: Store, run: StoredRun) -> list[int]:
    """Return the positions that Stop and keep would keep now, going by what is stored."""
    return _done_from_start(store, run, _order_of(store, run))


def extract(
    store: Store,
    run: StoredRun,
    executor: Executor,
    lease: Lease,
    pages: Iterable[list[RunPage]],
    watch: Watch | None = None,
    is_enough: Callable[[], bool] = lambda: False,
) -> None:
    """Set the run's contenders up, and extract and score these pages until it `is_enough`."""
    roster = _Roster(store, run, lease)
    executor = WithAddOns(executor, lease.tell)
    work = Extracting(store, run, roster.slots, executor, lease, roster.excuse, watch, is_enough)
    work.finish(pages)


def _work_on(store: Store, run: StoredRun, executor: Executor, lease: Lease) -> None:
    """Do all that is left of a run: extracting, scoring, fields and suggestions."""
    is_older = run.scorer_version != SCORER_VERSION
    if is_older:
        _renew(store, run, lease.tell)
    if is_older or not (run.sample or run.rescored_from):
        _go_through_pages(store, run, executor, lease)
    else:  # Its texts were all scored before it was stopped.
        lease.tally.done = lease.tally.total
    if not run.options.retry_failed:
        note_reuse(store, run)
    if run.compares:
        read_wanted_fields(store, run, executor, lease.check)
        annotate(store, run.id, lease.check)


def _go_through_pages(store: Store, run: StoredRun, executor: Executor, lease: Lease) -> None:
    """Extract and score them all; or end on the first ones, once settled or asked to stop."""
    order = _order_of(store, run)
    pages = (pages_at(store, run.id, chunk) for chunk in chunks(order, _PAGES_AT_ONCE))
    if not run.compares or run.sample:
        extract(store, run, executor, lease, pages)
        return
    watch = Watch(store, run.id, run.pages if run.options.until_settled else None)

    def is_enough() -> bool:
        return bool(watch.settled_on or (lease.stop_asked and watch.counted))

    # Keeping what is done needs no extractor, so it works where an own contender's code is unknown.
    if not (lease.stop_asked and _done_from_start(store, run, order)):
        extract(store, run, executor, lease, pages, watch, is_enough)
    kept = watch.settled_on or _done_from_start(store, run, order, watch.counted)
    if len(kept) < run.pages:
        cut_to_sample(store, run, kept, Sample(of=run.pages, settled=bool(watch.settled_on)))
    lease.tally.done = lease.tally.total = run.total // run.pages * len(kept)


def _order_of(store: Store, run: StoredRun) -> list[int]:
    """Return the positions in the random order in which they are extracted, by any process.

    It is the order in which they were read, if that was random. Otherwise it is spread over sites,
    or else over folders.
    """
    found = turns_in(store, run.id)
    groups = [site_of(url) if url else folder_of(name) for _, name, url in found]
    turns = [turn or 0 for turn, _, _ in found]
    return sorted(fair_order(groups, run.options.seed), key=turns.__getitem__)


def _done_from_start(
    store: Store, run: StoredRun, order: Sequence[int], also_done: Iterable[int] = ()
) -> list[int]:
    """Return the order up to its first page that is not done. Only that part is a fair sample."""
    done = {*finished_positions(store, run.id), *also_done}
    return list(takewhile(done.__contains__, order))


def _still_wanted(store: Store, run_id: str) -> StoredRun:
    """Return the run as it is now, or raise if it is deleted, cancelled or failed."""
    run = find_run(store, run_id)
    if run is None or run.status == CANCELLED:
        raise Stopped
    if run.status == FAILED:
        raise UserError(f"The run failed. {run.problem}")
    return run


class _Roster:
    """The run's contenders: installed, identified in the store, or excused with a reason."""

    def __init__(self, store: Store, run: StoredRun, lease: Lease) -> None:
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
        """Let the run go on without a contender that cannot be set up.

        Raises the problem if no other is left, or if the user asked for this very version.
        """
        contender = self._contenders[slot]
        self._able -= 1
        if not self._able or contender.is_own:
            raise problem
        if contender.version != own_version(contender.extractor):
            raise problem
        excuse_slot(self._store, self._run.id, slot, str(problem))


def _renew(store: Store, run: StoredRun, progress: Progress) -> None:
    """Give a run of an earlier Sixway its suite's pages as they are cut today.

    Each step is safe to take again after a kill.
    """
    for notice in up_to_date(store, run.suite_id, progress):
        put_notice(store, run.id, vars(notice))
    fix_pages_again(store, run)
    ready_made = extractions_of(store, run.id)
    if ready_made:
        for chunk in pages_of(store, run.id):
            share = chunk[0].position / run.pages
            progress("Scoring its ready-made output on today's blocks", share)
            record_results(store, with_attempts(store, chunk, ready_made), replacing=True)
    mark_renewed(store, run.id)


def _take_over(store: Store, run: StoredRun, **changes: object) -> Job | None:
    """Queue an abandoned run for this process and start it, unless another is quicker."""
    slots = run.total // run.pages
    if is_abandoned(run) and queue_run(store, run.id, slots, run.owner, this_process(), **changes):
        return run_in_background(store, run.id)
    return None
