import contextlib
import socket
import sys

import psutil
import pytest
from sqlalchemy import func, select

from sixway.errors import UserError
from sixway.extractors import Contender, default_contenders
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.results import load_results
from sixway.runtimes import Limits, Task
from sixway.runtimes.cluster import connect
from sixway.store.runs import FAILED, get_run, notices_of
from sixway.store.schema import extractions
from sixway.suites.importing import built_in_suite
from tests.extractors.language_pages import page_in, without_a_registry
from tests.sample_pages import numbered, suite_of

QUICK = [Contender.of(name) for name in ("trafilatura", "resiliparse", "justext")]
PAGE = b"<html><body><main><p>The river rose over the bridge in the night.</p></main></body></html>"
# Readability takes many seconds over this.
DEEP = b"<div>" * 1500 + b"<p>Deep down.</p>"


def outputs(store, results, names):
    """Each page's extraction by extractor, without what may differ from one run to the next."""
    e = extractions.c
    with store.read() as db:
        rows = db.execute(select(e.id, e.status, e.text, e.amounts, e.precheck, e.language))
        by_id = {row.id: row[1:] for row in rows}
    return {
        (page.name, c.extractor): by_id[results.counts["extraction_id"][place, c.slot]]
        for place, page in enumerate(results.pages)
        for c in results.contenders
        if c.extractor in names
    }


def assert_same_as_local(store, run_id, study, contenders):
    names = {c.name for c in contenders} - {"newspaper4k"}  # Its ties fall either way.
    there = outputs(store, load_results(store, run_id), names)
    assert len(there) == 22 * len(names)
    assert there == outputs(*study, names)


def study_run(store, contenders):
    return create_run(store, built_in_suite(store, "study").id, contenders)


def stored(store):
    with store.read() as db:
        return db.scalar(select(func.count()).select_from(extractions))


def children(worker):
    return psutil.Process(worker.pid).children()


