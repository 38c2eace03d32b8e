import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import Server, press, select, settle, visit


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("sweeps") / "results.db") as running:
        yield running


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


def test_a_preset_runs_in_one_click_and_its_link_restores_it(server, tab, new_tab):
    visit(tab, server, "experiments")
    press(tab, "jusText's length_high cliff")
    finding = "3 of 3 paragraphs at length_high=150, and 0 at 151"
    expect(tab.get_by_text(finding)).to_be_visible()
    expect(tab.locator(".js-plotly-plot")).to_have_count(2)
    click_point(tab, 1, 0)  # A cell of the heat map.
    expect(row(tab, "missed", "paragraph")).to_have_count(3)

    other = new_tab()
    other.goto(tab.url)
    expect(other.get_by_text(finding)).to_be_visible()
    expect(row(other, "missed", "paragraph")).to_have_count(3)


def test_a_custom_sweep_refuses_a_bad_value_then_shows_the_units_that_flip(server, tab):
    visit(tab, server, "sweeps")
    select(tab, "Parameter", "length_high")
    values = tab.get_by_role("textbox", name="Values")
    values.fill("100, ![x](y)")
    values.press("Enter")
    expect(
        tab.get_by_text(re.compile(r"length_high must be a whole number.*!\[x\]"))
    ).to_be_visible()

    values.fill("140:200:20")
    values.press("Enter")
    expect(tab.get_by_text("4 points on 22 pages.")).to_be_visible()
    press(tab, "Run the sweep")
    expect(tab.get_by_text(re.compile("Article recall has a cliff.*=150.* at 151"))).to_be_visible()
    expect(tab.locator(".js-plotly-plot")).to_have_count(4)

    click_point(tab, 0, 0)
    expect(row(tab, "newly recovered", "longest-paragraph-151.html")).to_have_count(3)
    click_point(tab, 0, 3)
    expect(tab.get_by_text("No unit changed on any of the 22 pages.")).to_be_visible()
    select(tab, "Compared with", "length_high=140")
    expect(row(tab, "newly lost", "longest-paragraph-151.html")).to_have_count(3)


def test_tuning_gives_a_call_and_says_that_the_pages_are_too_few(server, tab):
    visit(tab, server, "tune?extractor=resiliparse")
    press(tab, "Most recall under a leak limit")
    press(tab, "Start the search")
    expect(tab.get_by_text("Too few pages to trust")).to_be_visible()
    expect(tab.get_by_test_id("stCode").first).to_contain_text("text = extract(html")
    expect(row(tab, "Leak rate")).to_have_count(1)
