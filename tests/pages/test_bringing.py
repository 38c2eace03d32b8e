"""Choosing the reference's key where JSON Lines are uploaded."""

import json

from playwright.sync_api import expect

from tests.pages.dashboard import button, open_screen, settle, upload_and_run, visit
from tests.sample_pages import article


def test_text_is_the_reference_only_when_it_is_typed(tab, server, tmp_path):
    crawl = tmp_path / "crawl.jsonl"
    crawl.write_text(json.dumps({"html": article(), "text": "The harbour board"}))
    visit(tab, server)
    upload_and_run(tab, crawl)
    passed_over = tab.get_by_text("is not taken as the reference")
    expect(passed_over.first).to_be_attached()

    open_screen(tab, "New run")
    tab.locator('input[type="file"]').first.set_input_files(crawl)
    tab.get_by_role("textbox", name="Reference key").fill("text")
    button(tab, "Start the run").click()
    expect(tab.get_by_role("cell", name="leaked", exact=True).first).to_be_visible()
    settle(tab)
    expect(passed_over).to_have_count(0)
