"""The one thread that looks at every extractor process, and the clock that it goes by."""

import contextlib
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

import psutil

TICK_SECONDS = 0.1
_PAUSE_SECONDS = 0.5


class Stopwatch:
    """Counts only the time for which Sixway was awake to see a process run.

    It is ticked ten times a second, so a long gap is Ctrl-Z, a machine's sleep or a frozen
    container. No system clock leaves all of those out.
    """

    def __init__(self) -> None:
        self.seconds = 0.0
        self.paused = False
        """Whether anything was suspended meanwhile."""
        self._last, self._lock = time.monotonic(), threading.Lock()

    def tick(self, running: bool = True) -> None:
        with self._lock:
            now = time.monotonic()
            gap, self._last = now - self._last, now
            self.paused |= gap > _PAUSE_SECONDS or not running
            self.seconds += min(gap, 2 * TICK_SECONDS) * running


class _Watchdog:
    def __init__(self) -> None:
        self._checks: dict[int, Callable[[], object]] = {}
        self._lock = threading.Lock()
        self._warden: subprocess.Popen[bytes] | None = None

    def add(self, pid: int, check: Callable[[], object]) -> None:
        """Call `check` at every tick, and end the process should Sixway be killed."""
        with self._lock:
            if self._warden is None:
                self._warden = _start_warden()
                threading.Thread(target=self._watch, daemon=True, name="sixway-watchdog").start()
            self._checks[pid] = check
            self._tell_warden()

    def remove(self, pid: int) -> None:
        with self._lock:
            if self._checks.pop(pid, None):
                self._tell_warden()

    def _watch(self) -> None:
        while True:
            time.sleep(TICK_SECONDS)
            with self._lock, contextlib.suppress(OSError):
                checks = list(self._checks.values())
                if checks and self._warden and self._warden.poll() is not None:
                    with self._warden:  # Someone ended it. This closes its pipe.
                        self._warden = _start_warden()
                        self._tell_warden()
            for check in checks:
                check()

    def _tell_warden(self) -> None:
        assert self._warden and self._warden.stdin
        with contextlib.suppress(OSError, ValueError):  # Its successor will be told.
            self._warden.stdin.write(" ".join(map(str, self._checks)).encode() + b"\n")


def _start_warden() -> subprocess.Popen[bytes]:
    script, packages = Path(__file__).with_name("warden.py"), Path(psutil.__file__).parents[1]
    return subprocess.Popen(
        [sys.executable, "-I", "-S", script, packages],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


watchdog = _Watchdog()
