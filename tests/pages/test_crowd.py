"""Many people on one server at once."""

from filelock import FileLock
from playwright.sync_api import expect

from sixway.extractors import Contender
from sixway.runs.new_run import create_run
from sixway.runtimes.installs import packages_folder
from sixway.store import Store
from sixway.store.runs import FINISHED, list_runs
from sixway.team.links import create_share
from sixway.team.sign_ins import sign_out
from sixway.views.report import Contents
from tests.pages.dashboard import visit
from tests.pages.hosted_servers import PASSPHRASE, Hosted, nginx, sign_in
from tests.sample_pages import numbered, run_pages, suite_of


def test_two_members_run_at_once_and_visitors_read_meanwhile(new_tab, tmp_path):
    server = Hosted(tmp_path, SIXWAY_PASSPHRASE=PASSPHRASE)
    store = Store(server.db)
    shared = run_pages(store, numbered(6), "resiliparse", "justext").run
    token = create_share(store, shared.id, Contents("For everyone"))
    small = [suite_of(store, numbered(n), f"{n} pages")[0] for n in (4, 5)]
    members, visitors = [new_tab() for _ in range(2)], [new_tab() for _ in range(4)]

    with server, nginx(tmp_path, server) as site:
        for tab, suite in zip(members, small, strict=True):
            visit(tab, site, f"new_run?from=A+stored+suite&suite={suite.id}")
            sign_in(tab)
        for tab in members:
            tab.get_by_role("button", name="Start the run").click()
        for tab in visitors:
            tab.goto(f"{site.url}/shared?link={token}&section=Breakdown", wait_until="commit")
        for tab in visitors:
            expect(tab.get_by_text("Page 6", exact=True)).to_be_visible(timeout=180_000)
            expect(tab.get_by_test_id("stAlertContentError")).to_have_count(0)
        for tab, suite in zip(members, small, strict=True):
            expect(tab.get_by_role("button", name="Download").first).to_be_visible(timeout=180_000)
            [run] = list_runs(store, suite_id=suite.id, status=FINISHED)
            assert f"run={run.id}" in tab.url


def test_signing_out_ends_a_progress_bar_that_is_on_screen(tab, tmp_path):
    """The bar is a fragment, which `main` never sees. The run waits for an install that we hold."""
    readability = Contender.parse("readability")
    server = Hosted(tmp_path, SIXWAY_PASSPHRASE=PASSPHRASE, SIXWAY_CACHE=str(tmp_path))
    store = Store(server.db)
    run_id = create_run(store, suite_of(store, numbered(1))[0].id, [readability])
    with FileLock(tmp_path / f"{packages_folder(readability).name}.lock"), server:
        visit(tab, server, f"?run={run_id}")
        sign_in(tab)
        expect(tab.get_by_role("progressbar").first).to_be_visible()
        cookies = {cookie["name"]: cookie["value"] for cookie in tab.context.cookies()}
        sign_out(store, cookies["sixway_member"])
        expect(tab.get_by_role("heading", name="Sign in")).to_be_visible()
