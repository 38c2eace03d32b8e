import os
from pathlib import Path

import pytest
from hypothesis import settings

from sixway.extractors import default_contenders
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.results import load_results
from sixway.store import Store
from sixway.suites.importing import built_in_suite
from tests.postgres import fresh_postgres

ROOT = Path(__file__).parent.parent
ON_BOTH_DATABASES = ("store", "suites", "runs", "sweeps", "compare", "team")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    folder = ROOT.parent / "shared" / "corpora"
    if not folder.is_dir():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("The public corpora are not in ../shared/corpora; see docs/pages.md.")
    return folder


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Put the slow browser tests first, so that no worker is left with them at the end."""
    items.sort(key=lambda item: item.path.parent.name != "pages")


def pytest_generate_tests(metafunc):
    folder = metafunc.definition.path.parent.name
    if "store_location" in metafunc.fixturenames and folder in ON_BOTH_DATABASES:
        metafunc.parametrize("store_location", ["sqlite", "postgres"], indirect=True)


@pytest.fixture
def store_location(request, tmp_path):
    """The file or URL of `store`, for another process to open."""
    if getattr(request, "param", "sqlite") == "sqlite":
        yield str(tmp_path / "results.db")
    else:
        with fresh_postgres() as url:
            yield url


@pytest.fixture
def store(store_location):
    opened = Store(store_location)
    yield opened
    opened.engine.dispose()


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A store, and the six extractors' results on the study suite. Tests must not change it."""
    store = Store(str(tmp_path_factory.mktemp("study") / "results.db"))
    run_id = create_run(store, built_in_suite(store, "study").id, default_contenders())
    execute(store, run_id)
    return store, load_results(store, run_id)
