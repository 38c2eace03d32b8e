import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixway.content.alignment import UnitIndex, align
from sixway.content.text import spaced
from sixway.scoring.counts import Wanted
from tests.sample_pages import PARAGRAPHS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The crane's 3.5 tons", "the crane s 3 5 tons"),
        ("भारत की राजधानी दिल्ली है।", "भारत की राजधानी दिल्ली है"),
        ("今日は東京で会議。iPhoneの話", "今日 は 東京 で 会議 iphone の 話"),
        ("我们今天在北京开会", "我们 今天 在 北京 开会"),
        ("สวัสดีครับอากาศดี", "สวัสดี ครับ อากาศ ดี"),
        ("한국어 문장입니다", "한국어 문장입니다"),
        ("كَتَبَ الوَلَدُ", "كَتَبَ الوَلَدُ"),
        (unicodedata.normalize("NFD", "Tiếng Việt"), "tiếng việt"),
        ("Hafen\xadkran ❤️ ...", "hafenkran"),
        ("clo\u200bsed Nov\ufeffember שלו\u200fם", "closed november שלום"),
        ("สวัสดี\u200bครับ", "สวัสดี ครับ"),
    ],
)
def test_words_are_whole_in_every_script(text, words):
    assert spaced(text).split() == words.split()


def test_one_changed_word_of_japanese_costs_one_word():
    assert Wanted("今日は東京で会議", (), "").count("今日は京都で会議") == (4, 5, 5, 0)


TEXT = st.lists(st.sampled_from([*"aabBİΣ_1²日本काำ\u0301\xad", " ", " ", ".", "\n"])).map("".join)


@given(TEXT, TEXT)
def test_counts_are_those_of_two_bags_of_words(output, reference):
    ours, theirs = (Counter(spaced(text).split()) for text in (output, reference))
    expected = (ours & theirs).total(), ours.total(), theirs.total(), 0
    assert Wanted(reference, (), "").count(output) == expected
    assert spaced(output).count("\n") == output.count("\n")


@given(st.lists(st.tuples(st.sampled_from("ab."), st.booleans()), max_size=10), st.booleans())
def test_labels_and_a_reference_agree_and_unscored_units_count_on_neither_side(units, fused):
    words = ("Paragraph", "ﬁnds", "the", "Straße", "and", "tokens")
    texts = [" ".join(f"{word}{n}" for word in words) for n in range(len(units))]
    labels, tally = "".join(label for label, _ in units), Counter(units)
    parts = [
        text if fused and label == "." else f"{text}\n"
        for text, (label, kept) in zip(texts, units, strict=True)
        if kept
    ]
    right, leaked, lost = (6 * tally[key] for key in (("a", True), ("b", True), ("a", False)))
    with_unscored = "\n".join(t for t, label in zip(texts, labels, strict=True) if label != "b")
    output = "".join(parts)
    for reference in (None, with_unscored):
        for amounts in (None, align(UnitIndex(texts), output).amounts):
            found = Wanted(reference, texts, labels).count(output, amounts)
            assert found == (right, right + leaked, right + lost, 0)


def test_text_that_is_on_no_unit_is_leaked():
    right, returned, wanted, _ = Wanted(None, PARAGRAPHS, "a.b").count(f"{PARAGRAPHS[0]} Photo: AP")
    assert (right, returned) == (wanted, wanted + 2)
