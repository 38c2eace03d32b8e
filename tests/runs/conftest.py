import json

import pytest

from sixway.cli import main
from sixway.extractors.own import TOLD
from sixway.store import open_store


@pytest.fixture
def sixway(capsys, tmp_path):
    """A command on tmp_path/results.db. As in a new process, it knows only the code it is told."""

    def command(*words, code=0):
        TOLD.clear()
        ended = main([*map(str, words), "--db", str(tmp_path / "results.db")])
        printed = capsys.readouterr()
        assert ended == code, printed
        if "--json" in words and code == 0:
            return json.loads(printed.out)
        return " ".join((printed.out + printed.err).split())

    yield command
    TOLD.clear()


@pytest.fixture
def db(tmp_path):
    """The store that the `sixway` fixture uses."""
    return open_store(str(tmp_path / "results.db"))
