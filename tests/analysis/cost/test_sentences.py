"""What Cost says is true of the field that it names, and gives away only what it may."""

import json

import pytest

from sixway.analysis.verdict import decide
from sixway.extractors import Contender
from sixway.store.costs import Footprint, Installed, Package, TimedContender, save_footprint
from sixway.store.suites import entry_ids, get_suite
from sixway.views.cells import written
from sixway.views.cost import cost_blocks
from sixway.views.document import FIGURES, NAMES, TEAM, Option, Report, Reveal, pack, unpack
from sixway.views.terminal import as_terminal
from tests.analysis.cost.conftest import MACHINE
from tests.analysis.cost.document_text import said
from tests.sample_pages import numbered, run_pages, run_suite


@pytest.fixture
def ranked(study):
    """The study's contenders, from the highest Score to the lowest."""
    results = study[1]
    return [results.contenders[slot] for slot in results.figures("score").ranking]


@pytest.fixture
def time_them(suite_of, save, subject_with):
    def store_times(*pairs):
        save(suite_of("a"), *(subject_with(c.extractor, [ms], [ms], [ms]) for c, ms in pairs))

    return store_times


def size(store, name, mebibytes):
    packages = [Package(f"a-package-with-a-long-name-{n}", "1.0", 2**20, "MIT") for n in range(3)]
    contents = Installed(mebibytes * 2**20, "Apache-2.0 OR BSD-3-Clause", packages, 1, 2**20, 2**27)
    save_footprint(store, Footprint(Contender.of(name), 1, MACHINE, contents))


def test_nothing_measured_is_no_blocks(store, study):
    assert cost_blocks(store, TEAM, study[1]) == []


def test_the_better_of_two_is_not_called_the_best(store, study, ranked, time_them):
    *others, fifth, last = ranked
    time_them((fifth, 3), (last, 24))
    text = said(store, study[1])
    assert f"Of the 2 that were timed, {fifth.label} is the faster, at 3.00 ms" in text
    assert (
        f"Of the 2 in this run that have a time, {fifth.label} is the faster. "
        f"Among them, {fifth.label} has the higher Score"
    ) in text
    assert f"{others[-1].label} have a higher Score than any of them, but no measured time" in text
    assert not any(word in text for word in ("best", "highest", "fastest", "pick"))


def test_a_lead_within_chance_or_noise_is_said_to_be(store, study, ranked, time_them):
    time_them(*((contender, 5 if n < 2 else 50 * n) for n, contender in enumerate(ranked)))
    text, (first, *tied) = said(store, study[1]), study[1].figures("score").shortlist()
    assert text.count("are too close to tell which is the fastest") == 2
    assert f"{study[1].contenders[first].label} has the highest Score, but the gap to" in text
    gap = text.partition("but the gap to")[2].partition("could be chance")[0]
    assert {c.slot for c in ranked if c.label in gap} == set(tied)


def test_a_part_labelled_runs_score_is_the_verdicts(store, save, subject_with):
    pages = [*numbered(6, marked=False)[2:], *numbered(2)]
    results = run_pages(store, pages, "justext", "resiliparse")
    save(
        get_suite(store, results.run.suite_id),
        *(subject_with(c.extractor, [1]) for c in results.contenders),
    )
    text = said(store, results)
    assert "estimated Score" in text
    for candidate in decide(store, results).candidates:
        assert f"{candidate.contender.label} {written('score', candidate.score, True)}" in text


def test_speed_that_comes_with_no_text_is_said_to(store, suite_of, save, subject_with):
    silent = subject_with("justext", *[[("empty", 1), ("empty", 1), 1]] * 3)
    save(suite_of("abc"), silent, subject_with("goose3", *[[9, 9, 9]] * 3))
    assert "But jusText gave no text for 2/3 pages." in said(store)


def test_contenders_of_one_install_are_the_same_size(store):
    results = run_pages(store, numbered(2), "justext", "justext:length_high=900")
    size(store, "justext", 9)
    text = said(store, results)
    assert "jusText and jusText (length_high=900) are the same size" in text
    assert "jusText has the higher Score, on too few pages to tell" in text
    size(store, "goose3", 20)
    assert "the smaller is jusText (9.0 MiB), and the larger goose3 (20.0 MiB)" in said(store)


def test_only_what_may_be_revealed_is(store, suite_of, save, subject_with):
    other = suite_of("abc", name="Merger")
    results = run_pages(store, numbered(2), "justext", "goose3", name="Takeover")
    broken = TimedContender(Contender.of("trafilatura"), problem="No room in /srv/private.")
    save(other, subject_with("justext", [1, 2, 3]), subject_with("goose3", [2, 3, 4]), broken)
    save_footprint(store, Footprint(Contender.of("goose3"), 1, MACHINE, None, "uv said /srv/uv."))
    private = ("Merger", "2.html", "/srv/private", "/srv/uv", "Measure again", "Takeover", "Secret")

    def revealed(reveal, **where):
        """As a link stores it, with its charts."""
        section = Option("", cost_blocks(store, reveal, results, **where))
        stored = unpack(pack(Report("", "", "", [section])))
        return [word for word in private if word in json.dumps(stored, default=vars)]

    assert revealed(TEAM) == list(private[:-1])
    assert revealed(Reveal.chosen(FIGURES)) == []
    assert revealed(Reveal.chosen(FIGURES), suite_id=other.id) == []
    assert revealed(Reveal.chosen(NAMES)) == ["Takeover"]
    assert revealed(Reveal.chosen(NAMES), suite_id=other.id) == ["Takeover"]


def test_a_report_names_no_timed_page_or_private_contender_from_outside_its_run(
    store, suite_of, save, subject_with
):
    suite = suite_of("abc")
    results = run_suite(store, suite, "justext", entry_ids=entry_ids(store, suite.id)[:1])
    own = Contender("acme-parser", "abc123")
    specs = ("justext", "goose3", "resiliparse:skip_elements=.merger")
    subjects = [subject_with(spec, [1, 2, 3]) for spec in specs]
    save(suite, *subjects, TimedContender(own, problem="Gone."))
    save_footprint(store, Footprint(own, 1, MACHINE, None, "Gone."))

    def revealed(reveal):
        section = Option("", cost_blocks(store, reveal, results))
        stored = json.dumps(unpack(pack(Report("", "", "", [section]))), default=vars)
        return [w for w in ("0.html", "2.html", "goose3", "merger", "acme") if w in stored]

    assert revealed(TEAM) == ["0.html", "2.html", "goose3", "merger", "acme"]
    assert revealed(Reveal.chosen(NAMES)) == ["0.html", "goose3"]
    assert revealed(Reveal.chosen(FIGURES)) == ["goose3"]


def test_the_terminal_fits_100_columns(store, study, ranked, time_them):
    time_them(*((contender, 1234.5 * (n + 1)) for n, contender in enumerate(ranked)))
    for n, contender in enumerate(ranked):
        size(store, contender.extractor, 10 + n)
    lines = as_terminal(cost_blocks(store, TEAM, study[1])).splitlines()
    assert "Quality against cost" in lines
    assert max(map(len, lines)) <= 100
