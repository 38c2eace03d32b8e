"""Ends the process being timed if Sixway dies. A guard inside it would change its figures.

Each line of input is the id of the process now being timed, or 0. The input ends with Sixway.
"""

import contextlib
import os
import signal
import sys

if __name__ == "__main__":
    watched = 0
    for line in sys.stdin:
        watched = int(line)
    if watched:
        with contextlib.suppress(OSError):
            os.kill(watched, getattr(signal, "SIGKILL", signal.SIGTERM))
