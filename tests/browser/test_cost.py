import json

import pytest
from playwright.sync_api import expect

from sixway.extractors import EXTRACTORS
from tests.browser.driving import Server, press, select, settle, upload_and_run, visit

A_LONG_TIME = 600_000


def table(tab, heading):
    return tab.locator(".sw-table", has=tab.get_by_role("columnheader", name=heading))


@pytest.mark.registry
def test_the_first_start_measures_all_six(tab, tmp_path):
    with Server(tmp_path / "results.db", SIXWAY_MEASURE_COST="yes") as server:
        visit(tab, server)
        expect(table(tab, "Article recall")).to_be_visible(timeout=A_LONG_TIME)
        visit(tab, server, "cost")
        expect(table(tab, "Cold import")).to_be_visible(timeout=A_LONG_TIME)
        settle(tab)
        for extractor in EXTRACTORS.values():
            for heading, unit in (("Median page", "ms"), ("Licence", "MiB"), ("Cold import", "ms")):
                row = table(tab, heading).get_by_role("row").filter(has_text=extractor.title)
                expect(row.first.get_by_role("cell").nth(1)).to_contain_text(unit)
        main = tab.get_by_test_id("stMain")
        for words in ("new JSDOM(html)", "understate", "also needs Node", "Pareto front"):
            expect(main).to_contain_text(words)
        expect(tab.locator(".js-plotly-plot")).to_have_count(4)

        select(tab, "Quality", "Article recall")
        tab.reload()
        expect(main).to_contain_text("Quality is article recall")


def test_measuring_my_pages_without_a_registry(tab, tmp_path):
    page = tmp_path / "<b>mine.html"
    page.write_text("<html><body><p>The river rose over the old bridge at night.</p></body></html>")
    offline = {"UV_OFFLINE": "1", "UV_CACHE_DIR": str(tmp_path / "uv")}
    with Server(tmp_path / "results.db", **offline) as server:
        visit(tab, server)
        upload_and_run(tab, page)
        visit(tab, server, "cost")
        main = tab.get_by_test_id("stMain")
        expect(main).to_contain_text("Nothing has been measured yet")

        press(tab, "Options")
        select(tab, "Extractors", "resiliparse")
        for _ in ("the list", "the options"):
            tab.keyboard.press("Escape")
        press(tab, "Measure on these pages")
        expect(table(tab, "Median page")).to_contain_text("<b>mine.html", timeout=A_LONG_TIME)
        expect(main).to_contain_text("resiliparse could not be installed")
        expect(main).not_to_contain_text("understate")

        with tab.expect_download() as download:
            press(tab, "Raw samples (JSON)")
        (row,) = json.loads(download.value.path().read_text())["timing"]["contenders"]
        assert (row["extractor"], len(row["raw"])) == ("resiliparse", 5)

        select(tab, "Pages to time on", "study")
        expect(main).to_contain_text("study has not been timed yet")
