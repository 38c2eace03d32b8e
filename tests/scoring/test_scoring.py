import math
import re
from collections import Counter
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixway.inputs import DeclaredUnit, Document, Predictions
from sixway.scoring.counts import LabelledPage, Output, Reference, count
from sixway.scoring.examination import PageText
from sixway.scoring.metrics import METRICS
from tests.sample_pages import run_pages, word_f1

TITLE, STORY = "Crane goes", "The rusty crane will leave the harbour before winter."
MORE, PROMO = "The fishermen are sorry about it.", "Subscribe to the weekly newsletter today."


def page(name, *units, reference=None):
    html = f"<!-- {name} -->" + "".join(f"<p>{text}</p>" for text, _ in units)
    declared = tuple(DeclaredUnit(*unit) for unit in units)
    return Document(name, html, declared=declared, reference=reference)


def mixed(name):
    return page(name, (TITLE, None), (STORY, "article"), (MORE, "article"), (PROMO, "boilerplate"))


def score(store, pages, **outputs):
    results = run_pages(store, pages, predictions=[Predictions("tool", None, outputs)])
    return {name: results.value(name)[0] for name in METRICS}, results.totals


def test_the_worked_example_in_the_docs(store):
    pages = [mixed("one"), mixed("two"), page("three", (STORY, "article"))]
    figures, totals = score(store, pages, one=f"{TITLE}\n{STORY}\n{PROMO}", two="", three=STORY)
    assert figures["answered"] == 2 / 3
    assert figures["recall"] == 2 / 5
    assert figures["leak_rate"] == 1 / 2
    assert figures["leak_share"] == 35 / 79
    assert totals["contaminating_tokens"][0] == 4
    assert figures["token_precision"] == 4 / 8
    assert figures["token_f1"] == pytest.approx(2 * 4 / (8 + 12))
    assert (totals["mixed_answered"][0], totals["mixed"][0]) == (1, 2)


def test_recall_counts_pages_that_are_not_mixed(store):
    pages = [mixed("one"), page("list", (STORY, "article"), (MORE, "article"))]
    figures, _ = score(store, pages, one=f"{STORY} {MORE}", list="")
    assert (figures["recall"], figures["token_f1"]) == (0.5, 1)


def test_text_outside_labelled_units_counts_neither_way(store):
    figures, _ = score(store, [mixed("one")], one=f"{TITLE}\n{STORY}\n{MORE}")
    assert (figures["token_precision"], figures["leak_share"]) == (1, 0)


def test_silence_has_no_precision_and_no_f1_to_its_credit(store):
    figures, _ = score(store, [mixed("one")], one="")
    assert math.isnan(figures["token_precision"])
    assert math.isnan(figures["word_f1"])
    assert figures["token_f1"] == figures["recall"] == 0


def test_a_page_without_an_article_can_still_leak(store):
    figures, _ = score(store, [page("menu", (PROMO, "boilerplate"))], menu=PROMO)
    assert figures["leak_rate"] == 1
    assert math.isnan(figures["recall"])


def test_an_empty_reference_wants_an_empty_output(store):
    pages = [page(name, (PROMO, None), reference="") for name in ("quiet", "loud")]
    assert score(store, pages, quiet="", loud=PROMO)[0]["word_f1"] == 0.5


def test_shared_and_function_words_are_no_content_tokens():
    page = PageText(["The crane and the harbour, the harbour", "A crane, although old and rusty"])
    assert page.sizes[1] == [1, 2]


@pytest.mark.parametrize(
    ("output", "reference", "words", "shingles"),
    [
        ("a b c d e", "a b c d x y", (6, 5, 4), (3, 2, 1)),
        ("A b c d", "a b c d", (4, 4, 4), (1, 1, 0)),
        ("a a a", "a", (1, 3, 1), (1, 1, 0)),
        ("a, b!", "a b", (2, 2, 2), (1, 1, 1)),
        ("", "a", (1, 0, 0), (1, 0, 0)),
    ],
)
def test_text_counts(output, reference, words, shingles):
    assert tuple(Reference(reference).count(output).values())[:6] == (*words, *shingles)


def test_snippets_are_found_across_line_breaks():
    counts = Reference(None, ("one  two", "three"), ("four",)).count("one\ntwo four")
    assert list(counts.values())[6:] == [2, 1, 1, 1]


WORDS = st.lists(
    st.sampled_from([*"aaabBİΣσ_1²日", " ", " ", " ", ". ", "\n", "\u0301"]), max_size=40
)


@given(WORDS.map("".join), WORDS.map("".join))
def test_text_counts_follow_their_definitions(output, reference):
    def bag(text):
        return Counter(re.findall(r"\w+", normalize("NFC", text).lower()))

    def shingles(text):
        words = re.findall(r"\w+", normalize("NFC", text))
        return Counter(tuple(words[n : n + 4]) for n in range(max(bool(words), len(words) - 3)))

    expected = [
        found.total()
        for count in (bag, shingles)
        for found in (count(reference), count(output), count(reference) & count(output))
    ]
    assert list(Reference(reference).count(output).values())[:6] == expected
    assert 0 <= word_f1(output, reference) == word_f1(reference, output) <= 1


@given(st.lists(st.tuples(st.sampled_from("ab."), st.booleans()), max_size=12))
def test_unit_counts_match_a_plain_tally(units):
    texts = [f"paragraph{n}x is made of words{n}y and tokens{n}z" for n in range(len(units))]
    output = "\n".join(t for t, (_, kept) in zip(texts, units, strict=True) if kept)
    labels = "".join(label for label, _ in units)
    [counted] = count(LabelledPage(texts, labels), [Output(output)])
    counts, tally = counted.counts, Counter(units)
    assert counts["recovered_units"] == tally["a", True]
    assert counts["leaked_units"] == tally["b", True]
    assert counts["article_units"] == labels.count("a")
