import csv
import io
import json
import re
import zipfile
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from sixway.cli import main
from sixway.extractors import EXTRACTORS
from sixway.inputs import Predictions, read_paths
from sixway.paths import FIXTURES
from sixway.phrases import figure, percent
from sixway.store import Store
from sixway.suites.labels import set_labels
from sixway.team.links import create_share
from sixway.views.report import Contents
from tests.pages.dashboard import (
    Server,
    button,
    double_click,
    open_screen,
    press,
    select,
    settle,
    upload_and_run,
    visit,
)
from tests.sample_pages import PARAGRAPHS, numbered, run_pages, run_suite, suite_of

THREE = "readability", "resiliparse:main_content=False", "justext"
OVERFLOWING = "tables => tables.filter(t => t.scrollWidth > t.clientWidth + 1).length"


def with_references(store):
    pages = [
        replace(p, reference=" ".join(PARAGRAPHS[: 1 + n % 3]))
        for n, p in enumerate(numbered(9, False))
    ]
    return run_pages(store, pages, *THREE)


def with_clicks(store):
    suite, added = suite_of(store, numbered(9, False))
    for entry in added.entry_ids:
        set_labels(store, entry, dict(enumerate("bb.aabb")))
    return run_suite(store, suite, *THREE)


def with_snippets(store):
    snippets = {"wanted": ("the old crane would be taken",), "unwanted": ("by the Quay Press",)}
    return run_pages(store, [replace(page, **snippets) for page in numbered(9, False)], *THREE)


def without_labels(store):
    return run_pages(store, numbered(9, False), *EXTRACTORS)


def with_predictions(store):
    texts = {
        str(n): "\n".join(["Crane to go", *(f"{p} Item {n}." for p in PARAGRAPHS)])
        for n in range(9)
    }
    return run_pages(store, numbered(9), THREE[1], predictions=[Predictions("ours", None, texts)])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    path = tmp_path_factory.mktemp("verdict") / "results.db"
    store = Store(str(path))
    documents = [*read_paths([FIXTURES / "study"]), *numbered(30)]
    results = run_pages(store, documents, *EXTRACTORS)
    with Server(path) as server:
        yield store, server, results


def shown(tab):
    """The answer, and each row's name, mark and figures, without any time."""
    rows = tab.locator(".sw-table.ranked tbody tr")
    expect(rows.first).to_be_visible()
    return tab.locator(".sw-lead").inner_text(), [
        [
            row.locator("td .sw-text").first.inner_text(),
            "".join(row.locator(".sw-mark").all_inner_texts()),
            *re.findall(r"[<\d][\d./%]*", " ".join(row.locator("td").all_text_contents()[1:]))[:8],
        ]
        for row in rows.all()
    ]


@pytest.mark.parametrize(
    "make", [with_references, with_clicks, with_snippets, without_labels, with_predictions]
)
def test_one_pick_and_the_same_figures_everywhere(site, make, tab, tmp_path, capsys):
    store, server, _ = site
    run = make(store).run

    def printed(*words):
        assert main([*words, "--db", server.db]) == 0
        return capsys.readouterr().out

    exported = json.loads(printed("export", run.id, "--format", "json"))
    contenders, verdict = exported["contenders"], exported["verdict"]
    assert all(each["estimated"] == (make is without_labels) for each in contenders)
    assert make is not with_predictions or contenders[verdict["pick"]]["label"] == "ours (file)"
    marks = {verdict["pick"]: "pick", **dict.fromkeys(verdict["tied"], "tied")}

    def rank(numbered):
        return numbered[0] != verdict["pick"], -round(numbered[1]["score"], 9)

    expected = [
        [
            each["label"],
            marks.get(slot, ""),
            f"{each['answered']}/{each['pages']}",
            *(figure(each[name]) for name in ("score", "score_low", "score_high")),
            *(percent(each[name]) for name in ("lost", "leaked", "damaged")),
            f"{each['damaged_units']}/{each['kept_units']}",
        ]
        for slot, each in sorted(enumerate(contenders), key=rank)
    ]
    rows = csv.DictReader(io.StringIO(printed("export", run.id).removeprefix("\ufeff")))
    for slot, row in enumerate(rows):
        assert row["verdict"] == marks.get(slot, "")
        for name in ("score", "score_low", "score_high", "lost", "leaked", "damaged"):
            assert float(row[name]) == contenders[slot][name]
    advised = json.loads(printed("recommend", run.id, "--json"))
    assert (advised["pick"]["slot"], advised["tied_with"]) == (verdict["pick"], verdict["tied"])

    visit(tab, server, f"?run={run.id}")
    answer, on_screen = shown(tab)
    assert on_screen == expected and answer.startswith(f"Use {expected[0][0]}:")
    visit(tab, server, f"shared?link={create_share(store, run.id, Contents())}")
    assert shown(tab) == (answer, expected)
    printed("report", run.id, "-o", str(tmp_path / "report.html"))
    tab.goto((tmp_path / "report.html").as_uri())
    assert shown(tab) == (answer, expected)
    texts = [printed("recommend", run.id), printed("export", run.id, "--format", "markdown")]
    if make is not with_predictions:
        specs = [
            f"-e{each['extractor']}" + ":main_content=False" * ("False" in each["label"])
            for each in contenders
        ]
        texts.append(printed("run", "--suite", run.suite_name, *specs))
    for text in texts:
        assert answer in " ".join(text.replace("\\", "").split())
        # Beside a column of times, a terminal has the range on the next line.
        figures = r"\d+/9\W+([\d.]+)(?: \([\d.–]+\))?\W+?([<\d.]+%)\W+?([<\d.]+%)"
        assert re.findall(figures, text) == [(row[3], row[6], row[7]) for row in expected]
        assert re.findall(r"\((\d\.\d{3})–(\d\.\d{3})\)", text)[: len(expected)] == [
            (row[4], row[5]) for row in expected
        ]


