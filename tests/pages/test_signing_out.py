"""Signing in and out, in a browser with several tabs, old cookies and more than one user."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.pages.dashboard import visit
from tests.pages.hosted_servers import PASSPHRASE, Hosted, sign_in
from tests.pages.test_hosting import heading, make_link, seed, shows_nothing_private


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    server = Hosted(tmp_path_factory.mktemp("hosted"), SIXWAY_PASSPHRASE=PASSPHRASE)
    seed(server.db)
    with server:
        yield server


def sign_out(tab):
    tab.get_by_role("button", name="Sign out").click()
    expect(heading(tab, "Sign in")).to_be_visible()


def test_signing_out_in_one_tab_signs_the_browser_out(site, new_tab):
    first, elsewhere = new_tab(), new_tab()
    tabs = first, first.context.new_page(), elsewhere
    for tab in tabs:
        visit(tab, site, "runs")
    for tab in tabs:
        sign_in(tab)
    sign_out(first)
    for tab in tabs:
        tab.reload()
        expect(heading(tab, "Runs" if tab is elsewhere else "Sign in")).to_be_visible()
    assert first.request.get(f"{site.url}/_stcore/metrics").status == 403


def test_an_old_cookie_at_the_root_does_not_hide_the_new_one(site, tab):
    old = {"name": "sixway_member", "value": "0" * 48, "domain": "127.0.0.1", "path": "/"}
    tab.context.add_cookies([old])
    visit(tab, site, "runs")
    sign_in(tab)
    assert tab.request.get(f"{site.url}/_stcore/metrics").ok
    tab.reload()
    expect(heading(tab, "Runs")).to_be_visible()


def test_the_next_member_on_a_tab_sees_nothing_of_the_last(site, tab):
    visit(tab, site, "share")
    sign_in(tab, "First")
    tab.get_by_label("Note to the reader").fill("Between ourselves")
    tab.get_by_label("Title").click()
    token = make_link(tab).partition("link=")[2]
    sign_out(tab)
    shows_nothing_private(tab)
    sign_in(tab, "Second")
    expect(tab.get_by_text("Signed in as Second")).to_be_visible()
    expect(tab.get_by_role("button", name="Revoke").first).to_be_visible()
    expect(tab.get_by_label("Note to the reader")).to_have_value("")
    assert token not in tab.content()


@pytest.mark.parametrize("table", ["suites", "sign_ins", "shares"])
def test_a_damaged_store_is_a_plain_message_and_outsiders_learn_no_path(table, site, tab):
    visit(tab, site, "shared?link=unknown")
    if table != "shares":
        visit(tab, site)
        sign_in(tab)
    with closing(sqlite3.connect(site.db, timeout=120)) as db:
        db.execute(f"ALTER TABLE {table} RENAME TO lost")
        try:
            if table == "shares":
                tab.reload()
            else:
                tab.get_by_test_id("stSidebarNav").get_by_text("Suites").click()
            said = "cannot show that just now" if table == "shares" else "results.db is damaged"
            expect(tab.get_by_test_id("stAlert")).to_contain_text(said)
            expect(tab.get_by_test_id("stException")).to_have_count(0)
        finally:
            db.execute(f"ALTER TABLE lost RENAME TO {table}")
