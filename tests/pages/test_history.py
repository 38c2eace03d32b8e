"""One navigation is one entry in the browser's history."""

import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from sixway.store.runs import list_runs
from sixway.team.links import create_share
from sixway.views.report import Contents
from tests.pages.dashboard import open_screen, press, select, settle, visit
from tests.sample_pages import numbered, run_pages


def entries(tab):
    return tab.evaluate("history.length")


def arrive(tab, title):
    expect(tab.get_by_role("heading", name=title, level=1)).to_be_visible()
    settle(tab)


def test_back_and_forward_take_one_press_and_keep_the_filters(tab, hosted):
    store, server = hosted
    run = run_pages(store, numbered(3), "resiliparse", "justext", name="Travelled").run
    start = entries(tab)
    visit(tab, server, "breakdown")
    assert run.id in tab.url
    assert entries(tab) == start + 1
    select(tab, "Figure", "Leaked")
    filtered, start = tab.url, entries(tab)
    figure = tab.get_by_role("combobox", name="Figure")
    chosen = figure.input_value()
    assert "figure=" in filtered

    for leave, title in (
        (lambda: tab.locator("[data-pick]").first.click(), "Page"),
        (lambda: open_screen(tab, "Runs"), "Runs"),
    ):
        leave()
        arrive(tab, title)
        there = tab.url
        assert entries(tab) == start + 1
        for step, heading, address in (
            (tab.go_back, "Breakdown", filtered),
            (tab.go_forward, title, there),
            (tab.go_back, "Breakdown", filtered),
        ):
            step()
            arrive(tab, heading)
            assert parse_qs(urlsplit(tab.url).query) == parse_qs(urlsplit(address).query)
        expect(figure).to_have_value(chosen)


def test_back_from_a_figure_keeps_the_priorities(tab, hosted):
    store, server = hosted
    run = run_pages(store, numbered(3), "resiliparse", "justext").run
    visit(tab, server, f"?run={run.id}")
    start, use = entries(tab), tab.get_by_role("radio", name="Archiving")
    use.click()
    expect(tab).to_have_url(re.compile("use=archiv"))
    settle(tab)
    tab.locator(".ranked [data-pick]").first.click()
    arrive(tab, "Breakdown")
    assert entries(tab) == start + 2
    tab.go_back()
    arrive(tab, "Headline")
    expect(use).to_be_checked()
    tab.go_back()
    expect(tab.get_by_role("radio", name="Balanced")).to_be_checked()


def test_choosing_another_run_is_one_entry(tab, hosted):
    store, server = hosted
    longer = run_pages(store, numbered(3), "resiliparse", name="Longer").run
    visit(tab, server, f"page?run={longer.id}&page=2")
    start = entries(tab)
    select(tab, "Run", "Bystander")  # It has no third page, which is no fault of the address.
    expect(tab.get_by_text("in this address")).to_have_count(0)
    assert entries(tab) == start + 1
    tab.go_back()
    expect(tab.get_by_role("combobox", name="Page")).to_have_value("3. 2.html")
    assert longer.id in tab.url


def test_the_headline_by_name_leads_on_with_its_parameters(tab, hosted):
    store, server = hosted
    run, start = list_runs(store)[-1], entries(tab)
    tab.goto(f"{server.url}/headline?run={run.id}&kept=1&kept=2")
    arrive(tab, "Headline")
    found = parse_qs(urlsplit(tab.url).query)
    assert (found["run"], found["kept"]) == ([run.id], ["1", "2"])
    assert entries(tab) == start + 1


def test_a_share_link_works_after_the_logo_and_back(tab, hosted):
    store, server = hosted
    token = create_share(store, list_runs(store)[-1].id, Contents("For the board"))
    visit(tab, server, f"shared?link={token}")
    press(tab, "Breakdown")
    tab.get_by_test_id("stLogoLink").first.click()
    arrive(tab, "Headline")
    tab.go_back()
    arrive(tab, "For the board")
    expect(tab.get_by_role("radio", name="Breakdown")).to_be_checked()
