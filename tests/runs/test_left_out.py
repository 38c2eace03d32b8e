"""Walls and repeated texts without labels stay out of the figures."""

import json
from dataclasses import replace

import pytest

from sixway.analysis.standing import labelling_order
from sixway.analysis.verdict import decide
from sixway.inputs import Predictions, from_text
from sixway.views.as_json import json_chunks, summary_of
from sixway.views.exports import FORMATS
from sixway.views.report import Contents, report_file
from tests.content.test_walls import CASES
from tests.sample_pages import article, numbered, run_pages

TWO = "resiliparse", "trafilatura"


def challenges(count):
    html = (CASES / "challenge.html").read_text()
    return [from_text(f"wall{n}.html", html.replace("0000", str(n))) for n in range(count)]


@pytest.mark.parametrize("articles", [0, 2])
def test_with_little_else_there_is_no_pick_but_advice(store, articles):
    results = run_pages(store, [*challenges(30), *numbered(articles, False)], *TWO)
    verdict = decide(store, results)
    assert (verdict.pick, verdict.tied) == (None, [])
    said = summary_of(verdict)
    assert said.startswith("There is no pick") and "30 bot challenges" in said
    assert "Save its pages from a browser" in said
    assert "30 bot challenges" in report_file(store, results, Contents())
    for form in FORMATS.values():
        assert "".join(form.chunks(store, results, None))


def test_walls_change_no_figure_and_are_named_in_json(store):
    plain = run_pages(store, numbered(6, False), *TWO)
    mixed = run_pages(store, [*challenges(3), *numbered(6, False)], *TWO)
    before, after = (json.loads("".join(json_chunks(store, each))) for each in (plain, mixed))
    for name in ("score", "lost", "leaked", "pages", "answered", "kept_units", "tokens"):
        expected = [record[name] for record in before["contenders"]]
        assert [record[name] for record in after["contenders"]] == pytest.approx(expected)
    walls = [page for page in after["pages"] if page["wall"]]
    assert [(page["wall"], page["left_out"]) for page in walls] == [("challenge", True)] * 3
    assert walls[0]["results"][0]["score"] is None and walls[0]["results"][0]["status"] == "ok"
    last = [mixed.pages[place].name for place in labelling_order(store, mixed)[-3:]]
    assert all(name.startswith("wall") for name in last)


def test_a_wall_with_labels_counts(store):
    labelled = [replace(page, reference="The mill opens again.") for page in challenges(2)]
    verdict = decide(store, run_pages(store, [*labelled, *numbered(2)], *TWO))
    assert verdict.results.totals["scored"].tolist() == [4, 4]
    assert "2 bot challenges. The figures include" in summary_of(verdict)


def test_the_same_text_under_many_addresses_counts_once(store):
    copies = [from_text(f"copy{n}.html", article(head=f"<meta name=n{n}>")) for n in range(10)]
    verdict = decide(store, run_pages(store, [*copies, *numbered(5, False)], *TWO))
    assert verdict.results.totals["pages"].tolist() == [6, 6]
    assert "9 pages have the same text as another" in summary_of(verdict)


def test_a_paywall_s_pitch_is_clutter(store):
    page = from_text("paywall", (CASES / "paywall.html").read_text())
    story, *pitch = (part.partition("</p>")[0] for part in page.html.split("<p>")[1:])
    given = [
        Predictions(name, None, {"paywall": text})
        for name, text in (("story", story), ("pitch", "\n".join(pitch)))
    ]
    of_story, of_pitch = decide(store, run_pages(store, [page], predictions=given)).figures.values
    assert of_story > 0.7 and of_pitch < 0.2
