"""Every action of Runs, New run, Share and the notes: clicked twice, and from a stale tab."""

import pytest
from playwright.sync_api import expect

from sixway.store import Store
from sixway.store.notes import add_note
from sixway.store.runs import find_run, list_runs
from tests.browser.delay import Delayed
from tests.browser.driving import (
    Server,
    button,
    double_click,
    expect_told,
    press,
    stale_tab,
    visit,
)
from tests.samples import numbered, run_pages


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    """A store that is never empty, and its server behind 80 ms of delay."""
    path = tmp_path_factory.mktemp("slips") / "results.db"
    store = Store(str(path))
    run_pages(store, numbered(2), "resiliparse", name="Bystander")
    with Server(path) as server, Delayed(server) as distant:
        yield store, distant


def new_run(store, name):
    return run_pages(store, numbered(2), "resiliparse", name=name).run


def test_one_run_is_renamed_and_deleted(tab, hosted):
    store, server = hosted
    run = new_run(store, "Doomed")
    add_note(store, run.id, None, "", "Mind this")
    others = {each.id for each in list_runs(store)} - {run.id}
    visit(tab, server, f"runs?run={run.id}")
    press(tab, "Rename")
    tab.get_by_label("New name").fill("Going")
    double_click(tab, "Save the name")
    expect_told(tab, "Renamed the run “Doomed”")
    assert find_run(store, run.id).name == "Going"

    deleting, renaming = stale_tab(tab), stale_tab(tab)
    for each in (deleting, tab):
        press(each, "Delete")
    expect(tab.get_by_test_id("stPopoverBody")).to_contain_text("Delete the run “Going”")
    expect(tab.get_by_test_id("stPopoverBody")).to_contain_text("1 note and 0 working share links")
    double_click(tab, "Delete this run", 250)
    expect_told(tab, "Deleted the run “Going”")

    press(renaming, "Rename")
    for stale, name in ((deleting, "Delete this run"), (renaming, "Save the name")):
        button(stale, name).click()
        expect_told(stale, "Nothing was changed: the run “Going”")
        expect(stale.get_by_text("The run in this address has been deleted")).to_be_visible()
    assert {each.id for each in list_runs(store)} == others
    assert "Going" not in {each.name for each in list_runs(store)}
    press(renaming, "Show another run")
    expect(button(renaming, "Delete")).to_be_visible()