def test_a_figure_leads_to_its_blocks_with_the_first_mistake_in_view(site, tab):
    _, server, results = site
    tab.set_viewport_size({"width": 1280, "height": 800})
    visit(tab, server, f"?run={results.run.id}")
    tab.get_by_text("The study's figures, block by block").click()
    expect(tab.locator(".sw-table.study").first).to_be_visible()
    assert tab.locator(".sw-table").evaluate_all(OVERFLOWING) == 0
    tab.locator(".ranked tr", has_text="resiliparse").locator("[data-title=Lost]").click()
    first = tab.locator(".sw-table.list tbody tr").first
    expect(first).to_contain_text("list-only.html")
    expect(first.get_by_role("cell", name="lost", exact=True)).to_be_in_viewport()
    settle(tab)
    first.locator("td").last.click()
    grid = tab.locator(".sw-table.grid").last
    expect(grid.locator("th").nth(1)).to_have_text("resiliparse")
    expect(grid.locator("tbody tr")).to_have_count(6)
    expect(grid.get_by_role("cell", name="lost", exact=True).first).to_be_in_viewport()

    visit(tab, server, f"?run={results.run.id}")
    tab.locator(".ranked tr", has_text="jusText").locator("[data-title=Answered]").click()
    cases = tab.locator(".sw-table", has_text="What happened").locator("tbody tr")
    expect(cases).to_have_count(int(results.totals["empty"][5]))


def test_another_order_starts_from_the_first_part(site, tab):
    _, server, results = site
    visit(tab, server, f"breakdown?run={results.run.id}&part=2")
    expect(tab.get_by_text("41–52 of 52 pages")).to_be_visible()
    select(tab, "Worst first for", "resiliparse")
    expect(tab.get_by_text("1–40 of 52 pages")).to_be_visible()
    expect(tab.locator(".sw-table tbody tr").first).to_contain_text("list-only.html")


def test_from_an_unlabelled_upload_to_a_call_to_paste(site, tab, new_tab, tmp_path):
    with zipfile.ZipFile(tmp_path / "news.zip", "w") as archive:
        for page in numbered(6, marked=False):
            archive.writestr(page.name, page.html)
    visit(tab, site[1])
    upload_and_run(tab, tmp_path / "news.zip")
    expect(tab.get_by_text("These are estimates: on 6 pages")).to_be_visible()
    open_screen(tab, "Label")
    expect(tab.locator(".sw-table.brief tbody tr")).to_have_count(6)
    tab.get_by_role("button", name="Accept the rest").click()
    expect(tab.get_by_text("These are estimates: on 5 of 6 pages")).to_be_visible()

    open_screen(tab, "Headline")
    press(tab, "Feeding a model")
    button(tab, "Limits").click()
    tab.get_by_text("Python only").click()
    expect(tab.locator(".ranked tr", has_text="Readability")).to_contain_text("needs Node")
    tab.get_by_label("Most ms for a page").fill("250")
    tab.keyboard.press("Enter")
    expect(tab).to_have_url(re.compile("ms=250"))
    tab.keyboard.press("Escape")
    settle(tab)
    answer, rows = shown(tab)
    tab.get_by_text(f"The call to paste for {rows[0][0]}").click()
    expect(tab.get_by_test_id("stCode").first).to_contain_text(f'install "{rows[0][0].lower()}')
    tab.get_by_text(f"Where {rows[0][0]} fails").click()
    double_click(tab, "Run the shapes suite")
    expect(tab.get_by_role("columnheader", name="Built-in test shape")).to_be_attached()

    other = new_tab()
    other.goto(tab.url)
    expect(other.get_by_role("columnheader", name="Score for a model").first).to_be_visible()
    assert shown(other) == (answer, rows)
