"""The one driver of an extractor's process, for runs and timings: start, ask, limit and end it."""

import contextlib
import itertools
import json
import re
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import psutil

from sixway.progress import Progress, unwatched
from sixway.runtimes import system, warden
from sixway.runtimes.launch import Launch
from sixway.runtimes.tasks import DEFAULT_MEMORY_MB, TOO_MUCH_OUTPUT, output_limit
from sixway.runtimes.watchdog import Stopwatch, watchdog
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


@dataclass
class Call:
    allowed: float
    memory_mb: int
    id: int | None = None
    """What its reply must repeat. What a process says as it starts has none."""
    output_limit: int = output_limit(0)
    watch: Stopwatch = field(default_factory=Stopwatch)
    reply: dict[str, Any] = field(default_factory=dict)
    arrived: float | None = None
    verdict: Died | None = None
    stopped_ticks: int = 0


@dataclass(frozen=True)
class Startup:
    start_seconds: float
    import_seconds: float
    paused: bool


class Process:
    def __init__(self, launch: Launch, progress: Progress = unwatched) -> None:
        """`progress` is called while an answer is awaited. If it raises, the process is ended."""
        self._source, self._progress = launch.source, progress
        self._has_children = launch.has_children
        self._call: Call | None = None
        self._ids = itertools.count(1)
        self._killed = False
        self._behind: psutil.Process | None = None
        """The interpreter, where the process that was started only launches it."""
        self.usage, self.peak_mb = system.Usage(), 0.0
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
        return not self._killed and self._popen.poll() is None

    def load(self) -> Startup:
        """Wait for it to start and import the library, and give it the call."""
        hello = self._wait(self._hello, b"")
        self._behind = system.launched_by(self._popen.pid, hello.reply["pid"])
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
        """Raises Died after a hang, a crash, a blow-up, too much output or a stray reply."""
        call = Call(allowed, memory_mb, next(self._ids), output_limit(len(body)))
        head = {**request, "id": call.id, "size": len(body), "output_limit": call.output_limit}
        return self._wait(call, json.dumps(head).encode() + b"\n" + body)

    def observe(self) -> system.Usage:
        """A process takes its figures with it when it ends, so the last ones seen are kept."""
        if (usage := system.usage_of(self._pid, self._has_children)).resident_mb:
            self.usage, self.peak_mb = usage, max(self.peak_mb, usage.peak_mb)
        return usage

    def kill(self) -> None:
        """From any thread. Whoever is waiting for an answer gets Died."""
        self._killed = True
        if self._popen.returncode is None:
            warden.kill(self._popen.pid)
        if self._behind and self._behind.is_running():
            warden.kill(self._behind.pid)

    def stop(self) -> None:
        self.kill()
        watchdog.remove(self._popen.pid)
        with contextlib.suppress(OSError), self._popen:  # Closes its pipes.
            pass
        self._popen.wait()

    @property
    def _pid(self) -> int:
        return (self._behind or self._popen).pid

    def _wait(self, call: Call, message: bytes) -> Call:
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
        call.watch.paused |= system.was_stopped(self._popen.pid)
        if child_mb := call.reply.get("child_mb"):  # It may have ended before anyone looked.
            self.peak_mb = max(self.peak_mb, system.usage_of(self._pid).resident_mb + child_mb)
        if "error" in call.reply:
            call.reply["error"] = _plain(call.reply["error"])
        return call

    def _exchange_watched(self, call: Call, message: bytes) -> None:
        if (
            self._progress is unwatched
        ):  # A run: handing over between threads would slow every page.
            self._exchange(call, message)
            return
        thread = threading.Thread(target=self._exchange, args=(call, message), daemon=True)
        thread.start()
        thread.join(_REPORT_SECONDS)
        while thread.is_alive():
            self._progress("Waiting for the extractor", None)
            thread.join(_REPORT_SECONDS)

    def _exchange(self, call: Call, message: bytes) -> None:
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
        return call.verdict or Died(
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
        usage = self.observe() if call.watch.seconds >= _BLINK_SECONDS else system.Usage()
        call.stopped_ticks += usage.stopped
        # `fg` continues Sixway alone, so a process that was stopped with it would wait for ever.
        if forgotten := usage.stopped and call.stopped_ticks % _STOPPED_TICKS == 0:
            system.resume(self._pid)
        spent = call.watch.seconds  # Before this tick, so that an answer that waits is read first.
        call.watch.tick(running=forgotten or not usage.stopped)
        if spent > call.allowed:
            call.verdict = Died(TIMEOUT, f"No answer within {call.allowed:g} seconds.", spent)
        elif usage.resident_mb > (most := call.memory_mb):
            call.verdict = Died(ERROR, f"It used more than {most:,} MB of memory.", spent, most)
        if call.verdict and call.arrived is None:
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
    return " ".join(UNSTORABLE.sub(" ", _COLOUR_CODES.sub("", message)).split())[:700]
