"""A tab whose server was restarted, whose line was cut, or whose sign-in has ended."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from sixway.store import Store
from sixway.store.runs import find_run
from sixway.store.sharing import list_shares
from sixway.team.links import create_share
from sixway.team.sign_ins import sign_out
from sixway.views.report import Contents
from tests.pages.dashboard import Server, button, expect_told, press, settle, stale_tab, visit
from tests.pages.hosted_servers import PASSPHRASE, sign_in
from tests.pages.test_hosting import heading, make_link, seed


class Cable:
    """A tab's line to the server, which a test can break. Make it before the tab's first visit."""

    def __init__(self, tab):
        self.tab, self.dead, self._held = tab, False, None
        # A server does not know the session that a browser names after two minutes of sleep.
        tab.add_init_script(
            """addEventListener("DOMContentLoaded", () => {
              window.WebSocket = new Proxy(WebSocket, {
                construct: (Real, [url, protocols]) => new Real(url, protocols.slice(0, 2)),
              });
            });"""
        )
        tab.route_web_socket("**/_stcore/stream", self._connect)

    def reconnect(self):
        app = self.tab.get_by_test_id("stApp")
        self.dead, old = False, self._browser
        self._server.close()
        old.close()
        while self._browser is old:
            self.tab.wait_for_timeout(50)
        expect(app).to_have_attribute("data-test-connection-state", "CONNECTED")

    @contextmanager
    def slow(self):
        """The server's messages wait until the end."""
        self._held = []
        yield
        while self._held:
            self._browser.send(self._held[0])
            del self._held[0]
        self._held = None

    def _connect(self, browser):
        self._browser, self._server = browser, browser.connect_to_server()
        browser.on_message(lambda message: self.dead or self._server.send(message))
        self._server.on_message(self._down)

    def _down(self, message):
        if self._held is None:
            self._browser.send(message)
        else:
            self._held.append(message)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("site") / "results.db", SIXWAY_PASSPHRASE=PASSPHRASE)
    run_id = seed(server.db)
    with server:
        yield Store(server.db), server, run_id


def ready_to_revoke(tab, site, title):
    """Returns a function that gives the link's state."""
    store, server, run_id = site
    create_share(store, run_id, Contents(title))
    visit(tab, server, "share")
    sign_in(tab)
    press(tab, "Revoke")
    expect(tab.get_by_test_id("stPopoverBody")).to_contain_text(title)
    return lambda: next(share.state for share in list_shares(store) if share.title == title)


def notice(tab):
    return tab.locator("#sw-notice")


@contextmanager
def until_redrawn(tab):
    """Afterwards, wait until the tab has by itself been given a new Revoke button."""
    drawn = tab.get_by_test_id("stPopoverBody").locator("[class*='st-key-act-']")
    before = drawn.get_attribute("class")
    yield
    expect(drawn).not_to_have_attribute("class", before)
    settle(tab)


def test_the_first_click_after_a_restart_is_carried_out(site, tab):
    state, server = ready_to_revoke(tab, site, "Restarted"), site[1]
    with until_redrawn(tab):
        server.kill()
        server.start()
    button(tab, "Revoke this link").click()
    expect_told(tab, "Revoked the link “Restarted”")
    assert state() == "revoked"


def test_a_click_before_a_woken_tab_is_redrawn_is_said_not_to_be_done(site, tab):
    cable = Cable(tab)
    state = ready_to_revoke(tab, site, "Woken")
    with until_redrawn(tab), cable.slow():
        cable.reconnect()
        button(tab, "Revoke this link").click()
        expect(notice(tab)).to_contain_text("“Revoke this link” was not carried out")
    assert state() == "active"
    button(tab, "Revoke this link").press("Enter")
    expect_told(tab, "Revoked the link “Woken”")
    expect(notice(tab)).to_have_count(0)


def test_a_click_that_is_lost_on_a_dead_line_is_said_to_be_in_doubt(site, tab):
    cable = Cable(tab)
    state = ready_to_revoke(tab, site, "Lost")
    cable.dead = True
    button(tab, "Revoke this link").click()
    with until_redrawn(tab):
        cable.reconnect()
        expect(notice(tab)).to_contain_text("“Revoke this link” may not have been carried out")
    expect(notice(tab)).to_be_visible()
    assert state() == "active"


def test_enter_in_a_form_that_gets_no_answer_is_said_to_be_in_doubt(site, tab):
    cable = Cable(tab)
    visit(tab, site[1], "runs")
    sign_in(tab)
    press(tab, "Rename")
    tab.get_by_label("New name").fill("Unheard")
    cable.dead = True
    tab.clock.install()
    tab.get_by_label("New name").press("Enter")
    tab.clock.fast_forward(11_000)
    expect(notice(tab)).to_contain_text("“Save the name” may not have been carried out")


def test_signing_out_clears_another_tab_without_a_touch(site, tab):
    visit(tab, site[1], "share")
    sign_in(tab)
    other = stale_tab(tab)
    token, address = make_link(other).partition("link=")[2], other.url
    tab.get_by_role("button", name="Sign out").click()
    for each in (tab, other):
        expect(heading(each, "Sign in")).to_be_visible()
        settle(each)
        expect(notice(each)).to_have_count(0)
    assert token not in other.content() and "Other secret run" not in other.content()
    assert other.url == address


def test_a_click_just_after_the_sign_in_has_ended_is_refused_and_says_so(site, tab):
    store, server, run_id = site
    visit(tab, server, "runs")
    sign_in(tab)
    press(tab, "Delete")
    button(tab, "Delete this run").hover()
    [token] = [c["value"] for c in tab.context.cookies() if c["name"] == "sixway_member"]
    sign_out(store, token)
    tab.mouse.down()
    tab.mouse.up()
    expect(heading(tab, "Sign in")).to_be_visible()
    expect(notice(tab)).to_contain_text("“Delete this run”")
    assert find_run(store, run_id)
