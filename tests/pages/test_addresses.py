"""Starting from addresses and sitemaps in the browser, with a site of the test's own."""

import threading

import pytest
from playwright.sync_api import expect

from tests.pages.dashboard import (
    Server,
    button,
    double_click,
    expect_told,
    open_screen,
    settle,
    visit,
)
from tests.pages.hosted_servers import PASSPHRASE, sign_in
from tests.web_sites import Reply, Site, sitemap, story


@pytest.fixture
def site():
    with Site() as running:
        yield running


def choose(tab, way):
    button(tab, way).click()
    settle(tab)


def test_a_sitemap_is_fetched_cancelled_and_taken_up_again(tab, server, site):
    urls, go_on = site.stories(4), threading.Event()

    def reply(headers):
        if len(site.asked) == 5:
            go_on.wait(60)
        return story(len(site.asked))

    site.routes = dict.fromkeys(site.routes, reply)
    site["/sitemap.xml"] = sitemap(urls)
    visit(tab, server)
    open_screen(tab, "New run")
    choose(tab, "A sitemap")
    address = tab.get_by_label("The address of a sitemap")
    address.fill(site.root)
    double_click(tab, "Start the run")
    expect(tab.get_by_text("2/4 addresses done")).to_be_visible()
    expect(address).to_be_hidden()  # The form makes room for the progress.
    button(tab, "Cancel").click()
    expect(tab.get_by_text("Reading the pages: cancelled.")).to_be_visible()
    expect(address).to_be_visible()
    go_on.set()
    double_click(tab, "Start the run")
    expect(tab.locator(".sw-table.figures, .sw-table.grid").first).to_be_visible()
    assert len(site.asked) == 8 and site.asked.count("/sitemap.xml") == 1


def test_pasted_addresses_are_fetched_and_failures_are_named(tab, server, site):
    urls = site.stories(3)
    visit(tab, server)
    open_screen(tab, "New run")
    choose(tab, "Paste HTML")  # Even here.
    tab.get_by_label("HTML", exact=True).fill("\n".join([*urls[:2], site.url("/gone")]))
    double_click(tab, "Start the run")
    expect(tab.get_by_text("1 refused URL")).to_be_visible()
    expect(tab.get_by_text("The server answered 404 Not Found.")).to_be_visible()

    open_screen(tab, "Suites")
    tab.get_by_text("Add pages", exact=True).click()
    choose(tab, "Addresses")
    tab.get_by_label("Addresses, one a line").fill(urls[2])
    double_click(tab, "Add to the suite")
    expect_told(tab, "Added 1 page")
    assert sorted(site.asked[1:4]) == ["/gone", "/news/story-0", "/news/story-1"]
    assert site.asked[4:] == ["/robots.txt", "/news/story-2"]


def test_an_edited_list_keeps_its_suite_though_its_site_fails(tab, server, site):
    def start(urls, again=False):
        open_screen(tab, "New run")
        choose(tab, "Addresses")
        tab.get_by_label("Addresses, one a line").fill("\n".join(urls))
        if again:
            tab.get_by_text("Fetch all again").click()
            settle(tab)
        double_click(tab, "Start the run")
        expect(tab.locator(".sw-table.figures, .sw-table.grid").first).to_be_visible()

    visit(tab, server)
    start(urls := site.stories(3))
    site.routes = dict.fromkeys(site.routes, Reply(status=500))
    start(urls[1:], again=True)
    tab.get_by_text("3 warnings").click()
    expect(tab.get_by_text("so the copy from")).to_have_count(2)
    expect(tab.get_by_text("The suite keeps 1 other page")).to_be_visible()


def test_with_a_sign_in_only_public_addresses_are_fetched(tab, site, tmp_path):
    with Server(tmp_path / "results.db", SIXWAY_PASSPHRASE=PASSPHRASE) as server:
        tab.goto(server.url)
        sign_in(tab)
        open_screen(tab, "New run")
        choose(tab, "Addresses")
        tab.get_by_label("Addresses, one a line").fill(site.add("/a"))
        button(tab, "Start the run").click()
        expect(tab.get_by_text("a hosted Sixway fetches no others")).to_be_visible()
    assert site.connections == 0
