"""The one way to count: what it touches, and that it gives the same anywhere."""

import pickle
import subprocess
import sys
from dataclasses import replace

import pytest

from sixway.content.alignment import UnitIndex, align
from sixway.inputs import from_text
from sixway.runs.recording import PageInStore
from sixway.runs.results import page_detail
from sixway.scoring.counts import UNIT_COUNTS, LabelledPage, Output, Parts, count
from sixway.scoring.examination import PageText
from tests.sample_pages import PARAGRAPHS, article, run_pages

IN_A_WORKER = """
import pickle, sys
from sixway.scoring.counts import count
pickle.dump(count(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
assert not {"sixway.store", "sqlalchemy"} & sys.modules.keys()
"""


class Unreadable(list):
    def __iter__(self):
        pytest.fail("It read the page.")


@pytest.mark.parametrize("texts", [[], ["Some words", "…", "More of them"]])
def test_no_text_needs_no_aligning(texts):
    page = LabelledPage(Unreadable(texts), "a" * len(texts))
    [counted] = count(page, [Output()], Parts.CONDITION)
    assert counted.found.outcome == PageText(texts).outcome(align(UnitIndex(texts), ""))


def test_a_known_outcome_gives_the_same_counts_without_the_text():
    page = LabelledPage(PARAGRAPHS, "a.b")
    [whole] = count(page, [Output(f"{PARAGRAPHS[0]}\n{PARAGRAPHS[2][:60]}")])
    [again] = count(page, [Output(outcome=whole.found.outcome)], Parts.UNITS)
    assert again.found is None
    assert again.counts.items() < whole.counts.items()
    assert whole.by_kind.sum(axis=1).tolist() == [whole.counts[name] for name in UNIT_COUNTS]


def test_another_process_gives_a_runs_counts_without_a_store(store):
    texts = [*PARAGRAPHS, 'Read <a href="https://example.com/guide">our guide</a> before you go.']
    document = replace(from_text("a", article(texts)), reference="\n".join(PARAGRAPHS[:2]))
    results = run_pages(store, [document], "resiliparse", "trafilatura:format=markdown")
    outputs = [
        Output(row.returned, row.format) for row in page_detail(store, results, 0).extractions
    ]
    page = PageInStore(store, results.pages[0])
    here = count(page, outputs)  # The page now holds hashes that another process would not share.
    sent = pickle.dumps((page, outputs))
    worker = subprocess.run([sys.executable, "-c", IN_A_WORKER], input=sent, capture_output=True)
    assert worker.returncode == 0, worker.stderr.decode()
    for slot, there in enumerate(pickle.loads(worker.stdout)):
        assert there.counts == here[slot].counts
        assert there.counts == {name: results.counts[name][0, slot] for name in there.counts}
        assert there.counts["shared_words"] > 0 < there.counts["words_right"]
