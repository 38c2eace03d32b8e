"""Damage, Markdown and fields on the screens, and a run that is stopped and kept."""

import threading

from playwright.sync_api import expect

from sixway.extractors import Contender
from sixway.inputs import Predictions, from_text
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.store.runs import list_runs
from sixway.store.suites import suite_entries
from tests.pages.dashboard import (
    button,
    double_click,
    dozing_tab,
    expect_told,
    press,
    settle,
    stale_tab,
    visit,
)
from tests.sample_pages import PARAGRAPHS, Pausing, article, numbered, run_pages, suite_of

FIRST = PARAGRAPHS[0]


def test_damaged_leads_to_the_words_side_by_side(tab, hosted):
    store, server = hosted
    page = from_text(
        "Rota", article([*PARAGRAPHS, f"{FIRST[:-1]} all summer<br>Monday is <b>off"], True)
    )
    run = run_pages(store, [page], "readability", name="Fused").run
    visit(tab, server, f"?run={run.id}")
    expect(
        tab.get_by_text("typically words run together (1 block, on 1 of 1 page)")
    ).to_be_visible()
    tab.locator('.sw-table.ranked td[data-title="Damaged"]').click()
    expect(tab.locator(".sw-table.sides mark")).to_have_text(["summer Monday", "summerMonday"])
    tab.locator(".sw-table.sides").get_by_text("Rota").click()
    expect(tab.get_by_role("heading", name="Page", level=1)).to_be_visible()
    expect(tab.locator(".sw-table.sides mark")).to_have_text(["summer Monday", "summerMonday"])


def test_markdown_is_shown_raw_and_rendered_inertly(tab, hosted):
    store, server = hosted
    trap = f"{server.url}/trap"
    text = f"# Crane to go\n\n[{FIRST}]({trap}) ![i]({trap}) <img src={trap} onerror=alert(1)>"
    given = Predictions("ours", None, {"a": text}, markdown=frozenset("a"))
    run = run_pages(store, [from_text("a", article())], predictions=[given], name="Markdown").run
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    visit(tab, server, f"page?run={run.id}&view=Outputs")
    expect(tab.locator(".sw-output")).to_contain_text("# Crane to go")
    tab.get_by_text("Render Markdown").click()
    frame = tab.frame_locator("iframe[sandbox='']")
    expect(frame.get_by_role("heading", name="Crane to go")).to_be_visible()
    expect(frame.locator("[href], [src], [onerror]")).to_have_count(0)
    assert trap not in asked


def test_fields_are_shown_typed_and_made_a_priority(tab, hosted):
    store, server = hosted
    page = from_text("a", article(marked=True, head='<meta name="author" content="Quay Desk">'))
    run = run_pages(store, [page], "justext", "trafilatura", name="Fields").run
    visit(tab, server, f"page?run={run.id}&view=Fields")
    expect(tab.get_by_role("cell", name="Quay Desk")).to_be_visible()

    visit(tab, server, f"label?run={run.id}")
    press(tab, "Title, author, date")
    stale = stale_tab(tab)
    tab.get_by_role("textbox", name="Authors").fill("quay desk")
    double_click(tab, "Save the fields")
    expect(tab.get_by_role("cell", name="Quay Desk right")).to_be_visible()
    stale.get_by_role("textbox", name="Title").fill("Crane to go")
    button(stale, "Save the fields").click()
    expect_told(stale, "Saved the title, author and date of “a”")
    assert suite_entries(store, run.suite_id)[0].fields == {
        "title": "Crane to go",
        "author": "quay desk",
    }

    press(stale, "Save these scores as a run")
    press(stale, "Limits")
    stale.get_by_text("The author matters").click()
    expect(stale.get_by_text("ruled out: gives no author")).to_be_visible()


def test_a_provisional_ranking_is_shown_and_the_run_is_stopped_and_kept_once(tab, hosted):
    store, server = hosted
    suite = suite_of(store, numbered(20, word="Stop"), "Stopped")[0]
    run_id = create_run(store, suite.id, [Contender.of("resiliparse"), Contender.of("justext")])
    working = threading.Thread(target=execute, args=(store, run_id, Pausing(6)), daemon=True)
    working.start()
    tab.goto(f"{server.url}/?run={run_id}")
    expect(tab.get_by_text("Provisional ranking, on 3 pages")).to_be_visible()
    expect(tab.locator(".sw-table.brief tbody tr")).to_have_count(2)
    stale = dozing_tab(tab, "Stop and keep")
    double_click(tab, "Stop and keep", 250)
    expect(tab.get_by_text("This run is a sample: 3 of 20 pages")).to_be_visible()
    working.join()
    button(stale, "Stop and keep").click()
    expect_told(stale, "out of date, so “Stop and keep” changed nothing")
    assert [(run.status, run.pages) for run in list_runs(store, suite_id=suite.id)] == [
        ("finished", 3)
    ]


def test_a_new_run_can_end_once_it_is_settled(tab, hosted):
    store, server = hosted
    suite = suite_of(store, numbered(12), "Settling")[0]
    visit(tab, server, f"new_run?from=A+stored+suite&suite={suite.id}")
    tab.get_by_text("End the run once the pick is settled").click()
    settle(tab)
    button(tab, "Start the run").click()
    expect(tab.locator(".sw-table.ranked")).to_be_visible()
    assert list_runs(store, suite_id=suite.id)[0].options.until_settled
