from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.suggestions.networks import fit_network
from sixway.extractors import default_contenders
from sixway.model.classifier import WEIGHTS, WITH_SIX, _gathered, choose, load_card, load_model
from sixway.model.estimates import raw_scores, unpacked
from sixway.model.features import ELLIPSIS, NO_ENDING, QUESTION, SENTENCE, Scopes, ending_of
from sixway.model.outline import outline_of
from sixway.scoring.counts import Wanted
from sixway.scoring.metrics import f_scores
from tests.sample_pages import PARAGRAPHS, article, word_f1

TAGS = ["div", "p", "li", "h2", "a", "b", "td", "table", 'span class="x y"', "nav hidden", "select"]
pieces = st.sampled_from([f"<{tag}>" for tag in TAGS] + [f"</{t.split()[0]}>" for t in TAGS])
markup = st.lists(pieces | st.text("ab İ字.$😀", max_size=9) | st.just("<br><br>"), max_size=40)
pages = markup.map(lambda parts: "".join(parts) + "</select></table><p>end")


def suggested(html):
    outline = outline_of(html)
    chosen = choose(load_model().chances(outline, None), outline.unit_words)
    return [text for text, keep in zip(outline.texts, chosen, strict=True) if keep]


def test_the_shipped_model_is_small_and_was_trained_on_the_pinned_extractors():
    assert WEIGHTS.stat().st_size < 3_000_000
    assert load_card().six == [contender.spec for contender in default_contenders()]


def test_it_finds_the_article_of_a_plain_page():
    assert [text for text in suggested(article()) if text != "Crane to go"] == PARAGRAPHS


def test_a_short_japanese_article_among_many_links_is_judged_as_it_is_in_english():
    def judged(sentence, headline):
        links = "".join(f'<li><a href="/{n}">{headline} {n}</a>' for n in range(40))
        html = article([sentence * 2, sentence * 3]).replace("</main>", f"</main><ul>{links}</ul>")
        outline = outline_of(html)
        six = np.tile([float(sentence.strip() in text) for text in outline.texts], (6, 1))
        chances = load_model().chances(outline, six)
        assert np.flatnonzero(choose(chances, outline.unit_words)).tolist() == [3, 4]
        return chances

    english = judged("The board decided to remove the old crane. ", "Council passes bridge budget")
    japanese = judged("委員会は古いクレーンの撤去を決めた。", "市議会、橋の予算を可決")
    assert japanese == pytest.approx(english, abs=0.15)


def test_a_text_weighs_about_the_same_in_any_script():
    sayings = [
        "The committee decided to remove the old crane before the winter comes.",
        "委員会は冬が来る前に古いクレーンを撤去することを決めた。",
        "委员会决定在冬天到来之前拆除那台旧起重机。",
        "위원회는 겨울이 오기 전에 낡은 크레인을 철거하기로 결정했다.",
    ]
    outline = outline_of("".join(f"<p>{text}" for text in sayings))
    assert Scopes(outline).chars == pytest.approx(len(sayings[0]), rel=0.15)
    assert outline.unit_words.min() > 5
    endings = map(ending_of, [*sayings, "निर्णय लिया।", "«Oui.»", "なぜ？", "More […]", "Home", ")"])
    assert list(endings) == [SENTENCE] * 6 + [QUESTION, ELLIPSIS, NO_ENDING, NO_ENDING]


@pytest.mark.parametrize(
    "script", ['type="application/ld+json">{"articleBody": "%s"}', '>state = {"body": "%s"}']
)
def test_an_article_that_is_only_in_a_script_is_suggested(script):
    head = f"<script {script % ' '.join(PARAGRAPHS)}</script>"
    assert " ".join(PARAGRAPHS) in suggested(article(["Loading the story"], head=head))


def test_a_scripts_data_does_not_displace_the_article_that_is_shown():
    other = "A story from another page of the site is kept ready here for the next click. " * 30
    head = f'<meta property="og:type" content="article"><script>s = {{"body": "{other}"}}</script>'
    assert other.strip() in outline_of(article(head=head)).texts
    assert [text for text in suggested(article(head=head)) if text != "Crane to go"] == PARAGRAPHS


