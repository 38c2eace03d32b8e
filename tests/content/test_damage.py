"""Damage and structure. On the cases, results are in the order of the six."""

from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixway.content.markdown import read_markdown
from sixway.content.units import cut, parse
from sixway.extractors.converters import to_markdown
from sixway.vocabulary import MARKDOWN, TEXT, WHOLE
from tests.content.examining import examined
from tests.content.faithful_text import as_shown, shown_html
from tests.sample_pages import PARAGRAPHS
from tools.fixtures.shapes import shapes_suite

FIRST, SECOND, THIRD = PARAGRAPHS
CODE = "def weigh(hives):\n    for hive in hives:\n        show(hive)\n    return total"
ROWS = [["Loaf", "Small size", "Large"], ["Rye", "2.10", "3.80"], ["White", "1.50", "2.90"]]
TABLE = "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in ROWS) + "</table>"
PIPES = ["| " + " | ".join(row) + " |" for row in [ROWS[0], ["---"] * 3, *ROWS[1:]]]
HEADINGS = "<h1>Bread</h1><h2>Rye loaves</h2><p>Some are dark.</p><h2>White loaves</h2>"
LIST = "<ul><li>Flour<ul><li>Rye</li><li>Spelt</li></ul></li><li>Water</li></ul>"
LINK = '<p>Read <a href="/the guide">our guide</a> before you bake.</p>'


def kinds_of(html, output, format=TEXT):
    return {kind for _, kind in examined(html, output, format).inspection.damage}


@pytest.mark.parametrize(
    ("case", "kind", "who"),
    [
        ("fused", "fused", "D....."),
        ("fused-cells", "fused", "D..D.."),
        ("symbols", "symbols", ".DD.D."),  # Two more drop the formulas.
        ("sup", "symbols", "DDDDDD"),
        ("tex-script", "symbols", "DDDDDD"),
        ("indent", "layout", "...D.D"),
        ("order", "order", ".D...."),
        ("katex", None, "......"),
        ("ruby", None, "......"),
        ("inline-leak", None, "......"),
    ],
)
def test_the_cases(cases, case, kind, who):
    found = [{each["kind"] for each in result["damage"]} for result in cases[case]["results"]]
    assert found == [{kind} if mark == "D" else set() for mark in who]


@pytest.mark.parametrize(
    ("page", "output", "kind"),
    [
        ("all summer<br>Monday is", "all summerMonday is", "fused"),
        ("in 2020.<br>5 came", "in 2020.5 came", "fused"),
        ("नमस्ते<br>दुनिया", "नमस्तेदुनिया", "fused"),
        ("at −12 degrees", "at 12 degrees", "symbols"),
        ("at -12 degrees", "at 12 degrees", "symbols"),
        ("where t ≠ 0 holds", "where t 0 holds", "symbols"),
        ("for €40 each", "for 40 each", "symbols"),
        ("for €40 each", "for ?40 each", "symbols"),
        ("by 40% more", "by 40 more", "symbols"),
        ("pages 1–3 of", "pages 13 of", "symbols"),
        ("about 3.5 kilos", "about 35 kilos", "symbols"),
        ("in C++ code", "in C code", "symbols"),
        ("some 10<sup>6</sup> bees", "some 106 bees", "symbols"),
        ("some 10<sup>6</sup> bees", "some 10 6 bees", "symbols"),
        ("some 10<sup>6</sup> bees", "some 10 bees", "symbols"),
        ("so x<sup>2</sup> is", "so x2 is", "symbols"),
        ("so <math><msup><mi>x</mi><mn>2</mn></msup></math> is", "so x2 is", "symbols"),
        ("so <math><msup><mi>x</mi><mn>2</mn></msup></math> is", "so x^2 is", None),
        ("some 10<sup>6</sup> bees", "some 10^6 bees", None),
        ("some 10<sup>6</sup> bees", "some 10⁶ bees", None),
        ("as she says.<sup>1</sup> Then", "as she says.1 Then", None),
        ("40 m<sup>2</sup> of H<sub>2</sub>O", "40 m2 of H2O", None),
        ("at −12 degrees", "at -12 degrees", None),
        ("where t ≠ 0 holds", "where t != 0 holds", None),
        ("“quoted” — and so…", '"quoted" - and so...', None),
        ("café ﬁne  (really)", "cafe\u0301 fine\n( really )", None),
        ("the end.<br>Next came", "the end.Next came", None),
        ("read more → here", "read more here", None),
        ("<a>Home</a><a>About</a>", "HomeAbout", None),
        ("今日は<br>会議です", "今日は会議です", None),
    ],
)
def test_what_changes_the_meaning_and_what_is_harmless(page, output, kind):
    found = kinds_of(f"<p>{FIRST} {page} {SECOND}</p>", f"{FIRST} {output} {SECOND}")
    assert found == {kind} - {None}


