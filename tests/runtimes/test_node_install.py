"""Installing Node on a machine that has none. conda-forge itself is never asked."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
import rattler

from sixway.progress import Stopped
from sixway.runtimes.installs import Unavailable, find_node


@pytest.fixture(autouse=True)
def without_node(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("SIXWAY_CACHE", str(tmp_path / "cache"))


def test_it_is_tried_where_an_event_loop_is_running_as_in_a_notebook(monkeypatch):
    async def solve(*channels, **options):
        raise OSError("no route")

    async def cell():
        find_node(title="Readability")

    monkeypatch.setattr(rattler, "solve", solve)
    with ThreadPoolExecutor() as thread, pytest.raises(Unavailable, match=r"failed \(no route\)"):
        thread.submit(asyncio.run, cell()).result()


def test_it_can_be_cancelled(monkeypatch):
    async def solve(*channels, **options):
        await asyncio.Event().wait()

    def cancel(message, fraction):
        raise Stopped

    monkeypatch.setattr(rattler, "solve", solve)
    with pytest.raises(Stopped):
        find_node(cancel)
