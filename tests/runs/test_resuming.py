"""Cancelling, and the one rule for resuming."""

import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import pytest

from sixway.extractors import Contender
from sixway.progress import Stopped, unwatched
from sixway.runs import execution
from sixway.runs.execution import execute, resume_abandoned
from sixway.runs.jobs import start_job
from sixway.runs.lease import Lease, is_abandoned
from sixway.runs.new_run import create_run
from sixway.runs.results import load_results
from sixway.store.runs import get_run
from sixway.store.schema import runs
from tests.sample_pages import numbered, suite_of

FAST = [Contender.of("resiliparse")]


def queued(store, **options):
    return create_run(store, suite_of(store, numbered(3))[0].id, FAST, **options)


def hand_to(store, run_id, owner, **values):
    with store.write() as db:
        db.execute(runs.update().where(runs.c.id == run_id).values(owner=owner, **values))


class NeverAnswers:
    size = 1

    def submit(self, task):
        return Future()


def stop(doing, share):
    raise Stopped


def test_progress_that_says_stop_cancels_the_run_and_asking_again_resumes_it(store):
    run_id, told = queued(store), []
    with pytest.raises(Stopped):
        execute(store, run_id, NeverAnswers(), progress=stop)
    assert get_run(store, run_id).status == "cancelled"
    assert create_run(store, get_run(store, run_id).suite_id, FAST) == run_id
    execute(store, run_id, progress=lambda *what: told.append(what))
    assert get_run(store, run_id).status == "finished"
    assert "of 3 extractions" in told[0][0]


def test_cancelling_does_not_wait_for_an_install(store, monkeypatch):
    def endless_install(contender, progress):
        while True:
            progress("Installing", None)

    def stop_the_install(doing, share):
        if doing == "Installing":
            raise Stopped

    monkeypatch.setattr(execution, "environment", endless_install)
    with pytest.raises(Stopped):
        execute(store, queued(store), progress=stop_the_install)


@pytest.mark.parametrize("purpose", ["sweep", "experiment", "tuning"])
def test_an_abandoned_sweep_does_not_stay_queued(store, purpose):
    run_id = queued(store, purpose=purpose)
    resume_abandoned(store)
    assert get_run(store, run_id).status == "queued"
    hand_to(store, run_id, f"{socket.gethostname()} {os.getpid()} 1")  # Its number was used again.
    resume_abandoned(store)
    run = get_run(store, run_id)
    assert run.status == "cancelled"
    assert create_run(store, run.suite_id, FAST, purpose=purpose) == run_id


def test_after_a_sleep_a_run_is_still_its_own(store, monkeypatch):
    run_id = queued(store)
    with Lease(store, get_run(store, run_id), unwatched):
        asleep = replace(get_run(store, run_id), heartbeat=0)
        monkeypatch.setattr(socket, "gethostname", lambda: "on-another-network")
        assert not is_abandoned(asleep)
    assert is_abandoned(asleep)


def test_a_run_that_another_machine_has_is_waited_for_and_then_taken_over(store):
    run_id, waiting = queued(store), threading.Event()
    hand_to(store, run_id, "elsewhere 1 1#lease", status="running")
    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(execute, store, run_id, progress=lambda *_: waiting.set())
        assert waiting.wait(60)
        assert get_run(store, run_id).owner == "elsewhere 1 1#lease"
        hand_to(store, run_id, "elsewhere 1 1#lease", heartbeat=0)
        done.result(60)
    assert get_run(store, run_id).status == "finished"


PAUSING = """
import os, signal, sys
from sixway.runs.execution import execute
from sixway.runtimes import shared_pool
from sixway.store import Store

class Pausing:
    size, paused = 1, False
    def submit(self, task):
        if not self.paused:
            self.paused = True
            os.kill(os.getpid(), signal.SIGSTOP)
        return shared_pool().submit(task)

execute(Store(sys.argv[1]), sys.argv[2], Pausing())
"""


def test_a_paused_process_keeps_its_run_and_finishes_it(store, store_location):
    run_id = queued(store)
    hand_to(store, run_id, None)
    with subprocess.Popen([sys.executable, "-c", PAUSING, store_location, run_id]) as process:
        try:
            os.waitpid(process.pid, os.WUNTRACED)
            assert not is_abandoned(replace(get_run(store, run_id), heartbeat=0))
        finally:
            process.send_signal(signal.SIGCONT)
    assert process.returncode == 0
    assert load_results(store, run_id).totals["answered"].tolist() == [3]


def test_a_job_that_is_cancelled_too_late_keeps_its_result():
    may_end = threading.Event()
    job = start_job("Adding", lambda progress: may_end.wait() and "added")
    job.cancel()
    may_end.set()
    assert job.wait(60)
    assert (job.result, job.cancelled) == ("added", False)
