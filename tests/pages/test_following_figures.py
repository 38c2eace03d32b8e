"""A click on a figure leads to its cases, and the screens say what they are about."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from sixway.inputs import Predictions, from_text
from sixway.store.suites import entry_ids
from tests.analysis.test_condition import CODE
from tests.pages.dashboard import select, settle, visit
from tests.sample_pages import PARAGRAPHS, article, numbered, run_pages, run_suite, suite_of


@pytest.mark.parametrize("marked", [True, False])
def test_lost_for_a_model_opens_on_the_code_that_lost_its_layout(tab, hosted, marked):
    store, server = hosted
    page = from_text("hives", article([*PARAGRAPHS, f"</p><pre>{CODE}</pre><p>"], marked))
    flat = "\n".join(["Crane to go", *PARAGRAPHS, " ".join(CODE.split())])
    run = run_pages(store, [page], predictions=[Predictions("flat", None, {"hives": flat})]).run
    visit(tab, server, f"?run={run.id}&use=model")
    tab.locator('.sw-table.ranked td[data-title="Lost for a model"]').click()
    row = tab.locator(".sw-table.list tr", has_text="layout lost").first
    row.locator("td").last.click()
    expect(tab.get_by_text("The block that you clicked:")).to_be_visible()
    expect(tab.locator(".sw-table.grid").nth(1)).to_contain_text("for hive in hives")


def test_breakdown_keeps_its_extractor_when_the_run_changes(tab, hosted):
    store, server = hosted
    run_pages(store, numbered(2), "justext", "resiliparse", name="Swapped")
    run_pages(store, numbered(2), "trafilatura", name="Lacking")
    first = run_pages(store, numbered(2), "resiliparse", "justext", name="Usual").run
    visit(tab, server, f"breakdown?run={first.id}&by=Mistake&of=2")
    select(tab, "Run", "Swapped")
    expect(tab.get_by_role("combobox", name="Extractor")).to_have_value("jusText")
    select(tab, "Run", "Lacking")
    expect(tab.get_by_text("jusText is not in this run.")).to_be_visible()


def test_label_says_that_a_run_is_a_sample_and_that_a_reference_decides(tab, hosted):
    store, server = hosted
    pages = [replace(page, reference=PARAGRAPHS[0]) for page in numbered(4, False, "Sampled")]
    suite, _ = suite_of(store, pages)
    run = run_suite(store, suite, "resiliparse", entry_ids=entry_ids(store, suite.id)[1:3]).run
    visit(tab, server, f"label?run={run.id}")
    settle(tab)
    expect(tab.get_by_text("This run is a sample, without 2 pages of the suite")).to_be_visible()
    expect(tab.get_by_text("This page has a reference text, which decides")).to_be_visible()
