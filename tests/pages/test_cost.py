import json

import pytest
from playwright.sync_api import expect

from sixway.analysis.cost.measurement import the_turn_to_measure
from sixway.analysis.cost.speed import latest_timing
from sixway.extractors import EXTRACTORS
from sixway.inputs import from_text
from sixway.store import Store
from sixway.store.costs import timings_of
from sixway.store.suites import delete_suite
from tests.pages.dashboard import (
    Server,
    button,
    double_click,
    dozing_tab,
    expect_told,
    press,
    select,
    settle,
    stale_tab,
    visit,
)
from tests.pages.slow_network import Delayed
from tests.sample_pages import article, numbered, run_pages, suite_of

A_LONG_TIME = 600_000


def table(tab, heading):
    return tab.locator(".sw-table", has=tab.get_by_role("columnheader", name=heading))


@pytest.mark.registry
def test_the_first_start_measures_all_six(tab, tmp_path):
    with Server(tmp_path / "results.db", SIXWAY_MEASURE_COST="yes") as server:
        visit(tab, server, "cost")  # The first run may not have ended yet.
        expect(table(tab, "Cold import")).to_be_visible(timeout=A_LONG_TIME)
        settle(tab)
        for extractor in EXTRACTORS.values():
            for heading, unit in (
                ("95th percentile", "ms"),
                ("Licence", "MiB"),
                ("Cold import", "ms"),
            ):
                row = table(tab, heading).get_by_role("row").filter(has_text=extractor.title)
                expect(row.first.get_by_role("cell").nth(1)).to_contain_text(unit)
        main = tab.get_by_test_id("stMain")
        for words in ("new JSDOM(html)", "understate", "also needs Node", "Pareto front"):
            expect(main).to_contain_text(words)
        expect(tab.locator(".js-plotly-plot")).to_have_count(4)

        select(tab, "Quality", "Article recall")
        tab.reload()
        expect(main).to_contain_text("Article recall is from the run")


def choose_only(tab, extractor):
    press(tab, "Options")
    select(tab, "Extractors", extractor)
    for _ in ("the list", "the options"):
        tab.keyboard.press("Escape")


def test_measuring_without_a_registry_on_a_double_click_and_from_stale_tabs(tab, tmp_path):
    store = Store(str(tmp_path / "results.db"))
    mine = run_pages(store, [from_text("<b>mine.html", article())], "resiliparse").run.suite_id
    doomed, other = (suite_of(store, numbered(1), name)[0].id for name in ("Doomed", "Other"))
    offline = {"UV_OFFLINE": "1", "UV_CACHE_DIR": str(tmp_path / "uv")}
    with Server(tmp_path / "results.db", **offline) as server, Delayed(server) as distant:
        main = tab.get_by_test_id("stMain")
        visit(tab, distant, f"cost?suite={doomed}")
        expect(main).to_contain_text("Nothing has been measured yet")
        delete_suite(store, doomed)
        button(tab, "Measure on these pages").click()
        expect_told(tab, "Nothing was changed: the suite “Doomed”")

        visit(tab, distant, f"cost?suite={other}")
        stale = stale_tab(tab)
        visit(tab, distant, f"cost?suite={mine}")
        choose_only(tab, "resiliparse")
        with the_turn_to_measure(store):
            double_click(tab, "Measure on these pages")
            expect_told(tab, "Started measuring on the suite “pages”")
            button(stale, "Measure on these pages").click()
            expect(stale.get_by_text("Another measurement is going on")).to_be_visible()
            cancelling = dozing_tab(tab, "Cancel")
            double_click(tab, "Cancel")
            expect(main).to_contain_text("Measuring on pages: cancelled")
            assert latest_timing(store) is None

            double_click(tab, "Measure on these pages")
            expect(button(tab, "Cancel")).to_be_visible()
            button(cancelling, "Cancel").click()  # It was for the first measurement.
            expect_told(cancelling, "out of date, so “Cancel” changed nothing")
        expect(main).to_contain_text("<b>mine.html for resiliparse", timeout=A_LONG_TIME)
        expect(main).to_contain_text("resiliparse could not be installed")
        expect(main).not_to_contain_text("understate")
        expect(button(tab, "Measure again")).to_be_enabled()
        assert (len(timings_of(store, mine)), timings_of(store, other)) == (1, {})

        with tab.expect_download() as download:
            press(tab, "Raw samples (JSON)")
        (row,) = json.loads(download.value.path().read_text())["timing"]["contenders"]
        assert (row["extractor"], len(row["raw"])) == ("resiliparse", 5)

        select(tab, "Pages to time on", "Other")
        expect(main).to_contain_text("Other has not been timed yet")
