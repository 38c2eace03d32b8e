import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixway.content.language import language_of
from sixway.content.selectors import labels_from_marks, labels_from_selectors
from sixway.content.units import MAX_DEPTH, check_size, cut, parse
from sixway.errors import UserError
from tests.sample_pages import article


def texts(html):
    return [unit.text for unit in cut(parse(html))]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>One <b>bo</b>ld\n word<p>Two", ["One bold word", "Two"]),
        ("<div>before<p>inside</p>after</div>", ["before", "inside", "after"]),
        ("<div>a<br>b<br> <br>c<hr>d</div>", ["a b", "c", "d"]),
        ("<table><tr><td>a<td>b</table>", ["a", "b"]),
        ("<title>t</title><script>s</script><style>c</style><!--x--><template>t</template>", []),
        ("<p>|</p><p> </p><p>&amp;c</p>", ["&c"]),
        ("<p>a <span hidden>b</span> c</p>", ["a", "b", "c"]),
        ("<select><option>a<option>b</select>", ["a b"]),
        ("no tags at all", ["no tags at all"]),
        ("<frameset></frameset>", []),
    ],
)
def test_units(html, expected):
    assert texts(html) == expected


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        ("<h1>x</h1>", "title"),
        ("<nav><ul><li>x</ul></nav>", "nav"),
        ("<ul><li><p>x</ul>", "list item"),
        ("<figure><figcaption>x</figcaption></figure>", "caption"),
        ('<div id="comments"><article><footer>x</footer></article></div>', "comment"),
        ('<body class="comments-open"><div class="has-sidebar"><p>x', "paragraph"),
        ("<table><tr><td>x</table>", "table"),
        ('<div style="color:red; DISPLAY: none"><p>x</p></div>', "hidden"),
    ],
)
def test_kinds(html, kind):
    assert [unit.kind for unit in cut(parse(html))] == [kind]


TAGS = ["div", "p", "span", "b", "li", "ul", "a", "br", "h2", "section", "pre", "font"]
MARKUP = st.sampled_from([f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")])


@given(st.lists(MARKUP | st.from_regex(r"[a-zé日]{1,5} ?", fullmatch=True), max_size=40))
def test_every_letter_is_in_exactly_one_unit_in_order(parts):
    letters = "".join(part.strip() for part in parts if not part.startswith("<"))
    assert "".join(texts("".join(parts))).replace(" ", "") == letters


def test_units_cover_a_page_that_libxml2_cuts_short():
    html = "<font>" * 300 + "<p>deep</p>" + "</font>" * 300 + "<p>after</p>"
    assert check_size(html)
    assert texts(html) == ["deep", "after"]
    assert not check_size(article())


def test_nesting_past_the_limit_is_refused():
    assert check_size("<div>" * (MAX_DEPTH - 1) + "</div>" * MAX_DEPTH + "<div></div>" * MAX_DEPTH)
    for tag in ("<div>", "<div/>", "<table><tr><td>"):
        with pytest.raises(UserError, match="deep"):
            check_size(tag * 200_000)
    with pytest.raises(UserError, match="unclosed"):
        check_size("".join(f"<p><b id={n}>x" for n in range(3000)))


@pytest.mark.parametrize(
    "sloppy",
    [
        "<table>" + "".join(f"<tr><td><font id={n}>x" for n in range(12_000)),
        "<ul>" + "<li><span><a href=x>x" * 12_000,
        "<svg>" + "<path/>" * 30_000 + "</svg>",
        "<script>" + "if (a<b) c('<div>');" * 30_000 + "</script>",
    ],
    ids=["cells", "items", "drawing", "script"],
)
def test_large_and_sloppy_pages_are_not_refused(sloppy):
    check_size(sloppy)
    assert len(texts(sloppy + "<p>end")) in (1, 12_001)


@pytest.mark.parametrize(
    ("lang", "expected"),
    [
        ("de-AT", ("de", True)),
        ("ZH_cn", ("zh", True)),
        ("iw", ("he", True)),
        ("{{lang}}", ("en", False)),
        ("und", ("en", False)),
        (None, ("en", False)),
    ],
)
def test_language(lang, expected):
    assert (
        language_of(parse(article(lang=lang)), ["It is too short to overrule the page."])
        == expected
    )


def test_language_is_detected_where_none_is_declared():
    german = ["Der alte Kran am Hafen wird noch vor dem Winter abgebaut, weil er rostet."]
    assert language_of(parse("<p>"), german) == ("de", False)


def test_the_nearest_mark_decides():
    assert labels_from_marks(article(marked=True)) == "bbaaaab"
    inline = '<p><a data-unit="boilerplate">Nearly all of this</a>.</p><p data-unit="px">x</p>'
    assert labels_from_marks(inline) == "b."


def test_selectors_leave_a_page_alone_where_the_article_is_not_found():
    assert (
        labels_from_selectors(article(), {"article": "main", "boilerplate": "body, h1"})
        == "bbbaaab"
    )
    assert labels_from_selectors(article(), {"article": ".none", "boilerplate": "body"}) == "." * 7
    with pytest.raises(UserError, match="not a CSS selector"):
        labels_from_selectors(article(), {"article": "p[["})
