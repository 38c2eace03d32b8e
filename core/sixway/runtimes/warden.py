"""Ends Sixway's extractor processes if Sixway dies. A guard inside them would change their cost.

Each line of input has the ids of all that are running. The input ends when Sixway does.
"""

import contextlib
import os
import signal
import sys

if __name__ == "__main__":
    running = ""
    for line in sys.stdin:
        running = line if line.endswith("\n") else running
    for pid in map(int, running.split()):
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                os.kill(pid, signal.SIGTERM)
            else:
                os.killpg(pid, signal.SIGKILL)
