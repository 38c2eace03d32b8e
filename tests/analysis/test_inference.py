"""On made-up scores, where the truth is known and the model can be made as wrong as we like."""

from dataclasses import replace

import numpy as np
import pytest

from sixway.model.inference import Evidence, draw_rates, infer

PAGES = 400


def evidence(seed=0, bias=0.0):
    """The model puts the first contender 0.05 ahead. It overrates it on the doubtful pages."""
    random = np.random.default_rng(seed)
    doubt = np.where(np.arange(PAGES) % 2, 0.12, 0.03)
    guessed = random.uniform(0.5, 0.8, (PAGES, 1)) + np.array([0.05, 0])
    errors = doubt[:, None, None] ** 2 * np.eye(2)
    actual = guessed + doubt[:, None] * random.normal(size=(PAGES, 2))
    actual[:, 0] -= 2 * bias * (doubt > 0.1)
    none, rates = np.zeros(PAGES, bool), draw_rates(guessed, errors)
    keys = random.exponential(1 / rates)
    return Evidence(
        guessed, errors, np.arange(PAGES), 0.1, 0.02, none, actual, none, none, rates, keys
    )


def in_order(e, count):
    return replace(e, measured=e.keys.argsort().argsort() < count)


def width(e):
    return np.ptp(infer(e).intervals[0])


def test_without_labels_nothing_is_settled_and_one_site_is_less_sure_than_many():
    e = evidence()
    assert infer(e).values == pytest.approx(e.guessed.mean(axis=0))
    assert infer(e).chances[0] > 0.9 and not infer(e).settled
    assert width(replace(e, sites=np.zeros(PAGES, int))) > 1.5 * width(e)


def test_doubtful_pages_come_earlier_yet_the_correction_is_unbiased():
    trials = [in_order(evidence(seed, bias=0.12), 40) for seed in range(150)]
    assert np.mean([e.measured[1::2].sum() for e in trials]) > 26
    beliefs, truths = list(map(infer, trials)), [e.actual.mean(axis=0)[0] for e in trials]
    errors = [belief.values[0] - truth for belief, truth in zip(beliefs, truths, strict=True)]
    assert abs(np.mean(errors)) < 0.005
    assert np.mean(np.abs(errors) <= [np.ptp(b.intervals[0]) / 2 for b in beliefs]) >= 0.9
    assert np.mean([belief.leader == 1 for belief in beliefs]) > 0.95


def test_more_labels_narrow_the_interval_until_the_choice_is_settled():
    widths = [width(in_order(evidence(), count)) for count in (10, 40, 160, 399, 400)]
    assert widths == sorted(widths, reverse=True) and widths[-1] == 0
    assert not infer(in_order(evidence(), 9)).settled
    assert infer(in_order(evidence(), 60)).settled


@pytest.mark.parametrize("came_labelled", [True, False])
def test_pages_that_people_chose_correct_no_other_page(came_labelled):
    e = evidence()
    worst = (e.actual - e.guessed)[:, 0].argsort().argsort() < 40
    belief = infer(replace(e, measured=worst, came_labelled=worst & came_labelled))
    assert not belief.corrected and not belief.settled
    assert belief.values == pytest.approx(
        np.where(worst[:, None], e.actual, e.guessed).mean(axis=0)
    )


def test_skipping_a_page_does_not_end_the_draw():
    e = in_order(evidence(), 30)
    skipped = replace(e, measured=e.measured & (e.keys > e.keys.min()))
    assert infer(skipped).corrected and infer(skipped).drawn == 29


def test_accepting_suggestions_unread_never_beats_the_models_own_interval():
    e = evidence()
    agreeing = replace(in_order(e, 12), actual=e.guessed)
    stamped = replace(agreeing, accepted=agreeing.measured)
    assert width(stamped) > max(width(agreeing), width(e))
    assert infer(agreeing).checked and not infer(stamped).checked


def test_contenders_with_the_same_output_share_their_chance():
    e = evidence()
    twins = replace(e, guessed=e.guessed[:, [0, 0]], errors=e.errors[:, :1, :1] * np.ones((2, 2)))
    assert infer(twins).chances == pytest.approx([0.5, 0.5])
