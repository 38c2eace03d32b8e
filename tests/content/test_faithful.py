"""A faithful rendering is never flagged, and a change of a sign, a number or code always is."""

from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixway.extractors.converters import to_markdown, to_text
from sixway.vocabulary import KEPT, MARKDOWN, TEXT
from tests.content.examining import examined
from tests.sample_pages import PARAGRAPHS

FIRST, SECOND, THIRD = PARAGRAPHS
CONVERTERS = {MARKDOWN: to_markdown, TEXT: to_text}
formats = pytest.mark.parametrize("format", CONVERTERS)

words = st.sampled_from(
    """rye salt 3.5 −12 40% £4 a*b snake_case <name> [x] C++ “so” x|y 2½ #1 1. - &amp; \\n `t` ⭐
    naïve 会議 (a) a/b""".split()  # noqa: SIM905
)
phrases = st.lists(words, min_size=1, max_size=4).map(" ".join).map(escape)
inlines = st.builds(
    str.format,
    st.sampled_from(
        ["{}", "<em>{}</em>", "un<b>{}</b>", "<code>{}</code>", '<a href="a b.html">{}</a>']
    ),
    phrases,
)
sentences = st.lists(inlines, min_size=1, max_size=4).map(" ".join)
code_lines = st.lists(
    st.builds(str.__add__, st.sampled_from(["", "  ", "    "]), phrases), min_size=1, max_size=4
).map("\n".join)
BLOCKS = [
    "<p>The miller wrote in the ledger {0} today.</p>",
    "<h2>A heading that names {0} too</h2>",
    "<ol start=3><li>Open the sluice gate by {0} slowly<ul><li>Wait for the stones</ul></ol>",
    "<table><tr><th>Flour<th>Price<tr><td>Coarse rye<td>Sold this week at {0} each</table>",
    "<table><tr><!-- a --><td>Flour<td>Is</tr><!-- b --><tr><td>Rye<td><ul><li>At {0} now</table>",
    "<blockquote>The abbot once said {0} aloud.</blockquote>",
    "<pre><code>def weigh_the_sacks():\n{1}\n}}</code></pre>",
]


@formats
@given(st.sampled_from(BLOCKS), sentences, code_lines)
def test_a_faithful_rendering_is_never_flagged(format, block, sentence, code):
    html = f"<p>{FIRST}</p>{block.format(sentence, code)}<p>{SECOND}</p>"
    found = examined(html, CONVERTERS[format](html), format)
    assert (found.inspection.damage, found.inspection.failures) == ([], [])
    assert set(found.outcome.amounts) <= set(KEPT)


def flagged(format, html, changed):
    found = examined(html, CONVERTERS[format](changed), format)
    return bool(found.inspection.damage)


@formats
@given(
    st.sampled_from(["{}", f"{FIRST} {{}}", f"{{}} {SECOND}", f"{FIRST} {{}} {SECOND}"]),
    st.sampled_from(["", "-", "+", "£", "$", "≥", "±"]),
    st.sampled_from(["", "-", "+", "£", "$", "≥", "±"]),
    st.integers(0, 99_999),
    st.integers(0, 99_999),
)
def test_another_sign_or_number_is_always_flagged(format, place, sign, new_sign, number, new):
    def page(figure):
        return f"<p>{THIRD}</p><p>{place.format(figure)}</p><p>The end of the page.</p>"

    if sign != new_sign:
        assert flagged(format, page(f"{sign}{number}"), page(f"{new_sign}{number}"))
    if number != new and place != "{}":  # A block that is only another number is lost.
        assert flagged(format, page(f"{sign}{number}"), page(f"{sign}{new}"))


@formats
@given(st.data(), st.sampled_from(["", *"x0;_'\\}"]))
def test_another_character_in_code_is_always_flagged(format, data, other):
    code = 'if (sacks[0] > hoist_limit) {\n  stop("the hoist", -1);\n  log_the_weight(sacks);\n}'
    at = data.draw(
        st.sampled_from([at for at, char in enumerate(code) if char not in (" ", "\n", other)])
    )
    html, changed = (
        f"<p>{FIRST}</p><pre>{escape(each)}</pre><p>{SECOND}</p>"
        for each in (code, code[:at] + other + code[at + 1 :])
    )
    assert flagged(format, html, changed)


odd_texts = st.text("ab 1²½ßİ\u1100\u200b\u1161\u0301ﬁ会.,-^¶#|`*[]<>\n", max_size=60)


@formats
@given(odd_texts, odd_texts, st.sampled_from(["p", "pre", "h2", "li"]))
def test_any_output_can_be_compared_with_any_page(format, ours, theirs, tag):
    html = f"<{tag}>{FIRST[:50]}{escape(ours)}{SECOND[:50]}</{tag}><p>{escape(ours)}<a href=#>#</a>"
    found = examined(html, f"{FIRST[9:50]}{theirs}{SECOND[:45]}\n{ours}", format)
    assert all(found.outcome.amounts[unit] in KEPT for unit, _ in found.inspection.damage)