@pytest.mark.parametrize(
    ("output", "lost"),
    [
        (CODE, False),
        (CODE.replace("    ", "\t"), False),
        (CODE.replace("\n", "\n\n"), False),
        ("python" + " " + CODE, False),
        ("\n".join(f"  {line}" for line in CODE.split("\n")), False),
        (" ".join(CODE.split()), True),
        (CODE.replace("    ", ""), True),
        (CODE.replace("for ", "for\n"), True),
    ],
)
@pytest.mark.parametrize("joint", ["\n", "<br>", "</div><div>"])
def test_code_keeps_its_lines_and_their_nesting(output, lost, joint):
    found = examined(f"<pre><div>{CODE.replace(chr(10), joint)}</div></pre>", output)
    assert {kind for _, kind in found.inspection.damage} == ({"layout"} if lost else set())
    assert (found.counts["code_intact"], bool(found.inspection.destroyed)) == (not lost, lost)


def test_short_units_can_be_repeated():
    items = ["Rye flour", "Salt", "Warm water"]
    html = f"<p>{FIRST}</p><ul><li>{'<li>'.join(items)}</ul>"
    found = examined(html, "\n".join([FIRST, *items, *items]))
    assert found.inspection.damage == [(unit, "repeated") for unit in (1, 2, 3)]


def test_an_images_text_is_no_repeat_and_no_move():
    html = f'<img alt="Crane to go today"><p>{FIRST}</p><h2>Crane to go today</h2>'
    for output in (f"Crane to go today\n{FIRST}", f"Crane to go today\n{FIRST}\nCrane to go today"):
        assert kinds_of(html, output) == set()


@given(st.permutations(range(6)))
def test_the_fewest_units_are_called_moved(order):
    texts = [f"Paragraph {name} is one of several." for name in "uvwxyz"]
    found = examined("<p>" + "<p>".join(texts), "\n".join(texts[n] for n in order))
    moved = {unit for unit, _ in found.inspection.damage}
    assert (rest := [n for n in order if n not in moved]) == sorted(rest)
    longest = [1] * 6
    for end in range(6):
        longest[end] += max((longest[n] for n in range(end) if order[n] < order[end]), default=0)
    assert len(rest) == max(longest)


@given(
    st.lists(st.text("ab1 2.−+€%^<,é", min_size=1), max_size=8), st.sampled_from(["\n", "\n\n• "])
)
def test_a_pages_own_text_has_no_damage(texts, joint):
    html = "".join(f"<p>{escape(text)}</p>" for text in texts)
    assert kinds_of(html, joint.join(unit.text for unit in cut(parse(html)))) == set()


