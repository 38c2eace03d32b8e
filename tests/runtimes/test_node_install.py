"""Installing Node on a machine that has none."""

import asyncio
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from sixway.extractors import Contender
from sixway.progress import Stopped
from sixway.runtimes import Pool, Task, Unavailable, environment
from sixway.runtimes.installs import find_node
from tests.extractors.language_pages import without_a_registry
from tests.sample_pages import PARAGRAPHS, article


@pytest.fixture(autouse=True)
def without_node(monkeypatch, tmp_path):
    folders = [each for each in os.get_exec_path() if not shutil.which("node", path=each)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    monkeypatch.setenv("SIXWAY_CACHE", str(tmp_path / "cache"))


@pytest.mark.registry
def test_readability_runs_on_the_node_that_is_installed(tmp_path):
    contender = Contender.of("readability")
    assert environment(contender).executable.is_relative_to(tmp_path)
    with Pool(1) as pool:
        extracted = pool.submit(Task(contender, article(PARAGRAPHS).encode())).result()
    assert PARAGRAPHS[0] in extracted.text


def test_it_is_tried_where_an_event_loop_is_running_as_in_a_notebook(monkeypatch, tmp_path):
    async def cell():
        find_node(title="Readability")

    without_a_registry(monkeypatch, tmp_path)
    said = r"Readability needs Node\. No Node is on PATH.*failed \(Could not install Node"
    with ThreadPoolExecutor() as thread, pytest.raises(Unavailable, match=said):
        thread.submit(asyncio.run, cell()).result()


def test_it_can_be_cancelled():
    def cancel(message, fraction):
        raise Stopped

    with pytest.raises(Stopped):
        find_node(cancel)
