"""Requests that name the same pages at the same time each run on their own labels."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from sixway import compare
from sixway.runs import requests
from tests.sample_pages import PARAGRAPHS, article

RIGHT, WRONG = "\n".join(["Crane to go", *PARAGRAPHS]), "Printed by the Quay Press."


def score(location, reference=None, progress=False, **labels):
    page = {"html": article(), "reference": reference}
    run = compare([page], "resiliparse", db=location, progress=progress, **labels)
    return run.to_dict()["contenders"][0]["score"]


def after_reading(monkeypatch, meanwhile):
    """Do this once, when the next request has labelled its suite and has yet to make its run."""
    create_run = requests.create_run

    def late(*arguments, **options):
        monkeypatch.undo()
        meanwhile()
        return create_run(*arguments, **options)

    monkeypatch.setattr(requests, "create_run", late)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ({"reference": RIGHT}, {"reference": WRONG}),
        ({"article": "article", "boilerplate": "body"}, {"article": "nav", "boilerplate": "body"}),
    ],
    ids=["references", "selectors"],
)
def test_two_threads_get_their_own_scores(store_location, monkeypatch, right, wrong):
    waits_or_has_ended, others = Event(), []

    def watch(doing, share):
        if doing.startswith("Waiting"):
            waits_or_has_ended.set()

    def start_the_other():
        others.append(threads.submit(score, store_location, progress=watch, **wrong))
        others[0].add_done_callback(lambda _: waits_or_has_ended.set())
        waits_or_has_ended.wait()

    with ThreadPoolExecutor() as threads:
        after_reading(monkeypatch, start_the_other)
        assert score(store_location, **right) > 0.9
    assert others[0].result() < 0.5


OTHER = """
import sys
from tests.runs.test_at_once import WRONG, score

def watch(doing, share):
    if doing.startswith("Waiting"):
        print("waiting", flush=True)

print(score(sys.argv[1], WRONG, watch))
"""


def test_two_processes_get_their_own_scores(store_location, monkeypatch):
    command, others = [sys.executable, "-c", OTHER, store_location], []

    def start_the_other():
        top = Path(__file__).parents[2]
        others.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=top))
        others[0].stdout.readline()  # It waits, or has ended.

    after_reading(monkeypatch, start_the_other)
    ours = score(store_location, RIGHT)
    with others[0] as other:
        assert ours > 0.9
        assert float(other.stdout.readlines()[-1]) < 0.5