@pytest.mark.parametrize(
    ("html", "kind", "format", "output", "intact"),
    [
        (TABLE, "tables", TEXT, "\n".join(map("\t".join, ROWS)), (1, 1)),
        (TABLE, "tables", TEXT, "\n".join(PIPES), (1, 1)),
        (TABLE, "tables", TEXT, "\n\n".join(map("\n".join, ROWS)), (1, 1)),
        (TABLE, "tables", TEXT, "\n".join(map("\n".join, ROWS)), (0, 1)),
        (TABLE, "tables", TEXT, "\n".join(map(" ".join, ROWS)), (0, 1)),
        (TABLE, "tables", MARKDOWN, "\n".join(PIPES), (1, 1)),
        (TABLE, "tables", MARKDOWN, TABLE, (1, 1)),
        (TABLE, "tables", MARKDOWN, "\n".join(PIPES).replace("| Rye |", "|"), (0, 1)),
        (TABLE, "tables", MARKDOWN, " ".join(PIPES), (0, 1)),
        (TABLE.replace("<table", "<table role=presentation"), "tables", MARKDOWN, TABLE, (0, 0)),
        (f"<pre>{CODE}</pre>", "code", MARKDOWN, f"```python\n{CODE}\n```", (1, 1)),
        (f"<pre>{CODE}</pre>", "code", MARKDOWN, CODE, (0, 1)),
        (HEADINGS, "headings", MARKDOWN, "## Bread\n### Rye loaves\n### White loaves", (3, 3)),
        (HEADINGS, "headings", MARKDOWN, "## Bread\n## Rye loaves\n## White loaves", (2, 3)),
        (HEADINGS, "headings", MARKDOWN, "# Bread\n**Rye loaves**\n\n## White loaves", (2, 3)),
        (HEADINGS, "headings", TEXT, "Bread\nRye loaves Some are dark.\nWhite loaves", (2, 3)),
        (LIST, "lists", MARKDOWN, "- Flour\n  - Rye\n  - Spelt\n- Water", (1, 1)),
        (LIST, "lists", MARKDOWN, "- Flour\n- Rye\n- Spelt\n- Water", (0, 1)),
        (LIST, "lists", TEXT, "• Flour\n  • Rye\n  • Spelt\n• Water", (1, 1)),
        (LIST, "lists", TEXT, "Flour Rye Spelt Water", (0, 1)),
        (LINK, "links", MARKDOWN, "Read [our guide](/the%20guide) before you bake.", (1, 1)),
        (
            LINK,
            "links",
            MARKDOWN,
            "Read [our guide](http://a.b/the%20guide) before you bake.",
            (1, 1),
        ),
        (LINK, "links", MARKDOWN, "Read our guide before you bake.", (0, 1)),
        (LINK, "links", TEXT, "Read our guide before you bake.", (0, 0)),
    ],
)
def test_structure(html, kind, format, output, intact):
    counts = examined(html, output, format).counts
    assert (counts[f"{kind}_intact"], counts[f"{kind}_kept"]) == intact


@pytest.mark.parametrize(
    ("markdown", "words"),
    [
        ("# A *b* [c](http://x.y/long/path 'title') ![alt](i.png) `d`", "A b c d"),
        ("1. a\n2. b\n\n```python\nc\n```\n> d", "a b c d"),
        ("[a][1]\n\n[1]: http://x.y", "a"),
        ("[\n\n### a\n\nb](http://x.y/z)", "a b](http://x.y/z)"),
        ("a <script> b List<T> c\n\n<style>\nd", "a <script> b List c <style> d"),
        ("![](data:image/svg+xml,%3Csvg) a\\_b &amp; c", "a_b & c"),
    ],
)
def test_markdowns_syntax_and_targets_are_no_words(markdown, words):
    assert " ".join(read_markdown(markdown).text.split()) == words


@pytest.mark.parametrize("format", [TEXT, MARKDOWN])
def test_a_faithful_rendering_of_every_shape_is_intact(format):
    kept = 0
    for page in shapes_suite():
        shown = shown_html(page.html)
        output = as_shown(shown) if format == TEXT else to_markdown(shown)
        found = examined(page.html, output, format)
        assert (found.inspection.damage, found.inspection.failures) == ([], []), page.shape
        kept += found.outcome.amounts.count(WHOLE) * bool(found.inspection.kept)
    assert kept > 1000
