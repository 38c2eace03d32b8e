import contextlib
import socket
import subprocess
import sys
from dataclasses import replace

import pytest

from sixway.analysis.cost.plan import TimedPage
from sixway.analysis.cost.timing import Probe
from sixway.extractors import EXTRACTORS, Contender
from sixway.progress import unwatched
from sixway.runtimes import Limits, environment
from sixway.runtimes.environments import for_timing
from sixway.runtimes.process import Died
from sixway.store.costs import DOCUMENTED, WORKERS_ROUTE
from tests.runtimes.scripted_extractor import ROOT


def titled(title):
    return TimedPage(f"<title>{title}</title>".encode)


def probing(contender, route=DOCUMENTED, **limits):
    place = environment(contender)
    launch = for_timing(contender, route, place.executable, place.folder)
    return contextlib.closing(Probe(contender, launch, titled("fine"), Limits(**limits), unwatched))


def test_each_outcome_has_its_status(seventh):
    with probing(seventh) as probe:
        samples = [probe.time(titled(title)) for title in ("fine", "nothing", "raise")]
        with pytest.raises(Died, match="crashed"):
            probe.time(titled("crash"))
    assert [sample.status for sample in samples] == ["ok", "empty", "error"]
    assert samples[2].error == "ValueError: No good."
    assert probe.process.peak_mb > 1


def test_memory_is_the_probes_own_peak_and_is_limited(seventh):
    ours = b"x" * 400 * 2**20
    with probing(seventh, memory_mb=250) as probe:
        assert probe.time(titled("hold 100")).status == "ok"
        assert 100 < probe.process.peak_mb < 150
        with pytest.raises(Died, match="250 MB of memory"):
            probe.time(titled("hold 300 on"))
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
    script = ROOT / "core" / "sixway" / "runtimes" / "python_worker.py"
    loaded = []
    for arguments in (["-c", "import spy"], [script, DOCUMENTED, "spy"]):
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
    assert "network" in sample.error


def test_a_library_that_will_not_load(seventh, monkeypatch):
    monkeypatch.setitem(EXTRACTORS, "seventh", replace(seventh.extractor, module="no_such_thing"))
    with pytest.raises(Died, match="no_such_thing"), probing(seventh):
        pass


@pytest.mark.parametrize(("route", "has_window"), [(DOCUMENTED, True), (WORKERS_ROUTE, False)])
def test_readability_is_split_and_takes_the_route_asked_for(route, has_window, monkeypatch):
    """A document from `new JSDOM(html)` has a window, and one from DOMParser has none."""
    readability, page = Contender.of("readability"), TimedPage("<p>Süß, die Brücke.</p>".encode)
    with probing(readability, route) as probe:
        sample = probe.time(page)
    assert sample.status == "ok"
    assert 0 < sample.dom_seconds < sample.seconds

    spy = "module.exports.readDocument = (document) => document.defaultView ? 'window' : '';"
    monkeypatch.setitem(vars(readability.extractor), "source", readability.extractor.source + spy)
    with probing(readability, route) as probe:
        assert probe.time(page).status == ("ok" if has_window else "empty")
