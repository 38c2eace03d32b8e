from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pytest
from sqlalchemy import func, select

from sixway.errors import UserError
from sixway.extractors import EXTRACTORS, Contender
from sixway.inputs import Predictions, from_text
from sixway.progress import Stopped
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.runs.rescoring import rescore, with_current_labels
from sixway.runs.results import load_results, page_detail
from sixway.runtimes import Limits, shared_pool
from sixway.store import Store
from sixway.store.runs import (
    Settings,
    cancel_run,
    delete_run,
    get_run,
    list_runs,
    notices_of,
    rename_run,
)
from sixway.store.schema import entries, extractions
from sixway.store.suites import entry_ids
from sixway.suites.labels import set_labels
from tests.sample_pages import PARAGRAPHS, article, numbered, run_pages, run_suite, suite_of

FAST = [Contender.of("resiliparse"), Contender.of("justext")]


def extracted(store):
    with store.read() as db:
        return db.scalar(select(func.count()).select_from(extractions))


def test_extractions_are_stored_once_and_reused(store):
    suite, _ = suite_of(store, numbered(3))
    first = run_suite(store, suite, "resiliparse")
    second = run_suite(store, suite, "resiliparse", "justext")
    assert extracted(store) == 6
    assert (first.counts["extraction_id"][:, 0] == second.counts["extraction_id"][:, 0]).all()
    assert first.run.suite_hash == second.run.suite_hash


def test_repeats_are_made_on_request(store):
    suite, _ = suite_of(store, numbered(2))
    assert run_suite(store, suite, "justext").totals["repeated_calls"] == 0
    assert run_suite(store, suite, "justext", settings=Settings(repeats=3)).totals["stable"] == 2


def test_marks_make_no_difference_to_any_extractor(store):
    plain, marked = (from_text("a.html", article(marked=m)) for m in (False, True))
    assert marked.html == plain.html == article()
    results = run_pages(store, [plain, marked], *EXTRACTORS)
    assert (results.counts["extraction_id"][0] == results.counts["extraction_id"][1]).all()
    assert results.totals["answered"].tolist() == [2] * 6


def test_a_hang_is_stored_and_every_other_page_is_scored(store):
    deep = f'<body data-unit="article">{"<div>" * 2000}{PARAGRAPHS[0]}{"</div>" * 2000}'
    suite, _ = suite_of(store, [from_text("deep.html", deep), *numbered(2)])
    brief = Settings(limits=Limits(seconds=3))
    results = run_suite(store, suite, "readability", "resiliparse", settings=brief)
    assert results.statuses.tolist() == [["timeout", "ok"], ["ok", "ok"], ["ok", "ok"]]
    assert results.counts["recovered_units"][0].tolist() == [0, 1]
    assert results.pages[0].cut_short
    run_suite(store, suite, "readability", settings=brief)
    assert extracted(store) == 6
    run_suite(store, suite, "readability", settings=Settings(limits=Limits(seconds=5)))
    assert extracted(store) == 7  # More time is another chance, and the first run stays as it was.


class Cancelling:
    """Real workers, until a number of tasks have been done; then it cancels the run."""

    size = 1

    def __init__(self, store, run_id, after):
        self.store, self.run_id, self.left = store, run_id, after

    def submit(self, task):
        self.left -= 1
        if self.left >= 0:
            return shared_pool().submit(task)
        cancel_run(self.store, self.run_id)
        return Future()


def test_a_cancelled_run_resumes_without_redoing_work(store):
    suite, _ = suite_of(store, numbered(40))
    run_id = create_run(store, suite.id, FAST)
    with pytest.raises(Stopped):
        execute(store, run_id, Cancelling(store, run_id, after=50))
    assert get_run(store, run_id).status == "cancelled"
    with pytest.raises(UserError, match="cancelled"):
        load_results(store, run_id)
    done = extracted(store)
    assert 0 < done <= 50
    assert create_run(store, suite.id, FAST) == run_id
    counter = Cancelling(store, run_id, after=1000)
    execute(store, run_id, counter)
    assert 1000 - counter.left == 80 - done
    assert load_results(store, run_id).totals["answered"].tolist() == [40, 40]


