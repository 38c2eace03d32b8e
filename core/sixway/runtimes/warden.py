"""Ends Sixway's extractor processes if Sixway dies. A guard inside them would change their cost.

Each line of input has the ids of all that are running. The input ends when Sixway does. Its
argument is the folder that holds psutil, which it imports only then, so as to start quickly.
"""

import contextlib
import os
import signal
import sys


def kill(pid: int) -> None:
    """End a process, with whatever it has started."""
    import psutil

    family = []
    with contextlib.suppress(psutil.Error):
        family.append(psutil.Process(pid))
        family += family[0].children(recursive=True)
    if sys.platform != "win32":  # Its group also has those whose parents have ended.
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    for process in family:
        with contextlib.suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    running = ""
    for line in sys.stdin:
        running = line if line.endswith("\n") else running
    sys.path.append(sys.argv[1])
    for pid in map(int, running.split()):
        kill(pid)
