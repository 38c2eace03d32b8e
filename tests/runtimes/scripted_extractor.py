"""A seventh extractor, which does what a page's title tells it to."""

import contextlib
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil

from sixway.extractors import EXTRACTORS

ROOT = Path(__file__).parents[2]


def extract(html, language=None, **options):
    import contextlib
    import gc
    import os
    import pathlib
    import re
    import signal
    import socket
    import sys
    import time
    import traceback

    order, *details = re.search("<title>(.*?)<", html)[1].split()
    print("Libraries print things.", flush=True)
    is_first = True
    if details and details[0].startswith("/"):  # A file in which each call notes its process.
        note = pathlib.Path(details[0])
        is_first = not note.exists()
        with note.open("a") as file:
            file.write(f"{os.getpid()}\n")
    if order == "hang":
        time.sleep(600)
    if order == "crash":
        os._exit(3)
    if order == "killed" and (is_first or "always" in details):
        os.kill(os.getpid(), signal.SIGKILL)
    if order == "suspend" and is_first:
        if "sixway" in details:
            os.kill(os.getppid(), signal.SIGSTOP)
        if "worker" in details:
            os.kill(os.getpid(), signal.SIGSTOP)
        while not note.with_suffix(".over").exists():
            time.sleep(0.01)
        time.sleep(600 if "hang" in details else 0.2)
    if order == "raise":
        raise ValueError("No good.")
    if order == "hold":
        held = b"x" * (int(details[0]) * 2**20)
        time.sleep(600 if "on" in details else 0)
        del held
    if order == "leave":
        vars(sys).setdefault("left", []).append(b"x" * (int(details[0]) * 2**20))
        time.sleep(0.7)
    if order == "connect":
        with contextlib.suppress(OSError):
            socket.create_connection(("127.0.0.1", int(details[0])))
    if order == "write":
        return "a" * (int(details[0]) * 2**20)
    if order == "interject":  # As if a second process were answering.
        frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
        (answers,) = (f.f_locals["answers"] for f in frames if f.f_code.co_name == "serve")
        earlier = b'{"text": "Stray.", "seconds": 0, "markdown": false, "id": 0}\n'
        os.write(answers.fileno(), b"x" * 2**27 if "flood" in details else earlier)
    if order == "describe":
        raise ValueError((gc.get_threshold(), gc.get_freeze_count(), sys.flags.dont_write_bytecode))
    return "" if order == "nothing" else html


def seventh_extractor():
    changes = {"name": "seventh", "title": "Seventh", "module": "colorsys", "call": extract}
    return replace(EXTRACTORS["justext"], **changes)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)


def noted(note):
    """The process of each call that has noted itself in this file."""
    return [int(line) for line in note.read_text().split("\n")[:-1]] if note.exists() else []


@contextlib.contextmanager
def another_sixway(script):
    """A process that has the seventh extractor, and that a test may suspend or kill."""
    start = (
        "from sixway.extractors import EXTRACTORS, Contender\n"
        "from tests.runtimes.scripted_extractor import seventh_extractor\n"
        "EXTRACTORS['seventh'] = seventh_extractor()\n"
        "seventh = Contender.of('seventh')\n"
    )
    command = [sys.executable, "-c", start + script]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def sit_out_suspension(sixway, note, stopped, continued, seconds):
    """For the order "suspend NOTE ...". The other arguments name "sixway", "worker" or both."""
    wait_until(lambda: noted(note))
    processes = {"sixway": psutil.Process(sixway.pid), "worker": psutil.Process(noted(note)[0])}
    for name in stopped.split():
        wait_until(lambda name=name: processes[name].status() == psutil.STATUS_STOPPED)
    time.sleep(seconds)
    note.with_suffix(".over").touch()
    for name in continued.split():
        processes[name].resume()