class Interrupting:
    """Does something to the cluster just after a task was handed to it."""

    def __init__(self, cluster, after, act):
        self._cluster, self._left, self._act = cluster, after, act
        self._futures = []

    @property
    def size(self):
        return self._cluster.size

    def submit(self, task):
        self._futures.append(self._cluster.submit(task))
        if len(self._futures) == self._left:
            self._futures[self._left // 3].result(120)
            self._act()
        return self._futures[-1]


def test_two_workers_give_a_local_runs_results(dask, store, study):
    workers, contenders = dask.workers("one", "two"), default_contenders()
    run_id = study_run(store, contenders)
    with connect(dask.address, contenders) as cluster:
        assert cluster.size == 2
        execute(store, run_id, cluster)
    assert all(children(worker) for worker in workers)
    assert_same_as_local(store, run_id, study, contenders)
    assert load_results(store, run_id).totals["answered"].tolist() == (
        study[1].totals["answered"].tolist()
    )


@pytest.mark.parametrize("how", ["kill", "terminate", "children first"])
def test_losing_a_worker_midway_loses_nothing(dask, store, study, how):
    doomed, _ = dask.workers("doomed", "spared")

    def end_it():
        dask.wait_until(lambda: children(doomed))
        for child in children(doomed) if how == "children first" else ():
            child.kill()
        doomed.terminate() if how == "terminate" else doomed.kill()

    run_id = study_run(store, QUICK)
    with connect(dask.address, QUICK) as cluster:
        execute(store, run_id, Interrupting(cluster, 30, end_it))
        assert cluster.size == 1
    assert_same_as_local(store, run_id, study, QUICK)
    assert stored(store) == 22 * len(QUICK)


@pytest.mark.registry
def test_a_worker_that_cannot_install_an_add_on_gives_no_result(dask, store, monkeypatch, tmp_path):
    with monkeypatch.context() as there:
        without_a_registry(there, tmp_path)
        dask.workers("offline")
    goose3, (suite, _) = [Contender.of("goose3")], suite_of(store, [page_in("ja"), *numbered(1)])
    run_id = create_run(store, suite.id, goose3)
    with connect(dask.address, goose3) as cluster:
        execute(store, run_id, cluster)
        assert not cluster.refused
    assert load_results(store, run_id).statuses[:, 0].tolist() == ["not measured", "ok"]
    assert stored(store) == 1 and "worker offline" in notices_of(store, run_id)[0]["message"]


def test_a_mismatched_worker_is_refused_by_name_and_gets_no_page(dask, store, study):
    (old,) = dask.workers("old", claiming=("justext", "3.0.2"))
    with pytest.raises(UserError, match=r"Refused old: .*jusText 3\.0\.2, not"):
        connect(dask.address, QUICK, tell=[].append).__enter__()

    dask.workers("good")
    told, late, run_id = [], [], study_run(store, QUICK)
    with connect(dask.address, QUICK, tell=told.append) as cluster:

        def join():
            late.extend(dask.workers("late", claiming=("lxml", "4.9.0")))
            dask.wait_until(lambda: "late" in cluster.refused)

        execute(store, run_id, Interrupting(cluster, 15, join))
        assert cluster.size == 1
    assert [line.partition(":")[0] for line in told] == [
        "Refused worker old",
        "Refused worker late",
    ]
    assert "its lxml is 4.9.0, not" in told[1]
    assert not children(old) and not children(late[0])
    assert_same_as_local(store, run_id, study, QUICK)


def test_a_run_that_loses_every_worker_fails_and_resumes(dask, store, study):
    (only,) = dask.workers("only")
    run_id = study_run(store, QUICK)
    with (
        connect(dask.address, QUICK, patience=3) as cluster,
        pytest.raises(UserError, match="no more workers"),
    ):
        execute(store, run_id, Interrupting(cluster, 30, only.kill))
    assert get_run(store, run_id).status == FAILED

    dask.workers("next")
    assert study_run(store, QUICK) == run_id
    with connect(dask.address, QUICK) as cluster:
        execute(store, run_id, cluster)
    assert_same_as_local(store, run_id, study, QUICK)


def test_a_replacement_takes_over_from_the_last_worker(dask):
    (first,) = dask.workers("first")
    with connect(dask.address, QUICK, patience=120) as cluster:
        first.kill()
        future = cluster.submit(Task(QUICK[1], PAGE))
        dask.workers("second")
        assert "The river rose" in future.result(120).text


def test_losing_the_scheduler_is_one_message(dask):
    dask.workers("one")
    with connect(dask.address, QUICK, patience=3) as cluster:
        dask.scheduler.kill()
        dask.scheduler.wait()
        with pytest.raises(UserError, match="Finished work is kept"):
            cluster.submit(Task(QUICK[1], PAGE)).result(120)


def test_limits_hold_on_a_worker_and_a_killed_extractor_is_tried_again(dask):
    (worker,) = dask.workers("one")
    readability = Contender.of("readability")
    with connect(dask.address, [readability]) as cluster:
        assert cluster.submit(Task(readability, PAGE)).result(120).status == "ok"
        (node,) = (child for child in children(worker) if "run" in child.cmdline())
        spent = sum(node.cpu_times()[:2])
        future = cluster.submit(Task(readability, DEEP, limits=Limits(seconds=3)))
        dask.wait_until(lambda: future.done() or sum(node.cpu_times()[:2]) > spent + 0.2)
        with contextlib.suppress(psutil.NoSuchProcess):
            node.kill()
        assert future.result(120).status == "timeout"


def test_the_limit_on_output_holds_on_a_worker(dask):
    dask.workers("one")
    markdown = Contender.parse("readability:format=markdown")
    # Each of its 200,000 lines gets a mark for each of the 25 quotations.
    page = b"<blockquote>" * 25 + PAGE + b"<pre>" + b"a\n" * 200_000
    with connect(dask.address, [markdown]) as cluster:
        found = cluster.submit(Task(markdown, page, limits=Limits(seconds=120))).result(240)
    assert found.status == "error" and found.error.startswith("Its output was over 8 MB")


def test_a_scheduler_with_no_workers(dask):
    with pytest.raises(UserError, match="has had no workers"):
        connect(dask.address, QUICK, patience=2).__enter__()


def test_a_scheduler_that_is_not_there():
    pytest.importorskip("distributed")
    with socket.socket() as ours:  # Bound, so that nothing else can be at this port.
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        for listening in (False, True):
            if listening:
                ours.listen()
            with pytest.raises(UserError, match="Could not reach a Dask scheduler"):
                connect(address, QUICK, patience=0.5).__enter__()


@pytest.mark.parametrize("address", ["", " ", "nonsense://", "tcp://127.0.0.1:port"])
def test_a_malformed_address(address):
    pytest.importorskip("distributed")
    with pytest.raises(UserError, match="scheduler"):
        connect(address, QUICK, patience=0.5).__enter__()


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match=r"\[cluster\]"):
        connect("unused", QUICK).__enter__()
