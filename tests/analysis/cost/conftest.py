import pytest

from sixway.extractors import Contender
from sixway.inputs import Document
from sixway.store.costs import Occasion, Repeat, TimedCall, TimedContender, save_timing
from sixway.store.suites import create_suite
from sixway.suites.importing import add_pages
from tests.extractors.language_pages import without_a_registry
from tests.runtimes.conftest import seventh  # noqa: F401

MACHINE = {
    "system": "Linux 6",
    "architecture": "arm",
    "processor": "Any",
    "cores": 2,
    "all_cores": 2,
    "memory_gb": 8,
    "python": "3",
}


@pytest.fixture
def no_registry(monkeypatch, tmp_path):
    without_a_registry(monkeypatch, tmp_path)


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
        subject = TimedContender(Contender.parse(spec), runtime="Python 3")
        for times in repeats:
            pairs = [time if isinstance(time, tuple) else ("ok", time) for time in times]
            samples = [TimedCall(status, ms / 1000, ms / 1000) for status, ms in pairs]
            fields = (0.01, 0.1, 0.002, [], 30.0, other_cores, False, samples)
            subject.repeats.append(Repeat(*fields))
        return subject

    return make


@pytest.fixture
def save(store):
    def store_timing(suite, *subjects, first_page=1):
        count = max(len(s.repeats[0].samples) for s in subjects if s.repeats)
        ids = list(range(first_page, first_page + count))
        save_timing(store, suite.id, Occasion(0, MACHINE, count, 0, ids, [1000] * count), subjects)

    return store_timing
