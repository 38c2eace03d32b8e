import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from sixway.inputs import from_text
from sixway.inputs.pages import cut_marks

MARK = 'data-unit="article"'
LOOKALIKES = [
    f"<code>&lt;p {MARK}&gt;</code>",
    f"a < b {MARK} >",
    f"<!-- <p {MARK}> -->",
    f"<script>w('<p {MARK}>')</script>",
    f"<script><!-- <script></script><p {MARK}> --></script>",
    f"<STYLE>/* <p {MARK}> */</STYLE >",
    f"<textarea><p {MARK}></textarea>",
    f"<title><p {MARK}></title>",
    f"<a title='> <p {MARK}>'>",
    f"</b {MARK}>",
    f"<p x-{MARK}>",
    '<p data-unit="px">',
    "<svg><title/></svg>",
    "<!-->",
]


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        (f"<p {MARK}>", "<p>"),
        ("<P DATA-UNIT = 'Boilerplate' id=a>", "<P id=a>"),
        ("<p id=a data-unit=article>", "<p id=a>"),
        (f'<p\n  {MARK}\n  id="a">', '<p\n  id="a">'),
        (f'<p {MARK}id="a">', '<p id="a">'),
        (f'<p title="a > b" {MARK}/>', '<p title="a > b"/>'),
        (f"<img src=a {MARK}/>", "<img src=a />"),
        (f"<p {MARK} {MARK}>", "<p>"),
        (f"<noscript><p {MARK}></noscript>", "<noscript><p></noscript>"),
        (f"<script {MARK}></script>", "<script></script>"),
    ],
)
def test_a_mark_is_cut(marked, plain):
    page = from_text("a", marked)
    assert (page.html, page.marked_html) == (plain, marked)
    assert page.hash == from_text("a", plain).hash


@pytest.mark.parametrize("html", LOOKALIKES)
def test_what_only_looks_like_a_mark_stays(upload, html):
    page = upload({"a.html": f"<p>{html}"}).page
    assert (page.html, page.marked_html) == (f"<p>{html}", None)


def test_a_misspelt_mark_is_kept_with_a_warning(upload):
    page, notice = upload({"a.html": '<p data-unit="articel">a<p data-unit="article">b'})
    assert page.html == '<p data-unit="articel">a<p>b'
    assert (notice.name, notice.kind) == ("a.html", "warning")
    assert "articel" in notice.message


ATTRIBUTES = st.sampled_from(["", " id=a", ' b="c>"', " d='\"'", " hidden", "\n e = 'f'"])
MARKS = st.sampled_from(["", f" {MARK}", " Data-Unit='BOILERPLATE'", "\tdata-unit = article"])
TAGS = st.builds(lambda a, m, b: (f"<p{a}{m}{b}>", f"<p{a}{b}>"), ATTRIBUTES, MARKS, ATTRIBUTES)
OTHERS = st.sampled_from([*LOOKALIKES, "text", "</p>"]).map(lambda html: (html, html))


@settings(derandomize=True, deadline=None)
@given(st.lists(TAGS | OTHERS))
def test_cutting_gives_back_the_page_as_it_was_before_marking(pieces):
    assert cut_marks("".join(p[0] for p in pieces))[0] == "".join(p[1] for p in pieces)


SOUP = ["<p", "<div ", "<script>", "</script>", "<!--", "-->", "<xmp>", "</xmp>", "</", "<!", "a="]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from([*SOUP, *"<>/'\" a", f" {MARK}", f"<p {MARK}>"]), max_size=14))
def test_a_real_parser_sees_the_same_page_less_its_marks(pieces):
    marked = "".join(pieces)
    expected = LexborHTMLParser(marked)
    for element in expected.css("[data-unit=article]"):
        del element.attrs["data-unit"]
    assert LexborHTMLParser(cut_marks(marked)[0]).html == expected.html
