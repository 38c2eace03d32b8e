import json
from dataclasses import replace

import pytest
from sqlalchemy import func, select

from sixway.analysis.sweeps import list_sweeps
from sixway.analysis.sweeps.records import Bench
from sixway.analysis.sweeps.search import Goal
from sixway.analysis.sweeps.tuning import TuningRequest, load_tuning, split, tune
from sixway.cli import main
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import Document
from sixway.progress import Stopped
from sixway.store.schema import extractions
from sixway.store.suites import create_suite
from sixway.store.sweeps import pages_of_suite
from sixway.suites.fixtures import one_paragraph
from sixway.suites.importing import add_pages, built_in_suite
from sixway.suites.labels import set_labels
from sixway.views.document import FIGURES, Reveal
from sixway.views.terminal import as_terminal
from sixway.views.tuning import tuning_blocks, tuning_json
from tests.sample_pages import numbered, suite_of

JUSTEXT = Contender.of("justext")


def cautions(store, tuned):
    return tuning_json(store, tuned.record.id)["cautions"]


def short_articles(store, count=80):
    """Too short for jusText's defaults, on twenty sites, each with its reference text."""
    suite = create_suite(store, "short")
    built = (one_paragraph(110 + n) for n in range(count))
    documents = [
        Document(page.name, page.html, reference=page.units[-1].text, url=f"https://s{n % 20}.org/")
        for n, page in enumerate(built)
    ]
    add_pages(store, suite.id, documents)
    return suite.id


def test_the_gain_is_measured_on_sites_that_the_search_never_saw(store, monkeypatch):
    suite_id, seen, counts = short_articles(store), set(), Bench.counts

    def watched(bench, contender, places):
        seen.update(bench._pages[place].url for place in places)
        return counts(bench, contender, places)

    monkeypatch.setattr(Bench, "counts", watched)
    request = TuningRequest(JUSTEXT, Goal(), trials=15)
    tuned = load_tuning(store, tune(store, suite_id, request))
    held_out = tuned.comparison.paired.pages
    assert len(seen) == 10
    assert seen.isdisjoint(page.url for page in held_out)

    gain = tuned.differences[0]
    assert (gain.metric.name, gain.before, gain.pages) == ("score", 0, 40)
    assert gain.change > 0.5 and gain.interval[0] > 0
    assert tuned.is_proven
    (price,) = cautions(
        store, tuned
    )  # The references leave out the headings, which now come along.
    assert price.startswith("The price: Leak rate")
    assert tuned.found["changes"]["length_high"] < 150
    assert "max_link_density" not in tuned.found["changes"]  # The pages have no links.
    assert {trial["pages"] for trial in tuned.found["trials"]} == {32, 40}
    with store.read() as db:
        assert db.scalar(select(func.count()).select_from(extractions)) == 2 * len(held_out)
    assert tune(store, suite_id, request) == tuned.record.id
    assert list_sweeps(store) == []


def test_settings_that_help_only_the_search_pages_show_no_gain(store):
    suite = create_suite(store, "two kinds")
    names = [f"{n}.html" for n in range(12)]
    add_pages(store, suite.id, [Document(name, f"<p>{name}</p>") for name in names])
    searched = {page.name for page in split(pages_of_suite(store, suite.id)).search}
    pages = {
        name: one_paragraph(n + (120 if name in searched else 300)) for n, name in enumerate(names)
    }
    suite = create_suite(store, "again")
    add_pages(
        store,
        suite.id,
        [Document(name, page.html, reference=page.units[-1].text) for name, page in pages.items()],
    )
    tuned = load_tuning(
        store, tune(store, suite.id, TuningRequest(JUSTEXT, Goal(), ("length_high",)))
    )
    assert tuned.found["method"] == "grid"
    assert tuned.found["best"]["score"] > tuned.found["start"]["score"]
    assert tuned.differences[0].change == 0
    assert any("no sure gain" in caution for caution in cautions(store, tuned))


