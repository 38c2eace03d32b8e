"""Many people on one server at once."""

from playwright.sync_api import expect

from sixway.store import Store
from sixway.store.runs import FINISHED, UNDER_WAY, list_runs
from sixway.team.links import create_share
from sixway.team.sign_ins import sign_out
from sixway.views.report import Contents
from tests.browser.driving import press, settle, visit
from tests.browser.hosts import PASSPHRASE, Hosted, nginx, sign_in
from tests.samples import numbered, run_pages, suite_of

# Enough for the run to outlast the visits. The server is stopped before it ends.
LONG_RUN = 1500


def test_two_members_run_at_once_and_ten_visitors_read_during_a_run(new_tab, tmp_path):
    server = Hosted(tmp_path, SIXWAY_PASSPHRASE=PASSPHRASE)
    store = Store(server.db)
    shared = run_pages(store, numbered(6), "resiliparse", "justext").run
    token = create_share(store, shared.id, Contents("For everyone"))
    small = [suite_of(store, numbered(n), f"{n} pages")[0] for n in (4, 5)]
    large, _ = suite_of(store, numbered(LONG_RUN), "large")
    members, visitors = [new_tab() for _ in range(2)], [new_tab() for _ in range(10)]

    def start(tab):
        tab.get_by_role("button", name="Start the run").click()

    with server, nginx(tmp_path, server) as site:
        for tab, suite in zip(members, small, strict=True):
            visit(tab, site, f"new_run?from=A+stored+suite&suite={suite.id}")
            sign_in(tab)
        for tab in members:
            start(tab)
        for tab, suite in zip(members, small, strict=True):
            expect(tab.locator(".sw-table.figures")).to_be_visible(timeout=180_000)
            [run] = list_runs(store, suite_id=suite.id, status=FINISHED)
            assert f"run={run.id}" in tab.url
        members.pop().close()

        visit(members[0], site, f"new_run?from=A+stored+suite&suite={large.id}")
        members[0].get_by_text("More options").click()
        members[0].get_by_text("Call three times").click()
        settle(members[0])
        start(members[0])
        expect(members[0].get_by_role("button", name="Cancel run")).to_be_visible()
        # The progress bar is a fragment, which `main` never sees. Signing out ends it too.
        cookies = {cookie["name"]: cookie["value"] for cookie in members[0].context.cookies()}
        sign_out(store, cookies["sixway_member"])
        expect(members[0].get_by_role("heading", name="Sign in")).to_be_visible()

        for tab in visitors:
            tab.goto(f"{site.url}/shared?link={token}&section=Breakdown", wait_until="commit")
        for tab in visitors:
            expect(tab.get_by_text("Page 6", exact=True)).to_be_visible(timeout=180_000)
        [run] = list_runs(store, suite_id=large.id)
        assert run.status in UNDER_WAY
        for tab in visitors:
            press(tab, "Headline")
            expect(tab.locator(".sw-table.figures")).to_contain_text("6/6")
            expect(tab.get_by_test_id("stAlert")).to_have_count(0)
