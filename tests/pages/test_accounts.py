"""A dashboard with the default settings, on a machine that has other accounts."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.pages.dashboard import Server, open_screen, settle, visit
from tests.pages.hosted_servers import Served, tunnel
from tests.pages.test_hosting import heading, make_link, seed, shows_nothing_private
from tests.sample_pages import article

PRIVATE = "This dashboard is private"


@pytest.mark.parametrize(("starting", "host"), [(Served, "127.0.0.1"), (Server, "::1")])
def test_another_account_gets_nothing_but_a_link_that_it_is_given(
    starting, host, new_tab, tmp_path
):
    server = starting(tmp_path / "results.db", STREAMLIT_SERVER_ADDRESS=host)
    server.url = server.url.replace("127.0.0.1", "[::1]") if host == "::1" else server.url
    seed(server.db)
    (tmp_path / "page.html").write_text(article())
    owner = new_tab()
    # Claiming to be the owner, in the header that the gate sets, changes nothing.
    other = new_tab(extra_http_headers={"x-sixway-standing": "owner"})
    with tunnel(server, "nobody", host) as theirs, tunnel(server, None, host) as own, server:
        visit(other, theirs, "runs")
        expect(heading(other, PRIVATE)).to_be_visible()
        shows_nothing_private(other)

        visit(owner, server, "new_run")
        expect(owner.get_by_test_id("stFileUploaderDropzone").first).to_be_visible()
        with owner.expect_response(re.compile("upload_file")) as upload:
            owner.locator('input[type="file"]').first.set_input_files(tmp_path / "page.html")
        assert upload.value.ok
        open_screen(owner, "Runs")
        expect(owner.get_by_text("Other secret run").first).to_be_visible()
        visit(owner, own)
        owner.get_by_role("button", name="Download").first.click()
        with owner.expect_download() as started:
            owner.get_by_role("button", name="Blocks as CSV").click()
        assert "harbour board" in Path(started.value.path()).read_text()

        media = started.value.url.removeprefix(own.url)
        for path in (media, "/_stcore/metrics", "/component/any/index.html"):
            assert other.request.get(theirs.url + path).status == 403
        refusal = other.request.put(upload.value.url.replace(server.url, theirs.url), data="x")
        assert refusal.text() == "For team members only."

        visit(owner, own, "share")
        other.goto(make_link(owner).replace(own.url, theirs.url))
        expect(heading(other, re.compile("extractor", re.IGNORECASE))).to_be_visible()
    assert "key=" not in server.log.read_text()


@pytest.mark.parametrize("starting", [Served, Server])
def test_where_the_system_cannot_tell_the_printed_address_has_a_key(starting, new_tab, tmp_path):
    """Under WSL, the owner's browser arrives through a relay that runs as another account."""
    state = tmp_path / "state"
    server = starting(tmp_path / "results.db", WSL_DISTRO_NAME="Debian", XDG_STATE_HOME=str(state))
    seed(server.db)
    tab = new_tab()
    with tunnel(server, "nobody") as relay, server:
        [key] = re.findall(rf"{server.url}/\?key=(\w+)", server.log.read_text())
        visit(tab, relay, f"runs?key={key[::-1]}")
        expect(heading(tab, PRIVATE)).to_be_visible()
        assert tab.request.get(f"{relay.url}/_stcore/metrics").status == 403
        visit(tab, relay, f"runs?key={key}")
        expect(heading(tab, "Runs")).to_be_visible()
        assert key not in tab.url
        server.kill()
        server.start()
        tab.reload()
        expect(heading(tab, "Runs")).to_be_visible()
        settle(tab)
        assert tab.request.get(f"{relay.url}/_stcore/metrics").ok
    assert (state / "sixway" / "key").stat().st_mode & 0o777 == 0o600
