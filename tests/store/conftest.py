import shutil

import pytest

from sixway.store import Store
from tests.sample_pages import numbered, run_pages


@pytest.fixture(scope="session")
def _with_a_run(tmp_path_factory):
    store = Store(str(tmp_path_factory.mktemp("run") / "r.db"))
    results = run_pages(store, numbered(20), "resiliparse", "resiliparse:main_content=false")
    store.engine.dispose()
    return store.file, results.run.id


@pytest.fixture
def db(_with_a_run, tmp_path):
    """A closed SQLite store, with one run whose second contender leaks more than its first."""
    return shutil.copy(_with_a_run[0], tmp_path / "r.db")


@pytest.fixture
def run_id(_with_a_run):
    return _with_a_run[1]
