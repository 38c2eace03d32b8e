"""The cache of installs: named in any way, damaged, unusable, and left in the middle."""

import shutil
import sys

import psutil
import pytest

from sixway.errors import CannotWork
from sixway.extractors import Contender
from sixway.progress import Stopped
from sixway.runtimes import environment
from sixway.runtimes.environments import site_packages
from sixway.runtimes.installs import made_once, run_installer
from tests.sample_pages import still_running
from tests.store.faulty_machine import only_message, sixway


@pytest.fixture(autouse=True)
def relative_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIXWAY_CACHE", "cache")


@pytest.mark.registry
@pytest.mark.parametrize("spec", ["justext==3.0.2", "readability"])
def test_a_half_deleted_install_is_repaired(spec, tmp_path):
    place = environment(Contender.parse(spec))
    if place.folder:
        lost = place.folder / "node_modules" / "jsdom" / "lib"
    else:
        lost = site_packages(place.executable.parents[1]) / "justext" / "stoplists"
    shutil.rmtree(lost)
    done = sixway("run", "-e", spec, "--repeats=1", "--db", tmp_path / "r.db")
    assert done.returncode == 0, done.stderr
    assert lost.is_dir()
    shutil.rmtree(lost)
    assert environment(Contender.parse(spec)) == place  # As in a server that has seen it whole.
    assert lost.is_dir()


@pytest.mark.parametrize(
    ("harm", "makes"),
    [
        (lambda folder: (folder / "later.txt").touch(), 1),
        (lambda folder: shutil.rmtree(folder / "__pycache__"), 1),
        (lambda folder: (folder / "code.py").write_text(""), 2),
        (lambda folder: (folder.parent / "python").unlink(), 2),
        (lambda folder: (folder / ".ready").write_text(""), 2),
        (lambda folder: (shutil.rmtree(folder), folder.touch()), 2),
    ],
)
def test_a_folder_is_made_again_only_if_something_is_missing(harm, makes):
    made = []

    def make(folder):
        made.append(folder)
        (folder / "__pycache__").mkdir()
        for file in (folder / "code.py", folder / "__pycache__/code.pyc", folder.parent / "python"):
            file.write_text("Something")
        (folder / "python").symlink_to(folder.parent / "python")

    harm(made_once("tool", make))
    made_once("tool", make)
    assert len(made) == makes


@pytest.mark.parametrize("words", ["setup", "run -e readability --db r.db"])
@pytest.mark.parametrize("trouble", ["a file", "read-only"])
def test_an_unusable_cache_is_one_message(words, trouble, tmp_path):
    (tmp_path / "cache").touch() if trouble == "a file" else (tmp_path / "cache").mkdir(0o500)
    assert "SIXWAY_CACHE" in only_message(sixway(*words.split()))


def test_a_full_disk_is_not_blamed_on_the_registry():
    with pytest.raises(CannotWork, match="disk is full"):
        run_installer([sys.executable, "-c", "open('/dev/full', 'wb', 0).write(b'x')"], "install x")


def test_cancelling_ends_an_installer_and_what_it_started():
    earlier, started = set(psutil.Process().children(recursive=True)), set()

    def cancel_once_both_run(doing, share):
        started.update(set(psutil.Process().children(recursive=True)) - earlier)
        if len(started) == 2:
            raise Stopped

    with pytest.raises(Stopped):
        run_installer(["sh", "-c", "sleep 600; :"], "install x", progress=cancel_once_both_run)
    assert not still_running(started)
