import contextlib
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from time import monotonic, sleep

import psutil
import pytest

from sixway.analysis.cost.probe import Launch, Probe, warden
from sixway.analysis.cost.records import DOCUMENTED, WORKERS_ROUTE
from sixway.analysis.cost.sampling import TimedPage
from sixway.extractors import EXTRACTORS, Contender
from sixway.runtimes import Limits, Unavailable, environment

ROOT = Path(__file__).parents[2]


def titled(title):
    return TimedPage(f"<title>{title}</title>".encode)


@contextlib.contextmanager
def probing(contender, route=DOCUMENTED, **limits):
    place = environment(contender)
    launch = Launch(contender, route, place.executable, place.folder)
    with warden() as watch, contextlib.closing(Probe(launch, Limits(**limits), watch)) as probe:
        yield probe


def wait_until(condition):
    deadline = monotonic() + 60
    while not condition():
        assert monotonic() < deadline
        sleep(0.05)


def test_each_outcome_has_its_status(seventh):
    with probing(seventh) as probe:
        samples = [probe.time(titled(title)) for title in ("fine", "nothing", "raise", "crash")]
        assert not probe.alive
    assert [sample.status for sample in samples] == ["ok", "empty", "error", "error"]
    assert samples[2].error == "ValueError: No good."
    assert probe.peak_mb > 1


def test_a_hang_is_charged_the_whole_limit(seventh):
    with probing(seventh, seconds=0.5) as probe:
        sample = probe.time(titled("hang"))
    assert sample.status == "timeout"
    assert sample.seconds >= 0.5


def test_memory_is_the_probes_own_peak_and_is_limited(seventh):
    ours = b"x" * 400 * 2**20
    with probing(seventh, memory_mb=250) as probe:
        assert probe.time(titled("hold 100")).status == "ok"
        assert 100 < probe.peak_mb < 150
        assert "250 MB of memory" in probe.time(titled("hold 300")).error
    del ours


def test_the_interpreter_has_its_defaults(seventh, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    plain = [sys.executable, "-I", "-c", "import gc; print((gc.get_threshold(), 0, 0))"]
    with probing(seventh) as probe:
        said = probe.time(titled("describe")).error
    assert said == "ValueError: " + subprocess.check_output(plain, text=True).strip()


def test_nothing_is_loaded_ahead_of_the_library(seventh, monkeypatch, tmp_path):
    listing = tmp_path / "modules"
    (tmp_path / "spy.py").write_text(
        f"import sys\nopen({str(listing)!r}, 'w').write(' '.join(sys.modules))"
    )
    script = ROOT / "core" / "sixway" / "analysis" / "cost" / "python_probe.py"
    loaded = []
    for arguments in (["-c", "import spy"], [script, "spy"]):
        variables = {"PYTHONPATH": str(tmp_path)}
        subprocess.run([sys.executable, "-P", *arguments], env=variables, input=b"", check=True)
        loaded.append(set(listing.read_text().split()))
    assert loaded[1] - loaded[0] <= {"_socket", "time"}


def test_there_is_no_network(seventh):
    with socket.create_server(("127.0.0.1", 0)) as ours, probing(seventh) as probe:
        sample = probe.time(titled(f"connect {ours.getsockname()[1]}"))
        ours.setblocking(False)
        with pytest.raises(BlockingIOError):
            ours.accept()
    assert "no network" in sample.error


def test_a_library_that_will_not_load(seventh, monkeypatch):
    monkeypatch.setitem(EXTRACTORS, "seventh", replace(seventh.extractor, module="no_such_thing"))
    with pytest.raises(Unavailable, match="no_such_thing"), probing(seventh):
        pass


@pytest.mark.parametrize(("route", "has_window"), [(DOCUMENTED, True), (WORKERS_ROUTE, False)])
def test_readability_is_split_and_takes_the_route_asked_for(route, has_window, monkeypatch):
    """A document from `new JSDOM(html)` has a window, and one from DOMParser has none."""
    readability, page = Contender.of("readability"), TimedPage("<p>Süß, die Brücke.</p>".encode)
    with probing(readability, route) as probe:
        sample = probe.time(page)
    assert sample.status == "ok"
    assert 0 < sample.dom_seconds < sample.seconds

    spy = "module.exports.readText = (document) => document.defaultView ? 'window' : '';"
    monkeypatch.setitem(vars(readability.extractor), "source", readability.extractor.source + spy)
    with probing(readability, route) as probe:
        assert probe.time(page).status == ("ok" if has_window else "empty")


def test_no_process_outlives_a_killed_sixway(tmp_path):
    note = tmp_path / "pid"
    script = f"""
import sys, pathlib, dataclasses
from sixway.analysis.cost.probe import *
from sixway.extractors import EXTRACTORS
from tests.cost.conftest import extract
EXTRACTORS["justext"] = dataclasses.replace(EXTRACTORS["justext"], call=extract)
with warden() as watch:
    launch = Launch(Contender.of("justext"), "", pathlib.Path(sys.executable))
    Probe(launch, Limits(600), watch).time(TimedPage({f"<title>hang {note}<"!r}.encode))
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT) as sixway:
        try:
            wait_until(lambda: note.exists() and note.read_text().endswith("\n"))
            children = psutil.Process(sixway.pid).children()
        finally:
            sixway.kill()
    assert int(note.read_text()) in [child.pid for child in children]

    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(is_gone, children)))
