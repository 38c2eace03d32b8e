import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from sixway.store import Store
from tests.pages.dashboard import Server
from tests.pages.slow_network import Delayed
from tests.sample_pages import numbered, run_pages

expect.set_options(timeout=60_000)


def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def chromium():
    # The headless shell has no window of its own to draw, and takes a quarter less time.
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    names.insert(0, os.environ.get("SIXWAY_CHROMIUM", names[0]))
    path = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        path = path or playwright.chromium.executable_path
        if not shutil.which(path):
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("Chromium is not on PATH. Install it, or set SIXWAY_CHROMIUM.")
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def new_tab(chromium):
    """Opens a tab in a browser profile of its own."""
    contexts = []

    def open_tab(**options):
        contexts.append(chromium.new_context(viewport={"width": 1440, "height": 1000}, **options))
        contexts[-1].set_default_timeout(60_000)
        return contexts[-1].new_page()

    yield open_tab
    for context in contexts:
        context.close()


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A dashboard that tests share and add to. Its first visit starts the study suite."""
    with Server(tmp_path_factory.mktemp("shared") / "results.db") as running:
        yield running


@pytest.fixture(scope="session")
def hosted(tmp_path_factory):
    """A store that tests share and add to, and its server behind 80 ms of delay."""
    path = tmp_path_factory.mktemp("hosted") / "results.db"
    store = Store(str(path))
    run_pages(store, numbered(2), "resiliparse", name="Bystander")
    with Server(path) as running, Delayed(running) as delayed:
        yield store, delayed
