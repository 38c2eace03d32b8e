import pytest
from playwright.sync_api import expect

from sixway.store import Store
from sixway.store.runs import list_runs
from tests.pages.dashboard import Server, double_click, press, select, visit


@pytest.fixture
def server(tmp_path):
    """One of its own, on which the study suite is the only one."""
    with Server(tmp_path / "results.db") as running:
        yield running


@pytest.mark.registry
def test_another_version_is_installed_and_compared(server, tab, new_tab):
    visit(tab, server, "compare?extractor=justext")
    tab.get_by_text("Try another version", exact=True).click()
    version = tab.get_by_role("textbox", name="Version before")
    version.fill("latest")
    press(tab, "Run both")
    expect(tab.get_by_text("'latest' is not a version of justext")).to_be_visible()

    version.fill("3.0.2")
    double_click(tab, "Run both")
    expect(tab.get_by_text("From justext==3.0.2 to justext==")).to_be_visible()
    assert sum(run.total == 2 * run.pages for run in list_runs(Store(server.db))) == 1
    other = new_tab()
    other.goto(tab.url)
    for window in (tab, other):
        changed = window.locator(".sw-table tbody tr", has_text="no longer leaked")
        expect(changed).to_have_count(2)
        expect(changed.first).to_contain_text("footer")
    select(other, "Page", "twin-semantic.html")
    expect(other.locator(".sw-table tbody tr", has_text="no longer leaked")).to_have_count(1)
    press(other, "By page")
    expect(other.locator(".sw-table th", has_text="No longer leaked")).to_be_visible()
