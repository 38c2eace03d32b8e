"""One process at a time works on a run. This tells who has it, and whether they are still there."""

import secrets
import socket
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import psutil
from sqlalchemy import update

from sixway.errors import UserError
from sixway.progress import Stopped
from sixway.store import Store
from sixway.store.runs import CANCELLED, FAILED, FINISHED, RUNNING, UNDER_WAY, Run
from sixway.store.schema import runs

_BEAT_SECONDS = 0.5
_SILENT_SECONDS = 120


@dataclass
class Progress:
    total: int
    done: int = 0
    extracted: int = 0
    """The part of `done` that was not already stored."""
    since: float | None = None
    """When the first task was handed out."""

    @property
    def rate(self) -> float | None:
        if self.since is None or not self.extracted:
            return None
        return self.extracted / max(time.monotonic() - self.since, 1e-3)


def this_process() -> str:
    process = psutil.Process()
    return f"{socket.gethostname()} {process.pid} {process.create_time():.0f}"


def is_abandoned(run: Run) -> bool:
    if run.status not in UNDER_WAY or run.owner is None:
        return True
    host, pid, started = run.owner.split("#")[0].rsplit(" ", 2)
    if host != socket.gethostname():
        return time.time() - (run.heartbeat or 0) > _SILENT_SECONDS
    try:
        process = psutil.Process(int(pid))
        reused = abs(process.create_time() - float(started)) > 2
        return reused or process.status() == psutil.STATUS_ZOMBIE
    except psutil.Error:
        return True


class Lease:
    """Holds a run, and publishes its progress, until it ends or is taken away."""

    def __init__(self, store: Store, run: Run, on_progress: Callable[[Progress], object]) -> None:
        self.progress = Progress(run.total)
        self._store, self._run_id, self._on_progress = store, run.id, on_progress
        self._token = f"{this_process()}#{secrets.token_hex(4)}"
        self._over = threading.Event()
        if run.owner != this_process() and not is_abandoned(run):
            raise Stopped
        as_seen = (runs.c.id == run.id, runs.c.owner == run.owner, runs.c.status != FINISHED)
        mine = {"owner": self._token, "status": RUNNING, "problem": None, "heartbeat": time.time()}
        with store.write() as db:
            if not db.execute(update(runs).where(*as_seen).values(mine)).rowcount:
                raise Stopped
        threading.Thread(target=self._beat, daemon=True, name="sixway-lease").start()

    def check(self) -> None:
        if self._over.is_set():
            raise Stopped

    def __enter__(self) -> "Lease":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """How the work ends decides the run's status."""
        self._over.set()
        if error is None:
            ours = self._publish(owner=None, status=FINISHED, finished=time.time())
        elif isinstance(error, KeyboardInterrupt | Stopped):
            self._publish(owner=None, status=CANCELLED)
            return
        else:
            unexpected = f"{type(error).__name__} inside Sixway; its log has the details."
            problem = str(error) if isinstance(error, UserError) else unexpected
            ours = self._publish(owner=None, status=FAILED, problem=problem)
        if not ours:  # Which also explains an error: writing to a run that was deleted fails.
            raise Stopped from None

    def _beat(self) -> None:
        try:
            while not self._over.wait(_BEAT_SECONDS) and self._publish():
                self._on_progress(self.progress)
        finally:
            self._over.set()

    def _publish(self, **values: object) -> bool:
        values |= {"done": self.progress.done, "rate": self.progress.rate, "heartbeat": time.time()}
        ours = update(runs).where(runs.c.id == self._run_id, runs.c.owner == self._token)
        with self._store.write() as db:
            return bool(db.execute(ours.values(values)).rowcount)
