import re

import pytest
from playwright.sync_api import expect

from sixway.analysis.sweeps import SweepPlan, run_sweep
from sixway.analysis.sweeps.search import Goal
from sixway.analysis.sweeps.tuning import TuningRequest, tune
from sixway.extractors import Contender
from sixway.runs.failures import RETRY_LABEL
from sixway.store import Store
from sixway.store.runs import list_runs
from sixway.store.sweeps import SWEEP, TUNING, list_sweeps
from sixway.suites.importing import built_in_suite
from tests.pages.dashboard import (
    Server,
    button,
    double_click,
    expect_told,
    let_expanders_open,
    press,
    select,
    settle,
    stale_tab,
    visit,
)
from tests.pages.slow_network import Delayed
from tests.sample_pages import run_suite

RESILIPARSE = Contender.of("resiliparse")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """It has a run, so the server starts none."""
    made = Store(str(tmp_path_factory.mktemp("sweeps") / "results.db"))
    run_suite(made, built_in_suite(made, "study"), "resiliparse")
    return made


@pytest.fixture(scope="module")
def server(store):
    with Server(store.url.database) as running, Delayed(running) as distant:
        yield distant


def started(store, purpose):
    return {run.id for run in list_runs(store, purpose)}


def open_form(tab, title, label):
    form = tab.locator("details", has=tab.get_by_text(title, exact=True))
    if form.get_attribute("open") is None:
        form.locator("summary").click()
    expect(button(tab, label)).to_be_visible()
    let_expanders_open(tab)


def click_point(tab, chart, number):
    """Plotly lays its own layer over the points, so the mouse goes to where one is drawn."""
    point = tab.locator(".js-plotly-plot").nth(chart).locator(".scatterlayer .point").nth(number)
    point.hover(force=True)
    tab.wait_for_timeout(200)
    point.click(force=True)
    settle(tab)


def row(tab, *texts):
    found = tab.locator(".sw-table tbody tr")
    for text in texts:
        found = found.filter(has_text=text)
    return found


def test_a_preset_runs_once_and_its_link_restores_it(store, server, tab):
    title, finding = "jusText's length_high cliff", "3 of 3 paragraphs at length_high=150, and 0"
    visit(tab, server, "sweeps?tool=Experiments")
    expect(tab).to_have_url(re.compile("sweeps.*tool=Experiments"))
    stale = stale_tab(tab)
    double_click(tab, title)
    button(stale, title).click()
    for each in (tab, stale):
        expect(each.get_by_text(finding)).to_be_visible()
    assert len(started(store, "experiment")) == 1
    stale.close()

    expect(tab.locator(".js-plotly-plot")).to_have_count(2)
    click_point(tab, 1, 0)  # A cell of the heat map.
    expect(row(tab, "lost", "paragraph")).to_have_count(3)
    expect(row(stale_tab(tab), "lost", "paragraph")).to_have_count(3)


def test_a_sweep_runs_once_on_what_was_just_typed_and_shows_what_flips(store, server, tab):
    before = started(store, SWEEP)
    visit(tab, server, "sweeps")
    stale = stale_tab(tab)
    for each in (stale, tab):
        open_form(each, "New sweep", "Run the sweep")
        select(each, "Parameter", "length_high")
    values = tab.get_by_role("textbox", name="Values")
    values.fill("100, ![x](y)")
    button(tab, "Run the sweep").click()
    expect_told(tab, re.compile(r"Nothing was started.*must be a whole number.*!\[x\]"))

    for each in (stale, tab):
        each.get_by_role("textbox", name="Values").fill("140:200:20")
    double_click(tab, "Run the sweep")
    button(stale, "Run the sweep").click()
    for each in (stale, tab):
        expect(each.get_by_text(re.compile("recall has a cliff.*=150.* at 151"))).to_be_visible()
    stale.close()
    (made,) = started(store, SWEEP) - before
    assert list_sweeps(store)[0].request["axes"] == [["length_high", [140, 160, 180, 200]]]
    expect(tab).to_have_url(re.compile(f"sweep={made}"))
    expect(tab.locator(".gtitle").first).to_have_text("Score")

    click_point(tab, 0, 0)
    expect(row(tab, "newly recovered", "longest-paragraph-151.html")).to_have_count(3)
    click_point(tab, 0, 3)
    expect(tab.get_by_text(re.compile("No block changed on any of the 22"))).to_be_visible()
    select(tab, "Compared with", "length_high=140")
    expect(row(tab, "newly lost", "longest-paragraph-151.html")).to_have_count(3)


