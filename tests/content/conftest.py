import json
from pathlib import Path

import pytest

from sixway.extractors import default_contenders
from sixway.inputs import read_paths
from sixway.store import Store
from sixway.views.as_json import json_chunks
from tests.sample_pages import run_pages


@pytest.fixture(scope="session")
def cases(tmp_path_factory):
    """The JSON of each page in cases/, by its name, after a run of the six."""
    store = Store(str(tmp_path_factory.mktemp("cases") / "results.db"))
    files = sorted((Path(__file__).parent / "cases").glob("*.html"))
    results = run_pages(store, read_paths(files), *(each.spec for each in default_contenders()))
    pages = json.loads("".join(json_chunks(store, results)))["pages"]
    return {page["name"].removesuffix(".html"): page for page in pages}
