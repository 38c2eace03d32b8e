"""The dashboard behind nginx, as members and visitors meet it."""

import re
from pathlib import Path

from playwright.sync_api import expect

from pages.widgets.navigation import SCREENS
from sixway.store import Store
from tests.pages.dashboard import (
    Server,
    button,
    free_port,
    open_screen,
    press,
    select,
    settle,
    upload_and_run,
    visit,
)
from tests.pages.hosted_servers import PASSPHRASE, Hosted, nginx, oidc_provider, sign_in
from tests.postgres import fresh_postgres
from tests.sample_pages import PARAGRAPHS, article, numbered, run_pages

ADDRESSES = [name for screens in SCREENS.values() for name in screens]
PRIVATE = ("merger-plan", "harbour board", "Other secret run")


def heading(tab, name):
    return tab.get_by_role("heading", name=name, level=1)


def seed(location):
    """A run of someone else's, which also spares the server the study suite."""
    store = Store(location)
    run = run_pages(store, numbered(2), "resiliparse", name="Other secret run").run
    store.engine.dispose()
    return run.id


def make_link(tab):
    before = tab.locator(".st-key-new-link code").all_inner_texts()
    tab.get_by_role("button", name="Create a link").click()
    link = tab.locator(".st-key-new-link code")
    expect(link).to_be_visible()
    expect(link).not_to_have_text(before[0] if before else "")
    settle(tab)
    return link.inner_text()


def ranking_in(tab):
    """Each extractor of the ranked table, with the pages that it answered."""
    rows = tab.locator(".sw-table.ranked tbody tr")
    expect(rows).to_have_count(6)
    return [(row.split()[0], re.findall(r"\d+/\d+", row)) for row in rows.all_inner_texts()]


def shows_nothing_private(tab):
    settle(tab)
    assert not [word for word in PRIVATE if word in tab.content()]
    expect(tab.get_by_test_id("stSidebarNav")).to_have_count(0)
    expect(tab.get_by_text("Page not found")).to_have_count(0)
    expect(tab.locator('input[type="file"]')).to_have_count(0)


def test_a_member_shares_a_run_and_a_visitor_gets_only_that(new_tab, tmp_path):
    files = [tmp_path / f"merger-plan-{n}.html" for n in range(3)]
    for number, file in enumerate(files):
        file.write_text(article([f"{text} Part {number}." for text in PARAGRAPHS], marked=True))
    member, visitor = (new_tab(ignore_https_errors=True) for _ in range(2))
    requested = []
    for tab in (member, visitor):
        tab.on("request", lambda request: requested.append(request.url))
    with fresh_postgres() as db:
        other = seed(db)
        server = Hosted(tmp_path, db, SIXWAY_PASSPHRASE=PASSPHRASE)
        with server, nginx(tmp_path, server, tls=True) as site:
            # A colleague's deep link, to a server that has not yet shown any screen.
            visit(member, site, f"breakdown?run={other}")
            sign_in(member, "Reviewer", "not the passphrase")
            expect(member.get_by_text("not the team's passphrase")).to_be_visible()
            shows_nothing_private(member)
            sign_in(member, "Reviewer")
            expect(heading(member, "Breakdown")).to_be_visible()
            assert f"breakdown?run={other}" in member.url
            [cookie] = [c for c in member.context.cookies() if c["name"] == "sixway_member"]
            assert cookie["httpOnly"] and cookie["secure"] and cookie["path"] == "/sixway"

            upload_and_run(member, *files)
            ranking = ranking_in(member)
            member.get_by_text("Notes on this run").click()
            member.get_by_label("New note").fill("Team only: <b>merger-plan</b>")
            press(member, "Add the note")
            member.reload()
            expect(member.locator(".sw-said")).to_have_text("Team only: <b>merger-plan</b>")
            member.get_by_role("button", name="Download").first.click()
            with member.expect_download() as started:
                member.get_by_role("button", name="Blocks as CSV").click()
            assert "harbour board" in Path(started.value.path()).read_text()
            assert visitor.request.get(started.value.url).status == 403
            member.keyboard.press("Escape")

            open_screen(member, "Share")
            member.get_by_label("Title").fill("Our *pick*")
            member.get_by_label("Note to the reader").fill("Please decide by Friday.")
            member.get_by_label("Title").click()
            settle(member)
            link = make_link(member)
            select(member, "What to show of the pages", "Figures, page names and page text")
            link_with_text = make_link(member)
            token = link.partition("link=")[2]

            server.kill()
            server.start()
            for address in ADDRESSES:
                visit(visitor, site, f"{address}?run={other}&page=0&link={token}")
                expect(heading(visitor, "Sign in")).to_be_visible()
                shows_nothing_private(visitor)
            visit(visitor, site, f"shared?link={token}&run={other}&page=0&section=Pages")
            expect(heading(visitor, "Our *pick*")).to_be_visible()
            expect(visitor.get_by_text("Please decide by Friday.")).to_be_visible()
            assert ranking_in(visitor) == ranking
            shows_nothing_private(visitor)
            press(visitor, "Details")
            expect(visitor.locator(".js-plotly-plot")).to_be_visible()
            shows_nothing_private(visitor)
            press(visitor, "Breakdown")
            expect(visitor.get_by_text("Page 3", exact=True)).to_be_visible()
            shows_nothing_private(visitor)
            file_url = visitor.get_by_role("link", name="Save as a file").get_attribute("href")
            saved = visitor.request.get(file_url).text()
            assert "Please decide" in saved and not [word for word in PRIVATE if word in saved]
            for path in ("_stcore/metrics", "_stcore/upload_file/session/file"):
                assert visitor.request.put(f"{site.url}/{path}", data="x").status == 403

            reader = visitor.context.new_page()
            reader.goto(f"{link_with_text}&section=Pages&run={other}")
            expect(reader.get_by_text("Part 0.").first).to_be_visible()
            assert "Other secret run" not in reader.content()
            reader.close()

            # The member is still signed in after the restart.
            visit(member, site, "share")
            for left in (1, 0):
                button(member, "Revoke").click()
                button(member, "Revoke this link").click()
                expect(member.get_by_text("Revoked", exact=True)).to_have_count(2 - left)
                settle(member)
            press(visitor, "Summary")  # In a tab that was already open.
            expect(heading(visitor, "Nothing is shared here")).to_be_visible()
            assert visitor.request.get(file_url).status == 404

            # Signing out also ends a tab that is open on a member's screen.
            second = member.context.new_page()
            visit(second, site, f"runs?run={other}")
            second.get_by_role("button", name="Delete").first.click()
            expect(second.get_by_role("button", name="Delete this run")).to_be_visible()
            settle(second)
            member.get_by_role("button", name="Sign out").click()
            expect(heading(member, "Sign in")).to_be_visible()
            expect(heading(second, "Sign in")).to_be_visible()
            settle(second)
            sign_in(second)
            expect(second.locator(".sw-table")).to_contain_text("Other secret run")
            assert not [
                url for url in requested if not url.startswith((site.url, "data:", "blob:"))
            ]


