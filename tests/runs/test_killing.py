"""SIGKILL at any point of a run loses nothing."""

import random
import subprocess
import sys

import psutil
from sqlalchemy import select

from sixway.extractors import default_contenders
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.results import load_results
from sixway.store import Store
from sixway.store.runs import get_run
from sixway.store.schema import extractions, results, runs
from sixway.store.suites import entry_ids
from sixway.suites.labels import set_labels
from tests.pages.dashboard import Server
from tests.runtimes.scripted_extractor import wait_until
from tests.sample_pages import numbered, still_running, suite_of

PAGES, KILLS = 60, 6

# It answers only so many tasks, so the run cannot finish. Then it says so, and goes on storing.
HALTING = """
import sys
from concurrent.futures import Future
from sixway.runs.execution import execute
from sixway.runtimes import shared_pool
from sixway.store import Store

class Halting:
    size, left = 1, int(sys.argv[3])
    def submit(self, task):
        self.left -= 1
        if self.left < 0:
            return Future()
        future = shared_pool().submit(task)
        if not self.left:
            future.add_done_callback(lambda _: print("kill me", flush=True))
        return future

execute(Store(sys.argv[1]), sys.argv[2], Halting())
"""


def queue(store):
    suite, _ = suite_of(store, numbered(PAGES))
    set_labels(store, entry_ids(store, suite.id)[0], {0: "a"})
    return create_run(store, suite.id, default_contenders())


def stored(store):
    with store.read() as db:
        return set(map(tuple, db.execute(select(extractions.c.id, extractions.c.seconds))))


def outcomes(store, run_id):
    r, e = results.c, extractions.c
    query = select(r.position, r.slot, r.recovered_units, e.status, e.text, e.amounts)
    with store.read() as db:
        return sorted(db.execute(query.join_from(results, extractions).where(r.run_id == run_id)))


def test_a_run_that_was_killed_again_and_again_equals_one_that_was_not(tmp_path):
    path, draw = str(tmp_path / "killed.db"), random.Random(0)
    store, kept = Store(path), set()
    run_id = queue(store)
    with store.write() as db:  # As if a process had queued it, and had been killed at once.
        db.execute(runs.update().values(owner=None))

    for _ in range(KILLS):
        command = [sys.executable, "-c", HALTING, path, run_id, str(draw.randint(1, 55))]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout.readline() == "kill me\n"
            workers, before = psutil.Process(process.pid).children(recursive=True), stored(store)
            process.kill()
        assert workers
        assert not still_running(workers)
        assert kept <= before <= (kept := stored(store))

    assert get_run(store, run_id).status == "running"
    with Server(path):  # It takes the run over as it starts, with nobody looking.
        wait_until(lambda: get_run(store, run_id).status == "finished", 600)
    assert kept < stored(store)
    assert len(stored(store)) == PAGES * 6
    assert load_results(store, run_id).totals["answered"].tolist() == [PAGES] * 6
    calm = Store(str(tmp_path / "calm.db"))
    execute(calm, calm_id := queue(calm))
    assert outcomes(store, run_id) == outcomes(calm, calm_id)
