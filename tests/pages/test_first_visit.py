import json

import pytest
from playwright.sync_api import expect

from tests.pages.dashboard import Server, open_screen, press, select, settle, upload_and_run, visit
from tests.sample_pages import PARAGRAPHS, article


@pytest.fixture
def empty_server(tmp_path):
    with Server(tmp_path / "results.db") as running:
        yield running


def test_from_an_empty_store_to_an_uploaded_page_s_units(tab, empty_server, tmp_path):
    visit(tab, empty_server)
    rows = tab.locator(".sw-table.figures tbody tr")
    expect(rows).to_have_count(6)
    expect(tab.locator(".sw-lead")).to_contain_text("Use ")
    study = tab.locator(".sw-table.study").first.locator("tbody tr")  # Open, on a built-in suite.
    expect(study.filter(has_text="Readability").get_by_text("74/74")).to_be_visible()
    expect(study.filter(has_text="goose3")).to_contain_text("1.000 · 10/11 answered")
    expect(tab.locator(".js-plotly-plot .point")).to_have_count(6)

    open_screen(tab, "Breakdown")
    select(tab, "Family", "List only")
    expect(tab.locator(".sw-table tbody tr")).to_have_count(1)
    tab.reload()  # The address holds the filter.
    expect(tab.locator(".sw-table tbody tr")).to_have_count(1)
    tab.get_by_text("list-only.html").click()
    expect(tab.get_by_role("cell", name="lost", exact=True)).to_have_count(18)
    press(tab, "Source")  # An upload opens at its units, whichever view was open last.

    (tmp_path / "crane.html").write_text(article(marked=True))
    upload_and_run(tab, tmp_path / "crane.html")
    unit = tab.locator(".sw-table.grid tr", has_text=PARAGRAPHS[1])
    expect(unit.get_by_role("cell", name="recovered")).to_have_count(6)
    press(tab, "Outputs")
    expect(tab.locator(".sw-output", has_text=PARAGRAPHS[1])).to_have_count(6)
    press(tab, "The page")
    expect(tab.frame_locator("iframe[sandbox='']").get_by_text(PARAGRAPHS[1])).to_be_visible()
    press(tab, "Source")
    expect(tab.locator(".sw-output")).to_contain_text("<article><h1>Crane to go")

    open_screen(tab, "Runs")
    press(tab, "Rename")
    tab.get_by_label("New name").fill("Quay")
    tab.get_by_role("button", name="Save the name").click()
    expect(tab.locator("tr[data-pick]").first).to_contain_text("Quay")
    tab.reload()
    press(tab, "Download")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Everything as JSON").click()
    assert json.loads(download.value.path().read_bytes())["name"] == "Quay"
    tab.keyboard.press("Escape")
    press(tab, "Delete")
    tab.get_by_role("button", name="Delete this run").click()
    expect(tab.locator("tr[data-pick]")).to_have_count(1)

    open_screen(tab, "Breakdown")
    press(tab, "Test shapes")
    press(tab, "Run the shapes suite")
    expect(tab.get_by_text("forum thread", exact=True)).to_be_visible()
    settle(tab)


def test_pasted_html_with_other_parameters_and_a_refused_file(tab, server, tmp_path):
    visit(tab, server, "new_run")
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-1.7\n")
    tab.locator('input[type="file"]').first.set_input_files(tmp_path / "scan.pdf")
    tab.get_by_role("button", name="Start the run").click()
    expect(tab.get_by_role("alert")).to_contain_text("scan.pdf")

    press(tab, "Paste HTML")
    tab.get_by_role("textbox", name="HTML").fill(article(marked=True))
    tab.get_by_text("Change versions or parameters").click()
    tab.get_by_role("tab", name="jusText").click()
    tab.get_by_role("spinbutton", name="length_high").fill("900")
    tab.keyboard.press("Enter")
    settle(tab)
    tab.get_by_role("button", name="Start the run").click()
    expect(tab.get_by_role("columnheader", name="jusText (length_high=900)").first).to_be_visible()
    expect(tab.get_by_role("cell", name="0.000 no text")).to_have_count(1)
