"""Let one process at a time work on a run, and tell others how far it has got.

A run's `owner` is a process's name, followed by "#" and a token while a `Lease` holds the run. From
that and the heartbeat, anyone can tell whether the owner is still there.
"""

import contextlib
import os
import secrets
import socket
import threading
import time
from dataclasses import dataclass
from functools import cache

import psutil

from sixway.errors import CannotWork, plain_message
from sixway.progress import Progress, Provisional, Stopped, with_ranking
from sixway.store import Store
from sixway.store.runs import (
    CANCELLED,
    COMPARISON,
    FAILED,
    FINISHED,
    HEAD_START,
    PREPARING,
    QUEUED,
    UNDER_WAY,
    StoredRun,
    delete_run,
    give_up_run,
    runs_under_way,
    take_run,
    tell_of_run,
)

BEAT_SECONDS = 0.5
_SILENT_SECONDS = 120
"""After so long without a heartbeat, another machine's run counts as abandoned."""

_own_leases: set[str] = set()
"""The tokens of the leases that this process holds."""


@dataclass
class Tally:
    """How many of a run's extractions are done, as the process that works on it counts them."""

    total: int
    done: int = 0
    extracted: int = 0
    """The part of `done` that was not already stored."""
    since: float | None = None
    """When the first task was handed out."""
    provisional: Provisional | None = None

    @property
    def rate(self) -> float | None:
        """New extractions a second, or None before the first."""
        if self.since is None or not self.extracted:
            return None
        return self.extracted / max(time.monotonic() - self.since, 1e-3)


class Lease:
    """A context that holds a run, and publishes its tally, until it ends or is taken away."""

    def __init__(self, store: Store, run: StoredRun, progress: Progress) -> None:
        """Take the run, or raise Stopped if someone else has it."""
        self.tally = Tally(run.total)
        self.stop_asked = bool(run.stop_asked)
        self._store, self._run_id, self._progress = store, run.id, progress
        self._token = f"{this_process()}#{secrets.token_hex(4)}"
        self._doing = ""
        self._over = threading.Event()
        self._beating = threading.Thread(target=self._beat, daemon=True, name="sixway-lease")
        free = run.owner == this_process() or is_abandoned(run)
        _own_leases.add(self._token)
        try:
            if run.status in (PREPARING, FINISHED) or not free:
                raise Stopped
            if not take_run(store, run, self._token):
                raise Stopped
        except BaseException:
            _own_leases.discard(self._token)
            raise

    def check(self) -> None:
        """Raise Stopped if the lease has ended or been taken away."""
        if self._over.is_set():
            raise Stopped

    def end(self) -> None:
        """End the lease from another thread. The work stops at its next check."""
        self._over.set()

    def tell(self, doing: str, share: float | None) -> None:
        """Report the progress of a step that is no extraction. An empty `doing` ends the step."""
        self._doing = doing
        self.check()

    def __enter__(self) -> "Lease":
        self._beating.start()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """Let the run go as finished, cancelled or failed, by how the work ended."""
        self._over.set()
        try:
            if error is None:
                ours = self._publish(
                    owner=None, status=FINISHED, finished=time.time(), provisional=None
                )
            elif isinstance(error, KeyboardInterrupt | Stopped):
                self._publish(owner=None, status=CANCELLED)
                return
            else:
                unexpected = f"{type(error).__name__} inside Sixway; its log has the details."
                problem = plain_message(error) or unexpected
                ours = self._publish(owner=None, status=FAILED, problem=problem)
        finally:
            _own_leases.discard(self._token)
            self._beating.join()
        if not ours:  # Which also explains an error: writing to a run that was deleted fails.
            raise Stopped from None

    def _beat(self) -> None:
        """Report progress and publish the tally, until the lease is over."""
        try:
            with contextlib.suppress(Stopped):
                while not self._over.is_set():
                    text, share = progress_of(self.tally)
                    self._progress(self._doing or text, share)
                    if not self._over.wait(BEAT_SECONDS) and not self._still_ours():
                        return
        finally:
            self._over.set()

    def _still_ours(self) -> bool:
        try:
            return self._publish()
        except CannotWork:  # A connection lost in a sleep, say. If it lasts, the work will tell.
            return True

    def _publish(self, **values: object) -> bool:
        """Store the tally and these columns, and return whether the run is still ours."""
        tally = self.tally
        now = {"done": tally.done, "rate": tally.rate, "provisional": tally.provisional}
        ours, self.stop_asked = tell_of_run(self._store, self._run_id, self._token, **now | values)
        return ours


def this_process() -> str:
    """Return this process's name as a run's owner: its host, its id and when it started."""
    return _name_of(os.getpid())


def is_abandoned(run: StoredRun) -> bool:
    """Return whether no living process is working on the run, or about to.

    Only another machine's run is judged by its silence, so a pause here loses nothing.
    """
    if run.status not in UNDER_WAY or run.owner is None:
        return True
    process, _, lease = run.owner.partition("#")
    silent = time.time() - (run.heartbeat or 0) > _SILENT_SECONDS
    if process == this_process():
        if lease:
            return run.owner not in _own_leases
        return silent and run.status == QUEUED
    host, pid, started = process.rsplit(" ", 2)
    if host not in (socket.gethostname(), this_process().rsplit(" ", 2)[0]):
        return silent
    try:
        owner = psutil.Process(int(pid))
        reused = abs(owner.create_time() - float(started)) > 2
        return reused or owner.status() == psutil.STATUS_ZOMBIE
    except psutil.Error:
        return True


def clear_abandoned(store: Store) -> list[StoredRun]:
    """Delete or cancel the abandoned runs, but for comparisons, which are returned."""
    comparisons = []
    for run in filter(is_abandoned, runs_under_way(store)):
        # Neither became a run. Their pages are safe in their suite.
        if run.status == PREPARING or run.purpose == HEAD_START:
            delete_run(store, run.id)
        elif run.purpose == COMPARISON:
            comparisons.append(run)
        else:
            give_up_run(store, run)
    return comparisons


def progress_of(run: StoredRun | Tally) -> tuple[str, float]:
    """Return a run's progress as a sentence, and the share of it that is done."""
    text = f"{run.done:,} of {run.total:,} extractions"
    if run.done == run.total:
        text += "; finishing, and suggesting labels for any page without them"
    elif rate := run.rate:
        text += f", {rate:,.1f} a second, about {_roughly((run.total - run.done) / rate)} left"
    else:
        text += "; starting the extractors"
    return with_ranking(text, run.provisional), min(run.done / max(run.total, 1), 1.0)


@cache
def _name_of(pid: int) -> str:
    """Name a process, only once: a laptop can wake with another host name and clock."""
    return f"{socket.gethostname()} {pid} {psutil.Process(pid).create_time():.0f}"


def _roughly(seconds: float) -> str:
    """Write a duration in hours, minutes or seconds, whichever suits it."""
    if seconds > 5400:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds > 90 else f"{seconds:.0f} s"
