"""What users stored with a release opens whole, with the figures that it had."""

import json

import pytest
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from pages.widgets.navigation import SCREENS
from sixway.cli import main
from sixway.errors import UserError
from sixway.runs.execution import execute
from sixway.runs.results import load_results
from sixway.store.runs import FINISHED, get_run
from sixway.store.sharing import notes_on
from sixway.store.suites import suite_entries
from sixway.team.links import open_share
from sixway.views.html import report_html
from sixway.views.tuning import tuning_json
from sixway.vocabulary import ARTICLE, BOILERPLATE
from tests.pages.dashboard import Server, press, visit
from tests.store.released_store import PAGES, RELEASES, SECOND, changes, released_store

pytestmark = pytest.mark.registry
ON_SQLITE = [(release, "sqlite") for release in RELEASES]
ON_POSTGRES = [(release, "postgres") for release in RELEASES]


@pytest.fixture(scope="module", params=ON_SQLITE + ON_POSTGRES, ids="-".join)
def old(request, tmp_path_factory):
    with released_store(*request.param, tmp_path_factory.mktemp("released")) as made:
        yield made


@pytest.fixture
def sixway(old, capsys):
    def call(*words):
        assert main([*map(str, words), "--db", old.location]) == 0
        return capsys.readouterr().out

    return call


def test_runs_export_what_they_did(old, sixway):
    for kind, before in old.runs.items():
        now = json.loads(sixway("export", before["run"], "--format", "json"))
        assert list(changes(before, now)) == [], kind
        assert all(0 < each["score"] <= 1 for each in now["contenders"]), kind


def test_sweeps_tunings_and_costs_hold_what_they_did(old, sixway):
    for before in old.sweeps:
        [now] = json.loads(sixway("sweep", "--show", before["sweep"], "--json"))["sweeps"]
        assert list(changes(before, now)) == []
        assert before["sweep"] in sixway("sweep", "--show", before["sweep"])
    now = json.loads(json.dumps(tuning_json(old.store, old.tuning["tuning"])))
    assert list(changes(old.tuning, now)) == []
    now = json.loads(sixway("cost", "--stored", "--json"))
    assert list(changes(old.cost, now, {"call"})) == []
    assert "jusText" in sixway("cost", "--stored")


def test_clicks_and_notes_are_kept(old):
    results = load_results(old.store, old.runs["references"]["run"])
    pages = None, results.pages[0].page_id
    notes = [note for page in pages for note in notes_on(old.store, results.run.id, page)]
    assert [(note.author, note.text) for note in notes] == [
        ("Kim", "A note on the run"),
        ("Lee", "A note on the page"),
    ]
    entries = suite_entries(old.store, get_run(old.store, old.runs["clicks"]["run"]).suite_id)
    firsts = [entry.clicked[0] for entry in entries if entry.clicked]
    assert firsts == [BOILERPLATE, BOILERPLATE, BOILERPLATE, ARTICLE]


def test_an_interrupted_run_can_be_finished(old, sixway):
    assert get_run(old.store, old.interrupted).status != FINISHED
    execute(old.store, old.interrupted)
    assert get_run(old.store, old.interrupted).status == FINISHED
    exported = json.loads(sixway("export", old.interrupted, "--format", "json"))
    assert [(each["answered"], each["score"] > 0) for each in exported["contenders"]] == [
        (PAGES, True)
    ] * 2


def texts_of(html):
    page = LexborHTMLParser(html)
    page.strip_tags(["script", "style"])
    return set(page.body.text(separator="\n", strip=True).splitlines())


def test_links_say_all_that_they_did_and_no_more(old):
    for reveals, link in old.links.items():
        html = report_html(open_share(old.store, link["token"])[1])
        assert texts_of(link["html"]) - texts_of(html) == set(), reveals
        assert html.count('class="chart"') == link["html"].count('class="chart"')
        assert ("merger-1" in html) == (reveals != "figures")
    with pytest.raises(UserError, match="does not work"):
        open_share(old.store, old.revoked)


def test_pages_and_labels_serve_a_new_run(old, sixway):
    before = old.runs["references"]["contenders"][1]
    now = json.loads(sixway("run", old.folder / "referenced", "-e", "justext", "--json"))
    assert now["contenders"][0]["word_f1"] == pytest.approx(before["word_f1"])
    if old.release != SECOND:  # The first release had no fetched pages or typed fields.
        return
    before = old.runs["fetched"]
    now = json.loads(sixway("run", *old.urls, "-e", "justext", "--json"))  # The site has gone.
    assert sorted(page["url"] for page in now["pages"]) == old.urls
    assert now["contenders"][0]["score"] == pytest.approx(before["contenders"][1]["score"])
    now = json.loads(sixway("run", old.folder / "referenced", "-e", "trafilatura", "--json"))
    assert now["contenders"][0]["fields"]["title"]["labelled"] == 2


@pytest.mark.parametrize("old", ON_SQLITE, indirect=True, ids="-".join)
def test_every_screen_and_link_opens(old, tab):
    run = old.runs["references"]["run"]
    with Server(old.location) as server:
        for address, shown in {
            **{f"{name}?run={run}": "" for screens in SCREENS.values() for name in screens},
            **{f"?run={each['run']}": each["contenders"][0]["label"] for each in old.runs.values()},
            f"?run={run}": "A note on the run",
            f"page?run={run}&page=0": "A note on the page",
            f"label?run={old.runs['clicks']['run']}": "Label",
            f"sweeps?sweep={old.sweeps[0]['sweep']}": "length_low",
            "sweeps?tool=Experiments&experiment=main-content": "resiliparse",
            f"sweeps?tool=Tune&tuning={old.tuning['tuning']}": "jusText",
        }.items():
            visit(tab, server, address)
            expect(tab.get_by_test_id("stMain")).to_contain_text(shown)
            expect(tab.get_by_test_id("stAlertContentError")).to_have_count(0)
        for reveals, link in old.links.items():
            visit(tab, server, f"shared?link={link['token']}")
            expect(tab.get_by_text("Decide by Friday")).to_be_visible()
            sections = tab.get_by_test_id("stButtonGroup").first.locator("button").all_inner_texts()
            assert {"Breakdown", "Cost", "Sweeps"} < set(sections)
            for section in sections:
                press(tab, section)
            saved = tab.request.get(f"{server.url}/_sixway/report?link={link['token']}").text()
            assert ("Merger referenced" in saved) == (reveals == "text")
