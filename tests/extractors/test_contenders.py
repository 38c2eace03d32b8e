import inspect

import justext
import pytest
from goose3.utils import FileHelper
from lxml.html import HtmlElement
from newspaper.languages import get_available_languages

from benchmarks.speed.plain_loop import plain_loop
from sixway.errors import UserError
from sixway.extractors import EXTRACTORS, Contender
from sixway.extractors import goose3 as goose3_call
from sixway.extractors import justext as justext_call
from sixway.extractors import newspaper4k as newspaper_call
from sixway.extractors.__main__ import PAGE, page_text
from sixway.inputs import read_paths
from sixway.paths import FIXTURES
from sixway.runtimes import Task, shared_pool
from tests.sample_pages import PARAGRAPHS, article


def test_a_spec_reads_back():
    contender = Contender.parse("jusText==3.0.2: length_high=150 ,no_headings=yes")
    assert contender.params == {"length_high": 150, "no_headings": True}
    assert Contender.parse(contender.spec) == contender


def test_a_value_may_hold_commas():
    params = Contender.parse("resiliparse:skip_elements=nav, .ad,links=true").params
    assert params == {"links": True, "main_content": True, "skip_elements": "nav, .ad"}


@pytest.mark.parametrize(
    ("spec", "named"),
    [
        ("boilerpipe", "boilerpipe"),
        ("goose3:parse_list=true", "parse_list"),
        ("newspaper4k:max_text=many", "max_text"),
        ("justext:length_high=1.5", "length_high"),
        ("justext:stopwords_low=nan", "stopwords_low"),
        ("justext:stopwords_low=2", "stopwords_low"),
        ("justext:length_high", "length_high"),
        ("justext:length_high=1,length_high=2", "length_high"),
        ("readability:charThreshold=0", "charThreshold"),
        ("trafilatura==latest", "latest"),
        ("trafilatura==2.2.0 --index-url x", "index-url"),
        ("readability==../package", "package"),
    ],
)
def test_mistakes_are_refused_by_name(spec, named):
    with pytest.raises(UserError, match=named):
        Contender.parse(spec)


def test_declared_languages_are_the_libraries_own():
    assert set(get_available_languages()) == newspaper_call.LANGUAGES
    assert set(justext_call.STOPLISTS.values()) <= justext.get_stoplists()
    for code in goose3_call.LANGUAGES:
        assert FileHelper.load_resource_file(f"resources/text/stopwords-{code}.txt")


def test_declared_defaults_are_justext_s_own():
    real = inspect.signature(justext.justext).parameters
    for param in EXTRACTORS["justext"].params:
        assert param.name == "language" or real[param.name].default == param.default


@pytest.mark.parametrize(
    ("call", "options"),
    [
        (goose3_call, {}),
        (goose3_call, {"parser_class": "soup", "parse_lists": False}),
        (goose3_call, {"fields": True, "format": "markdown"}),
        (newspaper_call, {}),
        (newspaper_call, {"fields": True}),
        (newspaper_call, {"max_text": 300}),
    ],
)
def test_a_shortcut_gives_the_documented_call_s_text(call, options, monkeypatch, shortcut):
    # newspaper4k breaks ties by the order of a set of elements, which follows their addresses.
    monkeypatch.setattr(HtmlElement, "__hash__", lambda e: hash(e.getroottree().getpath(e)))
    pages = [page.html for page in read_paths([FIXTURES / "shapes"])]
    documented = [call.call_library(html, **options) for html in pages]
    quicker = shortcut(call)
    assert [quicker(html, **options) for html in pages] == documented
    assert sum(map(bool, documented)) > 40


def test_a_shortcut_fails_where_the_documented_call_fails(shortcut):
    linked_data = '<script type="application/ld+json">{"author": {"name": [{}, {"a": 1}]}}</script>'
    with pytest.raises(TypeError):
        newspaper_call.call_library(article(head=linked_data))
    with pytest.raises(TypeError):
        shortcut(newspaper_call)(article(head=linked_data))


@pytest.fixture
def shortcut(monkeypatch):
    """Takes an extractor's shortcut in this process, and afterwards gives its helpers back."""
    from goose3 import configuration, utils
    from newspaper import text
    from newspaper.extractors import ContentExtractor

    monkeypatch.setitem(configuration.AVAILABLE_PARSERS, "lxml", configuration.Parser)
    for owner, names in (
        (utils, ["fnv_1a"]),
        (text, ["StopWords", "default_tokenizer"]),
        (ContentExtractor, ["get_authors", "get_publishing_date"]),
    ):
        for name in names:
            monkeypatch.setattr(owner, name, getattr(owner, name))
    return lambda module: module.shortcut(module.call_library)


def test_readabilitys_shortcut_gives_the_documented_call_s_text(tmp_path):
    pages = [page.html for page in read_paths([FIXTURES / "shapes"])]
    pages.append(article([f"<o:p>{text}</o:p><svg><a>A link</a></svg>" for text in PARAGRAPHS]))
    who = Contender.of("readability")
    ours = [shared_pool().submit(Task(who, html.encode())).result().text for html in pages]
    assert ours == plain_loop(who, [(html, "en", None) for html in pages], tmp_path)[1]


def test_the_docs_list_what_is_declared():
    assert PAGE.read_text(encoding="utf-8") == page_text()
