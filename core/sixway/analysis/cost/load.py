"""Whether the machine is quiet enough to time on."""

import time

import psutil

from sixway.progress import Progress
from sixway.runtimes import shared_pool

_LOOK_SECONDS = 0.1
_RUN_PATIENCE_SECONDS = 600


def is_busy(other_cores: float, cores: int) -> bool:
    """Other work begins to matter from half a core, or from a quarter of a large machine."""
    return other_cores > max(0.5, cores / 4)


class Meter:
    """How much processor time the machine has spent since this was made."""

    def __init__(self) -> None:
        self._since, self._spent = time.monotonic(), _spent()

    def other_cores(self, own_seconds: float = 0.0) -> float:
        others = _spent() - self._spent - own_seconds
        return max(0.0, others / max(time.monotonic() - self._since, _LOOK_SECONDS))


class Waiter:
    """Waits for quiet. Its patience is for a whole timing, which is flagged once that runs out."""

    def __init__(self, patience: float, cores: int) -> None:
        self._cores, self._for_others, self._for_run = cores, patience, float(_RUN_PATIENCE_SECONDS)

    def wait(self, progress: Progress) -> None:
        while True:
            if self._for_run > 0 and shared_pool().busy:
                progress("Waiting for a run to finish", None)
                time.sleep(_LOOK_SECONDS)
                self._for_run -= _LOOK_SECONDS
            elif self._for_others > 0 and self._others_at_work():
                progress("Waiting for the machine to be quiet", None)
                self._for_others -= _LOOK_SECONDS
            else:
                return

    def _others_at_work(self) -> bool:
        meter = Meter()
        time.sleep(_LOOK_SECONDS)
        return is_busy(meter.other_cores(), self._cores)


def _spent() -> float:
    """Time stolen by a virtual machine's host counts. A guest's is already part of `user`."""
    times = psutil.cpu_times()._asdict()
    return sum(times.get(k, 0.0) for k in ("user", "nice", "system", "irq", "softirq", "steal"))
