import json
import textwrap

import pytest

from sixway.cli import main
from sixway.extractors.own import TOLD
from sixway.runtimes import Task, retire_workers, shared_pool
from sixway.runtimes.own import as_contender
from tests.sample_pages import article, numbered


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """The user's folder, with three labelled pages. No contender outlives its test."""
    folder = tmp_path / "private-folder"
    (folder / "pages").mkdir(parents=True)
    for page in numbered(3):
        (folder / "pages" / page.name).write_text(page.marked_html)
    monkeypatch.chdir(folder)
    yield folder
    TOLD.clear()


@pytest.fixture
def write(here):
    def written(name, text):
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).write_text(textwrap.dedent(text).lstrip("\n"))
        return here / name

    return written


@pytest.fixture
def extract():
    def extracted(named, **more):
        retire_workers([contender := as_contender(named)])  # As each new run does.
        return shared_pool().submit(Task(contender, article().encode(), **more)).result()

    return extracted


@pytest.fixture
def sixway(capsys, tmp_path):
    """A command, as if in a process of its own: it knows only what it is told."""

    def command(*words, code=0):
        TOLD.clear()
        ended = main([*map(str, words), "--db", str(tmp_path / "own.db")])
        printed = capsys.readouterr()
        assert ended == code, printed
        if "--json" in words and code != 2:
            return json.loads(printed.out)
        return " ".join((printed.out + printed.err).split())

    return command
