from dataclasses import replace

import pytest

from sixway.analysis.cost.records import Repeat, Sample, Subject
from sixway.analysis.cost.sampling import Selection, TimedPage
from sixway.analysis.cost.timings import save_timing
from sixway.extractors import EXTRACTORS, Contender
from sixway.inputs import Document
from sixway.store.suites import create_suite
from sixway.suites.importer import add_pages


def extract(html, language=None, **options):
    """A seventh extractor, which does what a page's title tells it to."""
    import gc
    import os
    import re
    import socket
    import sys
    import time

    order, _, detail = re.search("<title>(.*?)<", html)[1].partition(" ")
    print("Libraries print things.", flush=True)
    if order == "hang":
        if detail:
            with open(detail, "w") as file:  # noqa: PTH123
                file.write(f"{os.getpid()}\n")
        time.sleep(600)
    if order == "crash":
        os._exit(3)
    if order == "raise":
        raise ValueError("No good.")
    if order == "hold":
        held = b"x" * (int(detail) * 2**20)
        time.sleep(0.6)
        del held
    if order == "connect":
        socket.socket().connect(("127.0.0.1", int(detail)))
    if order == "describe":
        raise ValueError((gc.get_threshold(), gc.get_freeze_count(), sys.flags.dont_write_bytecode))
    return "" if order == "nothing" else html


@pytest.fixture
def seventh(monkeypatch):
    changes = {"name": "seventh", "title": "Seventh", "module": "colorsys", "call": extract}
    monkeypatch.setitem(EXTRACTORS, "seventh", replace(EXTRACTORS["justext"], **changes))
    return Contender.of("seventh")


@pytest.fixture
def no_registry(monkeypatch, tmp_path):
    """uv may not go out, and has nothing cached."""
    monkeypatch.setenv("SIXWAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("UV_OFFLINE", "1")


@pytest.fixture
def suite_of(store):
    def make(titles, name="mine"):
        suite = create_suite(store, name)
        pages = [
            Document(f"{n}.html", f'<html lang="en"><title>{title}</title><p>Secret words {n}.</p>')
            for n, title in enumerate(titles)
        ]
        add_pages(store, suite.id, pages)
        return suite

    return make


@pytest.fixture
def subject_with():
    """From each repeat's times in ms. A pair is a status and a time."""

    def make(spec, *repeats, other_cores=0.0):
        subject = Subject(Contender.parse(spec), runtime="Python 3")
        for times in repeats:
            pairs = [time if isinstance(time, tuple) else ("ok", time) for time in times]
            samples = [Sample(status, ms / 1000, ms / 1000) for status, ms in pairs]
            fields = (0.01, 0.1, 0.002, [], 30.0, other_cores, False, dict(enumerate(samples)))
            subject.repeats.append(Repeat(*fields))
        return subject

    return make


@pytest.fixture
def save(store):
    def store_timing(suite, *subjects, first_page=1):
        count = max(len(s.repeats[0].samples) for s in subjects if s.repeats)
        pages = [TimedPage(bytes, "en", 1000, first_page + n) for n in range(count)]
        save_timing(store, suite.id, 0, Selection(count, pages, pages[0], [], []), subjects)

    return store_timing
