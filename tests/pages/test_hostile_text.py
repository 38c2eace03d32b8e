import csv
import io
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from pages.widgets.navigation import SCREENS
from sixway.views.exports import FORMATS
from tests.pages.dashboard import open_screen, press, settle, upload_and_run, visit
from tests.sample_pages import PARAGRAPHS, article


@pytest.fixture
def trap():
    """A server that nothing may ever ask for anything."""

    class Recorder(BaseHTTPRequestHandler):
        def handle(self):
            listener.asked.append(self.client_address)

    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as listener:
        listener.asked, listener.url = [], f"http://127.0.0.1:{listener.server_port}"
        Thread(target=listener.serve_forever, daemon=True).start()
        yield listener
        listener.shutdown()


def test_a_hostile_page_and_name_stay_inert_everywhere(tab, server, trap, tmp_path):
    run = "window.top.document.title='owned'"
    name = (
        f'=1+1 <img src={trap.url}/n onerror="{run}"> ![m]({trap.url}/m) **bold** [l]({trap.url})'
    )
    head = f'<script>{run}</script><link rel="stylesheet" href="{trap.url}/c">'
    head += f"<style>p{{background:url({trap.url}/b)}}</style>"
    texts = [
        *PARAGRAPHS,
        name.replace("<", "&lt;"),
        f'<img src="{trap.url}/i" onerror="{run}"><iframe src="{trap.url}/f"></iframe>',
    ]
    records = [
        {
            "name": f"{name} {n}",
            "html": article([*texts, f"Item {n}"], n > 0, head),
            "page_type": f"{name} {n}",
            "title": name,
            "url": f"{trap.url}/{n}",
        }
        for n in range(3)
    ]
    upload = tmp_path / "=2+2 <img src=x onerror=alert(1)> ![m](x) **bold**.jsonl"
    upload.write_text("\n".join(map(json.dumps, records)) + "\nnot JSON")
    dialogs = []
    tab.on("dialog", lambda dialog: dialogs.append(dialog.message))

    def inert():
        main = tab.get_by_test_id("stMain")
        expect(
            main.locator(f"img, a[href*='{trap.server_port}'], strong:text-is('bold')")
        ).to_have_count(0, timeout=1)
        assert (trap.asked, dialogs, tab.title() == "owned") == ([], [], False)

    visit(tab, server)
    upload_and_run(tab, upload)
    press(tab, "Download")
    for key, form in FORMATS.items():
        with tab.expect_download() as download:
            tab.get_by_role("button", name=form.title).click()
        text = download.value.path().read_text(encoding="utf-8-sig")
        if form.mime == "text/csv":
            assert not any(
                cell.startswith("=") for row in csv.reader(io.StringIO(text)) for cell in row
            ), key
    tab.keyboard.press("Escape")

    for screens in SCREENS.values():
        for title, _ in screens.values():
            tab.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
            settle(tab)
            inert()
    open_screen(tab, "Breakdown")
    expect(tab.locator(".sw-table tbody tr").first).to_contain_text("**bold**")
    for view in ("By page type", "Mistakes", "Damage", "Failures"):
        press(tab, view)
        inert()
    open_screen(tab, "Page")
    for view in ("Damage", "Fields", "Outputs", "Compare two", "Source", "The page"):
        press(tab, view)
        inert()
    tab.get_by_text("Use the page's own styles").click()
    settle(tab)
    expect(tab.frame_locator("iframe[sandbox='']").get_by_text("**bold**")).to_be_visible()
    inert()
