"""SIGKILL at random moments of a run loses nothing."""

import random
import time

import psutil
from sqlalchemy import select

from sixway.extractors import default_contenders
from sixway.inputs import from_text
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.results import load_results
from sixway.runs.results.details import page_detail
from sixway.store import Store
from sixway.store.runs import FINISHED, get_run
from sixway.store.schema import extractions, runs
from sixway.store.suites import suite_entries
from sixway.suites.labels import set_labels
from tests.browser.driving import Server
from tests.samples import PARAGRAPHS, article, still_running, suite_of

KILLS = 20


def queue(store, pages):
    suite, added = suite_of(store, pages)
    set_labels(store, next(iter(added.entry_ids)), {0: "a"})
    return suite, create_run(store, suite.id, default_contenders())


def stored(store):
    with store.read() as db:
        return set(map(tuple, db.execute(select(extractions.c.id, extractions.c.seconds))))


def outcomes(store, run_id):
    results = load_results(store, run_id)
    rows = (page_detail(store, results, n).extractions for n in range(len(results.pages)))
    texts = [[(row.status, row.text, row.amounts) for row in page] for page in rows]
    return texts, results.counts["recovered_units"].tolist(), results.run.suite_hash


def test_twenty_kills_give_the_run_that_no_kill_gives(tmp_path):
    pages = [
        from_text(
            f"{n}.html", article([f"{t} Item {n}.{k}" for k in range(4) for t in PARAGRAPHS], True)
        )
        for n in range(400)
    ]
    store, server, draw = (
        Store(str(tmp_path / "killed.db")),
        Server(tmp_path / "killed.db", SIXWAY_WORKERS="2"),
        random.Random(0),
    )
    suite, run_id = queue(store, pages)
    with store.write() as db:  # As if the server had queued it, and had been killed at once.
        db.execute(runs.update().values(owner=None))
    entries, finished = suite_entries(store, suite.id), set()

    for kill in range(KILLS):
        server.start()
        # Some kills fall while the workers start, and the others just after further work is stored.
        deadline = time.monotonic() + 120
        while kill % 4 and stored(store) == finished and time.monotonic() < deadline:
            time.sleep(0.02)
        time.sleep(draw.uniform(0, 0.3))
        workers, before = psutil.Process(server.process.pid).children(recursive=True), stored(store)
        server.kill()
        assert get_run(store, run_id).status != FINISHED
        assert not still_running(workers)
        earlier, finished = finished, stored(store)
        assert earlier <= before <= finished
        assert suite_entries(store, suite.id) == entries

    with server:
        deadline = time.monotonic() + 600
        while get_run(store, run_id).status != FINISHED and time.monotonic() < deadline:
            time.sleep(0.2)
    assert finished
    assert finished < stored(store)
    assert len(stored(store)) == len(pages) * 6
    calm = Store(str(tmp_path / "calm.db"))
    execute(calm, calm_id := queue(calm, pages)[1])
    assert outcomes(store, run_id) == outcomes(calm, calm_id)