def test_a_template_inside_the_article_is_not_suggested():
    html = article(PARAGRAPHS[:2]).replace("</article>", f"<template><p>{PARAGRAPHS[2]}</template>")
    assert [text for text in suggested(html) if text != "Crane to go"] == PARAGRAPHS[:2]


def test_the_likeliest_copy_of_a_text_draws_on_the_others():
    before, first_copy = np.array([0.3, 0.9, 0.4, 0.9, 0.2, 0.3]), np.array([0, 1, 0, 1, 4, 4])
    after = _gathered(before, first_copy, first_copy < 4)
    assert after == pytest.approx([0.12, 1, 0.58, 0.8, 0.2, 0.3])


def test_an_output_that_lacks_a_doubtful_unit_is_never_estimated_as_perfect():
    outline = outline_of(article(head='<meta property="og:type" content="article">'))
    kept = np.tile([float(text in PARAGRAPHS) for text in outline.texts], (6, 1))
    raw = raw_scores(outline, 0.01 + 0.98 * kept[0], [" ".join(PARAGRAPHS)] * 6, kept, kept)
    guess = raw.calibrated(load_card().variants[WITH_SIX])
    right, returned, wanted = guess.counts
    assert ((guess.scores > 0.95) & (guess.scores < 1)).all()
    assert (right < returned).all() and (right < wanted).all()


@given(pages)
def test_an_element_holds_the_units_below_it_and_no_others(html):
    outline = outline_of(html)
    elements, below = outline.elements, {}
    for unit, element in enumerate(outline.leaf):
        while element:
            below.setdefault(element, []).append(unit)
            element = elements.parent[element]
    for element, units in below.items():
        assert units == list(range(elements.start[element], elements.end[element]))
    assert (elements.start[0], elements.end[0]) == (0, len(outline.texts))
    depths = Scopes(outline).down_the_tree(np.sign(elements.depth), np.add)
    assert (depths == elements.depth).all()


@given(pages, st.booleans())
def test_any_markup_gets_chances_and_scores_between_0_and_1(html, with_six):
    outline = outline_of(html)
    kept = np.tile([[1.0], [0.0]], (3, len(outline.texts)))
    six = kept if with_six else None
    chances = load_model().chances(outline, six)
    assert ((chances >= 0) & (chances <= 1)).all()
    raw = raw_scores(outline, chances, [" ".join(outline.texts), ""] * 3, kept, six)
    guess = raw.calibrated(load_card().variants[WITH_SIX])
    assert (guess.scores[:, 0] > 0).all() and (guess.scores[:, 1] == 0).all()
    assert (np.linalg.eigvalsh(guess.errors) > -1e-9).all()
    stored = unpacked([guess.packed()], 6)
    for name, values in vars(guess).items():
        assert getattr(stored, name)[0] == pytest.approx(values, abs=1e-4)


def test_a_very_deep_page_needs_no_recursion():
    outline = outline_of("<div>word " * 4000)
    assert np.isfinite(load_model().chances(outline, None)).sum() == 4000


@given(st.lists(st.tuples(st.floats(0.01, 1), st.integers(1, 99)), min_size=1, max_size=7))
def test_no_other_choice_of_units_has_a_higher_expected_f1(units):
    chances, words = np.array(units).T

    def expected(chosen):
        return (chances * words) @ chosen / (words @ chosen + chances @ words)

    best = max(expected(np.array(chosen)) for chosen in product([0, 1], repeat=len(units)))
    assert expected(choose(chances, words)) == pytest.approx(best)


@given(st.text("ab c", max_size=20), st.text("ab c", max_size=20))
def test_word_counts_give_the_scorers_word_f1(output, reference):
    score = f_scores(np.array(Wanted(reference, (), "").count(output)[:3], float))[0]
    assert score == pytest.approx(word_f1(output, reference))


def test_training_learns_what_no_single_feature_says():
    inputs = np.random.default_rng(0).normal(size=(2000, 2)).astype(np.float32).repeat(6, axis=1)
    labels = inputs[:, 0] * inputs[:, -1] > 0
    network = fit_network(inputs, labels, np.ones(2000), seed=0)
    assert np.mean((network.chances(inputs) > 0.5) == labels) > 0.9
