"""Each library gets the page's language, and what it needs for that."""

from importlib.util import find_spec
from itertools import product
from pathlib import Path
from string import ascii_lowercase

import pytest

from sixway.extractors import EXTRACTORS, Contender, goose3
from sixway.inputs import from_text, read_paths
from sixway.runtimes import environment
from sixway.views.call import call_to_paste
from tests.extractors.language_pages import SENTENCES, page_in
from tests.sample_pages import PARAGRAPHS, article, run_pages


def test_all_six_answer_under_a_wrong_declaration(store):
    results = run_pages(
        store, read_paths([Path(__file__).with_name("wrong-lang.html")]), *EXTRACTORS
    )
    assert results.pages[0].language == "ru"
    assert results.value("recall").tolist() == [1] * 6


def test_goose3_finds_korean_stop_words_inside_words():
    assert SENTENCES["ko"] in goose3.call_library(page_in("ko").html, "ko")


@pytest.mark.parametrize(
    "head", ["", '<meta name="viewport" content="x">', '<meta charset="koi8-r">']
)
@pytest.mark.parametrize("start", ["", '<?xml version="1.0" encoding="ISO-8859-1"?>'])
def test_goose3_leaves_a_charset_in_the_article_alone(head, start):
    said = f'{PARAGRAPHS[0]} It is sent with charset="latin-1" to the café in 日本.'
    assert said in goose3.call_library(start + article([said], head=head).replace("\n", ""))


@pytest.mark.registry
def test_add_ons_are_installed_beside_sixway_and_change_no_key(store):
    contenders = [Contender.of(name) for name in ("goose3", "newspaper4k")]
    keys = [environment(each).setup for each in contenders]
    results = run_pages(store, map(page_in, SENTENCES), "goose3", "newspaper4k")
    recall = dict(zip(SENTENCES, results.by_page("recall").tolist(), strict=True))
    assert not results.totals["errors"].any() and not results.totals["not_measured"].any()
    assert recall["ja"][0] > 0.7 and all(row[1] > 0.7 for row in recall.values())
    assert [each.setup for each in results.contenders] == keys
    assert not any(map(find_spec, ("fugashi", "pythainlp", "indicnlp", "punkt")))


@pytest.mark.registry
@pytest.mark.parametrize("name", ["goose3", "newspaper4k"])
def test_chinese_gets_its_add_on_and_the_call_to_paste_names_it(store, name):
    said = "港口的旧起重机将在冬天到来之前被拆除，因为它已经很多年没有使用了，而且锈得很厉害。"
    html = article([f"{said * 3} {number}" for number in range(3)], marked=True, lang="zh")
    results = run_pages(store, [from_text("zh.html", html)], name)
    assert results.value("recall")[0] > 0.7
    assert "jieba==" in call_to_paste(Contender.of(name), results.pages).text.splitlines()[0]


def test_the_key_covers_the_shortcut_and_the_add_ons(monkeypatch):
    contender = Contender.of("goose3")
    before = environment(contender).setup
    assert "fugashi==" in before["add-ons"]
    monkeypatch.setitem(vars(contender.extractor), "shortcut", goose3.call_library)
    assert environment(contender).setup["call"] != before["call"]


@pytest.mark.parametrize("name", ["goose3", "newspaper4k"])
@pytest.mark.parametrize(
    ("codes", "told"),
    [
        ("bs sh cnr hbs hr", "hr"),
        ("nn no", "no"),
        ("iw he", "he"),
        ("in jv min", "id"),
        ("arz ary arb", "ar"),
        ("gsw als bar", "de"),
        ("ast an", "es"),
        ("cmn yue", "zh"),
        ("mol mo", "ro"),
        ("ml xx", "en"),
    ],
)
def test_a_language_without_a_list_gets_that_of_a_close_one(name, codes, told):
    assert {EXTRACTORS[name].language(code) for code in codes.split()} == {told}


def test_each_library_goes_by_the_lists_that_it_has():
    told = {
        code: [EXTRACTORS[name].language(code) for name in ("goose3", "newspaper4k", "justext")]
        for code in ("ms", "fil", "nn", "iw", "gsw")
    }
    assert told == {
        "ms": ["id", "ms", "Malay"],
        "fil": ["en", "tl", "Tagalog"],
        "nn": ["no", "no", "Norwegian_Nynorsk"],
        "iw": ["he", "he", "Hebrew"],
        "gsw": ["de", "de", "no stoplist"],
    }


def test_every_code_is_told_a_list_that_the_library_has():
    codes = ["".join(letters) for n in (2, 3) for letters in product(ascii_lowercase, repeat=n)]
    for name in ("goose3", "newspaper4k", "justext"):
        extractor = EXTRACTORS[name]
        assert set(map(extractor.language, codes)) == set(extractor.param("language").choices)


def test_bosnian_and_nynorsk_articles_are_found(store):
    sentences = {
        "bs": "Stara dizalica u luci bit će uklonjena prije zime, jer se već godinama ne koristi, "
        "pa je hrđa toliko duboka da bi se u oluji mogla srušiti, kako su rekli iz uprave luke.",
        "nn": "Den gamle krana på kaia skal rivast før vinteren, fordi ho ikkje har vore i bruk på "
        "mange år, og rusta er no så djup at ho kan falle når det kjem ein storm frå havet.",
    }
    pages = [
        from_text(code, article([f"{text} {n}" for n in range(3)], marked=True, lang=code))
        for code, text in sentences.items()
    ]
    results = run_pages(store, pages, "goose3", "newspaper4k")
    assert [page.language for page in results.pages] == ["bs", "nn"]
    assert (results.by_page("recall") >= 0.75).all()
