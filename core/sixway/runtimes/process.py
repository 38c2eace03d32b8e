"""The one driver of an extractor's process, for runs and timings: start, ask, limit and end it.

One watchdog thread looks at every such process ten times a second, and enforces its limits.
"""

import contextlib
import itertools
import json
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import psutil

from sixway.progress import Progress, unwatched
from sixway.runtimes import warden
from sixway.runtimes.environments import Launch
from sixway.runtimes.tasks import DEFAULT_MEMORY_MB, TOO_MUCH_OUTPUT, output_limit
from sixway.vocabulary import ERROR, TIMEOUT

_START_SECONDS = 180
_BLINK_SECONDS = 0.2  # Most calls end sooner, and looking at their memory would be a waste.
_REPORT_SECONDS = 0.2
_STOPPED_TICKS = 20
_LONGEST_ESCAPE = 6  # In JSON, one byte may become \u0001.
_BYTES_BESIDE_OUTPUT = 2**16
_ENDED_BY_SIGNAL = (-1, -2, -9, -15)  # SIGHUP, SIGINT, SIGKILL and SIGTERM.
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

_T = TypeVar("_T")

TICK_SECONDS = 0.1
_PAUSE_SECONDS = 0.5


@dataclass
class Died(Exception):
    """The process gave no answer that can be used, and is gone."""

    status: str
    message: str
    seconds: float = 0.0
    memory_mb: int | None = None
    """The limit that it went over."""
    from_outside: bool = False
    """Someone else ended it, as a shutdown does. That says nothing about the extractor."""
    stray: bool = False
    """What it sent was no reply to this request. An earlier call may have written it."""

    def __str__(self) -> str:
        return self.message


def with_second_chance(attempt: Callable[[], _T]) -> _T:
    """Try again if the process was ended from outside. Twice is no accident, but a crash."""
    try:
        return attempt()
    except Died as death:
        if not death.from_outside:
            raise
    return attempt()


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
        """Add the time since the last tick, unless the process was not `running`."""
        with self._lock:
            now = time.monotonic()
            gap, self._last = now - self._last, now
            self.paused |= gap > _PAUSE_SECONDS or not running
            self.seconds += min(gap, 2 * TICK_SECONDS) * running


@dataclass
class Call:
    """One message to a process: its limits, its clock, and its reply once that has arrived."""

    allowed: float
    memory_mb: int
    id: int | None = None
    """What its reply must repeat. What a process says as it starts has none."""
    output_limit: int = output_limit(0)
    watch: Stopwatch = field(default_factory=Stopwatch)
    reply: dict[str, Any] = field(default_factory=dict)
    arrived: float | None = None
    death: Died | None = None
    stopped_ticks: int = 0


@dataclass(frozen=True)
class Startup:
    """How long a process took to start, and to import its library."""

    start_seconds: float
    import_seconds: float
    paused: bool


@dataclass(frozen=True)
class Usage:
    """The memory and CPU time of a process."""

    resident_mb: float = 0.0
    peak_mb: float = 0.0
    cpu_seconds: float = 0.0
    stopped: bool = False