def test_a_limit_binds_the_search(store):
    suite_id = built_in_suite(store, "study").id

    def best(goal):
        request = TuningRequest(Contender.of("resiliparse"), goal, ("main_content",))
        return load_tuning(store, tune(store, suite_id, request))

    assert best(Goal.least_leak(0)).found["changes"] == {}
    assert best(Goal.most_recall(1)).found["best"]["figures"]["recall"] == 1
    impossible = best(Goal.most_recall(0))
    assert impossible.best.params["main_content"] is True
    assert any(
        "No setting reached leak rate at most 0" in text for text in cautions(store, impossible)
    )
    assert any("Too few pages" in text for text in cautions(store, impossible))


def test_pages_without_labels_are_refused(store):
    suite = create_suite(store, "plain")
    add_pages(store, suite.id, [Document("a.html", "<p>Some text</p>")])
    with pytest.raises(UserError, match="needs labelled pages"):
        tune(store, suite.id, TuningRequest(JUSTEXT, Goal()))


def test_pages_too_thinly_labelled_for_a_score_are_tuned_for_an_f1(store):
    suite, added = suite_of(store, numbered(10, marked=False), "merger talks")
    for entry_id in added.entry_ids:
        set_labels(store, entry_id, {0: "b", 3: "a"})
    tuning_id = tune(store, suite.id, TuningRequest(JUSTEXT, Goal(), ("no_headings",)))
    assert load_tuning(store, tuning_id).goal.metric == "token_f1"
    outside = as_terminal(tuning_blocks(store, tuning_id, Reveal.chosen(FIGURES)))
    assert "Too few pages to trust" in outside
    assert "merger" not in outside and "tune again" not in outside


def test_bad_requests_are_refused():
    request = TuningRequest(Contender.of("trafilatura"), Goal())
    for change, message in (
        ({"only": ("fats",)}, "no parameter 'fats'"),
        ({"only": ("prune_xpath",)}, "free text"),
        ({"trials": 0}, "from 1"),
        ({"seed": -1}, "seed"),
    ):
        with pytest.raises(UserError, match=message):
            replace(request, **change)
    with pytest.raises(UserError, match="from 0 to 1"):
        Goal.most_recall(5)


def test_a_cancelled_search_leaves_nothing(store):
    def cancel(doing, fraction):
        if doing.startswith("Trying setting 2"):
            raise Stopped

    with pytest.raises(Stopped):
        tune(store, short_articles(store, 20), TuningRequest(JUSTEXT, Goal()), report=cancel)
    assert list_sweeps(store, ["tuning"]) == []


def test_the_command(tmp_path, capsys):
    words = ["tune", "-e", "justext", "-p", "length_high", "--db", str(tmp_path / "results.db")]
    assert main([*words, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["request"]["goal"]["metric"], found["unscorable_pages"]) == ("score", 0)
    assert list(found["held_out"])[:3] == ["score", "lost", "leaked"]
    assert main([*words, "--json", "--metric", "token_f1"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found.keys() >= {
        *("format", "tuning", "request", "contender", "held_out", "held_out_pages", "cautions"),
        *("call", "changes", "by_site", "search_pages", "unscorable_pages", "method", "extracted"),
        *("start", "best", "trials"),
    }
    assert found["held_out"].keys() >= {"token_f1", "recall", "leak_rate", "answered"}
    assert (found["search_pages"], found["held_out_pages"], found["unscorable_pages"]) == (6, 5, 11)
    assert main([*words, "--metric", "token_f1"]) == 0
    printed = capsys.readouterr().out
    assert printed.rstrip().endswith(found["call"].rstrip())
    assert max(map(len, printed.splitlines())) <= 100
    assert main([*words, "--metric", "word_f1"]) == 2
    assert "labels that Word F1 needs" in capsys.readouterr().err