def test_two_runs_of_the_same_pages_at_once_both_finish(store):
    suite, _ = suite_of(store, numbered(30))
    ids = [create_run(store, suite.id, FAST) for _ in range(2)]
    with ThreadPoolExecutor(2) as members:
        list(members.map(lambda run_id: execute(store, run_id), ids))
    assert [load_results(store, i).totals["answered"].sum() for i in set(ids)] == [60, 60]
    assert extracted(store) == 60


def test_relabelling_changes_no_finished_run_and_extracts_nothing(store):
    suite, _ = suite_of(store, numbered(3))
    before = run_suite(store, suite, "resiliparse", "justext")
    assert with_current_labels(store, before) is before
    set_labels(store, entry_ids(store, suite.id)[1], {4: "b"})
    live, rescored = (
        with_current_labels(store, before),
        load_results(store, rescore(store, before.run)),
    )
    assert load_results(store, before.run.id).totals["leaked_units"].tolist() == [0, 0]
    assert rescored.totals["leaked_units"].tolist() == [1, 1]
    assert all(np.array_equal(live.counts[name], rescored.counts[name]) for name in live.counts)
    assert rescored.run.suite_hash != before.run.suite_hash
    assert extracted(store) == 6


def test_rescoring_twice_at_once_gives_one_run(store):
    suite, _ = suite_of(store, numbered(3))
    run, entry = run_suite(store, suite, "resiliparse").run, entry_ids(store, suite.id)[1]
    set_labels(store, entry, {4: "b"})
    with ThreadPoolExecutor(2) as tabs:
        made = set(tabs.map(lambda _: rescore(store, run), range(2)))
    assert made == {rescore(store, run)}
    assert [each.status for each in list_runs(store)] == ["finished"] * 2
    set_labels(store, entry, {5: "b"})
    assert rescore(store, run) not in made


def test_a_page_whose_file_has_gone_is_in_no_new_run(store):
    suite, added = suite_of(store, numbered(3))
    run, ids = run_suite(store, suite, "resiliparse").run, list(added.entry_ids)
    with store.write() as db:
        db.execute(entries.update().where(entries.c.id == ids[1]).values(gone=True))
    for run_id in (rescore(store, run), create_run(store, suite.id, FAST, entry_ids=ids)):
        assert get_run(store, run_id).pages == 2


def test_equal_pages_give_equal_runs_whatever_their_ids(store, tmp_path):
    other = Store(str(tmp_path / "other.db"))
    suite_of(other, numbered(5)[::-1], "earlier")
    runs = [run_pages(each, numbered(3), "resiliparse") for each in (store, other)]
    assert [p.page_id for p in runs[0].pages] != [p.page_id for p in runs[1].pages]
    first, second = (
        (r.run.suite_hash, [p.name for p in r.pages], r.counts["recovered_units"].tolist())
        for r in runs
    )
    assert first == second


def test_a_renamed_run_shows_its_new_name(store):
    results = run_pages(store, numbered(1), "justext")
    rename_run(store, results.run.id, " Tuesday\n ")
    assert load_results(store, results.run.id).run.name == "Tuesday"


def test_pages_left_out_of_predictions_count_against_them(store):
    given = Predictions("tool", "1", {"0": PARAGRAPHS[0] + " Item 0."})
    results = run_pages(store, numbered(2), predictions=[given])
    assert results.value("recall") == 1 / 8
    assert page_detail(store, results, 1).extractions[0].status == "error"
    assert "1 of 2" in notices_of(store, results.run.id)[0]["message"]
    with pytest.raises(UserError, match="none of these pages"):
        run_pages(store, numbered(2), predictions=[Predictions("tool", None, {"x": "y"})])
    delete_run(store, results.run.id)
    assert extracted(store) == 0
