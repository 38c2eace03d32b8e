"""The call that users paste gives the run's text on every page, in a process of its own."""

import json
import re
import subprocess
from dataclasses import replace

import pytest

from sixway.extractors import EXTRACTORS, FURTHER, Contender
from sixway.inputs import from_text, read_paths
from sixway.paths import FIXTURES
from sixway.runs.results.details import page_detail
from sixway.runtimes import environment
from sixway.views.call import call_to_paste
from tests.extractors.languages import page_in
from tests.samples import article, run_pages

# Settings that change the text of the page beside them.
CASES = {
    "readability": ("charThreshold=10", "near-empty.html"),
    "trafilatura": ("include_tables=false,min_extracted_size=50", "non-prose.html"),
    "resiliparse": ("skip_elements=table, pre,list_bullets=false", "non-prose.html"),
    "newspaper4k": ("max_text=300", "realistic-page.html"),
    "goose3": ("parse_headers=false,parser_class=soup", "realistic-page.html"),
    "justext": ("length_high=120,stopwords_low=0.2", "short-paragraphs.html"),
}
GERMAN = [
    f"Der Vorstand des Hafens hat sich heute zum {n}. Mal auf dem Kai getroffen, und er hat "
    "beschlossen, dass der alte Kran noch vor dem Winter abgebaut wird, weil er seit vielen Jahren "
    "nichts mehr gehoben hat und der Rost nun so tief ist, dass er bei einem Sturm fallen könnte."
    for n in range(3)
]
URL = "https://example.test/a"
NODE = """(async () => {{ for (const [html, url] of JSON.parse(require("fs").readFileSync(0))) {{
{}console.log(JSON.stringify(text)); }} }})()"""
PYTHON = """import json, sys
for html, url in json.load(sys.stdin):
    exec({!r}, scope := {{"html": html, "url": url}})
    print(json.dumps(scope["text"]))"""


def pasted_and_stored(store, results, slot, documents, fields=False):
    contender = results.contenders[slot].contender
    code, where = call_to_paste(contender, results.pages, fields).text, environment(contender)
    assert max(map(len, code.splitlines())) <= 100
    is_node = contender.extractor.runtime == "node"
    script = ["-e", NODE.format(code)] if is_node else ["-I", "-c", PYTHON.format(code)]
    pages = json.dumps([(document.html, document.url) for document in documents]).encode()
    printed = subprocess.check_output([where.executable, *script], input=pages, cwd=where.folder)
    stored = [
        page_detail(store, results, n).extractions[slot].returned for n in range(len(documents))
    ]
    return code, list(map(json.loads, printed.splitlines())), stored


@pytest.mark.parametrize("name", EXTRACTORS)
def test_with_and_without_settings(store, name):
    settings, page_name = CASES[name]
    documents = list(read_paths([FIXTURES / "study" / page_name]))
    results = run_pages(store, documents, name, f"{name}:{settings}")
    code, plain, stored = pasted_and_stored(store, results, 0, documents)
    assert plain == stored and len(code.splitlines()) <= 20
    _, changed, stored = pasted_and_stored(store, results, 1, documents)
    assert changed == stored not in ([""], plain)


@pytest.mark.parametrize("name", ["justext", "goose3", "newspaper4k"])
@pytest.mark.parametrize("declared", ["de-AT", "", "en"])
def test_on_pages_in_several_languages(store, name, declared):
    documents = [
        from_text("en.html", article()),
        from_text("de.html", article(GERMAN, lang=declared)),
        *read_paths([FIXTURES / "shapes" / "cjk-short-paragraphs-chinese.html"]),
    ]
    code, pasted, stored = pasted_and_stored(store, run_pages(store, documents, name), 0, documents)
    assert pasted == stored and GERMAN[1] in pasted[1]
    assert ("sixway" in code) != (declared == "de-AT")


def test_on_korean_in_goose3(store):
    documents = [page_in("ko")]
    _, pasted, stored = pasted_and_stored(
        store, run_pages(store, documents, "goose3"), 0, documents
    )
    assert pasted == stored != [""]


def test_it_names_the_add_ons_that_these_pages_need(store):
    pages = run_pages(store, map(page_in, ("ko", "th")), "resiliparse").pages
    install, data = call_to_paste(Contender.of("newspaper4k"), pages).text.splitlines()[:2]
    assert "pythainlp==" in install and "indic" not in install and "punkt_tab" in data


@pytest.mark.parametrize(
    "spec",
    [
        *(f"{name}:format=markdown" for name in EXTRACTORS if name != "justext"),
        "readability:dom=linkedom",
        *(
            pytest.param(spec, marks=pytest.mark.registry)
            for spec in (*FURTHER, "defuddle:format=text", "readability-lxml:format=markdown")
        ),
    ],
)
@pytest.mark.parametrize("fields", [False, True])
def test_in_each_format_with_no_branch_that_is_not_taken(store, spec, fields):
    documents = [replace(page, url=URL) for page in read_paths([FIXTURES / "study/non-prose.html"])]
    results = run_pages(store, documents, spec)
    code, pasted, stored = pasted_and_stored(store, results, 0, documents, fields)
    assert pasted == stored != [""]
    assert not re.search(r"if \(?(options\.)?(format|fields|dom)", code)
    assert ("title" in code) == (fields and "resiliparse" not in spec)
    converts = ("=markdown" in spec and "trafilatura" not in spec) or spec == "markitdown"
    assert bool(re.search("markdownify==|turndown@", code)) == converts
