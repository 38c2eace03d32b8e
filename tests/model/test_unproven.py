from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import update

from sixway.analysis.standing import _stored, standing_of
from sixway.analysis.verdict import decide
from sixway.extractors import EXTRACTORS
from sixway.inputs import from_text
from sixway.model.classifier import WITH_SIX, load_card
from sixway.model.inference import Unproven, groups_of, infer, unproven_groups
from sixway.runs.rescoring import rescore
from sixway.runs.results import load_results
from sixway.store.schema import suggestions
from sixway.views.document import TEAM
from sixway.views.estimates import notes, status
from tests.analysis.test_inference import PAGES, evidence, in_order
from tests.sample_pages import PARAGRAPHS, article, run_pages

MENU = "".join(f'<li><a href="/{n}">Section {n}</a></li>' for n in range(20))
JAPANESE = [
    "港の委員会は今朝、岸壁で会合を開き、冬が来る前に古いクレーンを撤去することを決めた。" * 3
]


def pages(paragraphs=PARAGRAPHS, lang="en", menu=MENU):
    texts = ([f"{text} {n}" for text in paragraphs] for n in range(3))
    marked_up = (article(own, lang=lang).replace("<ul>", f"<ul>{menu}") for own in texts)
    return [from_text(f"{lang}{n}.html", html) for n, html in enumerate(marked_up)]


def said(store, results):
    return " ".join(notes(standing_of(store, results)))


def widths(e):
    return np.ptp(infer(e).intervals, axis=1)


def with_errors(e, groups, strangers=(False, False)):
    unproven = Unproven(groups, np.array(strangers))
    return replace(e, shared=unproven.errors(e.errors, load_card().variants[WITH_SIX]))


def test_a_group_is_proven_by_enough_sites():
    each = [groups_of("en", "p" * 50), groups_of("ja", "p" * 50), groups_of("en", "pd")]
    found = unproven_groups(each, {"language en": 900, "language ja": 6, "few units": 20})
    assert {name: mask.tolist() for name, mask in found.items()} == {
        "language ja": [False, True, False],
        "script data": [False, False, True],
    }


def test_a_range_widens_with_the_share_of_unproven_pages():
    e = evidence()
    none, some, most = (with_errors(e, {"language ja": np.arange(PAGES) < n}) for n in (0, 99, 399))
    assert widths(none) == pytest.approx(widths(e))
    assert (widths(e) < widths(some)).all() and (2 * widths(e) < widths(most)).all()
    proven = np.arange(PAGES) >= 99
    assert widths(some.where(proven)) == pytest.approx(widths(e.where(proven)))


def test_only_a_strangers_own_range_widens():
    known, stranger = widths(with_errors(evidence(), {}, (False, True))) / widths(evidence())
    assert known == pytest.approx(1) and stranger > 1.1


def test_corrected_labels_remove_the_further_error_but_accepted_ones_do_not():
    plain = in_order(evidence(), 40)
    unproven = with_errors(plain, {"language ja": np.ones(PAGES, bool)}, (True, True))
    assert widths(unproven) == pytest.approx(widths(plain))
    unread = [replace(e, accepted=e.measured, actual=e.guessed) for e in (plain, unproven)]
    assert (widths(unread[1]) > 1.3 * widths(unread[0])).all()


def test_a_run_says_on_what_the_model_is_unproven(store):
    usual = run_pages(store, pages(), *EXTRACTORS)
    assert "wider" not in said(store, usual) + status(decide(store, usual), TEAM)
    mixed = [*pages(JAPANESE, "ja"), *pages(menu="")[:2]]
    results = run_pages(store, mixed, "resiliparse", "trafilatura:favor_recall=true")
    assert "3 pages in less familiar languages (ja) and 2 pages of fewer" in said(store, results)
    assert "unproven on most" in status(decide(store, results), TEAM)
    assert "output of trafilatura (favor_recall=True)." in said(store, results)
    e = standing_of(store, results).gathered.evidence["score"]
    assert (widths(e) > widths(replace(e, shared=()))).all()


def test_an_earlier_models_estimates_get_wider_ranges_until_they_are_rescored(store):
    results = run_pages(store, pages(), "resiliparse")
    before = np.ptp(standing_of(store, results).belief().intervals)
    with store.write() as db:
        db.execute(update(suggestions).values(variant="page_only", hash=suggestions.c.hash + "0"))
    for cached in _stored, standing_of:
        cached.cache_clear()
    assert np.ptp(standing_of(store, results).belief().intervals) > before
    assert "An earlier version" in said(store, results)
    assert "An earlier version" not in said(store, load_results(store, rescore(store, results.run)))
