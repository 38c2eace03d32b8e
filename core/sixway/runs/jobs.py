"""Long work on a background thread, so that it outlives the browser tab that asked for it."""

import logging
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sixway.errors import plain_message
from sixway.progress import Progress, Stopped

_REMEMBERED = 200
"""How many jobs that have ended can still be found."""

_log = logging.getLogger("sixway")
_jobs: dict[str, "Job"] = {}
_lock = threading.Lock()


@dataclass
class Job:
    """Work on a background thread, with its latest progress and then its result or error."""

    key: str
    title: str
    message: str = ""
    fraction: float | None = None
    result: Any = None
    error: str | None = None
    """Fit to show to a user."""
    cancelled: bool = False
    _over: threading.Event = field(default_factory=threading.Event, repr=False)

    @property
    def done(self) -> bool:
        """Whether the work has ended, in any way."""
        return self._over.is_set()

    def wait(self, seconds: float) -> bool:
        """Wait at most this long for the work to end, and return whether it has."""
        return self._over.wait(seconds)

    def cancel(self) -> None:
        """Ask the work to stop. It does so when it next tells its progress."""
        if not self.done:
            self.cancelled = True

    def report(self, message: str, fraction: float | None) -> None:
        """Note the work's progress, and raise Stopped if the job has been cancelled."""
        self.message, self.fraction = message, fraction
        if self.cancelled:
            raise Stopped


def start_job(title: str, work: Callable[[Progress], Any], key: str | None = None) -> Job:
    """Start the work on a thread, and return its job.

    If a job with this key is still going, that one is returned and nothing starts.
    """
    with _lock:
        if key in _jobs and not _jobs[key].done:
            return _jobs[key]
        for old in [job for job in _jobs.values() if job.done][:-_REMEMBERED]:
            del _jobs[old.key]
        job = Job(key or secrets.token_hex(8), title)
        _jobs[job.key] = job
    threading.Thread(target=_perform, args=(job, work), daemon=True, name="sixway-job").start()
    return job


def find_job(key: str | None) -> Job | None:
    """Return this process's job with this key, if it is still remembered."""
    return _jobs.get(key or "")


def _perform(job: Job, work: Callable[[Progress], Any]) -> None:
    """Do a job's work, and record its result, its error or its cancelling."""
    try:
        job.result = work(job.report)
    except Stopped:
        job.cancelled = True
    except Exception as error:
        job.error = plain_message(error)
        if job.error is None:
            _log.exception("A background job failed")
            job.error = "Something went wrong inside Sixway. The server's log has the details."
    else:
        job.cancelled = False  # It was asked too late, and its result stands.
    finally:
        job._over.set()