class Process:
    """An extractor's process, which answers one message at a time."""

    def __init__(self, launch: Launch, progress: Progress = unwatched) -> None:
        """Start it. `progress` is called while an answer is awaited, and may raise to end it."""
        self._source, self._progress = launch.source, progress
        self._has_children = launch.has_children
        self._call: Call | None = None
        self._ids = itertools.count(1)
        self._killed = False
        self._behind: psutil.Process | None = None
        """The interpreter, where the process that was started only launches it."""
        self.usage, self.peak_mb = Usage(), 0.0
        self._hello = Call(_START_SECONDS, DEFAULT_MEMORY_MB)
        self._launched = time.perf_counter()
        try:
            self._popen = subprocess.Popen(
                launch.command,
                cwd=launch.folder,
                env=launch.variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for Sixway, and must not look like a crash.
            )
        except OSError as error:
            raise Died(ERROR, f"Its interpreter could not be started: {error}") from None
        watchdog.add(self._popen.pid, self._enforce_limits)

    @property
    def alive(self) -> bool:
        """Whether it is still running."""
        return not self._killed and self._popen.poll() is None

    def load(self) -> Startup:
        """Wait for it to start and import the library, and give it the call."""
        hello = self._wait(self._hello, b"")
        self._behind = launched_by(self._popen.pid, hello.reply["pid"])
        imported = last = self._wait(Call(_START_SECONDS, DEFAULT_MEMORY_MB), b"")
        if "error" not in imported.reply:
            last = self.ask({}, self._source.encode(), _START_SECONDS, DEFAULT_MEMORY_MB)
        if "error" in last.reply:
            self.stop()
            raise Died(ERROR, last.reply["error"])
        assert hello.arrived
        paused = hello.watch.paused or imported.watch.paused
        return Startup(hello.arrived - self._launched, imported.reply["seconds"], paused)

    def ask(self, request: dict[str, Any], body: bytes, allowed: float, memory_mb: int) -> Call:
        """Send a message, and return the call with its reply.

        Raises Died after a hang, a crash, a blow-up, too much output or a stray reply.
        """
        call = Call(allowed, memory_mb, next(self._ids), output_limit(len(body)))
        head = {**request, "id": call.id, "size": len(body), "output_limit": call.output_limit}
        return self._wait(call, json.dumps(head).encode() + b"\n" + body)

    def observe(self) -> Usage:
        """Return its usage now, and keep that, since an ended process has no figures."""
        if (usage := usage_of(self._pid, self._has_children)).resident_mb:
            self.usage, self.peak_mb = usage, max(self.peak_mb, usage.peak_mb)
        return usage

    def kill(self) -> None:
        """Kill it, from any thread. Whoever is waiting for an answer gets Died."""
        self._killed = True
        if self._popen.returncode is None:
            warden.kill(self._popen.pid)
        if self._behind and self._behind.is_running():
            warden.kill(self._behind.pid)

    def stop(self) -> None:
        """Kill it, and wait until it has gone."""
        self.kill()
        watchdog.remove(self._popen.pid)
        with contextlib.suppress(OSError), self._popen:  # Closes its pipes.
            pass
        self._popen.wait()

    @property
    def _pid(self) -> int:
        return (self._behind or self._popen).pid

    def _wait(self, call: Call, message: bytes) -> Call:
        """Send a message and wait for the reply. If none comes, end the process and raise Died."""
        self._call = call
        try:
            self._exchange_watched(call, message)
            call.watch.tick()
            if call.arrived is None:
                raise self._cause_of_death(call)
            _require_answer(call)
        except BaseException:
            self.stop()
            raise
        finally:
            self._call = None
        call.watch.paused |= was_stopped(self._popen.pid)
        if child_mb := call.reply.get("child_mb"):  # It may have ended before anyone looked.
            self.peak_mb = max(self.peak_mb, usage_of(self._pid).resident_mb + child_mb)
        if "error" in call.reply:
            call.reply["error"] = _plain(call.reply["error"])
        return call

    def _exchange_watched(self, call: Call, message: bytes) -> None:
        # In a run nobody watches, and handing over between threads would slow every page.
        if self._progress is unwatched:
            self._exchange(call, message)
            return
        thread = threading.Thread(target=self._exchange, args=(call, message), daemon=True)
        thread.start()
        thread.join(_REPORT_SECONDS)
        while thread.is_alive():
            self._progress("Waiting for the extractor", None)
            thread.join(_REPORT_SECONDS)

    def _exchange(self, call: Call, message: bytes) -> None:
        """Write a message to the process, and read one line back."""
        assert self._popen.stdin and self._popen.stdout
        longest = _LONGEST_ESCAPE * call.output_limit + _BYTES_BESIDE_OUTPUT
        with contextlib.suppress(OSError, ValueError):
            self._popen.stdin.write(message)
            self._popen.stdin.flush()
            line, now = self._popen.stdout.readline(longest), time.perf_counter()
            if line.endswith(b"\n") or len(line) == longest:  # Or else the process has ended.
                call.reply, call.arrived = _reply_in(line), now

    def _cause_of_death(self, call: Call) -> Died:
        code = self._popen.wait()
        return call.death or Died(
            ERROR,
            f"Its process crashed (exit code {code}).",
            call.watch.seconds,
            # Node aborts at a heap of the limit's size, perhaps before the watchdog has looked.
            call.memory_mb if self.usage.resident_mb > 0.9 * call.memory_mb else None,
            from_outside=code in _ENDED_BY_SIGNAL and not self._killed,
        )

    def _enforce_limits(self) -> None:
        if (call := self._call) is None:
            return
        usage = self.observe() if call.watch.seconds >= _BLINK_SECONDS else Usage()
        call.stopped_ticks += usage.stopped
        # `fg` continues Sixway alone, so a process that was stopped with it would wait for ever.
        if forgotten := usage.stopped and call.stopped_ticks % _STOPPED_TICKS == 0:
            resume(self._pid)
        spent = call.watch.seconds  # Before this tick, so that an answer that waits is read first.
        call.watch.tick(running=forgotten or not usage.stopped)
        if spent > call.allowed:
            call.death = Died(TIMEOUT, f"No answer within {call.allowed:g} seconds.", spent)
        elif usage.resident_mb > (most := call.memory_mb):
            call.death = Died(ERROR, f"It used more than {most:,} MB of memory.", spent, most)
        if call.death and call.arrived is None:
            self.kill()


