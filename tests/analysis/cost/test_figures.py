from importlib.metadata import PathDistribution

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixway.analysis.cost import latest_costs
from sixway.analysis.cost.footprints import python_licence
from sixway.analysis.cost.speed import Speed, latest_timing
from sixway.analysis.cost.summary import Front
from sixway.extractors import Contender
from sixway.store.costs import Repeat, TimedCall, TimedContender
from sixway.suites.importing import built_in_suite
from sixway.views.cost_tables import number
from tests.analysis.cost.document_text import said


def speed_of(subject):
    return Speed(subject, [1000] * len(subject.repeats[0].samples), {"all_cores": 2}, 0)


def by_name(store, suite_id=None):
    return {key[0]: cost for key, cost in latest_costs(store, suite_id).items() if not cost.exact}


def test_figures_come_from_each_pages_median(subject_with):
    speed = speed_of(subject_with("justext", [1, 2, 9], [1, 2, 6], [1, 50, 6]))
    assert speed.page_ms.tolist() == pytest.approx([1, 2, 6])
    assert (speed.median_ms, speed.p95_ms) == pytest.approx((2, 5.6))
    assert speed.range_ms == pytest.approx((2, 6))
    assert speed.cpu_hours_per_million == pytest.approx(78 / 9 / 3.6)


@given(st.lists(st.floats(0.01, 1000), min_size=3, max_size=12), st.data())
def test_failing_quickly_never_looks_faster(times, data):
    def speed(samples):
        repeat = Repeat(0, 0, 0, [], samples=samples)
        return speed_of(TimedContender(Contender.of("justext"), repeats=[repeat]))

    samples = [TimedCall("ok", time, time) for time in sorted(times)]
    failing, worse = data.draw(st.integers(0, len(times) - 2)), list(samples)
    worse[failing] = TimedCall("error", 0, 0)
    for figure in ("median_ms", "p95_ms", "cpu_hours_per_million"):
        assert getattr(speed(worse), figure) >= getattr(speed(samples), figure) * (1 - 1e-9)


def test_one_that_mostly_fails_has_no_time(store, suite_of, save, subject_with):
    failing = [("error", 0.1), ("error", 0.1), 1]
    save(suite_of("abc"), subject_with("goose3", failing), subject_with("justext", [5, 5, 5]))
    assert set(by_name(store)) == {"justext"}
    assert "it failed on 2/3 pages" in said(store)


@pytest.mark.parametrize(
    ("rival", "other_cores", "tied", "noisy"),
    [
        ([12, 12.1, 12.2], 0, False, False),
        ([10.1, 10.2, 10.3], 0, True, False),
        ([12, 15, 18], 0, True, True),
        ([12, 12.1, 12.2], 1, True, True),
        ([12], 0, True, True),
        ([100, 150, 180], 1, False, False),
    ],
)
def test_noise_bars_a_ranking_only_between_neighbours(
    store, suite_of, save, subject_with, rival, other_cores, tied, noisy
):
    steady = subject_with("justext", [10], [10.1], [10.2])
    save(
        suite_of("a"),
        steady,
        subject_with("goose3", *[[t] for t in rival], other_cores=other_cores),
    )
    for cost in latest_costs(store).values():
        assert (bool(cost.ties), cost.noisy) == (tied, noisy)
    assert ("too close to tell" in said(store)) == tied
    assert ("Too noisy to rank" in said(store)) == noisy
    assert ("machine was busy" in said(store)) == bool(other_cores)


@pytest.mark.parametrize("store_location", ["sqlite", "postgres"], indirect=True)
def test_times_of_different_pages_are_never_mixed(store, suite_of, save, subject_with):
    mine, study = suite_of("abc"), built_in_suite(store, "study")
    save(mine, subject_with("justext", [7]), subject_with("goose3", [70]))
    save(study, subject_with("justext", [1]), subject_with("resiliparse", [0.1]))
    assert {name: c.median_ms for name, c in by_name(store).items()} == {"justext": 7, "goose3": 70}
    assert by_name(store, study.id)["justext"].tiny_pages

    save(mine, subject_with("justext", [8]), subject_with("justext:length_high=9", [2]))
    assert {name: c.median_ms for name, c in by_name(store).items()} == {"justext": 8, "goose3": 70}
    assert latest_costs(store)[Contender.parse("justext:length_high=9")].median_ms == 2
    save(mine, subject_with("justext", [9]), first_page=2)
    assert {name: c.median_ms for name, c in by_name(store).items()} == {"justext": 9}


def test_a_failure_keeps_the_older_time(store, suite_of, save, subject_with):
    suite = suite_of("a")
    save(suite, subject_with("goose3", [70]))
    save(
        suite,
        subject_with("justext", [7]),
        TimedContender(Contender.of("goose3"), problem="Broken."),
    )
    assert by_name(store)["goose3"].median_ms == 70
    assert [subject.problem for subject in latest_timing(store).untimed] == ["Broken."]


@pytest.mark.parametrize("metric", ["recall", "leak_rate"])
def test_the_front_holds_each_that_beats_all_cheaper_ones(study, metric):
    _, results = study
    costs = {entrant.slot: 10.0 - entrant.slot for entrant in results.contenders[1:]}
    best, expected = -9, []
    for slot in range(len(results.contenders) - 1, 0, -1):
        merit = results.value(metric)[slot] * (1 if metric == "recall" else -1)
        expected += [slot] * int(merit > best)
        best = max(best, merit)
    assert Front(results.figures(metric), costs, lambda a, b: False).on_front == expected


@pytest.mark.parametrize(
    ("fields", "licence"),
    [
        ("License-Expression: MIT\nLicense: other", "MIT"),
        (f"License: {'Whereas ' * 20}\nClassifier: License :: OSI :: BSD License", "BSD License"),
        ("License: UNKNOWN", "not stated"),
    ],
)
def test_licences(tmp_path, fields, licence):
    (tmp_path / "METADATA").write_text(f"Name: a\n{fields}\n")
    assert python_licence(PathDistribution(tmp_path)) == licence


def test_numbers():
    values = (0, 0.0614, 1.234, 12.34, 1234.5)
    assert [number(value) for value in values] == ["0", "0.061", "1.23", "12.3", "1,234"]
