"""Markdown, fields and URLs: the contract of a call, for every built-in extractor."""

import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import func, select

from sixway.errors import UserError
from sixway.extractors import BUILT_IN, EXTRACTORS, FURTHER, Contender, default_contenders
from sixway.extractors.converters import to_markdown, to_text
from sixway.inputs import from_text
from sixway.runs.results import page_detail
from sixway.runtimes import Task, shared_pool
from sixway.store.schema import extractions
from tests.sample_pages import PARAGRAPHS, run_pages

BLOCKS = """<h2>What the crane lifts</h2>
<pre>def lift(load):<br>    return load * 2</pre>
<p>It is said that a List&lt;T&gt; of loads, each of 10<sup>3</sup> kg, is what the *crane* lifts in
the course of a day, and that is in <a href="/log">the log of the harbour</a> for all to see.</p>
<table><tr><td>Quay</td><td>Loads</td></tr><tr><td>North</td><td>12</td></tr></table>
<a href="/more"><h3><div>More on the crane</div></h3><p>It is older than the quay.</p></a>
<table><tr><td><h3>In a<br>frame</h3><p>This table only lays it out.</p></td><td></td></table>"""
BODY = "".join(f"<p>{text}</p>" for text in PARAGRAPHS)
PAGE = f"""<html lang="en"><head><title>The old crane comes down</title>
<meta name="author" content="Ada Quill">
<meta property="article:published_time" content="2024-05-01T09:00:00Z">
<script type="application/ld+json">{{"@context": "https://schema.org", "@type": "NewsArticle",
"author": {{"@type": "Person", "name": "Ada Quill"}}}}</script></head>
<body><article>{BODY}{BLOCKS}{BODY.replace("<p>", "<p>Again: ")}</article></body></html>"""
ALL = [
    *EXTRACTORS,
    "readability:dom=linkedom",
    *(pytest.param(name, marks=pytest.mark.registry) for name in FURTHER),
]


def extract(contender, **more):
    found = shared_pool().submit(Task(contender, PAGE.encode(), **more)).result()
    assert found.status == "ok", found.error
    return found


def rendered(markdown):
    return LexborHTMLParser(MarkdownIt("commonmark").enable("table").render(markdown))


def test_the_default_is_the_six():
    assert len(default_contenders()) == 6 < len(BUILT_IN)
    assert len({extractor.colour for extractor in BUILT_IN.values()}) == len(BUILT_IN)


@pytest.mark.parametrize("spec", ALL)
def test_fields_are_read_only_when_asked_for_and_change_no_text(spec):
    contender = Contender.parse(spec)
    plain, full = extract(contender), extract(contender, fields=True)
    assert (plain.fields, plain.text) == (None, full.text)
    assert plain.format == ("markdown" if spec in ("defuddle", "markitdown") else "text")
    if not contender.extractor.fields:
        assert full.fields is None
        return
    assert full.fields["title"] == "The old crane comes down"
    assert full.fields.get("author", "Ada Quill") in ("Ada Quill", ["Ada Quill"])
    assert full.fields.get("date", "2024-05-01").startswith("2024-05-01")
    assert len(full.fields) == {"markitdown": 1, "readability-lxml": 2}.get(spec, 3)


@pytest.mark.parametrize("spec", [each for each in ALL if not re.search("just|markit", str(each))])
def test_markdown_is_the_same_extraction_as_text(spec):
    text, markdown = (
        extract(Contender.parse(spec).with_params({"format": each}))
        for each in ("text", "markdown")
    )
    assert (text.format, markdown.format) == ("text", "markdown")
    said = rendered(markdown.text).text()
    assert re.findall("[A-Za-z]", said) == re.findall("[A-Za-z]", text.text)
    assert "List<T>" in said


@pytest.mark.parametrize("converter", ["alone", "after Readability"])
def test_a_converter_has_no_flaws_to_blame_on_the_extractor(converter):
    readability = Contender.parse("readability:format=markdown")
    tree = rendered(to_markdown(BLOCKS) if converter == "alone" else extract(readability).text)
    assert tree.css_first("pre").text() == "def lift(load):\n    return load * 2\n"
    assert [cell.text() for cell in tree.css("th, td")] == ["Quay", "Loads", "North", "12"]
    assert [" ".join(heading.text().split()) for heading in tree.css("h3")] == [
        "More on the crane",
        "In a frame",
    ]
    assert [link.attributes["href"] for link in tree.css("a")] == ["/log", "/more"]
    assert tree.css_first("sup").text() == "3" and "*crane*" in tree.text()


def test_text_from_html_keeps_blocks_apart():
    assert to_text("<div>a<p>b<br>c</p><table><tr><td>d<td>e</table></div>").split() == [*"abcde"]


def test_an_extractor_with_one_format_says_so():
    with pytest.raises(UserError, match="jusText gives only plain text"):
        Contender.parse("justext:format=markdown")
    with pytest.raises(UserError, match="markitdown gives only Markdown"):
        Contender.parse("markitdown:format=text")
    assert Contender.parse("markitdown:format=markdown") == Contender.of("markitdown")


def test_only_readability_has_a_precheck():
    assert extract(Contender.parse("readability:dom=linkedom")).precheck is True
    assert extract(Contender.of("trafilatura")).precheck is None


@pytest.mark.registry
@pytest.mark.parametrize("spec", ["defuddle", "readability-lxml:format=markdown"])
def test_an_extraction_is_never_reused_for_another_url(store, spec):
    def links(*sites):
        pages = [
            replace(from_text(site, PAGE), url=f"https://{site}/a", reference=site)
            for site in sites
        ]
        results = run_pages(store, pages, spec, "resiliparse")
        texts = (page_detail(store, results, n).extractions[0].returned for n in range(len(sites)))
        return [re.search(r"https://(.*)/log", text)[1] for text in texts]

    assert links("a.test", "b.test") == ["a.test", "b.test"]
    assert links("c.test", "b.test") == ["c.test", "b.test"]
    with store.read() as db:
        assert db.scalar(select(func.count()).select_from(extractions)) == 3 + 1
