"""On Windows an environment's python.exe only launches the real one. A script stands in for it."""

import sys
from dataclasses import replace

import psutil
import pytest

from sixway.runtimes import Limits, Pool, Task, pool
from sixway.runtimes.environments import for_run
from sixway.vocabulary import ERROR, TIMEOUT
from tests.runtimes.scripted_extractor import another_sixway, noted, wait_until
from tests.sample_pages import still_running

# In a session of its own, since Windows has no process groups by which to end both.
LAUNCHER = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:], start_new_session=True))"
HANG = """
from sixway.runtimes import Task, pool, shared_pool
from tests.runtimes.test_launcher import behind_a_launcher
pool.for_run = behind_a_launcher
shared_pool().submit(Task(seventh, b"<title>hang {}<")).result()
"""


def behind_a_launcher(*arguments):
    launch = for_run(*arguments)
    return replace(launch, command=[sys.executable, "-c", LAUNCHER, *launch.command])


@pytest.fixture
def order(seventh, monkeypatch):
    monkeypatch.setattr(pool, "for_run", behind_a_launcher)
    with Pool(1) as workers:
        yield lambda title, **limits: workers.submit(
            Task(seventh, f"<title>{title}<".encode(), limits=Limits(**limits))
        ).result()


def test_the_memory_limit_measures_the_interpreter(order):
    found = order("hold 300 on", memory_mb=200)
    assert (found.status, found.memory_mb) == (ERROR, 200)


def test_a_timeout_ends_the_interpreter(order, tmp_path):
    order(f"fine {tmp_path}/note")
    interpreter = psutil.Process(noted(tmp_path / "note")[0])
    assert order("hang", seconds=0.5).status == TIMEOUT
    assert not still_running([interpreter])


def test_the_interpreter_dies_with_sixway(tmp_path):
    with another_sixway(HANG.format(tmp_path / "note")):
        wait_until(lambda: noted(tmp_path / "note"))
        interpreter = psutil.Process(noted(tmp_path / "note")[0])
        family = [interpreter, interpreter.parent()]
    assert not still_running(family)
