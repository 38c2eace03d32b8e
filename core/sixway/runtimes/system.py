"""What each operating system can tell of a child process, and do to it."""

import contextlib
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Usage:
    resident_mb: float = 0.0
    peak_mb: float = 0.0
    cpu_seconds: float = 0.0
    stopped: bool = False


def usage_of(pid: int, with_children: bool = False) -> Usage:
    """All zero if it has ended."""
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
    """Whether it was stopped or continued since this was last asked, however briefly."""
    with contextlib.suppress(OSError):
        if hasattr(os, "waitid"):
            return bool(os.waitid(os.P_PID, pid, os.WSTOPPED | os.WCONTINUED | os.WNOHANG))
    return False


def resume(pid: int) -> None:
    with contextlib.suppress(psutil.Error):
        psutil.Process(pid).resume()


def launched_by(launcher: int, pid: int) -> psutil.Process | None:
    """The process `pid`, if it descends from `launcher`.

    On Windows an environment's python.exe only launches the real one, as a shim for Node may.
    """
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        if pid != launcher and launcher in (parent.pid for parent in process.parents()):
            return process
    return None
