"""One worker process, as Sixway sees it."""

import contextlib
import json
import os
import re
import subprocess
import time
from dataclasses import dataclass
from typing import Any

import psutil

from sixway.extractors import Contender
from sixway.paths import cache_dir
from sixway.runtimes.environments import environment
from sixway.runtimes.installs import Unavailable
from sixway.runtimes.tasks import Extracted, Limits, Task
from sixway.vocabulary import EMPTY, ERROR, OK, TIMEOUT

_START_LIMITS = Limits(seconds=180)
_BLINK_SECONDS = 0.2  # Most calls end sooner, and looking at their memory would be a waste.
_ENDED_BY_SIGNAL = (-1, -2, -9, -15)  # SIGHUP, SIGINT, SIGKILL and SIGTERM.
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass
class _Died(Exception):
    status: str
    message: str
    from_outside: bool = False
    """Someone else ended it, as a shutdown does. That says nothing about the extractor."""
    memory_mb: int | None = None


class Worker:
    """Started by its first task. After a hang, crash or blow-up, the next task starts another."""

    def __init__(self, contender: Contender) -> None:
        self._contender = contender
        self._process: subprocess.Popen[bytes] | None = None
        self._watched: tuple[float, float, int] | None = None
        self._verdict: _Died | None = None
        self._abandoned = False

    def start(self) -> None:
        if self._process is not None and self._process.poll() is None:
            return
        self.stop()
        place, extractor = environment(self._contender), self._contender.extractor
        self._process = subprocess.Popen(
            place.worker_command,
            cwd=place.folder,
            env=worker_variables(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for Sixway, and must not look like a crash.
        )
        try:
            load, source = {"module": extractor.module}, self._contender.worker_source
            reply = self._ask(load, source.encode(), _START_LIMITS.seconds, _START_LIMITS)
        except _Died as death:
            reply = {"error": death.message}
        if "error" in reply:
            self.stop()
            name = f"{extractor.title} {self._contender.version}"
            raise Unavailable(f"{name} could not be loaded: {_plain(reply['error'])}")

    def run(self, task: Task, second_chance: bool = True) -> Extracted:
        self.start()
        language, options = task.contender.arguments(task.page_language)
        request = {"language": language, "options": options, "repeats": task.repeats}
        allowed = task.limits.seconds_for(len(task.html)) * task.repeats
        started = time.monotonic()
        try:
            reply = self._ask(request, task.html, allowed, task.limits)
        except _Died as death:
            self.stop()
            if death.from_outside and second_chance:
                return self.run(task, second_chance=False)
            seconds = (time.monotonic() - started) / task.repeats
            return Extracted(
                death.status, "", seconds, death.message, language, memory_mb=death.memory_mb
            )
        if time.monotonic() - started > 1 and self._resident_mb() > task.limits.memory_mb / 2:
            self.stop()  # What a huge page left behind must not count against the next.
        if "error" in reply:
            seconds = time.monotonic() - started
            return Extracted(ERROR, "", seconds, _plain(reply["error"]), language)
        text = _UNSTORABLE.sub("\ufffd", reply["text"])
        return Extracted(
            status=OK if text.strip() else EMPTY,
            text=text,
            seconds=reply["seconds"],
            language=language,
            stable=reply["stable"] if task.repeats > 1 else None,
            precheck=reply.get("precheck"),
        )

    def enforce_limits(self) -> None:
        """Called from another thread, since the one that asked is waiting for the answer."""
        if (watched := self._watched) is None:
            return
        started, allowed, memory_mb = watched
        verdict = None
        if time.monotonic() - started > allowed:
            verdict = _Died(TIMEOUT, f"No answer within {allowed:g} seconds.")
        elif time.monotonic() - started > _BLINK_SECONDS and self._resident_mb() > memory_mb:
            verdict = _Died(
                ERROR, f"It used more than {memory_mb:,} MB of memory.", False, memory_mb
            )
        if verdict and self._watched is watched:
            self._verdict = verdict
            self._kill()

    def abandon(self) -> None:
        """End it for good, in the middle of a task."""
        self._abandoned = True
        self._kill()

    def _kill(self) -> None:
        if process := self._process:
            if os.name == "nt":  # There, an environment's python.exe only launches the real one.
                with contextlib.suppress(psutil.Error):
                    for child in psutil.Process(process.pid).children():
                        child.kill()
            process.kill()

    def stop(self) -> None:
        self._kill()
        process, self._process = self._process, None
        if process is not None:
            with contextlib.suppress(OSError), process:  # Closes its pipes, and waits.
                pass

    def _resident_mb(self) -> float:
        with contextlib.suppress(psutil.Error):
            if process := self._process:
                return psutil.Process(process.pid).memory_info().rss / 2**20
        return 0

    def _ask(self, request: dict[str, Any], body: bytes, allowed: float, limits: Limits) -> Any:
        process = self._process
        assert process and process.stdin and process.stdout
        self._verdict, self._watched = None, (time.monotonic(), allowed, limits.memory_mb)
        try:
            process.stdin.write(json.dumps({**request, "size": len(body)}).encode() + b"\n")
            process.stdin.write(body)
            process.stdin.flush()
            return json.loads(process.stdout.readline())
        except (OSError, ValueError):
            code = process.wait()
            ended = code in _ENDED_BY_SIGNAL and not self._abandoned
            crash = _Died(ERROR, f"Its process crashed (exit code {code}).", ended)
            raise self._verdict or crash from None
        finally:
            self._watched = None


def worker_variables() -> dict[str, str]:
    """The environment variables of a process that runs an extractor: none of Sixway's secrets."""
    scratch = cache_dir() / "scratch"  # newspaper4k and jieba write to the temporary folder.
    scratch.mkdir(exist_ok=True)
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("SIXWAY_")}
    return {**inherited, "TMPDIR": str(scratch), "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}


def _plain(message: str) -> str:
    return " ".join(_UNSTORABLE.sub(" ", _COLOUR_CODES.sub("", message)).split())[:500]