def test_a_search_runs_once_with_the_limit_that_was_just_typed(store, server, tab):
    before = started(store, TUNING)
    visit(tab, server, "sweeps?tool=Tune&extractor=resiliparse")
    stale = stale_tab(tab)
    for each in (stale, tab):
        open_form(each, "New search", "Start the search")
        press(each, "Most recall under a leak limit")
        each.get_by_label("Leak rate at most").fill("0.75")
    double_click(tab, "Start the search")
    button(stale, "Start the search").click()
    for each in (stale, tab):
        expect(each.get_by_role("heading", name="leak rate at most 0.75")).to_be_visible()
    assert len(started(store, TUNING) - before) == 1
    expect(tab.get_by_text("Too few pages to trust")).to_be_visible()
    expect(tab.get_by_test_id("stCode").last).to_contain_text("resiliparse")
    expect(row(tab, "Leak rate")).to_have_count(1)


@pytest.mark.parametrize("purpose", [SWEEP, TUNING])
def test_deleting_asks_first_and_takes_only_what_it_named(store, server, tab, purpose):
    suite_id = built_in_suite(store, "study").id
    _, doomed = (
        run_sweep(store, suite_id, SweepPlan.parse(RESILIPARSE, [name]))
        if purpose == SWEEP
        else tune(store, suite_id, TuningRequest(RESILIPARSE, Goal(), (name,)))
        for name in ("main_content", "list_bullets")
    )
    before = started(store, purpose)
    visit(tab, server, f"sweeps?tool={'Sweeps' if purpose == SWEEP else 'Tune'}&{purpose}={doomed}")
    stale = stale_tab(tab)
    for each in (stale, tab):
        press(each, "Delete")
    expect(tab.get_by_test_id("stPopoverBody")).to_contain_text(f"({doomed})?")
    expect(tab.get_by_test_id("stPopoverBody")).to_contain_text("pages go with it")
    assert started(store, purpose) == before

    double_click(tab, "Delete for good", 250)
    expect_told(tab, f"Deleted the {purpose}")
    button(stale, "Delete for good").click()
    expect_told(stale, "Nothing was changed")
    expect(stale.get_by_text(f"The {purpose} in this address has been deleted")).to_be_visible()
    assert started(store, purpose) == before - {doomed}


def test_stored_failures_are_told_and_can_be_tried_again(store, server, tab):
    plan = SweepPlan.parse(Contender.of("readability"), ["maxElemsToParse=0,1"])
    failed = run_sweep(store, built_in_suite(store, "study").id, plan, sample=1)
    visit(tab, server, "sweeps?extractor=readability")
    expect(tab.get_by_text(re.compile("1 error of Readability.*tried again"))).to_be_visible()
    open_form(tab, "New sweep", "Run the sweep")
    select(tab, "Parameter", "maxElemsToParse")
    tab.get_by_role("textbox", name="Values").fill("0,1")
    tab.get_by_role("spinbutton", name="Use at most").fill("1")
    press(tab, "Run the sweep")
    expect_told(tab, "The same sweep was done before")

    tab.get_by_text(RETRY_LABEL, exact=True).click()
    press(tab, "Run the sweep")
    expect(tab).to_have_url(re.compile(f"[?&]sweep=(?!{failed})"))
