"""Damage, Markdown, tokens and fields, from a run to its verdict."""

from dataclasses import replace

import pytest

from sixway.analysis.verdict import USES, Priorities, decide
from sixway.inputs import Predictions, from_text
from sixway.runs.rescoring import rescore, with_current_labels
from sixway.runs.results import load_results, page_detail
from sixway.store.suites import suite_entries
from sixway.suites.labels import set_fields
from sixway.suites.pages import documents
from sixway.views.as_json import contenders_json
from sixway.views.damage import side_by_side, typical_damage
from sixway.views.verdict import why_the_pick
from tests.sample_pages import PARAGRAPHS, article, numbered, run_pages, run_suite, suite_of

FIRST = PARAGRAPHS[0]
CODE = "for hive in hives:\n    if hive.active:\n        total += hive.kilos\nshow(total)"
HEAD = '<meta name="author" content="Quay Desk">'
HEAD += '<meta property="article:published_time" content="2026-05-01">'
WANTED = {"title": "Crane to go", "author": ["Quay Desk"], "date": "2026-05-01"}
MODEL = USES["model"].priorities


def scored(store, html, marked=True, markdown=(), **texts):
    keep, drop = (f" data-unit={label}" * marked for label in ("article", "boilerplate"))
    html = f"<body><article{keep}>{html}</article><nav{drop}>Home</nav>"
    given = [
        Predictions(name, None, {"a": text}, markdown=frozenset(["a"] * (name in markdown)))
        for name, text in texts.items()
    ]
    return run_pages(store, [from_text("a", html)], predictions=given)


def test_links_cost_tokens_but_no_score(store):
    linked = FIRST.replace(
        "old crane", "[old crane](https://example.com/a/very/long/address/of/it)"
    )
    results = scored(store, f"<p>{FIRST}</p>", markdown=["linked"], linked=linked, plain=FIRST)
    assert results.value("score").tolist() == [1, 1]
    assert (
        results.totals["tokens"][0]
        > results.totals["tokens"][1]
        == results.totals["text_tokens"][0]
    )
    assert page_detail(store, results, 0).extractions[0].returned == linked
    verdict = decide(store, results, MODEL)
    assert verdict.pick.label == "plain (file)"
    assert "fewer tokens" in why_the_pick(verdict)


@pytest.mark.parametrize("marked", [True, False])
def test_for_a_model_flattened_code_is_lost(store, marked):
    texts = {"flat": f"{FIRST} {' '.join(CODE.split())}", "whole": f"{FIRST}\n{CODE}"}
    results = scored(store, f"<p>{FIRST}</p><pre>{CODE}</pre>", marked, **texts)
    balanced, model = decide(store, results), decide(store, results, MODEL)
    assert balanced.candidates[0].score == pytest.approx(balanced.candidates[1].score)
    assert "over flat (file) because it damages fewer blocks" in why_the_pick(balanced)
    assert "typically code or verse without its layout" in typical_damage(results, 0)
    whole, flat = model.candidates
    assert (whole.label, flat.lost > whole.lost + 0.1) == ("whole (file)", True)
    assert flat.score < whole.score


def test_the_difference_is_marked_on_both_sides(store):
    results = scored(store, f"<p>{FIRST}<br>Monday is next.</p>", a=f"{FIRST[:-1]}Monday is next.")
    [row] = side_by_side(store, results, page_detail(store, results, 0), 0, [(0, "fused")]).rows
    marked = [[text for text, is_marked in cell.stretches if is_marked] for cell in row[1:]]
    assert marked == [["storm. Monday"], ["stormMonday"]]


def test_leaked_tokens_are_the_leaked_share(store):
    results = scored(store, f"<p>{FIRST}</p>", a=f"{FIRST}\nHome")
    [record] = contenders_json(decide(store, results))
    assert 0 < record["tokens_leaked"] == round(record["tokens"] * record["leaked"])


def test_fields_are_scored_where_they_are_known_and_can_decide(store):
    page = from_text("a", article(marked=True, head=HEAD))
    results = run_pages(
        store, [replace(page, fields=WANTED), *numbered(1)], "justext", "trafilatura"
    )
    none, some = (record["fields"] for record in contenders_json(decide(store, results)))
    assert none["date"] == {"labelled": 0, "right": None}
    assert [(some[name]["right"], some[name]["labelled"]) for name in WANTED] == [(1, 1)] * 3
    assert page_detail(store, results, 1).extractions[1].fields is None  # It did not pay for them.
    verdict = decide(store, results, Priorities(fields=("date",)))
    assert (verdict.pick.label, verdict.candidates[1].ruled_out) == ("trafilatura", "gives no date")
    assert next(documents(store, results.run.suite_id)).fields == WANTED


def test_typed_fields_are_scored_without_extracting_the_text_again(store):
    suite = suite_of(store, [from_text("a", article(marked=True, head=HEAD))])[0]
    before = run_suite(store, suite, "trafilatura")
    set_fields(store, suite_entries(store, suite.id)[0].id, {"date": "2026-05-01", "title": "No"})
    for after in (
        load_results(store, rescore(store, before.run)),
        with_current_labels(store, before),
    ):
        assert (after.value("date")[0], after.value("title")[0], after.has("author")) == (
            1,
            0,
            False,
        )
        assert after.counts["extraction_id"] == before.counts["extraction_id"]


@pytest.mark.parametrize(("damaged_pages", "pick"), [(12, "whole (file)"), (1, "flat (file)")])
def test_only_clearly_less_damage_breaks_a_tie(store, damaged_pages, pick):
    html = "<article data-unit=article><p>{}</p><pre>{}</pre></article>"
    pages = [from_text(f"p{n}", html.format(f"{n} {FIRST}", CODE)) for n in range(60)]
    whole = {f"p{n}": f"{n} {FIRST}\n{CODE}" for n in range(60)}
    flat = whole | {name: " ".join(whole[name].split()) for name in list(whole)[:damaged_pages]}
    given = [Predictions("flat", None, flat), Predictions("whole", None, whole)]
    verdict = decide(store, run_pages(store, pages, predictions=given))
    assert verdict.pick.label == pick and len(verdict.tied) == 1