def test_a_host_without_sign_in_shows_only_the_built_in_results(tab, tmp_path):
    server = Hosted(tmp_path)
    other = seed(server.db)
    with server, nginx(tmp_path, server) as site:
        tab.goto(f"{site.url}/page?run={other}&page=0")
        expect(tab.get_by_text("SIXWAY_PASSPHRASE")).to_be_visible()
        expect(heading(tab, re.compile("built-in study suite"))).to_be_visible(timeout=240_000)
        for section in ("Details", "Breakdown", "Pages"):
            press(tab, section)
            expect(tab.locator(".sw-table").first).to_contain_text("trafilatura")
            shows_nothing_private(tab)
        visit(tab, server, "new_run")  # Past nginx, too.
        expect(tab.get_by_text("SIXWAY_PASSPHRASE")).to_be_visible()
        shows_nothing_private(tab)


def test_a_host_that_drops_cookies_still_takes_uploads_and_gives_downloads(tab, tmp_path):
    """As on Community Cloud: `streamlit run`, behind a proxy that passes only Streamlit's own."""
    (tmp_path / "page.html").write_text(article(marked=True))
    server = Hosted(tmp_path, SIXWAY_PASSPHRASE=PASSPHRASE, SIXWAY_COOKIES="no")
    server.command = lambda: [*Server.command(server), "--server.baseUrlPath=sixway"]
    seed(server.db)
    dropping = 'proxy_set_header Cookie "_streamlit_xsrf=$cookie__streamlit_xsrf";'
    with server, nginx(tmp_path, server, more=dropping) as site:
        visit(tab, site)
        sign_in(tab)
        upload_and_run(tab, tmp_path / "page.html")
        open_screen(tab, "Share")
        with tab.expect_download() as started:
            tab.get_by_role("button", name="Download as one HTML file").click()
        assert "How they compare" in Path(started.value.path()).read_text()
        tab.reload()
        expect(heading(tab, "Sign in")).to_be_visible()


def test_oidc_lets_in_only_the_listed(new_tab, tmp_path):
    port, home = free_port(), tmp_path / "home"
    (home / ".streamlit").mkdir(parents=True)
    with oidc_provider() as provider:
        (home / ".streamlit" / "secrets.toml").write_text(
            f"""SIXWAY_MEMBERS = "member@example.org"
            [auth]
            redirect_uri = "http://127.0.0.1:{port}/sixway/oauth2callback"
            cookie_secret = "{"0123456789abcdef" * 3}"
            client_id = "sixway"
            client_secret = "shared with the provider"
            server_metadata_url = "{provider.url}/.well-known/openid-configuration"
            """
        )
        server = Hosted(tmp_path, HOME=str(home), NO_PROXY="127.0.0.1")
        other = seed(server.db)
        tab = new_tab()
        with server, nginx(tmp_path, server, port) as site:
            visit(tab, site, f"breakdown?by=Failure&run={other}")
            for email, verified, refusal in (
                ("stranger@example.org", True, "is not on this team's list"),
                ("member@example.org", False, "did not confirm your e-mail address"),
            ):
                provider.claims = {"sub": email, "email": email, "email_verified": verified}
                tab.get_by_role("button", name="Sign in with your work account").click()
                expect(tab.get_by_text(refusal)).to_be_visible()
                shows_nothing_private(tab)
            provider.claims["email_verified"] = True
            visit(tab, site, f"breakdown?by=Failure&run={other}")
            tab.get_by_role("button", name="Sign in with your work account").click()
            expect(heading(tab, "Breakdown")).to_be_visible()
            expect(tab.get_by_text("Signed in as member")).to_be_visible()
            assert tab.request.get(f"{site.url}/_stcore/metrics").ok
            tab.get_by_role("button", name="Sign out").click()
            expect(heading(tab, "Sign in")).to_be_visible()
            visit(tab, site, "runs")
            shows_nothing_private(tab)
            assert tab.request.get(f"{site.url}/_stcore/metrics").status == 403
