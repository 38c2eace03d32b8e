"""Small pages after public bug reports, most with a right output and a faulty one."""

import json
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import pytest

from sixway.cli import main
from sixway.content.units import cut, parse
from tests.content.examining import examined
from tests.sample_pages import PARAGRAPHS

FOLDER = Path(__file__).parent / "reported"
CONTENDERS = ("readability:format=markdown", "readability-lxml:format=markdown", "readability-lxml")
READABILITY, LXML_MARKDOWN, LXML_TEXT, RIGHT, FAULTY = range(5)
FAULTS = {
    "angle": {"changed"},
    "codeescape": {"symbols", "code"},
    "codespaces": {"fused", "code"},
    "convinline": {"changed", "symbols"},
    "convspan": {"tables"},
    "emoji": {"symbols"},
    "footnotes": {"links", "lists"},
    "fraction": {"fused"},
    "gutter": {"changed", "code"},
    "iconcells": {"tables"},
    "lazyimg": {"images"},
    "linktarget": {"links"},
    "listnumbers": {"lists"},
    "nestedtable": {"tables"},
    "pipecell": {"tables"},
    "prewrap": {"layout"},
    "renumbered": {"lists"},
    "replchar": {"symbols"},
    "spanfill": {"tables"},
    "split": {"split"},
    "strike": {"changed"},
    "tasklist": {"lists"},
}

pytestmark = pytest.mark.registry


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    words = ["run", FOLDER / "pages", *(f"-e{spec}" for spec in CONTENDERS), "--json"]
    words += ["--predictions", FOLDER / "right.json", "--predictions", FOLDER / "faulty.json"]
    words += ["--db", tmp_path_factory.mktemp("reported") / "results.db"]
    with redirect_stdout(StringIO()) as printed:
        assert main(list(map(str, words))) == 0
    return json.loads(printed.getvalue())


@pytest.fixture(scope="module")
def pages(run):
    return {page["name"].removesuffix(".html"): page for page in run["pages"]}


def faults(result):
    return {each["kind"] for each in result["damage"] + result["not_intact"]}


def units(page, slot, kind):
    """The text of each unit of this kind, its label, and whether the slot kept it."""
    both = zip(page["units"], page["results"][slot]["kept"], strict=True)
    return [(unit["text"], unit["label"], kept) for unit, kept in both if unit["kind"] == kind]


@pytest.mark.parametrize("name", [*FAULTS, "permalink", "localdate", "noauthor", "srcdoc"])
def test_a_right_output_is_not_blamed(pages, name):
    result = pages[name]["results"][RIGHT]
    assert faults(result) == set()
    assert result["score"] > 0.95 if pages[name]["estimated"] else result["score"] == 1


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_output_has_its_fault_named(pages, name):
    assert faults(pages[name]["results"][FAULTY]) == FAULTS[name]


@pytest.mark.parametrize(
    "name",
    """codechrome convinline convspan relative-links sections table-caption table-pipe-in-code
    table-short-first-row""".split(),  # noqa: SIM905
)
def test_our_converter_and_call_harm_nothing(pages, name):
    for result in pages[name]["results"][:RIGHT]:
        assert faults(result) == set()
    if not pages[name]["estimated"] and name.startswith("table"):
        assert pages[name]["results"][LXML_MARKDOWN]["lost"] == 0


def test_links_are_resolved_against_the_url_or_left_alone(pages):
    assert "(../glossary.html#float)" in pages["relative-links"]["results"][READABILITY]["text"]
    absolute = "(https://mill.example/news/history.html)"
    assert absolute in pages["linktarget"]["results"][READABILITY]["text"]


def test_labels_buttons_and_line_numbers_are_no_code(pages):
    code = [text for text, _, _ in units(pages["codechrome"], READABILITY, "code")]
    assert code == [
        "function weigh(sack: Sack): number { return sack.kilos; }",
        "weigh({ kilos: 25 });",
    ]
    controls = {each[:2] for each in units(pages["codechrome"], READABILITY, "control")}
    assert controls == {("ts", "boilerplate"), ("Try", "boilerplate")}
    assert units(pages["gutter"], RIGHT, "line numbers") == [("1 2 3 4 5 6", None, False)]


def test_a_title_is_kept_without_its_permalink(pages):
    page = pages["permalink"]
    assert [each[1:] for each in units(page, RIGHT, "title")] == [("article", True)]
    assert not any(kept for _, _, kept in units(page, RIGHT, "list item"))
    assert units(page, RIGHT, "control") == [("¶", "boilerplate", False)]


def test_a_permalinks_mark_that_is_returned_is_kept_and_is_no_damage():
    html = '<h1>The town mill<a href="#top">¶</a></h1><p>It opens again after the winter.</p>'
    found = examined(html, "The town mill¶\nIt opens again after the winter.")
    assert (found.outcome.amounts, found.inspection.damage) == ("333", [])


def test_a_heading_is_credited_before_its_twin_in_a_menu():
    html = f"<h1>The town mill</h1><nav><p>Home<p>The town mill</nav><p>{PARAGRAPHS[0]}"
    assert examined(html, f"The town mill\n{PARAGRAPHS[0]}").outcome.amounts == "3003"


@pytest.mark.parametrize(
    "markup",
    [
        "<pre><span>1</span>a = 1\n<span>2</span>b = 2</pre>",
        "<pre><div>1\n2</div><code>a = 1\nb = 2</code></pre>",
        "<table><td><pre>7\n8</pre><td><pre>a = 1\nb = 2</pre></table>",
        "<pre><button>Copy</button><span>py</span><code>a = 1\nb = 2</code></pre>",
    ],
)
def test_code_is_found_however_the_rest_is_marked(markup):
    found = [unit.text for unit in cut(parse(markup)) if unit.kind == "code"]
    assert found == ["a = 1 b = 2"]


@pytest.mark.parametrize(
    "markup",
    [
        "<pre><span>1</span> + <span>2</span></pre>",
        "<pre><span class=mi>1</span> apple\n<span class=mi>2</span> pears</pre>",
        "<pre><span>$</span> <code>ls</code></pre>",
        "<pre>SELECT <code>name</code> <b>FROM</b> mills</pre>",
    ],
)
def test_code_that_only_looks_like_the_rest_is_code(markup):
    assert [unit.kind for unit in cut(parse(markup))] == ["code"]


def test_a_callouts_title_is_no_leak():
    found = examined(f"<p>{PARAGRAPHS[0]}", f"> [!WARNING]\n> {PARAGRAPHS[0]}", "markdown")
    assert (found.outcome.stray_letters, found.inspection.implied) == (0, ["warning"])


def test_losing_an_article_in_a_frame_is_a_loss(pages):
    assert pages["srcdoc"]["results"][FAULTY]["score"] < 0.2


def test_an_invented_author_is_wrong_and_a_local_date_right(run):
    right, faulty = (run["contenders"][slot]["fields"] for slot in (RIGHT, FAULTY))
    assert right["author"] == right["date"] == {"labelled": 1, "right": 1}
    assert faulty["author"] == {"labelled": 1, "right": 0}


def test_structure_is_also_counted_out_of_what_the_pages_have(run):
    assert run["contenders"][READABILITY]["structure"]["images"]["intact"] == 2
    assert run["contenders"][RIGHT]["structure"]["code"] == {"on_page": 5, "kept": 3, "intact": 3}
