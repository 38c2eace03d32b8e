from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.suggestions.networks import fit_network
from sixway.extractors import default_contenders
from sixway.model.calibration import WITH_SIX, load_card
from sixway.model.classifier import WEIGHTS, choose, load_model
from sixway.model.guesses import unpacked
from sixway.model.outline import outline_of
from sixway.model.scopes import Scopes
from sixway.model.scores import raw_scores
from sixway.scoring.metrics import f_scores
from sixway.scoring.text_counts import word_f1
from sixway.scoring.word_counts import Wanted
from tests.samples import PARAGRAPHS, article

TAGS = ["div", "p", "li", "h2", "a", "b", "td", "table", 'span class="x y"', "nav hidden", "select"]
pieces = st.sampled_from([f"<{tag}>" for tag in TAGS] + [f"</{t.split()[0]}>" for t in TAGS])
markup = st.lists(pieces | st.text("ab İ字.$😀", max_size=9) | st.just("<br><br>"), max_size=40)
pages = markup.map(lambda parts: "".join(parts) + "</select></table><p>end")


def test_the_shipped_model_is_small_and_was_trained_on_the_pinned_extractors():
    assert WEIGHTS.stat().st_size < 3_000_000
    assert load_card().six == [contender.spec for contender in default_contenders()]


def test_it_finds_the_article_of_a_plain_page():
    outline = outline_of(article())
    chosen = choose(load_model().chances(outline, None), outline.unit_words)
    picked = [text for text, keep in zip(outline.texts, chosen, strict=True) if keep]
    assert [text for text in picked if text != "Crane to go"] == PARAGRAPHS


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
