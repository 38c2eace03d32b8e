"""Right answers from the public corpora."""

import json

import numpy as np
import pytest

from sixway.cli import main
from sixway.content.alignment import UnitIndex, align
from sixway.content.shells import is_shell
from sixway.content.units import cut, parse
from sixway.inputs import read_paths
from sixway.vocabulary import KEPT
from tests.sample_pages import word_f1

pytestmark = pytest.mark.corpus

PUBLISHED = {
    "readability_js": (0.9467, 0.9139, 0.9820),
    "trafilatura": (0.9575, 0.9383, 0.9775),
    "newspaper": (0.9487, 0.9639, 0.9339),
    "goose3": (0.8964, 0.9403, 0.8565),
    "justext": (0.8038, 0.8582, 0.7559),
    "rs_trafilatura": (0.9700, 0.9510, 0.9897),
}
PLAIN_CALLS = (0.947, 0.952, 0.898, 0.938, 0.875, 0.798)


@pytest.fixture
def run(tmp_path, capsys):
    def call(*words):
        assert main(["run", *map(str, words), "--json", f"--db={tmp_path}/results.db"]) == 0
        return json.loads(capsys.readouterr().out)

    return call


def rebuilt(texts, kept):
    return "\n".join(text for text, keep in zip(texts, kept, strict=True) if keep)


def test_published_outputs_get_their_published_figures(run, corpora):
    files = [f"--predictions={corpora}/zyte/output/{name}.json" for name in PUBLISHED]
    scored = run(corpora / "zyte", *files)["contenders"]
    names = ("shingle_f1", "shingle_precision", "shingle_recall")
    assert [tuple(round(c[name], 4) for name in names) for c in scored] == list(PUBLISHED.values())


def test_the_six_on_zyte(run, corpora):
    found = run(corpora / "zyte")
    figures = [contender["shingle_f1"] for contender in found["contenders"]]
    assert round(figures[0], 3) == PLAIN_CALLS[0]
    assert all(ours > plain - 0.005 for ours, plain in zip(figures, PLAIN_CALLS, strict=True))
    fidelity = [
        [
            word_f1(rebuilt([u["text"] for u in page["units"]], r["kept"]), r["text"])
            for r in page["results"]
        ]
        for page in found["pages"]
    ]
    assert np.mean(fidelity, axis=0).min() >= 0.98


def test_snippets_are_scored_by_language(run, corpora):
    found = run(corpora / "snippets.zip", "-e", "resiliparse")
    assert len(found["pages"]) == 182
    assert found["groups"]["language"]["de"][0]["snippet_f1"] > 0.5


@pytest.mark.parametrize(("corpus", "least"), [("zyte", 0.995), ("wcxb.zip", 0.99)])
def test_article_units_rebuild_the_reference(corpora, corpus, least):
    scores = []
    for page in read_paths([corpora / corpus]):
        units = cut(tree := parse(page.html))
        if page.reference and not is_shell(tree, units):  # A shell's text is not in its HTML.
            texts = [unit.text for unit in units]
            kept = [amount in KEPT for amount in align(UnitIndex(texts), page.reference).amounts]
            scores.append(word_f1(rebuilt(texts, kept), page.reference))
    assert np.mean(scores) >= least