def _reply_in(line: bytes) -> dict[str, Any]:
    """Return the reply that a line holds, or an empty one if it holds none."""
    try:
        reply = json.loads(line) if line.endswith(b"\n") else None
    except ValueError:
        return {}
    return reply if isinstance(reply, dict) else {}


def _require_answer(call: Call) -> None:
    """Raise Died unless the reply is to this very call, and its output was within the limit."""
    if not call.reply or call.reply.get("id") != call.id:
        said = "Its process sent a reply that did not belong to this page."
        raise Died(ERROR, said, call.watch.seconds, stray=True)
    if call.reply.get("too_much_output"):
        raise Died(ERROR, TOO_MUCH_OUTPUT, call.watch.seconds)


def _plain(message: str) -> str:
    """Return an error's message as one short line that can be stored."""
    return " ".join(UNSTORABLE.sub(" ", _COLOUR_CODES.sub("", message)).split())[:700]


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
        """Check every process at each tick, and replace the warden if it has gone."""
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


def usage_of(pid: int, with_children: bool = False) -> Usage:
    """Return a process's memory and CPU time, which are all 0 if it has ended."""
    usage = _own_usage(pid)
    if not with_children:
        return usage
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        others = [_own_usage(child.pid) for child in process.children(recursive=True)]
        resident = usage.resident_mb + sum(each.resident_mb for each in others)
        ended = sum(process.cpu_times()[2:4])
        cpu = usage.cpu_seconds + ended + sum(each.cpu_seconds for each in others)
        return Usage(resident, max(usage.peak_mb, resident), cpu, usage.stopped)
    return usage


def _own_usage(pid: int) -> Usage:
    with contextlib.suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        with process.oneshot():
            memory, stopped = process.memory_info(), process.status() == psutil.STATUS_STOPPED
            peak = getattr(memory, "peak_wset", memory.rss)
            # Not `ru_maxrss`, which starts at the size of the parent: here, all of Sixway.
            if sys.platform == "linux":
                found = re.search(rb"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_bytes())
                peak = int(found[1]) * 1024 if found else 0
            return Usage(memory.rss / 2**20, peak / 2**20, sum(process.cpu_times()[:2]), stopped)
    return Usage()


def was_stopped(pid: int) -> bool:
    """Say whether a process was stopped or continued since this was last asked."""
    with contextlib.suppress(OSError):
        if hasattr(os, "waitid"):
            return bool(os.waitid(os.P_PID, pid, os.WSTOPPED | os.WCONTINUED | os.WNOHANG))
    return False


def resume(pid: int) -> None:
    """Let a stopped process go on."""
    with contextlib.suppress(psutil.Error):
        psutil.Process(pid).resume()


def launched_by(launcher: int, pid: int) -> psutil.Process | None:
    """Return the process `pid`, if it descends from `launcher`.

    On Windows an environment's python.exe only launches the real one, as a shim for Node may.
    """
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        if pid != launcher and launcher in (parent.pid for parent in process.parents()):
            return process
    return None
