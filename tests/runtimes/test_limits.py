"""What is put down to an extractor, and what is not."""

import json
import socket
import tracemalloc
from dataclasses import replace

import psutil
import pytest

from sixway.extractors import Contender
from sixway.inputs.limits import PAGE_BYTES
from sixway.runtimes import Limits, Pool, Task
from sixway.runtimes.environments import for_run
from sixway.runtimes.process import Died, Process
from sixway.vocabulary import ERROR, OK, TIMEOUT
from tests.runtimes.scripted_extractor import another_sixway, noted, sit_out_suspension, wait_until
from tests.sample_pages import still_running

ONE_TASK = """
import dataclasses, json
from sixway.runtimes import Limits, Task, shared_pool
task = Task(seventh, b"<title>{}<", limits=Limits({}))
print(json.dumps(dataclasses.asdict(shared_pool().submit(task).result())))
"""


@pytest.fixture
def order(seventh):
    with Pool(1) as pool:
        yield lambda title, **limits: pool.submit(
            Task(seventh, f"<title>{title}<".encode(), limits=Limits(**limits))
        ).result()


def test_a_crash_a_hang_or_a_blow_up_costs_one_extraction(order):
    for title, limits, status, said in (
        ("crash", {}, ERROR, "exit code 3"),
        ("raise", {}, ERROR, "ValueError: No good."),
        ("write 9", {}, ERROR, "Its output was over 8 MB"),
        ("hang", {"seconds": 0.5}, TIMEOUT, "0.5 seconds"),
        ("hold 300 on", {"memory_mb": 200}, ERROR, "200 MB"),
    ):
        found = order(title, **limits)
        assert (found.status, found.memory_mb) == (status, limits.get("memory_mb"))
        assert said in found.error
        assert found.seconds >= limits.get("seconds", 0)
        assert order("fine").status == OK


def test_a_reply_that_names_another_page_is_never_taken(order):
    found = order("interject")
    assert (found.status, found.text) == (ERROR, "")
    assert "did not belong to this page" in found.error
    assert order("fine").text == "<title>fine<"


@pytest.mark.parametrize(
    ("title", "said", "most_mb"),
    [("write 108", "Its output was over", 1), ("interject flood", "did not belong", 110)],
)
def test_sixway_never_holds_too_long_an_output(order, title, said, most_mb):
    assert order("fine").status == OK
    tracemalloc.start()
    try:
        found, (_, peak) = order(title), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert found.status == ERROR and said in found.error
    assert peak < most_mb * 2**20


def test_the_largest_page_may_be_returned_whole(seventh):
    page = b"<title>fine<".ljust(PAGE_BYTES, b"a")
    with Pool(1) as pool:
        assert len(pool.submit(Task(seventh, page)).result().text) == PAGE_BYTES


def test_node_has_the_same_limit_on_output():
    call = "module.exports.extract = (html) => 'é'.repeat(Number(html));"
    process = Process(replace(for_run(Contender.of("readability"), 4096), source=call))
    try:
        process.load()
        request = {"options": {}, "repeats": 1}
        assert len(process.ask(request, b"%d" % 2**22, 60, 4096).reply["text"]) == 2**22
        with pytest.raises(Died, match="Its output was over 8 MB"):
            process.ask(request, b"%d" % (2**22 + 8), 60, 4096)
    finally:
        process.stop()


def test_a_connection_is_an_error_even_if_the_library_hides_it(order):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        assert "network" in order(f"connect {ours.getsockname()[1]}").error
        ours.setblocking(False)
        with pytest.raises(BlockingIOError):
            ours.accept()


def test_what_earlier_pages_left_behind_is_not_held_against_a_page(order):
    assert order("leave 300").status == OK
    assert order("leave 10", memory_mb=200).status == OK


def test_nodes_own_limit_is_never_below_the_users():
    most = psutil.virtual_memory().total // 2**20
    for asked in (20, 4097, 10**15):
        heap = max(4096, min(asked, most))
        assert f"--max-old-space-size={heap}" in for_run(Contender.of("readability"), asked).command


@pytest.mark.parametrize(("how_often", "status"), [("once", OK), ("always", ERROR)])
def test_a_worker_ended_from_outside_gets_one_more_try(order, tmp_path, how_often, status):
    assert order(f"killed {tmp_path}/note {how_often}").status == status
    assert len(set(noted(tmp_path / "note"))) == 2


@pytest.mark.parametrize(
    ("stopped", "continued", "then", "status"),
    [
        ("sixway", "sixway", "", OK),
        ("sixway worker", "sixway worker", "", OK),
        ("sixway worker", "sixway", "", OK),
        ("sixway worker", "sixway worker", "hang", TIMEOUT),
    ],
)
def test_a_suspension_does_not_count_towards_the_limit(tmp_path, stopped, continued, then, status):
    note = tmp_path / "note"
    with another_sixway(ONE_TASK.format(f"suspend {note} {stopped} {then}", 2)) as sixway:
        sit_out_suspension(sixway, note, stopped, continued, seconds=3)
        found = json.loads(sixway.stdout.readline())
    assert found["status"] == status
    assert found["seconds"] < 3


@pytest.mark.parametrize("warden_ended", [False, True])
def test_a_hung_worker_dies_with_sixway(tmp_path, warden_ended):
    note = tmp_path / "note"
    with another_sixway(ONE_TASK.format(f"hang {note}", 600)) as sixway:
        wait_until(lambda: noted(note))
        parent = psutil.Process(sixway.pid)
        (warden,) = (child for child in parent.children() if child.pid not in noted(note))
        if warden_ended:
            warden.kill()
            wait_until(lambda: not warden.is_running())
            wait_until(lambda: any(map(is_listening, parent.children())))
        children = parent.children()
    assert noted(note)[0] in [child.pid for child in children]
    assert not still_running(children)


def is_listening(child):
    return "warden.py" in " ".join(child.cmdline()) and child.status() == psutil.STATUS_SLEEPING
