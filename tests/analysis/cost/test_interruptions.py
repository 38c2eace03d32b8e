"""Cancelling stops any step, and nothing that is done to a timing from outside is stored in it."""

import select
import socket
from types import SimpleNamespace

import pytest

from sixway.analysis.cost import TimingPlan, measure, timing
from sixway.analysis.cost.footprints import latest_footprints
from sixway.analysis.cost.speed import latest_timing
from sixway.extractors import Contender
from sixway.progress import Stopped
from sixway.runtimes import Limits
from tests.analysis.cost.document_text import children_with, timed_processes
from tests.runtimes.scripted_extractor import another_sixway, noted, sit_out_suspension
from tests.sample_pages import still_running

PATIENT = TimingPlan(repeats=1, limits=Limits(600), patience=0)


def cancel_when(condition, store, suite, contender, plan=PATIENT, footprint=False):
    """Each step here would last ten minutes, so only a cancel that reaches into it can end it."""

    def progress(doing, share):
        if condition(doing):
            raise Stopped

    with pytest.raises(Stopped):
        measure(store, suite.id, [contender], plan, footprint, progress)
    assert not timed_processes()
    assert latest_timing(store) is None and not latest_footprints(store)


def test_cancelling_in_the_middle_of_a_call(store, suite_of, seventh, no_registry, tmp_path):
    note = tmp_path / "note"
    cancel_when(lambda doing: noted(note), store, suite_of([f"hang {note}"]), seventh)


def test_cancelling_a_rehearsal(store, suite_of, seventh, no_registry, tmp_path):
    note = tmp_path / "note"
    source = f"{seventh.extractor.source}\nextract('<title>hang {note}<')"
    vars(seventh.extractor)["source"] = source
    cancel_when(lambda doing: noted(note) and "Preparing" in doing, store, suite_of("a"), seventh)


@pytest.mark.parametrize("a_run", [False, True])
def test_cancelling_a_wait(store, suite_of, seventh, no_registry, monkeypatch, a_run):
    monkeypatch.setattr(timing, "is_busy", lambda *figures: True)
    monkeypatch.setattr(timing, "shared_pool", lambda: SimpleNamespace(busy=a_run))
    cancel_when(
        lambda doing: "Waiting" in doing, store, suite_of("a"), seventh, TimingPlan(patience=600)
    )


@pytest.mark.parametrize("footprint", [False, True])
def test_cancelling_an_install(store, suite_of, no_registry, monkeypatch, footprint):
    installers = []
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for name in ("UV_OFFLINE", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://127.0.0.1:{silent.getsockname()[1]}/simple")
        for name, value in (("UV_NO_CONFIG", "1"), ("UV_HTTP_TIMEOUT", "600"), ("NO_PROXY", "*")):
            monkeypatch.setenv(name, value)

        def is_asked(doing):
            installers[:] = children_with("install")
            return select.select([silent], [], [], 0)[0]

        cancel_when(is_asked, store, suite_of("a"), Contender.of("justext"), footprint=footprint)
        assert installers and not still_running(installers)


def test_a_process_ended_from_outside_is_no_failure(
    store, suite_of, seventh, no_registry, tmp_path
):
    measure(store, suite_of([f"killed {tmp_path}/note", "fine"]).id, [seventh], PATIENT, False)
    assert latest_timing(store).speeds[0].page_statuses == ["ok", "ok"]


@pytest.mark.parametrize(
    ("stopped", "seconds"), [("sixway", 3), ("sixway worker", 3), ("worker", 0)]
)
def test_a_page_that_was_suspended_is_timed_again_in_a_new_process(
    store, store_location, suite_of, seventh, no_registry, tmp_path, stopped, seconds
):
    note = tmp_path / "note"
    suite = suite_of([f"suspend {note} {stopped}", "fine", "fine"])
    script = (
        "from sixway.analysis.cost import TimingPlan, measure\n"
        "from sixway.runtimes import Limits\n"
        "from sixway.store import Store\n"
        "plan = TimingPlan(repeats=1, limits=Limits(2), patience=0)\n"
        f"measure(Store({store_location!r}), {suite.id}, [seventh], plan, False)"
    )
    with another_sixway(script) as sixway:
        sit_out_suspension(sixway, note, stopped, stopped, seconds)
        assert sixway.wait() == 0
    (speed,) = latest_timing(store).speeds
    assert speed.page_statuses == ["ok"] * 3
    assert len(set(noted(note))) == len(noted(note)) > 1
