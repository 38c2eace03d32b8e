"""Each library gets the page's language, and what it needs for that."""

from importlib.util import find_spec
from pathlib import Path

import pytest

from sixway.extractors import EXTRACTORS, Contender, goose3
from sixway.inputs import read_paths
from sixway.runtimes import environment
from tests.extractors.languages import SENTENCES, page_in
from tests.samples import PARAGRAPHS, article, run_pages


def test_all_six_answer_under_a_wrong_declaration(store):
    results = run_pages(
        store, read_paths([Path(__file__).with_name("wrong-lang.html")]), *EXTRACTORS
    )
    assert results.pages[0].language == "ru"
    assert results.value("recall").tolist() == [1] * 6


def test_goose3_finds_korean_stop_words_inside_words():
    assert SENTENCES["ko"] in goose3.extract(page_in("ko").html, "ko")


@pytest.mark.parametrize(
    "head", ["", '<meta name="viewport" content="x">', '<meta charset="koi8-r">']
)
@pytest.mark.parametrize("start", ["", '<?xml version="1.0" encoding="ISO-8859-1"?>'])
def test_goose3_leaves_a_charset_in_the_article_alone(head, start):
    said = f'{PARAGRAPHS[0]} It is sent with charset="latin-1" to the café in 日本.'
    assert said in goose3.extract(start + article([said], head=head).replace("\n", ""))


@pytest.mark.registry
def test_add_ons_are_installed_beside_sixway_and_change_no_key(store):
    contenders = [Contender.of(name) for name in ("goose3", "newspaper4k")]
    keys = [environment(each).setup for each in contenders]
    results = run_pages(store, map(page_in, SENTENCES), "goose3", "newspaper4k")
    recall = dict(zip(SENTENCES, results.by_page("recall").tolist(), strict=True))
    assert not results.totals["errors"].any() and not results.totals["not_measured"].any()
    assert recall["ja"][0] > 0.7 and all(row[1] > 0.7 for row in recall.values())
    assert [each.setup for each in results.contenders] == keys
    assert not any(map(find_spec, ("fugashi", "pythainlp", "indicnlp", "llama_index")))


def test_the_key_covers_the_shortcut_and_the_add_ons(monkeypatch):
    contender = Contender.of("goose3")
    before = environment(contender).setup
    assert "fugashi==" in before["add-ons"]
    monkeypatch.setitem(vars(contender.extractor), "shortcut", goose3.extract)
    assert environment(contender).setup["call"] != before["call"]
