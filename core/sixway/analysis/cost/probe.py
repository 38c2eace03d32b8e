"""One fresh process that is being timed, as Sixway sees it."""

import contextlib
import json
import os
import queue
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from sixway.analysis.cost.records import Sample
from sixway.analysis.cost.sampling import TimedPage
from sixway.extractors import Contender
from sixway.inputs import clean
from sixway.runtimes import Limits, Unavailable
from sixway.runtimes.process import worker_variables
from sixway.vocabulary import EMPTY, ERROR, OK, TIMEOUT

_HERE = Path(__file__).parent
_START_SECONDS = 180
_CHECK_SECONDS = 0.25
# These would change the interpreter's defaults, or keep it from writing bytecode.
_SETTINGS = re.compile("PYTHON(?!HOME$)|NODE_(OPTIONS|PATH|COMPILE_CACHE|EXTRA_CA_CERTS)")

Watch = Callable[[int], object]


@dataclass(frozen=True)
class Launch:
    contender: Contender
    route: str
    executable: Path
    folder: Path | None = None

    @property
    def command(self) -> list[str]:
        extractor = self.contender.extractor
        if extractor.runtime == "node":
            arguments = [self.route, extractor.module, *extractor.depends_on]
            return [str(self.executable), str(_HERE / "node_probe.js"), *arguments]
        return [str(self.executable), "-P", str(_HERE / "python_probe.py"), extractor.module]


def default_variables() -> dict[str, str]:
    return {key: value for key, value in worker_variables().items() if not _SETTINGS.match(key)}


@contextlib.contextmanager
def warden() -> Iterator[Watch]:
    """Gives a function that names the process to end should Sixway be killed; 0 is none."""
    command = [sys.executable, "-I", "-S", str(_HERE / "warden.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True) as one:
        pipe = one.stdin
        assert pipe
        yield lambda pid: pipe.write(b"%d\n" % pid)


class _Died(Exception):
    def __init__(self, status: str, message: str) -> None:
        self.status, self.message = status, message


class Probe:
    """Starts the process and has it import the library. Raises Unavailable if it cannot."""

    def __init__(self, launch: Launch, limits: Limits, watch: Watch) -> None:
        self._contender, self._limits, self._watch = launch.contender, limits, watch
        self._answers: queue.SimpleQueue[tuple[bytes, float]] = queue.SimpleQueue()
        self._sender: threading.Thread | None = None
        self.peak_mb = self.cpu_seconds = 0.0
        variables, started = default_variables(), time.perf_counter()
        try:
            self._process = subprocess.Popen(
                launch.command,
                cwd=launch.folder,
                env=variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for Sixway, and must not look like a crash.
            )
        except OSError as error:
            raise Unavailable(f"Its interpreter could not be started: {error}") from None
        self._reader = threading.Thread(target=self._read, daemon=True, name="sixway-probe")
        self._reader.start()
        try:
            watch(self._process.pid)
            self.start_seconds = self._answer(_START_SECONDS)["arrived"] - started
            imported = self._answer(_START_SECONDS)
            if "error" in imported:
                raise _Died(ERROR, imported["error"])
            self.import_seconds: float = imported["seconds"]
            self._ask({}, self._contender.extractor.source.encode(), _START_SECONDS)
        except BaseException as error:
            self.close()
            if isinstance(error, _Died):
                raise Unavailable(f"It could not be loaded: {_plain(error.message)}") from None
            raise

    @property
    def alive(self) -> bool:
        return self._process.returncode is None

    def time(self, page: TimedPage) -> Sample:
        """After a hang, a crash or a blow-up, the probe is no longer `alive`."""
        language, options = self._contender.arguments(page.language)
        html, started = page.read(), time.perf_counter()
        request = {"language": language, "options": options}
        try:
            reply = self._ask(request, html, self._limits.seconds_for(len(html)))
        except _Died as death:
            seconds = time.perf_counter() - started
            self.close()
            return Sample(death.status, seconds, seconds, error=death.message)
        self._observe()  # Now, since a process that crashes takes its figures with it.
        error = _plain(reply["error"]) if "error" in reply else None
        status = ERROR if error else EMPTY if reply["empty"] else OK
        times = reply["seconds"], reply["cpu_seconds"], reply.get("dom_seconds")
        return Sample(status, *times, error)

    def close(self) -> None:
        if not self.alive:
            return
        self._observe()
        with contextlib.suppress(psutil.Error):
            for process in self._family()[::-1]:
                process.kill()
        self._process.kill()
        self._watch(0)
        for thread in filter(None, (self._reader, self._sender)):
            thread.join(timeout=5)
        with contextlib.suppress(OSError), self._process:  # Closes its pipes, and waits.
            pass
        self._process.wait()

    def _read(self) -> None:
        assert self._process.stdout
        for line in self._process.stdout:
            self._answers.put((line, time.perf_counter()))
        self._answers.put((b"", 0))

    def _send(self, message: bytes) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):  # Its death shows where the answer is awaited.
            self._process.stdin.write(message)
            self._process.stdin.flush()

    def _ask(self, request: dict[str, Any], body: bytes, allowed: float) -> dict[str, Any]:
        message = json.dumps({**request, "size": len(body)}).encode() + b"\n" + body
        # From a thread, so that the limits hold even if the process has stopped reading.
        self._sender = threading.Thread(target=self._send, args=[message], daemon=True)
        self._sender.start()
        return self._answer(allowed)

    def _answer(self, allowed: float) -> dict[str, Any]:
        deadline = time.monotonic() + allowed
        while (left := deadline - time.monotonic()) > 0:
            try:
                line, arrived = self._answers.get(timeout=min(left, _CHECK_SECONDS))
                return {**json.loads(line), "arrived": arrived}
            except ValueError:
                raise _Died(ERROR, "Its process crashed.") from None
            except queue.Empty:
                self._observe()
            if self.peak_mb > (most := self._limits.memory_mb):
                raise _Died(ERROR, f"It used more than {most:,} MB of memory.")
        raise _Died(TIMEOUT, f"No answer within {allowed:g} seconds.")

    def _family(self) -> list[psutil.Process]:
        """On Windows, an environment's python.exe only launches the real one."""
        process = psutil.Process(self._process.pid)
        return [process, *(process.children() if os.name == "nt" else ())]

    def _observe(self) -> None:
        with contextlib.suppress(psutil.Error, OSError):
            process = self._family()[-1]
            self.cpu_seconds = sum(process.cpu_times()[:2])
            self.peak_mb = max(self.peak_mb, _peak_bytes(process) / 2**20)


def _peak_bytes(process: psutil.Process) -> int:
    """Not `ru_maxrss`, which on Linux starts at the size of the parent: here, all of Sixway."""
    if sys.platform == "linux":
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        return int(found[1]) * 1024 if found else 0
    memory = process.memory_info()
    return getattr(memory, "peak_wset", memory.rss)


def _plain(message: str) -> str:
    return " ".join(clean(message).split())[:200]
